"""Assesses models on the unseen rows of one table."""

import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._columns import code_notices, refuse_copies
from ._estimator import checked, is_pairwise
from ._frames import take
from ._identity import digest
from ._learner import Estimator
from ._progress import say
from ._refitter import Refitter
from ._result import framed, read_figures, read_table, unguarded
from ._supplies import check_count
from ._target import Classes
from ._task import Reading, Table, Task, read
from ._unseen import check_unfitted, check_unfrozen
from ._workers import Workers

# Each worker gets so many fits at a time.
_FITS_AT_ONCE = 4
_FITTED = "To judge it as it is, on rows that it never saw, use stabilab.certify(fitted, X, y)"


class Assessment:
    """What `assess` found. Printed, it gives the answers on one screen.

    Attributes:
        metrics: Each metric of each model at each training size, on unseen and on fitted rows.
        comparisons: The paired difference between each two models.
        certificates: For each model, bounds on the error of one fit.
        certified: That fit, by the model's name. Its own `predict` knows of no `threshold`.
        rows: For each model and row, how its prediction varies, and its influence.
        predictions: What cross-validation predicted for each model, repeat and row.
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
        classes: list[str],
    ) -> None:
        # Of many classes, a prediction is one of them.
        of_classes = ["class", "decision", *(["prediction"] if len(classes) > 2 else [])]

        def table(name: str) -> pd.DataFrame:
            coded = of_classes if name in ("certificates", "predictions") else []
            read = read_table(folder, name, ["model", "against", "row", "label", *coded])
            return unguarded(unguarded(read, ["model", "against"], names), coded, classes)

        self.metrics: pd.DataFrame = table("metrics")
        self.comparisons: pd.DataFrame = table("comparisons")
        self.certificates: pd.DataFrame = table("certificates")
        self.rows: pd.DataFrame = table("rows")
        self.predictions: pd.DataFrame = table("predictions")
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
    classes: bool | None = None,
    threshold: float | None = None,
    group: Any = None,
    order: Any = None,
    features: Sequence[Any] | None = None,
    metric: str | None = None,
    average: str = "groups",
    fresh: bool = False,
    quiet: bool = False,
) -> Assessment:
    """Says how well models predict unseen rows, what can be guaranteed, and how stable they are.

    Args:
        models: Anything with `fit` and `predict`, or a dict of those by name. Each is fitted about
            200 times, so put all preprocessing and tuning inside it.
        X: The features. The models get their rows in the same container, untouched.
        y: Classes, or amounts.
        groups: A value for each row. Rows with the same stay on one side of every split,
            and a `fit` that takes `groups` gets them.
        seed: Fixes the splits, and each `random_state` that is None.
        out: The folder for the CSV files, figures and page. By default none is kept. An assessment
            that was stopped goes on from the fits that it has stored there.
        n_jobs: joblib's number of workers.
        positive: The class whose probability is predicted, by default the greater of two. Of more
            than two, it is taken against the rest.
        classes: Whether the numbers of y are classes. By default they are for a classifier, and
            are not for a regressor; for any other model, the name of y decides.
        threshold: The probability from which a row counts as positive, in place of `predict`.
        group: In place of `groups`, a column of X, or "none". By default a repeating identifier
            and exact copies are found.
        order: The column of X that gives the time, or "rows", or "none". By default it is found.
        features: The columns of X that the models get, even if y can be read off one.
        metric: What ranks the models. By default "brier" if all give probabilities, and else
            "error_rate" or "rmse".
        average: Whether "groups" or "rows" count alike in a score.
        fresh: Delete the fits that a stopped assessment has stored in `out`, and start over.
        quiet: Print no notices and no progress.

    Raises:
        ValueError: If the models, the data or a prediction is at fault. A model that fails is
            left out with a warning, and its error is raised only if no model is left.
    """
    check_count("seed", "None" if seed is None else seed, least=0)
    named = _by_name(models)
    pairwise = set(map(is_pairwise, named.values()))
    if len(pairwise) > 1:
        raise ValueError(
            "only some of the models take X as a precomputed kernel; assess them apart"
        )
    reading = Reading(groups, group, order, positive, classes, threshold, features, pairwise.pop())
    task, table, labels = read(X, y, reading.for_models(list(named.values())))
    if features is None:
        refuse_copies(task.columns.features, task.columns.target)
    table = _against_the_rest(task, table)
    task.notices.extend(code_notices(task.columns.features))
    for name, model in named.items():
        rows = take(table.features, np.arange(table.count))
        check_unfitted(model, rows, f"the model `{name}`", _FITTED)

    engine = _native.Assessment(task, seed % 2**64, list(named), metric, average)
    notices = [*engine.leading_notices, *task.notices]
    for doubt in engine.cautions:
        warnings.warn(doubt, stacklevel=2)
    for notice in notices:
        say(f"note: {notice}", quiet)

    table = replace(table, groups=np.array(engine.groups))
    workers = Workers(n_jobs)
    workers.count_memory([table.features])
    host = Refitter(named, table, engine.fits, workers, quiet)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        found = _run(engine, named, host, workers.threads(_FITS_AT_ONCE), folder, bool(fresh))

        kept = (
            [] if found.earlier is None else [f"The earlier assessment is kept in {found.earlier}."]
        )
        notices += [*host.notices, *found.cautions, *kept]
        certified = {name: host.certified[name] for name in found.certified}
        is_kept = out is not None
        result = Assessment(
            folder, is_kept, certified, notices, found.screen, list(named), task.classes
        )

    _restore_rows(result.rows, labels)
    _restore_rows(result.predictions, labels[np.array(engine.are_scored)])
    _restore_classes(result.predictions, labels, task)

    first_failure = len(found.cautions) - len(found.failures)
    for caution in [*found.cautions[len(engine.cautions) : first_failure], *kept]:
        say(f"note: {caution}", quiet)
    for failure in found.cautions[first_failure:]:
        warnings.warn(failure, stacklevel=2)
    return result


def _against_the_rest(task: Task, table: Table) -> Table:
    """Models get y as 0 and 1 where `positive` has made two classes of more."""
    if table.classes is None or len(table.classes.places) == table.classes.count:
        return table
    task.notices.append(f"The models get y as 1 for {task.classes[1]}, and 0 for any other class.")
    return replace(table, targets=np.array(task.labels, int), classes=Classes(2, {0: 0, 1: 1}))


def _restore_rows(frame: pd.DataFrame, labels: "pd.Series[Any]") -> None:
    """The files hold text, and the user's index and labels may be anything."""
    places = np.arange(len(frame)) % len(labels)
    frame["row"] = labels.index.to_flat_index()[places]
    frame["label"] = labels.array[places]


def _restore_classes(frame: pd.DataFrame, labels: "pd.Series[Any]", task: Task) -> None:
    """Likewise for predicted classes. "The rest" is no value of y, and keeps its name."""
    if task.classes:
        given = dict(zip(task.label_texts, labels, strict=True))
        column = "prediction" if len(task.classes) > 2 else "decision"
        frame[column] = frame[column].map({name: given.get(name, name) for name in task.classes})


def _run(
    engine: _native.Assessment,
    named: dict[str, Any],
    host: Refitter,
    threads: int,
    folder: Path,
    fresh: bool,
) -> _native.Assessed:
    """Raises the first model's error if no model is left."""
    identities = [(name, digest([model, host.columns])) for name, model in named.items()]
    try:
        found = engine.run(identities, folder, threads, fresh, host)
    finally:
        host.close()

    if len(found.failures) == len(named):
        name, cause = found.failures[0]
        raise host.errors.get(name, ValueError(cause))
    return found


def _by_name(models: Any) -> dict[str, Any]:
    named = dict(models) if isinstance(models, Mapping) else {type(models).__name__: models}
    if not named or not all(isinstance(name, str) and name.strip() for name in named):
        raise ValueError('give each model a name, as in {"svm": SVC()}')
    others = "or a dict of those by name"
    for name, model in named.items():
        subject = f"the model `{name}`"
        check_unfrozen(checked(model, f"{subject} is", others), subject, _FITTED)
    return named
