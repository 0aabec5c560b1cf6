"""A user's learner, held to the built-in ones."""

import re
import traceback
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from support import Mean, X, Y, assert_same_numbers, run, singleton

LAMBDA = 0.05
RIDGE = {"kind": "ridge", "lambda": LAMBDA}


def ridge(size: int) -> Ridge:
    return Ridge(alpha=LAMBDA * size, fit_intercept=False)


@pytest.mark.parametrize(
    "family",
    [
        {"kind": "singleton"},
        {"kind": "distillation", "gamma": 0.1},
        {"kind": "bagging", "k": 3, "cap": 2},
    ],
)
def test_scikit_learns_ridge_gives_the_built_in_numbers(family: dict[str, Any]) -> None:
    study = {"m": [10, 30], "search": family["kind"] != "bagging"}
    own = run({**study, "family": family}, learner=ridge, scale="none")
    built_in = run({**study, "family": {**family, "learner": RIDGE}}, scale="none")
    assert_same_numbers(own, built_in)


def test_a_learner_joins_a_mixture() -> None:
    own = run({"family": {"kind": "mixture", "learners": ["knn"]}}, learner=ridge, scale="none")
    built_in = run({"family": {"kind": "mixture", "learners": ["knn", RIDGE]}}, scale="none")
    assert_same_numbers(own, built_in)


@pytest.mark.parametrize("features", [X, X.astype(np.float32), scipy.sparse.coo_matrix(X)])
def test_predictions_are_mapped_as_the_labels_are(features: Any) -> None:
    data = (features, 1000 + 70 * Y)
    assert_same_numbers(run(data=data, learner=Mean()), run(singleton("mean"), data=data))


@pytest.mark.parametrize(
    ("classes", "positive"),
    [([0, 1], None), ([3, 7], 3), ([False, True], None), (["b", "a"], None), (list("abc"), "b")],
)
def test_a_classifier_predicts_twice_the_chance_less_one(classes: Any, positive: Any) -> None:
    # The share of the positive class is the mean label. At m = 3 some samples lack a class.
    study = {"m": [3, 20]}
    data = {"data": (X, np.resize(classes, 80)), "positive": positive}
    own = run(study, learner=DummyClassifier(strategy="prior"), **data)
    # Trials tie here, so rounding picks the worst one, and only the trials can be compared.
    expected = run({**study, **singleton("mean")}, **data).trials.select_dtypes("number")
    assert np.allclose(own.trials[expected.columns], expected, rtol=0, atol=1e-9)


def test_a_classifier_without_chances_predicts_its_class() -> None:
    class Sign(Mean):
        def fit(self, features: Any, targets: Any) -> None:
            pass

        def predict(self, features: Any) -> Any:
            return np.where(features[:, 0] > 0, "up", "down")

    result = run(data=(X, np.where(X[:, 1] > 0, "up", "down")), learner=Sign())
    error_rate = np.mean((X[:, 0] > 0) != (X[:, 1] > 0))
    assert result.trials["risk_erm"].to_numpy() == pytest.approx(error_rate)


def test_samples_of_one_class_are_counted_where_a_classifier_refuses_them() -> None:
    result = run({"m": 1}, data=(X, Y > 0), learner=LogisticRegression())
    assert any(f"refused {result.fits} samples" in notice for notice in result.notices)
    assert (result.trials["risk_train"] == 0).all()


class Checker(Mean):
    """Fails unless each target stands beside its own features, in the user's units."""

    def fit(self, features: Any, targets: Any) -> None:
        assert np.array_equal(np.asarray(features)[:, 0] + 5, targets)
        super().fit(features, targets)


def test_a_learner_gets_the_kept_rows_as_they_were_given(tmp_path: Path) -> None:
    frame = pd.DataFrame({"id": range(80), "x": X[:, 0] * 100, "colour": ["red", "blue"] * 40})
    frame["y"] = frame["x"] + 5
    frame.loc[[0, 17], "colour"] = None
    frame.index = frame.index[::-1]
    frame.to_csv(tmp_path / "table.csv", index=False)
    # The feature is a copy of the target, so it is left out unless it is asked for.
    from_frame = run(data=frame, target="y", as_is=["x"], learner=Checker())
    file = {"path": tmp_path / "table.csv", "target": "y", "as_is": ["x"]}
    assert_same_numbers(from_frame, run({"data": file}, data=None, learner=Checker()))

    encoder = make_column_transformer((OneHotEncoder(), ["colour"]), (StandardScaler(), ["x"]))
    pipeline = make_pipeline(encoder, Ridge(alpha=1e-9))
    piped = run(data=frame, target="y", as_is=["x"], learner=pipeline)
    assert piped.trials["risk_erm"].max() < 1e-12


def test_gaps_are_filled_when_the_study_says_so() -> None:
    gappy = np.where(np.arange(240).reshape(80, 3) % 11 == 0, np.nan, X)
    study = {"data": {"missing": "mean", "scale": "none"}}
    own = run(study, data=(gappy, Y), learner=ridge)
    assert_same_numbers(own, run({**study, **singleton(RIDGE)}, data=(gappy, Y)))


def test_a_generator_feeds_several_learners() -> None:
    study = {"data": {"kind": "linear", "size": 50}}
    both = run(study, data=None, learner={"flat": Mean(), "linear": ridge})
    for name, built_in in [("flat", "mean"), ("linear", RIDGE)]:
        own = both.trials.loc[both.trials["family.learner.kind"] == name, "gap_sup"]
        expected = run({**study, **singleton(built_in)}, data=None).trials["gap_sup"]
        assert own.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-9)


class Noise(Mean):
    """Ignores the sample, so it is perfectly stable once its seed is fixed."""

    random_state = None

    def predict(self, features: Any) -> Any:
        return np.full(len(features), np.random.default_rng(self.random_state).uniform(-1, 1))


def test_a_learners_own_noise_is_not_taken_for_instability() -> None:
    assert (run(learner=Noise()).trials["beta"] == 0).all()
    # Different bags get different seeds, or their blends would all be one.
    bagged = run({"family": {"kind": "bagging", "k": 4, "cap": 2}}, learner=Noise())
    assert (bagged.trials["beta"] == 0).all() and (bagged.trials["diameter_bar"] > 0).all()


def test_noise_that_cannot_be_fixed_is_warned_of() -> None:
    class Unseeded(Mean):
        def predict(self, features: Any) -> Any:
            return np.random.default_rng().uniform(size=len(features))

    with pytest.warns(UserWarning, match="its own noise"):
        run(learner=Unseeded())


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_workers_change_nothing(backend: str) -> None:
    forest = make_pipeline(StandardScaler(), ExtraTreesRegressor(2))
    with joblib.parallel_config(backend=backend, n_jobs=2):
        spread = run(learner=forest)
    assert spread.trials.equals(run(learner=forest).trials)
    assert forest[-1].random_state is None and not hasattr(forest[-1], "estimators_")


def test_clips_are_counted_and_remembered(tmp_path: Path) -> None:
    study = {"measure": ["gap_sup"]}
    for fresh in [False, False, True]:
        result = run(study, learner=Mean(shift=5), out=tmp_path, fresh=fresh)
        # Each of 4 trials makes one fit, and predicts at 80 rows.
        assert any("Clipped 320 of the 320 " in notice for notice in result.notices)
    assert not any("Clipped" in notice for notice in run(learner=Mean()).notices)


def test_the_fits_are_counted_first(capsys: pytest.CaptureFixture[str]) -> None:
    def miscount(search: bool) -> tuple[int, int]:
        result = run({"m": [10, 20], "trials": 30, "search": search}, learner=Mean(), quiet=False)
        stated = re.search(r"About (\d+) fits.* (\d+) to search.*ETA", capsys.readouterr().err)
        assert stated
        return int(stated[1]) - result.fits, int(stated[2])

    assert miscount(search=False)[0] == 0
    # The path of the search depends on the predictions, which a rehearsal does not have.
    error, searching = miscount(search=True)
    assert abs(error) < searching / 4


def test_a_sensitivity_is_needed_for_a_guarantee_and_is_checked() -> None:
    study, data = {"m": 40, "search": True}, (X, np.sign(Y))

    def beta(result: Any) -> Any:
        return result.summary.set_index("quantity").loc["beta", ["estimate", "upper"]].tolist()

    unstated = run(study, data=data, learner=Mean())
    assert beta(unstated) == pytest.approx([1 / 40, 1])
    assert "proved" not in set(unstated.claims["guarantee"])

    right = run(study, data=data, learner=Mean(), sensitivity=lambda n: 2 / n)
    assert beta(right) == pytest.approx([1 / 40, 1 / 40])
    assert "proved" in set(right.claims["guarantee"])
    assert "refuted" not in set(right.claims["verdict"])

    with pytest.warns(UserWarning, match="refuted"):
        wrong = run(study, data=data, learner=Mean(), sensitivity=lambda n: 1.9 / n)
    assert "refuted" in set(wrong.claims["verdict"])
    assert "proved" not in set(wrong.claims["guarantee"])


def test_a_bad_sensitivity_is_met_before_anything_is_written(tmp_path: Path) -> None:
    with pytest.raises(ZeroDivisionError):
        run(learner=Mean(), sensitivity=lambda n: 1 / (n - 20), out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


class Fragile(Mean):
    def fit(self, features: Any, targets: Any) -> None:
        if targets.max() == Y.max():
            raise LookupError("an outlier")
        super().fit(features, targets)


@pytest.mark.parametrize("backend", ["sequential", "threading"])
def test_a_learners_exception_arrives_with_its_traceback(backend: str) -> None:
    with joblib.parallel_config(backend=backend, n_jobs=2), pytest.raises(LookupError) as caught:
        run({"trials": 50}, learner=Fragile())
    assert 'raise LookupError("an outlier")' in "".join(traceback.format_exception(caught.value))


def test_nan_and_misshapen_predictions_are_errors() -> None:
    class Short(Mean):
        def predict(self, features: Any) -> Any:
            return [0.0]

    with pytest.raises(ValueError, match="NaN"):
        run(learner=Mean(shift=np.nan))
    with pytest.raises(ValueError, match="shape"):
        run(learner=Short())
