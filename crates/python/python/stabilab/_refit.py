"""One fit of an assessment, and what it says of every row."""

import warnings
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
from ._task import Table

# Why a fit failed; or its decisions, and any probabilities or scores of the positive class.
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


def refit(prototype: Any, table: Table, fit: Fit) -> Refit:
    """Raises what the estimator does only if the fit is essential."""
    targets = take(table.targets, fit.rows)
    # Two hundred fits would otherwise give the same warning two hundred times.
    with warnings.catch_warnings(record=True) as caught:
        try:
            model = seeded(prototype, fit.seed, overrides=fit.is_reseeded)
            groups = None if table.groups is None else table.groups[fit.rows]
            if is_pairwise(prototype):
                table = replace(table, features=take_columns(table.features, fit.rows))
            model = fitted(model, take(table.features, fit.rows), targets, groups)
            found = _predict(model, table, targets)
            found.estimator = model if fit.is_certified else None
        except Exception as error:
            seen = set(np.asarray(targets).tolist())
            if (
                table.classes
                and len(seen) == 1
                and is_classifier(prototype)
                and not fit.is_certified
            ):
                label = np.full(table.count, float(table.classes[1] in seen)).tobytes()
                remark = "refused rows of a single class, and is taken to predict that class"
                return Refit((label, label, None), remarks={remark})
            if not fit.is_essential:
                return Refit(summary(error))
            error.add_note(f"stabilab: it was fitted on {len(fit.rows)} of the {table.count} rows.")
            raise
    found.remarks |= {f"gave a {warning.category.__name__}" for warning in caught}
    return found


def _predict(model: Any, table: Table, targets: Any) -> Refit:
    def everywhere() -> Any:
        return take(table.features, np.arange(table.count))

    predicted = predictions(model, everywhere(), table.count)
    if table.classes is None:
        return Refit((_bytes(predicted), None, None))
    negative, positive = table.classes
    is_positive = predicted == positive
    if not is_classifier(model) and not (is_positive | (predicted == negative)).all():
        scores = _towards_positive(predicted, table.classes)
        remark = "predicted numbers, each of which is taken for the nearer class"
        return Refit((_bytes(scores > 0.5), None, _bytes(scores)), remarks={remark})
    strangers = predicted[~is_positive & (predicted != negative)]
    if len(strangers):
        raise ValueError(f"the prediction {strangers.tolist()[0]!r} is none of the classes of y")

    classes = classes_of(model, targets)
    if hasattr(model, "predict_proba"):
        given = chances(model, everywhere(), table.count, len(classes))
        return Refit((_bytes(is_positive), _bytes(given[:, classes == positive].sum(axis=1)), None))
    if not hasattr(model, "decision_function"):
        return Refit((_bytes(is_positive), None, None))
    margins = np.asarray(model.decision_function(everywhere()), dtype=np.float64).ravel()
    return Refit(
        (_bytes(is_positive), None, _bytes(margins if classes[-1] == positive else -margins))
    )


def _towards_positive(predicted: Any, classes: tuple[Any, Any]) -> Floats:
    """0 at the negative class, and 1 at the positive."""
    if predicted.dtype.kind not in "biuf" or any(isinstance(name, str) for name in classes):
        raise ValueError(f"the model predicted something other than {classes}; use a classifier")
    negative, positive = map(float, classes)
    return np.asarray((predicted - negative) / (positive - negative), dtype=np.float64)


def _bytes(values: Any) -> bytes:
    return np.asarray(values, dtype=np.float64).tobytes()
