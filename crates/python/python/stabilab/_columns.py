"""The columns of X as plain numbers, from which the engine finds groups, time and leaks."""

import datetime
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._frames import fingerprints, hashable, is_frame, to_pandas, with_floats

_ISO_DATE = r"\d{4}-\d\d-\d\d"


@dataclass(frozen=True)
class Cells:
    """One column. Its values are 64-bit floats, with NaN for a missing cell."""

    name: str
    is_level: bool
    is_date: bool
    values: bytes


@dataclass(frozen=True)
class Columns:
    """What the extension module reads. A bool says whether to look for a group or an order."""

    features: list[Cells]
    candidates: list[Cells]
    target: Cells
    group: Cells | bool
    order: Cells | bool
    # What a fitted model has made of the features. The rows may be sorted by it.
    predictions: Cells | None = None


def cells(column: "pd.Series[Any]", name: object) -> Cells:
    column = with_floats(column)
    if column.dtype == object:
        column = column.infer_objects()
    if column.dtype.kind in "biuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
        return Cells(str(name), False, False, values.tobytes())
    dates = _dates(column)
    if dates is not None:
        seconds = (dates - dates.min()).dt.total_seconds()
        return Cells(str(name), False, True, seconds.to_numpy(np.float64).tobytes())
    return levels(column, name)


def levels(column: "pd.Series[Any]", name: object) -> Cells:
    """Equal cells get equal numbers."""
    codes, _ = pd.factorize(hashable(column))
    values = np.where(column.isna(), np.nan, codes)
    return Cells(str(name), True, False, values.astype(np.float64).tobytes())


def _dates(column: "pd.Series[Any]") -> "pd.Series[Any] | None":
    if isinstance(column.dtype, pd.PeriodDtype):
        return pd.Series(pd.PeriodIndex(column).to_timestamp())
    known = column.dropna()
    first = known.iloc[0] if len(known) else None
    is_written = isinstance(first, str) and known.astype(str).str.match(_ISO_DATE).all()
    if not (is_written or isinstance(first, datetime.date)):
        return None
    return pd.to_datetime(column.astype(object), errors="coerce", utc=True, format="ISO8601")


def columns_of(features: Any) -> list[Cells]:
    """Rows that are no table of cells, such as texts or images, make one column."""
    if is_frame(features):
        return [cells(column, name) for name, column in to_pandas(features).items()]
    if isinstance(features, np.ndarray) and features.ndim == 2:
        columns = enumerate(features.T)
        return [cells(pd.Series(column), f"X[:, {place}]") for place, column in columns]
    return [levels(pd.Series(fingerprints(features)), "X")]


def refuse_copies(columns: list[Cells], target: Cells) -> None:
    for column in columns:
        if _native.copies(column, target):
            raise ValueError(
                f"y can be read off the column {column.name!r} of X. Drop it, or if it would be "
                "known in advance, list it with the other columns in `features`"
            )


def code_notices(columns: list[Cells]) -> list[str]:
    codes = ((column.name, _native.far_out_code(column)) for column in columns)
    return [
        f"{code:g} stands far from the other values of {name!r}. The models get it as it is; if it "
        "means that a value is missing, they must handle that."
        for name, code in codes
        if code is not None
    ]
