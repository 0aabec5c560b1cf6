"""The numbers that a user takes from each fitted learner."""

import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from ._identity import digest

Quantities = Mapping[str, tuple[Callable[[Any], float], float, float]]

_EXAMPLE = 'quantities={"norm": (lambda model: np.linalg.norm(model.coef_), 0, 10)}'


@dataclass(frozen=True)
class Quantity:
    """A function of the fitted learner, with the least and the most that it can give."""

    name: str
    function: Callable[[Any], float]
    low: float
    high: float

    def declaration(self, identity: str | None) -> dict[str, Any]:
        """Its entry in the study. Stored values are kept only while that stays the same."""
        ends = [end if math.isfinite(end) else str(end) for end in (self.low, self.high)]
        return {"range": ends, "identity": identity or digest(self.function)}

    def of(self, model: Any) -> float:
        given: Any = self.function(model)
        value = given.item() if getattr(given, "size", None) == 1 else given
        if not isinstance(value, numbers.Real):
            raise ValueError(f"`{self.name}` gave a {type(given).__name__}; return one number")
        if not (math.isfinite(value) and self.low <= float(value) <= self.high):
            raise ValueError(
                f"`{self.name}` is {value}, and is declared to lie from {self.low:g} to "
                f"{self.high:g}. Its intervals rest on that range, so widen it"
            )
        return float(value)


def quantities_by_name(quantities: object) -> dict[str, Quantity]:
    if quantities is None:
        return {}
    if not isinstance(quantities, Mapping):
        raise ValueError(f"`quantities` must be a dict, as in {_EXAMPLE}")
    return {str(name): _checked(str(name), given) for name, given in quantities.items()}


def _checked(name: str, given: object) -> Quantity:
    match given:
        case [function, numbers.Real() as low, numbers.Real() as high] if callable(function):
            return Quantity(name, function, float(low), float(high))
        case _:
            raise ValueError(f"`{name}` needs a function and its range, as in {_EXAMPLE}")
