"""What y is taken for: two classes, many classes or an amount, by the engine's rule for a file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _native
from ._data import Floats

_LARGEST_AMOUNT = 1e50
_MOST_NAMED = 12


@dataclass(frozen=True)
class Classes:
    """From the values that a model gives to the engine's classes. Of two, 1 is the positive one."""

    count: int
    places: dict[Any, float]

    def of(self, values: Any) -> Floats:
        """NaN stands for a value that is no class."""
        codes, different = pd.factorize(values, use_na_sentinel=False)
        places = [self.places.get(value, np.nan) for value in different.tolist()]
        return np.array(places, np.float64)[codes]

    def checked(self, predicted: Any) -> Floats:
        places = self.of(predicted)
        strangers = predicted[np.isnan(places)].tolist()
        if strangers:
            raise ValueError(
                f"the prediction {strangers[0]!r} is none of the classes of y, which are "
                f"{some(list(self.places))}"
            )
        return places

    def chances(self, given: Floats, columns: Any) -> Floats:
        """A model's probabilities as the engine takes them. A class that it lacks gets 0."""
        wanted = [1] if self.count == 2 else range(self.count)
        is_of_class = self.of(columns)[:, None] == np.array(wanted)
        return np.asarray(given @ is_of_class, np.float64)


@dataclass(frozen=True)
class Target:
    """The labels as the engine takes them."""

    labels: Floats
    names: list[str]
    remark: str | None
    # None for amounts.
    classes: Classes | None


def read_target(column: "pd.Series[Any]", positive: Any, stated: bool | None) -> Target:
    """`stated` says whether numbers are classes, where the user or the models have said so."""
    values = _values(column)
    if positive is not None and positive not in values:
        raise ValueError(f"y is never {positive!r}; set `positive` to one of {some(values)}")
    are_numbers = all(isinstance(value, int | float) for value in values)
    if are_numbers and values and max(-values[0], values[-1]) > _LARGEST_AMOUNT:
        raise ValueError("y is infinite or beyond ±1e50 in some row; correct or rescale it")

    found = _native.read_target(
        "y" if column.name is None else str(column.name),
        list(map(str, values)),
        list(map(float, values)) if are_numbers else None,
        len(column),
        stated,
        None if positive is None else values.index(positive),
    )
    if not found.classes:
        return Target(column.to_numpy(np.float64), [], found.remark, None)
    classes = Classes(len(found.classes), dict(zip(values, found.labels, strict=True)))
    return Target(classes.of(column), found.classes, found.remark, classes)


def _values(column: "pd.Series[Any]") -> list[Any]:
    """The different labels, in scikit-learn's order."""
    try:
        return sorted(set(column.tolist()))
    except TypeError:
        raise ValueError("y mixes kinds of value; give it all as numbers or all as text") from None


def some(values: list[Any]) -> str:
    shown = ", ".join(map(repr, values[:_MOST_NAMED]))
    return shown + (", …" if len(values) > _MOST_NAMED else "")
