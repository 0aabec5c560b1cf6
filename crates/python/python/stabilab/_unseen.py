"""Refuses a model that has already seen data, whose scores would flatter it."""

import inspect
import types
import warnings
from typing import Any

from ._estimator import clone, parts

_FIX = "give it unfitted, with all of its learning in `fit`"


def check_unfrozen(estimator: Any, subject: str, other_way: str = "") -> None:
    """A frozen part is its own clone, so every fit would share it with the user."""
    for part in parts(estimator):
        if isinstance(part, type) or not hasattr(type(part), "__sklearn_clone__"):
            continue
        if part.__sklearn_clone__() is part:
            raise _refusal(
                f"{subject} is or holds a {type(part).__name__}, which stays fitted to data that "
                f"may include the scored rows; {_FIX}",
                other_way,
            )


def check_unfitted(estimator: Any, features: Any, subject: str, other_way: str = "") -> None:
    """Tries each part of a clone on these rows."""
    models = [part for part in parts(clone(estimator)) if _is_model(part)]
    for model in models:
        if _has_learnt(model):
            kind = type(model).__name__
            raise _refusal(f"{subject} is or holds an already fitted {kind}; {_FIX}", other_way)
    # scikit-learn's own forget a fit when cloned, though a Gaussian process predicts its prior.
    strangers = [model for model in models if not type(model).__module__.startswith("sklearn.")]
    if any(_predicts(model, features) for model in strangers):
        raise _refusal(
            f"{subject} predicts before `fit`, so it may already have seen the scored rows; "
            f"{_FIX}, and let `predict` raise until then",
            other_way,
        )


def _refusal(message: str, other_way: str) -> ValueError:
    return ValueError(f"{message}. {other_way}" if other_way else message)


def holds_only_settings(estimator: Any) -> bool:
    """Whether it keeps nothing but numbers and texts that its constructor takes."""
    state = getattr(estimator, "__dict__", None)
    try:
        settings = inspect.signature(type(estimator)).parameters
    except ValueError:
        return False
    return state is not None and all(
        name in settings and isinstance(value, int | float | str | None)
        for name, value in state.items()
    )


def _is_model(part: Any) -> bool:
    return not isinstance(part, type | types.ModuleType) and hasattr(part, "fit")


def _predicts(model: Any, features: Any) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            (model.predict if hasattr(model, "predict") else model.predict_proba)(features)
    except Exception:
        return False
    return True


def _has_learnt(part: Any) -> bool:
    """By scikit-learn's convention, only `fit` sets this."""
    return getattr(part, "__dict__", {}).get("n_features_in_") is not None
