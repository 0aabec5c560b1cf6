"""A user's learner: what is stated of it, and its predictions as labels."""

import math
import numbers
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from ._data import Floats, Indices, Rows
from ._estimator import (
    chances,
    checked,
    classes_of,
    clone,
    fitted,
    is_classifier,
    is_pairwise,
    predictions,
    seeded,
    splits_by_group,
    texts_in,
)
from ._identity import digest
from ._quantities import Quantity
from ._study import NONE
from ._unseen import check_unfitted, check_unfrozen, holds_only_settings

# The zero-one loss takes a prediction this near 0 for no class.
_TIE = 1e-9


class Estimator(Protocol):
    """Anything with scikit-learn's `fit` and `predict`."""

    def fit(self, features: Any, targets: Any, /) -> Any: ...
    def predict(self, features: Any, /) -> Any: ...


Source = Estimator | Callable[[int], Estimator]
Parameters = dict[str, Any]
# An unfitted estimator, its sample and its seed.
Fit = tuple[Any, Indices, int]
Sensitivity = float | Callable[[int], float | None] | None


class Learner:
    """An estimator, or a function from sample size to one, with its stated sensitivity."""

    def __init__(self, source: Any, sensitivity: Any) -> None:
        is_function = callable(source) and not hasattr(source, "fit")
        self._source = source if is_function else clone(_checked(source, "the learner is"))
        self._is_function, self._sensitivity = is_function, sensitivity
        self._by_size: dict[int, Any] = {}
        self._by_parameters: dict[tuple[int, str], Any] = {}
        self._tried: set[int] = set()
        if not callable(sensitivity):
            self.sensitivity(1)

    def identity(self, data: str, stated: str | None) -> str:
        if stated is not None:
            return f"{stated} {digest((self._sensitivity, data))}"
        name = "function" if self._is_function else type(self._source).__name__
        return f"{name} {digest((self._source, self._sensitivity, data))}"

    def texts(self) -> set[str]:
        return texts_in(self._source)

    def prototype(self, size: int, parameters: Parameters) -> Any:
        if self._is_function and size not in self._by_size:
            self._by_size[size] = _checked(self._source(size), "the learner's function returned")
        plain = self._by_size.get(size, self._source)
        if not parameters:
            return plain

        key = (id(plain), repr(parameters))
        if key not in self._by_parameters:
            self._by_parameters[key] = _checked(_with(parameters, plain), "the learner is")
        return self._by_parameters[key]

    def unfitted(self, size: int, parameters: Parameters, rows: Rows) -> Any:
        """The prototype, unless it has seen data. Each is tried once."""
        prototype = self.prototype(size, parameters)
        if id(prototype) not in self._tried:
            # A fixed hypothesis is a learner that a study may well be about.
            if not holds_only_settings(prototype):
                check_unfitted(prototype, rows.take(np.zeros(1, np.uint32)), "the learner")
            self._tried.add(id(prototype))
        return prototype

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


def _with(parameters: Parameters, estimator: Any) -> Any:
    """A clone with the study's parameters. `set_params` refuses a name that it does not have."""
    if not hasattr(estimator, "set_params"):
        raise ValueError(
            f"the study sets `{next(iter(parameters))}`, and {type(estimator).__name__} has no "
            "`set_params`; give it one, or pass a dict of learners by name"
        )
    model = clone(estimator)
    model.set_params(**{key: None if value == NONE else value for key, value in parameters.items()})
    return model


def _checked(estimator: Any, subject: str) -> Any:
    others = (
        "a function from sample size to one, or a dict of those. A built-in learner goes in the "
        "study's family"
    )
    check_unfrozen(checked(estimator, subject, others), "the learner")
    if is_pairwise(estimator):
        raise ValueError(
            "the learner takes a precomputed kernel, which a study cannot resample; give it the "
            "features, and the kernel as a function"
        )
    if splits_by_group(estimator):
        raise ValueError(
            "the learner's own splits need `groups`, which a study does not pass to `fit`; give it "
            "plain folds, or use `assess`"
        )
    return estimator


@dataclass(frozen=True)
class Request:
    """Where some fits are to predict, and for what."""

    at: Indices
    counts_errors: bool
    may_fail: bool
    # If set, it is wanted in place of the predictions.
    quantity: Quantity | None


@dataclass
class Answers:
    """The predictions of some fits, as labels, up to any that failed where it may."""

    predictions: list[Floats] = field(default_factory=list)
    one_class: int = 0
    failure: str | None = None


def fit_pieces(rows: Rows, pieces: list[tuple[Request, list[Fit]]]) -> list[Answers]:
    return [fit_all(rows, request, fits) for request, fits in pieces]


def fit_all(rows: Rows, request: Request, fits: list[Fit]) -> Answers:
    answers = Answers()
    for prototype, sample, seed in fits:
        try:
            model = fitted(seeded(prototype, seed), rows.take(sample), rows.targets[sample])
            answers.predictions.append(_predict(model, rows, request, sample))
        except Exception as error:
            has_one_class = len(set(rows.targets[sample].tolist())) == 1
            if is_classifier(prototype) and has_one_class and request.quantity is None:
                answers.predictions.append(np.full(len(request.at), rows.labels[sample[0]]))
                answers.one_class += 1
            elif request.may_fail:
                answers.failure = summary(error)
                break
            else:
                error.add_note(
                    f"stabilab: the sample had {len(sample)} points, "
                    f"{len(np.unique(sample))} of them different."
                )
                raise
    return answers


def summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {textwrap.shorten(str(error), 160, placeholder=' …')}"


def _predict(model: Any, rows: Rows, request: Request, sample: Indices) -> Floats:
    at = request.at
    if request.quantity is not None:
        return np.array([request.quantity.of(model)])
    if not hasattr(model, "predict_proba"):
        return rows.to_labels(predictions(model, rows.take(at), len(at)))
    labels = rows.to_labels(classes_of(model, rows.targets[sample]))
    given = chances(model, rows.take(at), len(at), len(labels))
    values = 2 * given[:, labels > 0].sum(axis=1) - 1 if rows.is_binary else given @ labels
    if request.counts_errors and rows.is_binary and hasattr(model, "predict"):
        # The estimator's own threshold decides the class, and so does its way with a tie.
        decided = rows.to_labels(predictions(model, rows.take(at), len(at)))
        values = np.where(values * decided > _TIE, values, decided)
    return np.asarray(values, dtype=np.float64)
