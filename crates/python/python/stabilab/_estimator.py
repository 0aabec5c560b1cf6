"""scikit-learn's conventions for an estimator, without needing scikit-learn."""

import copy
import inspect
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray


def checked(estimator: Any, subject: str, others: str) -> Any:
    """The estimator, if it is one. `others` says what else may stand in its place."""
    if isinstance(estimator, type):
        raise ValueError(f"{subject} a class; give an instance, such as {estimator.__name__}()")
    # A stack of estimators has `predict` only once it is fitted, but its class always has.
    owners = (estimator, type(estimator))
    predicts = any(hasattr(one, name) for one in owners for name in ("predict", "predict_proba"))
    if not (hasattr(estimator, "fit") and predicts):
        kind = type(estimator).__name__
        raise ValueError(f"{subject} a {kind}; give an object with `fit` and `predict`, {others}")
    return estimator


def _declared_kind(estimator: Any) -> Any:
    try:
        return estimator.__sklearn_tags__().estimator_type
    except AttributeError:
        return getattr(estimator, "_estimator_type", None)


def is_classifier(estimator: Any) -> bool:
    methods = ("predict_proba", "decision_function")
    has_method = any(hasattr(estimator, name) for name in methods)
    return has_method or _declared_kind(estimator) == "classifier"


def is_regressor(estimator: Any) -> bool:
    return bool(_declared_kind(estimator) == "regressor")


def clone(estimator: Any) -> Any:
    if hasattr(estimator, "__sklearn_clone__"):
        return estimator.__sklearn_clone__()
    return copy.deepcopy(estimator)


def parts(estimator: Any) -> Iterator[Any]:
    """All that it holds, at any depth. Classes, modules and functions are not entered."""
    pending, seen = [estimator], set()
    while pending:
        part = pending.pop()
        if id(part) in seen:
            continue
        seen.add(id(part))
        yield part
        if isinstance(part, list | tuple | dict):
            pending.extend(part.values() if isinstance(part, dict) else part)
        elif isinstance(part, types.MethodType):
            pending.append(part.__self__)
        elif not isinstance(part, type | types.ModuleType | types.FunctionType):
            pending.extend(getattr(part, "__dict__", {}).values())


def texts_in(estimator: Any) -> set[str]:
    """Every text in its settings and its functions, any of which may name a column."""
    texts: set[str] = set()
    for part in parts(estimator):
        if isinstance(part, types.FunctionType):
            texts |= texts_in(part.__code__.co_consts)
        elif isinstance(part, dict) or getattr(part, "ndim", None) == 1:
            texts.update(item for item in part if isinstance(item, str))
        elif isinstance(part, str):
            texts.add(part)
    return texts


def seeded(prototype: Any, seed: int, overrides: bool = False) -> Any:
    """A clone with a number of its own in each `random_state` that is None, or else in each."""
    model = clone(prototype)
    for part in parts(model):
        if isinstance(part, type | types.ModuleType) or not hasattr(part, "random_state"):
            continue
        if overrides or part.random_state is None:
            object.__setattr__(part, "random_state", seed % 2**31)
            seed += 0x9E3779B9
    return model


def is_pairwise(estimator: Any) -> bool:
    """Whether its X has a column for each row, as a precomputed kernel does."""
    try:
        return bool(estimator.__sklearn_tags__().input_tags.pairwise)
    except AttributeError:
        return False


def splits_by_group(estimator: Any) -> bool:
    """Whether it holds one of scikit-learn's splitters that need groups."""
    kinds = (kind for part in parts(estimator) for kind in type(part).__mro__)
    return any(kind.__name__ == "GroupsConsumerMixin" for kind in kinds)


def group_keywords(model: Any) -> list[str]:
    """The keywords of its `fit` that take the rows' groups."""
    sklearn = sys.modules.get("sklearn")
    is_routed = sklearn is not None and sklearn.get_config().get("enable_metadata_routing")
    if isinstance(getattr(model, "steps", None), list) and not is_routed:
        steps = [(name, step) for name, step in model.steps if hasattr(step, "fit")]
        return [f"{name}__{key}" for name, step in steps for key in group_keywords(step)]
    try:
        parameters = inspect.signature(model.fit).parameters
    except ValueError:
        return []
    takes_any = any(one.kind == one.VAR_KEYWORD for one in parameters.values())
    if "groups" in parameters or (takes_any and is_routed and splits_by_group(model)):
        return ["groups"]
    if not takes_any:
        return []
    # A search keeps `groups` for its own splitter, and passes other keywords on.
    own = ["groups"] if splits_by_group(getattr(model, "cv", None)) else []
    inner = getattr(model, "estimator", None)
    passed_on = group_keywords(inner) if hasattr(inner, "fit") else []
    return own + [key for key in passed_on if key != "groups"]


def fitted(model: Any, features: Any, targets: Any, groups: Any = None) -> Any:
    keywords = [] if groups is None else group_keywords(model)
    returned = model.fit(features, targets, **dict.fromkeys(keywords, groups))
    return returned if hasattr(returned, "predict") else model


def predictions(model: Any, features: Any, count: int) -> NDArray[Any]:
    """What `predict` gives at so many rows."""
    predicted = np.asarray(model.predict(features))
    if predicted.shape not in ((count,), (count, 1)):
        raise ValueError(
            f"predict gave shape {predicted.shape} for {count} rows; give a value for each"
        )
    return _without_nan(model, predicted.ravel())


def chances(model: Any, features: Any, count: int, classes: int) -> NDArray[np.float64]:
    """What `predict_proba` gives at so many rows."""
    given = np.asarray(model.predict_proba(features), dtype=np.float64)
    if given.shape != (count, classes):
        raise ValueError(
            f"predict_proba gave shape {given.shape} for {count} rows and {classes} classes; "
            "give a column for each of `classes_`"
        )
    return _without_nan(model, given)


def classes_of(model: Any, targets: Any) -> NDArray[Any]:
    """The class of each column of its probabilities."""
    classes = getattr(model, "classes_", None)
    return np.unique(np.asarray(targets)) if classes is None else np.asarray(classes)


def _without_nan(model: Any, values: NDArray[Any]) -> NDArray[Any]:
    if (values != values).any():
        raise ValueError(f"{type(model).__name__} predicted NaN; it must predict at every row")
    return values
