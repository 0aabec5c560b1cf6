"""A user's learner: its copies, their seeds, and their predictions as labels."""

import copy
import math
import numbers
import types
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from ._data import Floats, Indices, Rows
from ._identity import digest


class Estimator(Protocol):
    """Anything with scikit-learn's `fit` and `predict`."""

    def fit(self, features: Any, targets: Any, /) -> Any: ...
    def predict(self, features: Any, /) -> Any: ...


Source = Estimator | Callable[[int], Estimator]
Sensitivity = float | Callable[[int], float | None] | None


class Learner:
    """An estimator, or a function from sample size to one, with its stated sensitivity."""

    def __init__(self, source: Any, sensitivity: Any) -> None:
        is_function = callable(source) and not hasattr(source, "fit")
        self._source = source if is_function else _clone(_checked(source, "the learner is"))
        self._is_function, self._sensitivity = is_function, sensitivity
        self._by_size: dict[int, Any] = {}
        if not callable(sensitivity):
            self.sensitivity(1)

    def identity(self, data: str, stated: str | None) -> str:
        if stated is not None:
            return f"{stated} {digest((self._sensitivity, data))}"
        name = "function" if self._is_function else type(self._source).__name__
        return f"{name} {digest((self._source, self._sensitivity, data))}"

    def prototype(self, size: int) -> Any:
        if self._is_function and size not in self._by_size:
            self._by_size[size] = _checked(self._source(size), "the learner's function returned")
        return self._by_size.get(size, self._source)

    def sensitivity(self, size: int) -> float | None:
        value = self._sensitivity(size) if callable(self._sensitivity) else self._sensitivity
        if value is None:
            return None
        if isinstance(value, bool) or not isinstance(value, numbers.Real) or not float(value) >= 0:
            raise ValueError(f"the sensitivity is {value!r}; give a number of at least 0, or None")
        return float(value) if math.isfinite(value) else None


def learners_by_kind(learner: Any, sensitivity: Any) -> dict[str, Learner]:
    if learner is None:
        if sensitivity is not None:
            raise ValueError("`sensitivity` is about a learner of your own; pass `learner` too")
        return {}
    if not isinstance(learner, Mapping):
        return {"custom": Learner(learner, sensitivity)}
    if not learner or not all(isinstance(kind, str) and kind for kind in learner):
        raise ValueError('give each of several learners a name, as in learner={"svm": SVR()}')
    stated = {} if sensitivity is None else sensitivity
    if not isinstance(stated, Mapping) or not stated.keys() <= learner.keys():
        raise ValueError(f"`sensitivity` must be a dict with keys among {list(learner)}")
    return {kind: Learner(source, stated.get(kind)) for kind, source in learner.items()}


def _checked(estimator: Any, subject: str) -> Any:
    if isinstance(estimator, type):
        raise ValueError(f"{subject} a class; give an instance, such as {estimator.__name__}()")
    predicts = hasattr(estimator, "predict") or hasattr(estimator, "predict_proba")
    if not (hasattr(estimator, "fit") and predicts):
        raise ValueError(
            f"{subject} a {type(estimator).__name__}; give an object with `fit` and `predict`, a "
            "function from sample size to one, or a dict of those. A built-in learner goes in "
            "the study's family"
        )
    return estimator


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "__sklearn_clone__"):
        return estimator.__sklearn_clone__()
    return copy.deepcopy(estimator)


def _seed(model: Any, seed: int) -> None:
    """Sets every `random_state` that is None, at any depth, each to a number of its own."""
    pending, seen = [model], set()
    while pending:
        part = pending.pop()
        if id(part) in seen or isinstance(part, type | types.ModuleType | types.FunctionType):
            continue
        seen.add(id(part))
        if isinstance(part, list | tuple | dict):
            pending.extend(part.values() if isinstance(part, dict) else part)
        elif hasattr(part, "__dict__") or hasattr(part, "__slots__"):
            if getattr(part, "random_state", 0) is None:
                object.__setattr__(part, "random_state", seed % 2**31)
                seed += 0x9E3779B9
            pending.extend(getattr(part, "__dict__", {}).values())


def fit_all(
    rows: Rows, at: Indices, fits: list[tuple[Any, Indices, int]]
) -> tuple[list[Floats], int]:
    """The predictions of each fit, and how many samples of a single class were refused."""
    predictions, refused = [], 0
    for prototype, sample, seed in fits:
        model, labels = _clone(prototype), rows.labels[sample]
        _seed(model, seed)
        try:
            returned = model.fit(rows.take(sample), rows.targets[sample])
        except Exception as error:
            is_classifier = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
            is_one_class = len(set(rows.targets[sample].tolist())) == 1
            if isinstance(error, ValueError) and is_classifier and is_one_class:
                predictions.append(np.full(len(at), labels[0]))
                refused += 1
                continue
            error.add_note(
                f"stabilab: the sample had {len(sample)} points, {len(np.unique(sample))} of them "
                'different. The search for worst cases repeats points; "search": False skips it.'
            )
            raise
        model = returned if hasattr(returned, "predict") else model
        predictions.append(_predict(model, rows, sample, at))
    return predictions, refused


def _predict(model: Any, rows: Rows, sample: Indices, at: Indices) -> Floats:
    if hasattr(model, "predict_proba"):
        classes = getattr(model, "classes_", None)
        labels = rows.to_labels(
            np.unique(rows.targets[sample]) if classes is None else np.asarray(classes)
        )
        chances = np.asarray(model.predict_proba(rows.take(at)), dtype=np.float64)
        if chances.shape != (len(at), len(labels)):
            raise ValueError(
                f"predict_proba gave shape {chances.shape} for {len(at)} rows and {len(labels)} "
                "classes; give a column for each of `classes_`"
            )
        values = 2 * chances[:, labels > 0].sum(axis=1) - 1 if rows.is_binary else chances @ labels
        has_nan = np.isnan(chances).any()
    else:
        predicted = np.asarray(model.predict(rows.take(at)))
        if predicted.shape not in ((len(at),), (len(at), 1)):
            raise ValueError(
                f"predict gave shape {predicted.shape} for {len(at)} rows; give a value for each"
            )
        has_nan = (predicted != predicted).any()
        values = predicted if has_nan else rows.to_labels(predicted.ravel())
    if has_nan:
        raise ValueError(f"{type(model).__name__} predicted NaN; it must predict at every row")
    return np.asarray(values, dtype=np.float64)
