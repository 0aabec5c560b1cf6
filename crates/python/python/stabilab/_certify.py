"""Certifies a fitted model on rows that it never saw."""

import os
import tempfile
import warnings
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._columns import cells
from ._data import Floats
from ._estimator import chances, classes_of, predictions
from ._frames import aligned, column_of, take
from ._progress import say
from ._result import read_table, unguarded
from ._task import Reading, Table, Task, read

# The engine's form of each decision, and any probabilities of the positive class.
Predicted = tuple[Floats, Floats | None]


class Certification:
    """What `certify` found. Printed, it gives the bounds and what they rest on.

    Attributes:
        certificates: The bounds, which all hold at once with probability 0.95.
        notices: All that was dropped or grouped, and the cautions.
        folder: Where certificates.csv is, if `out` was given.
    """

    def __init__(
        self, certificates: pd.DataFrame, notices: list[str], folder: Path | None, screen: str
    ) -> None:
        self.certificates: pd.DataFrame = certificates
        self.notices: list[str] = notices
        self.folder: Path | None = folder
        self._screen = screen

    def __repr__(self) -> str:
        return self._screen.rstrip()


def certify(
    fitted: Any,
    X: Any,
    y: Any,
    groups: Any = None,
    *,
    out: str | os.PathLike[str] | None = None,
    positive: Any = None,
    classes: bool | None = None,
    threshold: float | None = None,
    group: Any = None,
    order: Any = None,
    quiet: bool = False,
) -> Certification:
    """Bounds the errors of a fitted model on new rows, from rows that it never saw.

    It cannot check that. The bounds are void if these rows were used to fit, tune or choose it.

    Args:
        fitted: Anything with `predict`, which is not fitted or changed. Or a column of its
            predictions: classes, amounts, or probabilities of the positive class.
        X: The features of the rows. With a column of predictions it may be None.
        y: Their classes or amounts.
        groups: A value for each row. Rows with the same need not be independent.
        out: The folder for certificates.csv. By default none is kept.
        positive, classes, threshold, group, order: As for `assess`.
        quiet: Print no notices.

    Raises:
        ValueError: If a prediction is missing or is none of the classes of y, or if the rows are
            in time order.
    """
    is_model = hasattr(fitted, "predict")
    column = None if is_model else _column(fitted, y if X is None else X)
    features = _row_numbers(y) if X is None and not is_model else X
    reading = Reading(groups, group, order, positive, classes, threshold)
    task, table, _ = read(features, y, reading.for_models([fitted] if is_model else []))

    if column is None:
        name = type(fitted).__name__
        decisions, probabilities = _of_model(fitted, task, table)
    else:
        name = "prediction" if column.name is None else str(column.name)
        decisions, probabilities = _of_column(_kept(column, table, len(column_of(y))), task, table)
    if probabilities is not None and threshold is None:
        task = replace(task, threshold=0.5)

    said = cells(pd.Series(decisions if probabilities is None else probabilities), name)
    task = replace(task, columns=replace(task.columns, predictions=said))
    return _certified(task, name, (decisions, probabilities), out, quiet)


def _certified(
    task: Task, name: str, predicted: Predicted, out: str | os.PathLike[str] | None, quiet: bool
) -> Certification:
    decisions, probabilities = predicted
    given = None if probabilities is None else probabilities.tobytes()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        found = _native.certify(task, name, decisions.tobytes(), given, folder)
        table = read_table(folder, "certificates", ["model", "class"])
    table = unguarded(table, ["model", "class"], [name, *task.classes])

    notices = [*found.leading_notices, *task.notices]
    if found.earlier is not None:
        notices.append(f"The earlier certificate is kept in {found.earlier}.")
    for notice in notices:
        say(f"note: {notice}", quiet)
    for caution in found.cautions:
        warnings.warn(caution, stacklevel=3)

    kept = None if out is None else folder
    return Certification(table, [*notices, *found.cautions], kept, found.screen)


def _column(given: Any, indexed: Any) -> "pd.Series[Any]":
    if np.ndim(given) == 0:
        raise ValueError(
            f"`fitted` is a {type(given).__name__}; give a fitted model with `predict`, or a "
            "column of its predictions"
        )
    return column_of(aligned(given, indexed, "the predictions", "the table"))


def _row_numbers(targets: Any) -> pd.DataFrame:
    """Features that say nothing."""
    column = column_of(targets)
    return pd.DataFrame({"row": np.arange(len(column))}, index=column.index)


def _kept(column: "pd.Series[Any]", table: Table, labels: int) -> Any:
    if len(column) != labels:
        raise ValueError(f"there are {len(column)} predictions, and y has {labels} rows")
    kept = column.iloc[table.kept]
    # To drop the rows that a model gave up on would flatter it.
    if kept.isna().any():
        first = kept.index[kept.isna()][0]
        raise ValueError(f"row {first} has no prediction; give one for every row with a label")
    return np.asarray(kept.tolist())


def _of_model(model: Any, task: Task, table: Table) -> Predicted:
    def everywhere() -> Any:
        return take(table.features, np.arange(table.count))

    decisions = _decisions(predictions(model, everywhere(), table.count), table)
    if task.threshold is None or table.classes is None or not hasattr(model, "predict_proba"):
        return decisions, None

    columns = classes_of(model, table.targets)
    if not (table.classes.of(columns) == 1).any():
        raise ValueError(
            f"the model has no class {task.classes[1]}; set `positive` to one of its own"
        )
    given = chances(model, everywhere(), table.count, len(columns))
    return decisions, table.classes.chances(given, columns).ravel()


def _of_column(values: Any, task: Task, table: Table) -> Predicted:
    if table.classes is not None and table.classes.count == 2 and values.dtype.kind in "iuf":
        are_shares = ((values >= 0) & (values <= 1)).all() and (values % 1 != 0).any()
        has_strangers = np.isnan(table.classes.of(values)).any()
        if task.threshold is not None or (are_shares and has_strangers):
            return np.zeros(table.count), values.astype(np.float64)
    return _decisions(values, table), None


def _decisions(predicted: Any, table: Table) -> Floats:
    if table.classes is not None:
        return table.classes.checked(predicted)
    if predicted.dtype.kind not in "biuf":
        raise ValueError(
            f"the prediction {predicted.tolist()[0]!r} is no amount, as those of y are"
        )
    return np.asarray(predicted, np.float64)
