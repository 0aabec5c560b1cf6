"""The containers that hold users' rows: pandas, polars, NumPy, SciPy and lists."""

from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray


def is_polars(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "polars"


def is_frame(value: Any) -> bool:
    return isinstance(value, pd.DataFrame) or (is_polars(value) and hasattr(value, "to_series"))


def indexable(value: Any) -> Any:
    """The value itself if `take` can pick its rows, and else the nearest thing that it can."""
    if hasattr(value, "tocsr"):
        return value if value.format in ("csr", "csc") else value.tocsr()
    is_known = is_polars(value) or isinstance(value, pd.DataFrame | pd.Series | list)
    return value if is_known else np.asarray(value)


def take(value: Any, rows: NDArray[Any]) -> Any:
    """A copy of these rows, which a learner may overwrite."""
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.iloc[rows].copy()
    return [value[row] for row in rows] if isinstance(value, list) else value[rows]


def take_columns(value: Any, places: NDArray[Any]) -> Any:
    if isinstance(value, pd.DataFrame):
        return value.iloc[:, places].copy()
    return (np.asarray(value) if isinstance(value, list) else value)[:, places]


def aligned(values: Any, to: Any, name: str, other: str = "X") -> Any:
    """The values in the order of `to`'s index, if both have one."""
    indexed = pd.Series | pd.DataFrame
    if not (isinstance(values, indexed) and isinstance(to, indexed)):
        return values
    own, wanted = values.index, to.index
    if len(own) != len(wanted) or own.equals(wanted):
        return values
    # Such an index may only be what resetting one has left.
    is_counted = any(index.equals(pd.RangeIndex(len(own))) for index in (own, wanted))
    shared = own.to_flat_index().isin(wanted.to_flat_index())
    if is_counted and not shared.any():
        return values
    if shared.all() and own.is_unique and not is_counted:
        return values.loc[wanted]
    raise ValueError(
        f"the index of {name} is not that of {other}. To match rows by index, pass "
        f"{name}.loc[{other}.index]; to match them by position, pass {name}.to_numpy()"
    )


def to_pandas(frame: Any) -> pd.DataFrame:
    """The same cells. polars' own way needs pyarrow."""
    if isinstance(frame, pd.DataFrame):
        return frame
    columns = {column.name: column_of(column) for column in frame.get_columns()}
    return pd.DataFrame(columns)


def first_value(column: "pd.Series[Any]") -> Any:
    """None if it has none."""
    return next(iter(column.dropna()), None)


def is_nested(column: "pd.Series[Any]") -> bool:
    """Whether its cells are lists, arrays or dicts."""
    return isinstance(first_value(column), list | tuple | set | dict | np.ndarray)


def is_decimal(column: "pd.Series[Any]") -> bool:
    """Whether its cells are a database's exact numbers."""
    return isinstance(first_value(column), Decimal)


def with_floats(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """The same numbers, if they were decimals."""
    if not is_decimal(column):
        return column
    return column.astype(object).where(column.notna(), np.nan).astype(np.float64)


def column_of(values: Any) -> "pd.Series[Any]":
    """One column, with its name and categories."""
    if isinstance(values, pd.Series):
        return values
    if is_frame(values) and values.shape[1] == 1:
        return to_pandas(values).iloc[:, 0]
    if is_polars(values) and not is_frame(values):
        has_categories = str(values.dtype).startswith(("Categorical", "Enum"))
        kind = "category" if has_categories else None
        return pd.Series(values.to_list(), name=values.name or None, dtype=kind)
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return pd.Series(values)
    array = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,)):
        raise ValueError(
            f"a column was expected, and it has shape {array.shape}; give one value a row"
        )
    return pd.Series(array.ravel()).infer_objects()


def hashable(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """A cell may be a list or a dict, which has no hash."""
    if column.dtype == object or is_nested(column):
        return pd.Series(list(map(repr, column)), index=column.index, dtype=object)
    return column


def fingerprints(value: Any) -> NDArray[Any]:
    """A number for each row, which is the same for equal rows."""
    if hasattr(value, "tocsr"):
        listed = value.tolil()
        cells = pd.DataFrame({"row": list(map(repr, zip(listed.rows, listed.data, strict=True)))})
    elif is_frame(value):
        cells = to_pandas(value)
    elif isinstance(value, np.ndarray):
        cells = pd.DataFrame(value.reshape(len(value), -1))
    else:
        cells = pd.DataFrame({"row": list(value)})
    columns = (cells.iloc[:, place] for place in range(cells.shape[1]))
    plain = {place: hashable(column) for place, column in enumerate(columns)}
    return pd.util.hash_pandas_object(pd.DataFrame(plain), index=False).to_numpy(np.uint64)
