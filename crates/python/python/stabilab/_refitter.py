"""Answers the engine during an assessment: makes its fits, and tells the user how it is going."""

import math
import time
from typing import Any

import numpy as np
from tqdm import tqdm

from ._learner import summary
from ._progress import bar, say
from ._refit import Fit, Outcome, Refit, refit
from ._task import Table
from ._workers import Workers

# The model's name, the rows, the seed, and whether the fit is essential, reseeded and certified.
Request = tuple[str, bytes, int, tuple[bool, bool, bool]]


class Refitter:
    """The extension module calls these methods, all on the thread that called `assess`."""

    def __init__(
        self, models: dict[str, Any], table: Table, fits: int, workers: Workers, quiet: bool
    ) -> None:
        self.workers = workers.count
        self._workers = workers
        # A model may pick its columns by name, and the table's hash covers only their values.
        self.columns = [str(name) for name in getattr(table.features, "columns", [])]
        self.notices: list[str] = []
        self.certified: dict[str, Any] = {}
        self.errors: dict[str, Exception] = {}
        self._models = models
        self._table = table
        self._fits = fits
        self._quiet = quiet
        self._timed: set[str] = set()
        self._bar: tqdm[Any] | None = None

    def notice(self, text: str) -> None:
        self.notices.append(text)
        say(f"note: {text}", self._quiet)

    def expect(self, fits: int) -> None:
        self._bar = bar(fits, "fit", self._quiet)

    def stage(self, text: str) -> None:
        if self._bar is not None:
            self._bar.set_description_str(text, refresh=False)

    def advance(self, fits_done: int) -> None:
        if self._bar is not None:
            self._bar.update(fits_done - self._bar.n)

    def close(self) -> None:
        self._workers.close()
        if self._bar is not None:
            self._bar.close()

    def refit(self, requests: list[Request]) -> list[tuple[Outcome, list[str]]]:
        """The engine asks for the fits of one model at a time."""
        name = requests[0][0]
        fits = [
            Fit(np.frombuffer(rows, np.uint32), seed, *role) for _, rows, seed, role in requests
        ]

        try:
            done = [] if name in self._timed else [self._timed_fit(name, fits[0])]
            calls = [(self._table, self._models[name], fit) for fit in fits[len(done) :]]
            done += self._workers.map(refit, calls)
        except Exception as error:
            error.add_note(f"stabilab: the model is `{name}`.")
            self.errors.setdefault(name, error)
            return [(summary(error), []) for _ in requests]

        for one in done:
            if one.estimator is not None:
                self.certified[name] = one.estimator
        return [(one.outcome, sorted(one.remarks)) for one in done]

    def _timed_fit(self, name: str, fit: Fit) -> Refit:
        start = time.perf_counter()
        first = refit(self._table, self._models[name], fit)
        seconds = time.perf_counter() - start
        self._timed.add(name)

        eta = tqdm.format_interval(math.ceil(self._fits * seconds / self.workers))
        say(
            f"{name}: {self._fits} fits. ETA {eta}, if each takes the first one's "
            f"{1000 * seconds:,.0f} ms, with n_jobs={self.workers}.",
            self._quiet,
        )
        return first
