"""The table of an assessment: what the engine is told of it, and what the models are given."""

import numbers
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ._columns import Cells, Columns, cells, columns_of, levels
from ._estimator import is_classifier, is_regressor
from ._frames import (
    aligned,
    column_of,
    fingerprints,
    indexable,
    is_decimal,
    is_frame,
    is_nested,
    take,
    take_columns,
    with_floats,
)
from ._target import Classes, read_target, some


@dataclass(frozen=True)
class Task:
    """What the extension module reads."""

    target: str
    classes: list[str]
    labels: list[float]
    label_texts: list[str]
    remark: str | None
    threshold: float | None
    row_names: list[str]
    columns: Columns
    content: bytes
    notices: list[str]


@dataclass(frozen=True)
class Table:
    """The rows that have a label, as the models get them."""

    features: Any
    targets: Any
    # The place of each among all that were given.
    kept: Any
    # None for amounts.
    classes: Classes | None
    # The engine's groups, once it has found them.
    groups: Any = None

    @property
    def count(self) -> int:
        return len(self.kept)


@dataclass(frozen=True)
class Reading:
    """What the user has said of the table, by the keywords of `assess`, and what the models need."""

    groups: Any
    group: Any
    order: Any
    positive: Any
    classes: bool | None
    threshold: float | None
    features: Sequence[Any] | None = None
    is_pairwise: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.classes, bool | np.bool_ | None):
            raise ValueError(f"`classes` is {self.classes!r}; give True or False")
        if not isinstance(self.threshold, numbers.Real | None):
            raise ValueError(f"`threshold` is {self.threshold!r}; give a probability, such as 0.05")

    def for_models(self, models: list[Any]) -> "Reading":
        """Unless the user has spoken, numbers are what the models declare that they predict."""
        if self.classes is not None:
            return self
        if any(map(is_classifier, models)):
            return replace(self, classes=True)
        return replace(self, classes=False) if any(map(is_regressor, models)) else self


def read(features: Any, targets: Any, reading: Reading) -> tuple[Task, Table, "pd.Series[Any]"]:
    """Also returns the labels as they were given, under the user's index."""
    features = indexable(features)
    targets = aligned(targets, features, "y")
    groups = aligned(reading.groups, features, "groups")
    if not isinstance(features, pd.DataFrame | pd.Series):
        groups = aligned(groups, targets, "groups", "y")

    column = column_of(targets)
    if is_nested(column):
        raise ValueError(
            f"each label of {column.name or 'y'} is a list; give one value for each row"
        )
    if is_decimal(column):
        targets = column = with_floats(column)
    _check_shape(features, len(column), reading.is_pairwise)
    codes = _group_codes(groups, len(column))
    if isinstance(features, pd.DataFrame | pd.Series):
        column = column.set_axis(features.index)
    targets = indexable(targets) if np.ndim(targets) == 1 else column.to_numpy()

    notices = []
    kept = np.flatnonzero(column.notna())
    if len(kept) < len(column):
        count, first = len(column) - len(kept), column.index[column.isna()][0]
        notices.append(f"Dropped {count} of the rows for a missing label (first in row {first}).")
        features, column = take(features, kept), take(column, kept)
        features = take_columns(features, kept) if reading.is_pairwise else features
        codes = None if codes is None else codes[kept]
        targets = np.asarray(column.tolist())

    target = read_target(column, reading.positive, reading.classes)
    # Many classes have no order, even if they are numbers.
    as_cells = levels if len(target.names) > 2 else cells
    columns = _columns(features, as_cells(column, "y"), replace(reading, groups=codes))
    if reading.features is not None:
        features = take_columns(features, _places(features, reading.features, "features"))

    texts = list(map(str, column))
    content = fingerprints(pd.DataFrame({"x": fingerprints(features), "y": texts}))
    task = Task(
        "y" if column.name is None else str(column.name),
        target.names,
        target.labels.tolist(),
        texts,
        target.remark,
        reading.threshold,
        list(map(str, column.index)),
        columns,
        content.tobytes(),
        notices,
    )
    return task, Table(features, targets, kept, target.classes), column


def _check_shape(features: Any, rows: int, is_pairwise: bool) -> None:
    shape = (len(features),) if isinstance(features, list) else getattr(features, "shape", ())
    if not shape or 0 in shape[1:]:
        raise ValueError(f"X has shape {shape}; give an array or a data frame with some columns")
    if shape[0] != rows:
        raise ValueError(f"X has {shape[0]} rows, and y has {rows}; give a label for each")
    if is_pairwise and shape != (rows, rows):
        raise ValueError(f"X has shape {shape}; a precomputed kernel needs a column for each row")


def _columns(features: Any, target: Cells, reading: Reading) -> Columns:
    if reading.groups is not None and reading.group is not None:
        raise ValueError("`groups` and `group` both give the groups; remove one")
    every = columns_of(features)
    chosen = [] if reading.features is None else _places(features, reading.features, "features")
    candidates = [column for place, column in enumerate(every) if place not in chosen]
    if isinstance(features, pd.DataFrame | pd.Series):
        index = features.index.to_frame()
        candidates += [cells(index.iloc[:, at], name or "index") for at, name in enumerate(index)]

    def stated(value: Any, keyword: str) -> Cells | bool:
        if value is None or (isinstance(value, str) and value == "none"):
            return value is None
        if keyword == "order" and isinstance(value, str) and value == "rows":
            return cells(pd.Series(range(len(np.frombuffer(target.values)))), "rows")
        of_index = [one for one in candidates if isinstance(value, str) and one.name == value]
        return of_index[0] if of_index else every[_places(features, [value], keyword)[0]]

    is_given = reading.groups is not None
    group = (
        levels(pd.Series(reading.groups), "groups") if is_given else stated(reading.group, "group")
    )
    used = every if reading.features is None else [every[place] for place in chosen]
    if reading.is_pairwise:
        used = [levels(pd.Series(fingerprints(features)), "X")]
    return Columns(used, candidates, target, group, stated(reading.order, "order"))


def _places(features: Any, columns: Sequence[Any], keyword: str) -> Any:
    """Of a frame's columns by name, or of an array's by their number from 0."""
    is_array = isinstance(features, np.ndarray) and features.ndim == 2
    names = list(features.columns) if is_frame(features) else []
    names = list(range(features.shape[1])) if is_array else names
    if isinstance(columns, str) or len(columns) == 0:
        raise ValueError(f"`{keyword}` is {columns!r}; give a list of columns")
    for column in columns:
        if np.ndim(column) or column not in names:
            shown = "an array" if np.ndim(column) else repr(column)
            raise ValueError(f"`{keyword}` has {shown}; name a column of X ({some(names)})")
    return np.array([names.index(column) for column in columns])


def _group_codes(groups: Any, count: int) -> Any:
    if groups is None:
        return None
    if isinstance(groups, str):
        raise ValueError(f"`groups` is a text; give the column itself, as in frame[{groups!r}]")
    codes, _ = pd.factorize(column_of(groups))
    if len(codes) != count:
        raise ValueError(f"X has {count} rows, and `groups` has {len(codes)}; give one for each")
    if (codes < 0).any():
        raise ValueError("some rows have no group; give each one, or remove them")
    return codes
