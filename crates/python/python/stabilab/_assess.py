"""Assesses models on the unseen rows of one table."""

import math
import os
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from tqdm import tqdm

from . import _native
from ._estimator import checked, in_workers, is_classifier, is_pairwise
from ._frames import take
from ._learner import Estimator, summary
from ._progress import bar, say
from ._refit import Fit, Refit, refit
from ._result import framed, read_figures, read_table
from ._supplies import check_count
from ._task import Reading, Table, read
from ._unseen import check_unfitted, check_unfrozen

# Each worker gets so many fits between two updates of the bar.
_FITS_AT_ONCE = 4


class Assessment:
    """What `assess` found. Printed, it gives the answers on one screen.

    Attributes:
        metrics: Each metric of each model at each training size, on unseen and on fitted rows.
        comparisons: The paired difference between each two models.
        certificates: For each model, bounds on the error of one fit.
        certified: That fit, by the model's name.
        rows: For each model and row, how its prediction varies, and its influence.
        changes: How each metric changes from half of the rows to nine tenths.
        notices: All that was dropped or recoded, and the cautions.
        figures: Each figure's SVG text, by name.
        report: The report, as one self-contained HTML page.
        folder: Where the files are, if `out` was given.
    """

    def __init__(
        self,
        folder: Path,
        is_kept: bool,
        certified: dict[str, Any],
        notices: list[str],
        screen: str,
        names: list[str],
    ) -> None:
        # A file guards a name that a spreadsheet would take for a formula with a quote.
        unguarded = {f"'{name}": name for name in names if f"'{name}" not in names}

        def table(name: str) -> pd.DataFrame:
            read = read_table(folder, name, ["model", "against", "row", "label"])
            return read.replace({"model": unguarded, "against": unguarded})

        self.metrics: pd.DataFrame = table("metrics")
        self.comparisons: pd.DataFrame = table("comparisons")
        self.certificates: pd.DataFrame = table("certificates")
        self.rows: pd.DataFrame = table("rows")
        self.changes: pd.DataFrame = table("changes")
        self.certified: dict[str, Any] = certified
        self.notices: list[str] = notices
        self.figures: dict[str, str] = read_figures(folder)
        self.report: str = (folder / "report.html").read_text("utf-8")
        self.folder: Path | None = folder if is_kept else None
        self._screen = screen

    def __repr__(self) -> str:
        return self._screen.rstrip()

    def _repr_html_(self) -> str:
        return framed(self.report)


def assess(
    models: Estimator | Mapping[str, Estimator],
    X: Any,
    y: Any,
    groups: Any = None,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    *,
    positive: Any = None,
    group: Any = None,
    order: Any = None,
    features: Sequence[Any] | None = None,
    metric: str | None = None,
    average: str = "groups",
    quiet: bool = False,
) -> Assessment:
    """Says how well models predict unseen rows, what can be guaranteed, and how stable they are.

    Args:
        models: Anything with `fit` and `predict`, or a dict of those by name. Each is fitted about
            200 times, so put all preprocessing and tuning inside it.
        X: The features. The models get their rows in the same container, untouched.
        y: Two classes, or numbers.
        groups: A value for each row. Rows with the same stay on one side of every split,
            and a `fit` that takes `groups` gets them.
        seed: Fixes the splits, and each `random_state` that is None.
        out: The folder for the CSV files, figures and page. By default none is kept.
        n_jobs: joblib's number of workers.
        positive: The class whose probability is predicted, by default the greater of two. Of more
            than two, it is taken against the rest.
        group: In place of `groups`, a column of X, or "none". By default a repeating identifier
            and exact copies are found.
        order: The column of X that gives the time, or "rows", or "none". By default it is found.
        features: The columns of X that the models get, even if y can be read off one.
        metric: What ranks the models. By default "brier" if all give probabilities, and else
            "error_rate" or "rmse".
        average: Whether "groups" or "rows" count alike in a score.
        quiet: Print no notices and no progress.

    Raises:
        ValueError: If the models, the data or a prediction is at fault. A model that fails is
            left out with a warning, and its error is raised only if no model is left.
    """
    check_count("seed", "None" if seed is None else seed, least=0)
    named = _by_name(models)
    has_classifier = any(map(is_classifier, named.values()))
    pairwise = set(map(is_pairwise, named.values()))
    if len(pairwise) > 1:
        raise ValueError(
            "only some of the models take X as a precomputed kernel; assess them apart"
        )
    reading = Reading(groups, group, order, features, positive, has_classifier, pairwise.pop())
    task, table, labels = read(X, y, reading)
    for name, model in named.items():
        check_unfitted(model, take(table.features, np.arange(table.count)), f"the model `{name}`")

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        engine = _native.Assessment(task, seed % 2**64, list(named), folder, metric, average)
        stack.callback(engine.close)
        table = replace(table, groups=np.array(engine.groups))
        doubts, notices = engine.cautions, [*engine.structure_notices, *task.notices]
        for doubt in doubts:
            warnings.warn(doubt, stacklevel=2)
        for notice in notices:
            say(f"note: {notice}", quiet)

        certified, failures = _add_all(engine, named, table, joblib.effective_n_jobs(n_jobs), quiet)
        if len(failures) == len(named):
            raise next(iter(failures.values()))
        left_out = [
            f"{name} failed, and is left out ({summary(it)})." for name, it in failures.items()
        ]
        for failure in left_out:
            engine.caution(failure)
        (screen, aside), cautions = engine.finish(), engine.cautions
        cautions += [] if aside is None else [f"The earlier assessment is kept in {aside}."]
        notices += cautions
        result = Assessment(folder, out is not None, certified, notices, screen, list(named))
    # The files hold text, and the user's index and labels may be anything.
    places = np.arange(len(result.rows)) % len(labels)
    result.rows["row"] = labels.index.to_flat_index()[places]
    result.rows["label"] = labels.array[places]
    for caution in cautions[len(doubts) :]:
        if caution in left_out:
            warnings.warn(caution, stacklevel=2)
        else:
            say(f"note: {caution}", quiet)
    return result


def _add_all(
    engine: _native.Assessment, named: dict[str, Any], table: Table, workers: int, quiet: bool
) -> tuple[dict[str, Any], dict[str, Exception]]:
    """Returns the certified fits, and the error of each model that failed."""
    fits = [Fit(np.frombuffer(fit[0], np.uint32), *fit[1:]) for fit in engine.fits]
    firsts, certified, failures = {}, {}, {}
    # Every model's time is told before any has taken it.
    for name, model in named.items():
        try:
            firsts[name] = _try_out(name, model, table, fits, workers, quiet)
        except Exception as error:
            failures[name] = error
    for name, first in firsts.items():
        try:
            done = [first, *_fit_all(name, named[name], table, fits[1:], workers, quiet)]
            remarks = Counter(remark for one in done for remark in one.remarks)
            cautions = [
                f"In {n} of {len(done)} fits, {name} {it}." for it, n in sorted(remarks.items())
            ]
            if engine.add(name, [one.outcome for one in done], cautions):
                certified[name] = next(one.estimator for one in done if one.estimator is not None)
        except Exception as error:
            failures[name] = error
    return certified, failures


def _by_name(models: Any) -> dict[str, Any]:
    named = dict(models) if isinstance(models, Mapping) else {type(models).__name__: models}
    if not named or not all(isinstance(name, str) and name.strip() for name in named):
        raise ValueError('give each model a name, as in {"svm": SVC()}')
    others = "or a dict of those by name"
    for name, model in named.items():
        check_unfrozen(checked(model, f"the model `{name}` is", others), f"the model `{name}`")
    return named


def _try_out(
    name: str, model: Any, table: Table, fits: list[Fit], workers: int, quiet: bool
) -> Refit:
    start = time.perf_counter()
    first = _fit_all(name, model, table, fits[:1], 1, quiet=True)[0]
    seconds = time.perf_counter() - start
    eta = tqdm.format_interval(math.ceil(len(fits) * seconds / workers))
    say(
        f"{name}: {len(fits)} fits. ETA {eta}, if each takes the first one's "
        f"{1000 * seconds:,.0f} ms, with n_jobs={workers}.",
        quiet,
    )
    return first


def _fit_all(
    name: str, model: Any, table: Table, fits: list[Fit], workers: int, quiet: bool
) -> list[Refit]:
    done: list[Refit] = []
    progress, step = bar(len(fits), "fit", quiet), _FITS_AT_ONCE * workers if workers > 1 else 1
    try:
        for start in range(0, len(fits), step):
            calls = [(model, table, fit) for fit in fits[start : start + step]]
            done += in_workers(refit, calls, workers)
            if progress is not None:
                progress.set_description_str(name, refresh=False)
                progress.update(len(calls))
    except Exception as error:
        error.add_note(f"stabilab: the model is `{name}`.")
        raise
    finally:
        if progress is not None:
            progress.close()
    return done
