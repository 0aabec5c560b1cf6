"""The table of an assessment: what the engine is told of it, and what the models are given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._columns import Cells, Columns, cells, code_notices, columns_of, levels, refuse_copies
from ._frames import aligned, column_of, fingerprints, indexable, is_frame, take, take_columns

_LARGEST_AMOUNT = 1e50
_MOST_NAMED_CLASSES = 12


@dataclass(frozen=True)
class Task:
    """What the extension module reads."""

    target: str
    positive: str | None
    labels: list[float]
    label_texts: list[str]
    row_names: list[str]
    columns: Columns
    content: bytes
    notices: list[str]


@dataclass(frozen=True)
class Table:
    """The rows that have a label, as the models get them."""

    features: Any
    targets: Any
    count: int
    # The negative and the positive class among the targets; None for amounts.
    classes: tuple[Any, Any] | None
    # The engine's groups, once it has found them.
    groups: Any = None


@dataclass(frozen=True)
class Reading:
    """What the user has said of the table, by the keywords of `assess`, and what the models need."""

    groups: Any
    group: Any
    order: Any
    features: Sequence[Any] | None
    positive: Any
    has_classifier: bool
    is_pairwise: bool


def read(features: Any, targets: Any, reading: Reading) -> tuple[Task, Table, "pd.Series[Any]"]:
    """Also returns the labels as they were given, under the user's index."""
    features, positive = indexable(features), reading.positive
    targets = aligned(targets, features, "y")
    groups = aligned(reading.groups, features, "groups")
    if not isinstance(features, pd.DataFrame | pd.Series):
        groups = aligned(groups, targets, "groups", "y")
    column = column_of(targets)
    shape = (len(features),) if isinstance(features, list) else getattr(features, "shape", ())
    if not shape or 0 in shape[1:]:
        raise ValueError(f"X has shape {shape}; give an array or a data frame with some columns")
    if shape[0] != len(column):
        raise ValueError(f"X has {shape[0]} rows, and y has {len(column)}; give a label for each")
    if reading.is_pairwise and shape != (len(column), len(column)):
        raise ValueError(f"X has shape {shape}; a precomputed kernel needs a column for each row")
    codes = _group_codes(groups, len(column))
    if isinstance(features, pd.DataFrame | pd.Series):
        column = column.set_axis(features.index)
    targets = indexable(targets) if np.ndim(targets) == 1 else column.to_numpy()

    notices, kept = [], np.flatnonzero(column.notna())
    if len(kept) < len(column):
        count, first = len(column) - len(kept), column.index[column.isna()][0]
        notices.append(f"Dropped {count} of the rows for a missing label (first in row {first}).")
        features, column = take(features, kept), take(column, kept)
        features = take_columns(features, kept) if reading.is_pairwise else features
        codes = None if codes is None else codes[kept]
        targets = np.asarray(column.tolist())

    values = _values(column)
    classes: tuple[Any, Any] | None = None
    place = _positive_place(values, positive, reading.has_classifier)
    if place is None:
        labels = _amounts(column, values)
    else:
        positive = values[place]
        labels = (column == positive).to_numpy(np.float64)
        classes = (next(value for value in values if value != positive), positive)
        if len(values) > 2:
            targets, classes = labels.astype(int), (0, 1)
            notices.append(f"The models get y as 1 for {positive!r}, and 0 for every other class.")

    columns = _columns(features, column, replace(reading, groups=codes))
    if reading.features is None:
        refuse_copies(columns.features, columns.target)
    else:
        features = take_columns(features, _places(features, reading.features, "features"))
    notices += code_notices(columns.features)

    texts = list(map(str, column))
    content = fingerprints(pd.DataFrame({"x": fingerprints(features), "y": texts}))
    task = Task(
        "y" if column.name is None else str(column.name),
        None if classes is None else str(positive),
        labels.tolist(),
        texts,
        list(map(str, column.index)),
        columns,
        content.tobytes(),
        notices,
    )
    return task, Table(features, targets, len(column), classes), column


def _columns(features: Any, labels: "pd.Series[Any]", reading: Reading) -> Columns:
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
            return cells(pd.Series(range(len(labels))), "rows")
        of_index = [one for one in candidates if isinstance(value, str) and one.name == value]
        return of_index[0] if of_index else every[_places(features, [value], keyword)[0]]

    is_given = reading.groups is not None
    group = (
        levels(pd.Series(reading.groups), "groups") if is_given else stated(reading.group, "group")
    )
    used = every if reading.features is None else [every[place] for place in chosen]
    if reading.is_pairwise:
        used = [levels(pd.Series(fingerprints(features)), "X")]
    return Columns(used, candidates, cells(labels, "y"), group, stated(reading.order, "order"))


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
            raise ValueError(f"`{keyword}` has {shown}; name a column of X ({_some(names)})")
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


def _values(column: "pd.Series[Any]") -> list[Any]:
    """The different labels, in scikit-learn's order."""
    try:
        return sorted(set(column.tolist()))
    except TypeError:
        raise ValueError("y mixes kinds of value; give it all as numbers or all as text") from None


def _positive_place(values: list[Any], positive: Any, has_classifier: bool) -> int | None:
    """By the engine's rule for any target. None stands for amounts."""
    if positive is not None and positive not in values:
        raise ValueError(f"y is never {positive!r}; set `positive` to one of {_some(values)}")
    named = None if positive is None else values.index(positive)
    are_numbers = all(isinstance(value, int | float) for value in values)

    try:
        return _native.positive_class(len(values), are_numbers and not has_classifier, named)
    except LookupError:
        raise ValueError(
            f"y has {len(values)} classes ({_some(values)}), and only two can be assessed; set "
            "`positive` to one class to take it against the rest, or use regressors on numbers"
        ) from None


def _amounts(column: "pd.Series[Any]", values: list[Any]) -> Any:
    if max(-values[0], values[-1]) > _LARGEST_AMOUNT:
        raise ValueError("y is infinite or beyond ±1e50 in some row; correct or rescale it")
    return column.to_numpy(np.float64)


def _some(values: list[Any]) -> str:
    shown = ", ".join(map(repr, values[:_MOST_NAMED_CLASSES]))
    return shown + (", …" if len(values) > _MOST_NAMED_CLASSES else "")
