"""One fit of an assessment, and what it says of every row."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ._data import Floats, Indices
from ._estimator import (
    chances,
    classes_of,
    fitted,
    is_classifier,
    is_pairwise,
    predictions,
    seeded,
)
from ._frames import take, take_columns
from ._learner import summary
from ._target import Classes
from ._task import Table
from ._warnings import kinds_of_warning

# Why a fit failed; or its decisions, and any probabilities, or scores of the positive class.
Outcome = str | tuple[bytes, bytes | None, bytes | None]


@dataclass(frozen=True)
class Fit:
    """One fit of the schedule."""

    rows: Indices
    seed: int
    is_essential: bool
    is_reseeded: bool
    is_certified: bool


@dataclass
class Refit:
    """How a fit went. Only the certified one keeps its estimator."""

    outcome: Outcome
    estimator: Any = None
    # What the user should know, each to follow the model's name.
    remarks: set[str] = field(default_factory=set)


def refit(table: Table, prototype: Any, fit: Fit) -> Refit:
    """Raises what the estimator does only if the fit is essential."""
    targets = take(table.targets, fit.rows)
    # Two hundred fits would otherwise give the same warning two hundred times.
    with kinds_of_warning() as kinds:
        try:
            model = seeded(prototype, fit.seed, overrides=fit.is_reseeded)
            groups = None if table.groups is None else table.groups[fit.rows]
            if is_pairwise(prototype):
                table = replace(table, features=take_columns(table.features, fit.rows))
            model = fitted(model, take(table.features, fit.rows), targets, groups)
            found = _predict(model, table, targets)
            found.estimator = model if fit.is_certified else None
        except Exception as error:
            seen = np.unique(np.asarray(targets))
            is_excused = len(seen) == 1 and is_classifier(prototype) and not fit.is_certified
            if table.classes and is_excused:
                return _of_one_class(table.classes, seen, table.count)
            if not fit.is_essential:
                return Refit(summary(error))
            error.add_note(f"stabilab: it was fitted on {len(fit.rows)} of the {table.count} rows.")
            raise
    found.remarks |= {f"gave a {kind}" for kind in kinds}
    return found


def _of_one_class(classes: Classes, seen: Any, count: int) -> Refit:
    decisions = np.full(count, classes.of(seen)[0])
    certain = classes.chances(np.ones((count, 1)), seen)
    remark = "refused rows of a single class, and is taken to predict that class"
    return Refit((_bytes(decisions), _bytes(certain), None), remarks={remark})


def _predict(model: Any, table: Table, targets: Any) -> Refit:
    def everywhere() -> Any:
        return take(table.features, np.arange(table.count))

    predicted = predictions(model, everywhere(), table.count)
    classes = table.classes
    if classes is None:
        return Refit((_bytes(predicted), None, None))
    if classes.count == 2 and not is_classifier(model) and np.isnan(classes.of(predicted)).any():
        scores = _towards_positive(predicted, classes)
        remark = "predicted numbers, each of which is taken for the nearer class"
        return Refit((_bytes(scores > 0.5), None, _bytes(scores)), remarks={remark})

    decisions = _bytes(classes.checked(predicted))
    columns = classes_of(model, targets)
    if hasattr(model, "predict_proba"):
        given = chances(model, everywhere(), table.count, len(columns))
        return Refit((decisions, _bytes(classes.chances(given, columns)), None))
    if classes.count > 2 or not hasattr(model, "decision_function"):
        return Refit((decisions, None, None))

    margins = np.asarray(model.decision_function(everywhere()), dtype=np.float64).ravel()
    return Refit((decisions, None, _bytes(margins if classes.of(columns)[-1] else -margins)))


def _towards_positive(predicted: Any, classes: Classes) -> Floats:
    """0 at the negative class, and 1 at the positive."""
    both = sorted(classes.places, key=classes.places.__getitem__)
    if predicted.dtype.kind not in "biuf" or any(isinstance(name, str) for name in both):
        raise ValueError(f"the model predicted something other than {both}; use a classifier")
    negative, positive = map(float, both)
    return np.asarray((predicted - negative) / (positive - negative), dtype=np.float64)


def _bytes(values: Any) -> bytes:
    return np.asarray(values, dtype=np.float64).tobytes()
