"""Has the engine read the user's data, and keeps its rows as they were given."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import tomli_w
from numpy.typing import NDArray

from . import _native
from ._columns import columns_of, refuse_copies
from ._frames import (
    aligned,
    column_of,
    is_frame,
    is_nested,
    is_polars,
    take,
    to_pandas,
    with_floats,
)
from ._study import plain

Floats = NDArray[np.float64]
Indices = NDArray[np.uint32]

# The keys of [data] that name columns which are no features.
_ROLES = ("target", "weight", "group", "ignore")
_LARGEST_EXACT = 2.0**53


@dataclass(frozen=True)
class Handover:
    """Tells the engine that the user's own code gets the rows as they were given."""

    is_alone: bool
    named: list[str] = field(default_factory=list)


class Rows:
    """A population as the user gave it, and the way from their targets to labels in [-1, 1]."""

    def __init__(self, features: Any, targets: NDArray[Any], labels: Floats) -> None:
        self.features, self.targets, self.labels = features, targets, labels
        self.is_binary = bool((np.abs(labels) == 1).all())
        self._line = _line_through(targets, labels)

    @cached_property
    def _classes(self) -> dict[Any, float]:
        return dict(zip(self.targets.tolist(), self.labels.tolist(), strict=True))

    @classmethod
    def of_population(cls, features: bytes, labels: bytes) -> "Rows":
        values = np.frombuffer(labels)
        return cls(np.frombuffer(features).reshape(len(values), -1), values, values)

    @classmethod
    def of_file(cls, table: _native.Table) -> "Rows":
        targets: NDArray[Any] = np.frombuffer(table.targets)
        if table.texts:
            targets = np.array(table.texts)[targets.astype(int)]
        return cls(_encoded(table), targets, np.frombuffer(table.labels))

    def take(self, rows: Indices) -> Any:
        """A copy of the features of these rows, which a learner may overwrite."""
        taken = take(self.features, rows)
        return taken.reset_index(drop=True) if isinstance(taken, pd.DataFrame) else taken

    def to_labels(self, values: NDArray[Any]) -> Floats:
        """Maps predictions or classes as the targets were mapped, without clipping."""
        if self._line and values.dtype.kind in "biuf":
            low, high, sign = self._line
            numbers = values.astype(np.float64)
            return numbers if low == high else sign * (2 * ((numbers - low) / (high - low)) - 1)
        try:
            return np.array([self._classes[value] for value in values.tolist()])
        except KeyError as error:
            raise ValueError(
                f"the prediction {error.args[0]!r} is none of the target's classes; "
                "use a classifier, or give the target as numbers"
            ) from None


def _line_through(targets: NDArray[Any], labels: Floats) -> tuple[float, float, float] | None:
    """The least and greatest target and the label of the greatest, if labels are linear in them.

    Equal ends stand for labels that are the targets themselves.
    """
    try:
        numbers = targets.astype(np.float64)
    except (TypeError, ValueError):
        return None
    if np.array_equal(numbers, labels):
        return 0.0, 0.0, 1.0
    low, high, sign = float(numbers.min()), float(numbers.max()), float(labels[numbers.argmax()])
    if low < high and np.allclose(sign * (2 * ((numbers - low) / (high - low)) - 1), labels):
        return low, high, sign
    return None


def _encoded(table: _native.Table) -> Floats:
    return np.frombuffer(table.features).reshape(len(table.rows), -1)


class Given:
    """Arrays or a data frame, read by the same code as a file."""

    def __init__(
        self,
        data: Any,
        keys: dict[str, Any],
        handover: Handover | None,
        texts: set[str],
        is_holdout: bool,
    ) -> None:
        """The user's learners hold these `texts`, and get any column that one of them names."""
        # The features, where they were not given as a pandas frame.
        self._original: Any = None
        if is_frame(data):
            if "target" not in keys:
                raise ValueError('a DataFrame needs the column of labels, as in target="quality"')
            self._frame = to_pandas(data)
            self._original = data if is_polars(data) else None
            keys = {key: _by_name(self._frame, key, value) for key, value in keys.items()}
        elif isinstance(data, tuple | list) and len(data) == 2:
            if "target" in keys:
                raise ValueError("the labels are given twice, as y and by `target`; remove one")
            self._frame = self._join(*data)
            width = self._frame.shape[1] - 1
            *columns, labels = columns_of(self._frame)
            if not keys.keys() & {"features", "ignore"}:
                judged = _not_named(self._frame.iloc[:, :width], _listed(keys.get("as_is", [])))
                refuse_copies([columns[place] for place in judged], labels)
            keys = {**keys, "target": width + 1}
            if not keys.keys() & {"features", "ignore", "weight", "group"}:
                grouping = _native.identifiers(columns) if is_holdout else []
                keys["features"] = [place + 1 for place in range(width) if place not in grouping]
        else:
            raise ValueError(
                f"`data` is a {type(data).__name__}; give (X, y), or a DataFrame with `target`, "
                "or name a file in the study's [data]"
            )
        self._fills = keys.get("missing") == "mean"
        # What the study itself leaves out stays out.
        places = [] if "features" in keys else _without_role(self._frame, keys)
        self._named = [place for place in places if self._frame.columns[place] in texts]
        named = [str(self._frame.columns[place]) for place in self._named]
        self.table = _read(
            self._frame, keys, handover and replace(handover, named=named), is_holdout
        )

    def _join(self, features: Any, targets: Any) -> pd.DataFrame:
        if is_frame(features):
            frame = to_pandas(features)
            self._original = features if is_polars(features) else None
        else:
            is_sparse = hasattr(features, "tocsr")
            array = self._original = features.tocsr() if is_sparse else np.asarray(features)
            if array.ndim != 2:
                raise ValueError(f"X has shape {array.shape}; give a row for each label")
            names = [f"x{column + 1}" for column in range(array.shape[1])]
            frame = pd.DataFrame(features.toarray() if is_sparse else array, columns=names)
        if np.shape(targets) not in ((len(frame),), (len(frame), 1)):
            raise ValueError(
                f"X has {len(frame)} rows, and y has shape {np.shape(targets)}; "
                "give a label for each"
            )
        name = "y"
        while name in map(str.lower, map(str, frame.columns)):
            name += "_"
        labels = pd.Series(column_of(aligned(targets, features, "y")).array, name=name)
        return pd.concat([frame.reset_index(drop=True), labels], axis=1).set_axis(frame.index)

    def rows(self) -> Rows:
        kept, columns = self.table.rows, self.table.columns
        if not set(self._named) <= set(columns):
            columns = sorted({*columns, *self._named})
        features = self._frame.iloc[kept, columns].reset_index(drop=True)
        changed = []
        for source, place in zip(self.table.columns, self.table.places, strict=True):
            column = columns.index(source)
            cells = features.iloc[:, column]
            # A number such as -999 that the engine took for a gap must not reach the learner.
            has_codes = cells.isin(self.table.codes[source]).any()
            if place is not None and (has_codes or (self._fills and cells.isna().any())):
                features.isetitem(column, _encoded(self.table)[:, place])
                changed.append(str(features.columns[column]))
        given: Any = features
        if is_polars(self._original):
            given = self._original[kept][:, columns]
            given = given.with_columns(**{name: features[name].to_numpy() for name in changed})
        elif self._original is not None:
            given = features.to_numpy() if changed else self._original[kept][:, columns]
        targets = np.asarray(with_floats(self._frame.iloc[kept, self.table.target]).tolist())
        return Rows(given, targets, np.frombuffer(self.table.labels))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _without_role(frame: pd.DataFrame, keys: dict[str, Any]) -> list[int]:
    """The places of the columns that may be features."""
    return _not_named(frame, [column for key in _ROLES for column in _listed(keys.get(key, []))])


def _not_named(frame: pd.DataFrame, given: list[Any]) -> list[int]:
    """The places of the columns that are not among these headings and numbers."""
    names = [str(name).lower() for name in frame.columns]
    headings = {column.lower() for column in given if isinstance(column, str)}
    numbers = {str(column) for column in given if not isinstance(column, str)}
    numbers |= headings - set(names)
    return [
        at for at, name in enumerate(names) if name not in headings and str(at + 1) not in numbers
    ]


def _by_name(frame: pd.DataFrame, key: str, value: Any) -> Any:
    """A number that is one of the frame's column labels means that column, not a position."""
    if key not in (*_ROLES, "features", "categorical", "as_is"):
        return value
    if isinstance(value, list):
        return [_by_name(frame, key, item) for item in value]
    return str(value) if isinstance(value, int) and value in frame.columns else value


def _present(category: Any) -> Any:
    """A name that the engine will not take for a missing cell."""
    return f"({category})" if _native.is_missing(str(category)) else category


def _read(
    frame: pd.DataFrame, keys: dict[str, Any], handover: Handover | None, is_holdout: bool
) -> _native.Table:
    if frame.columns.nlevels > 1:
        raise ValueError("the DataFrame's columns have several levels; give each a single name")
    if frame.empty:
        raise ValueError(f"the data has shape {frame.shape}; give at least one row and column")

    free = _without_role(frame, keys)
    categorical = [at + 1 for at in free if isinstance(frame.dtypes.iloc[at], pd.CategoricalDtype)]
    keys = {**keys, "categorical": [*_listed(keys.get("categorical", [])), *categorical]}
    if "positive" in keys:
        keys["positive"] = _present(keys["positive"])

    _refuse_nested(frame, keys, handover)
    columns = [_typed(str(name), with_floats(column)) for name, column in frame.items()]
    options = tomli_w.dumps(plain(keys, "[data]"))
    return _native.Table(columns, options, list(map(str, frame.index)), handover, is_holdout)


def _refuse_nested(frame: pd.DataFrame, keys: dict[str, Any], handover: Handover | None) -> None:
    """Only a learner of the user's can make something of a column of lists, and not as its target."""
    every = set(range(frame.shape[1]))
    used = every - set(_not_named(frame, _listed(keys.get("target", []))))
    if not (handover and handover.is_alone):
        listed = every - set(_not_named(frame, _listed(keys.get("features", []))))
        used |= listed or set(_without_role(frame, keys))

    for place in sorted(used):
        if is_nested(frame.iloc[:, place]):
            raise ValueError(
                f"each cell of the column {frame.columns[place]!r} holds several values; spread "
                "them over columns of their own, or list it in `ignore`"
            )


def _typed(name: str, column: "pd.Series[Any]") -> tuple[str, bytes] | tuple[str, list[str], bytes]:
    """Its numbers, or else its different texts and each row's place among them."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    if not is_categorical and column.dtype.kind in "iuf":
        numbers = column.to_numpy(np.float64, na_value=np.nan)
        # Two long identifiers could become one float.
        if column.dtype.kind == "f" or not (np.abs(numbers) >= _LARGEST_EXACT).any():
            return name, numbers.tobytes()

    # A cell may be a list or a dict, which has no hash.
    is_plain = column.dtype != object and not is_nested(column)
    cells = column if is_plain else column.astype(object).map(str, na_action="ignore")
    places, values = pd.factorize(cells)
    texts = [str(_present(value) if is_categorical else value) for value in values]
    return (
        name,
        [*texts, "NA"],
        np.where(places < 0, len(texts), places).astype(np.uint32).tobytes(),
    )
