"""Answers the engine: fits its batches through joblib, and tells the user how the run is going."""

import math
import time
from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from tqdm import tqdm

from ._data import Floats, Rows
from ._estimator import is_classifier
from ._family import Family, members
from ._learner import Fit, Learner, Parameters, Request, fit_all, fit_pieces
from ._progress import bar, say
from ._quantities import Quantity
from ._workers import Workers

_SAME = 1e-9


class Batch(NamedTuple):
    """Some fits, as the engine asks for them."""

    kind: str
    parameters: Parameters
    population: str
    # Each sample's rows, with its seed.
    samples: list[tuple[bytes, int]]
    at: bytes
    quantity: str | None
    counts_errors: bool
    may_be_refused: bool


class Piece(NamedTuple):
    """Some fits of one batch."""

    rows: Rows
    request: Request
    fits: list[Fit]


def _as_tasks(pieces: list[Piece], most: int) -> list[tuple[Rows, list[tuple[Request, list[Fit]]]]]:
    """Pieces on one table share a task, until it has the `most` fits."""
    tasks: list[tuple[Rows, list[tuple[Request, list[Fit]]]]] = []
    count = most
    for rows, request, fits in pieces:
        if count >= most or tasks[-1][0] is not rows:
            tasks.append((rows, []))
            count = 0
        tasks[-1][1].append((request, fits))
        count += len(fits)
    return tasks


def _are_alike(first: Floats, second: Floats) -> bool:
    return first.shape == second.shape and np.allclose(first, second, rtol=0, atol=_SAME)


class Host:
    """The extension module calls these methods, all on the thread that called `run`."""

    def __init__(
        self,
        learners: dict[str, Learner],
        quantities: dict[str, Quantity],
        family: Family | None,
        populations: dict[str, Rows],
        workers: Workers,
        quiet: bool,
    ) -> None:
        self.workers = workers.count
        self.quiet = quiet
        self._workers = workers
        self.notices: list[str] = []
        self.warnings: list[str] = []
        self.fits = 0
        self.is_searching = False
        self._learners, self._family, self._populations = learners, family, populations
        self._quantities = quantities
        self._refused: Counter[str] = Counter()
        self._passed_over: dict[str, list[str]] = {}
        self._tried: set[str] = set()
        self._forecast = (0, 0, 0)
        self._trials = 0
        self._bar: tqdm[Any] | None = None

    def notice(self, text: str) -> None:
        self.notices.append(text)
        self._say(f"note: {text}")

    def forecast(self, trials: int, in_trials: int, in_last_stage: int) -> None:
        self._forecast = (trials, in_trials, in_last_stage)

    def expect(self, trials: int) -> None:
        self._trials = trials

    def stage(self, text: str) -> None:
        if self._bar is not None:
            self._bar.set_description_str(text, refresh=False)

    def advance(self, trials_done: int) -> None:
        if self._bar is None and not self._learners and self._trials:
            self._start_bar(self._trials, "trial")
        if self._bar is not None:
            done = self.fits if self._learners else trials_done
            expected = sum(self._expected_fits()) if self._learners else self._trials
            self._bar.total = max(done, expected)
            self._bar.update(done - self._bar.n)

    def population(self, key: str, features: bytes, labels: bytes) -> None:
        if key not in self._populations:
            self._populations[key] = Rows.of_population(features, labels)

    def sensitivity(self, kind: str, parameters: Parameters, size: int) -> float | None:
        if parameters:
            # This is asked of every cell before anything is written, so a bad name is met here.
            self._learners[kind].prototype(size, parameters)
        return self._learners[kind].sensitivity(size)

    def fit(self, given: list[tuple[Any, ...]]) -> list[bytes | None]:
        batches = [Batch(*fields) for fields in given]
        # Two tasks a worker even out the load, and more would only cost messages.
        total = sum(len(batch.samples) for batch in batches)
        step = math.ceil(total / (2 * self.workers)) if self.workers > 1 else total
        pieces = []
        owners = []
        for index, batch in enumerate(batches):
            rows = self._populations[batch.population]
            request, fits = self._prepared(batch)
            if batch.kind not in self._tried and not request.may_fail:
                self._try_out(batch.kind, rows, request, fits[0])
            for start in range(0, len(fits), step):
                pieces.append(Piece(rows, request, fits[start : start + step]))
                owners.append(index)

        done = chain.from_iterable(self._workers.map(fit_pieces, _as_tasks(pieces, step)))
        answers: list[list[bytes]] = [[] for _ in batches]
        failed = set()
        for owner, found in zip(owners, done, strict=True):
            answers[owner].extend(row.tobytes() for row in found.predictions)
            self._refused[batches[owner].kind] += found.one_class
            if found.failure is not None and owner not in failed:
                failed.add(owner)
                if self.is_searching:
                    self._passed_over.setdefault(batches[owner].kind, []).append(found.failure)
        self.fits += total
        return [None if at in failed else b"".join(answer) for at, answer in enumerate(answers)]

    def sets(self, population: str, samples: list[bytes]) -> list[bytes]:
        assert self._family is not None
        rows, listed = self._populations[population], [np.frombuffer(s, np.uint32) for s in samples]
        sets = [members(self._family, rows, sample).tobytes() for sample in listed]
        if "family" not in self._tried:
            self._tried.add("family")
            again = members(self._family, rows, listed[0]).ravel()
            if not _are_alike(np.frombuffer(sets[0]), again):
                self._warn("the family gave different sets for", "Seed it within the function.")
        self.fits += len(sets)
        return sets

    def close(self) -> None:
        self._workers.close()
        if self._bar is not None:
            self._bar.close()

    def conclude(self, cautions: list[str]) -> None:
        for kind, count in (+self._refused).items():
            self.notice(
                f"`{kind}` refused {count} samples that held a single class, and is taken to "
                "predict that class there. The search for worst cases makes such samples."
            )
        for kind, failures in self._passed_over.items():
            self.notice(
                f"`{kind}` failed in {len(failures)} steps of the search for worst cases, which "
                f"repeats points and passed those steps over. One failure was {min(failures)}"
            )
        for caution in cautions:
            self.notice(caution)

    def _prepared(self, batch: Batch) -> tuple[Request, list[Fit]]:
        learner, rows = self._learners[batch.kind], self._populations[batch.population]
        quantity = None if batch.quantity is None else self._quantities[batch.quantity]
        may_fail = self.is_searching or batch.may_be_refused
        at = np.frombuffer(batch.at, np.uint32)

        samples = [(np.frombuffer(sample, np.uint32), seed) for sample, seed in batch.samples]
        fits = [(learner.unfitted(len(s), batch.parameters, rows), s, seed) for s, seed in samples]
        return Request(at, batch.counts_errors, may_fail, quantity), fits

    def _try_out(self, kind: str, rows: Rows, request: Request, fit: Fit) -> None:
        """Fits one sample twice, to time the learner and to see that its noise is held fixed."""
        (first,) = fit_all(rows, request, [fit]).predictions
        start = time.perf_counter()
        (second,) = fit_all(rows, request, [fit]).predictions
        seconds = time.perf_counter() - start
        if not _are_alike(first, second):
            fix = "Have it draw from a `random_state` attribute."
            self._warn(f"`{kind}` gave different predictions on", fix)
        elif is_classifier(fit[0]) and request.quantity is None:
            self._check_classes(kind, rows, request, fit, first)
        if not self._tried and any(self._forecast):
            self._announce(seconds)
        self._tried.add(kind)

    def _check_classes(
        self, kind: str, rows: Rows, request: Request, fit: Fit, values: Floats
    ) -> None:
        """Says where a classifier's risk is not what its user would take it for."""
        if not rows.is_binary:
            self.warning(
                f"`{kind}` is a classifier, and the target has more than two values. They are taken "
                "as amounts, so its risk is no error rate. For one class against the rest, set "
                "`positive`."
            )
        elif not request.counts_errors:
            (decided,) = fit_all(rows, replace(request, counts_errors=True), [fit]).predictions
            if (decided * values < 0).any():
                self.warning(
                    f"`{kind}` does not always predict its likelier class, as with a tuned "
                    "threshold. This loss scores its probabilities; for the error rate of its "
                    '`predict`, set "loss": "zero-one".'
                )

    def _warn(self, opening: str, fix: str) -> None:
        self.warning(
            f"{opening} the same sample, so its own noise is counted as instability. {fix}"
        )

    def warning(self, text: str) -> None:
        self.warnings.append(text)
        self._say(f"warning: {text}")

    def _expected_fits(self) -> tuple[int, int]:
        trials, in_trials, in_last_stage = self._forecast
        return in_trials * self._trials // max(trials, 1), in_last_stage

    def _announce(self, seconds: float) -> None:
        in_trials, in_last_stage = self._expected_fits()
        total = in_trials + in_last_stage
        eta = tqdm.format_interval(math.ceil(total * seconds / self.workers))
        self._say(
            f"About {total:,} fits: {in_trials:,} in {self._trials:,} trials, and "
            f"{in_last_stage:,} to search for worst cases and measure them again. ETA {eta}, if "
            f"each takes the first one's {1000 * seconds:.2g} ms, with n_jobs={self.workers}."
        )
        self._start_bar(total, "fit")

    def _start_bar(self, total: int, unit: str) -> None:
        self._bar = bar(total, unit, self.quiet)

    def _say(self, text: str) -> None:
        say(text, self.quiet)
