"""The ways in which a model could see the rows that it is scored on."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC
from support import SMALL, Mean, X, Y
from test_assess import assess, final

import stabilab

RANDOM = np.random.default_rng(0)
PERSON = np.repeat(np.arange(80), 3)
# Three rows of each person, whose class a neighbour can only remember.
VISITS = (
    pd.DataFrame(X[PERSON] + 1e-4 * RANDOM.normal(size=(240, 3)), columns=list("abc"))
    .assign(who=PERSON, y=PERSON % 2)
    .set_axis(np.arange(240) + 1000)
    .sample(frac=1, random_state=0)
)


def error(table: Any, labels: Any = VISITS["y"], **more: Any) -> float:
    result = assess({"it": KNeighborsClassifier(1)}, table, labels, **more)
    return float(final(result, "it").loc["error_rate", "estimate"])


class Memory:
    def __init__(self) -> None:
        self.seen: dict[float, Any] = {}

    def fit(self, features: Any, targets: Any) -> Any:
        self.seen.update(zip(features[:, 0], targets, strict=True))
        return self

    def predict(self, features: Any) -> Any:
        return [self.seen.get(key, 0) for key in features[:, 0]]


def test_a_model_that_has_seen_data_is_refused_and_unchanged() -> None:
    forest, scaler = (
        RandomForestClassifier(3, random_state=7).fit(X, Y > 0),
        StandardScaler().fit(X),
    )
    for model, cause in [
        (FrozenEstimator(forest), "FrozenEstimator"),
        (make_pipeline(FrozenEstimator(scaler), LogisticRegression()), "FrozenEstimator"),
        (make_pipeline(FunctionTransformer(scaler.transform), SVC()), "fitted StandardScaler"),
        (Memory().fit(X, Y > 0), "predicts before `fit`"),
        (make_pipeline(FunctionTransformer(), Memory().fit(X, Y > 0)), "predicts before `fit`"),
    ]:
        with pytest.raises(ValueError, match=cause):
            assess(model, X, Y > 0)
        with pytest.raises(ValueError, match=cause):
            stabilab.run(SMALL, data=(X, Y > 0), learner=model, quiet=True)
    # A clone of scikit-learn's own has forgotten its fit.
    trees = forest.estimators_
    assess(forest, X, Y > 0)
    assert forest.random_state == 7 and forest.estimators_ is trees


def test_y_and_groups_follow_their_index_or_are_refused() -> None:
    features, ordered = VISITS[list("abc")], VISITS.sort_index()
    expected = error(features, groups=VISITS["who"])
    assert error(features) < 0.05 < 0.3 < expected
    assert error(features, ordered["y"], groups=ordered["who"]) == expected
    for labels in [ordered["y"].set_axis(ordered.index + 1), VISITS["y"].set_axis([7] * 240)]:
        with pytest.raises(ValueError, match="index of y"):
            error(features, labels)
        with pytest.raises(ValueError, match="index of y"):
            stabilab.run(SMALL, data=(features, labels), learner=Mean(), quiet=True)


def test_an_identifier_in_x_or_its_index_is_the_group() -> None:
    expected = error(VISITS[list("abc")], groups=VISITS["who"])
    named = VISITS.drop(columns="y").rename(columns={"who": "subject"})
    labels = VISITS["y"].to_numpy()
    for features in [named, pl.DataFrame(named.to_dict("list"))]:
        assert error(features, labels, features=list("abc")) == expected
    assert error(named.set_index("subject"), labels) == expected
    assert error(VISITS, group="who", features=list("abc")) == expected
    assert error(named, group="none") < 0.05


def test_a_holdout_finds_the_identifier_too() -> None:
    named = VISITS.rename(columns={"who": "subject"})
    study = {"m": 120, "trials": 10, "sampling": "holdout", "measure": ["risk_unseen"]}
    for data in [{"data": named, "target": "y"}, {"data": (named.drop(columns="y"), named["y"])}]:
        summary = stabilab.run(study, learner=KNeighborsClassifier(1), quiet=True, **data).summary
        assert summary.set_index("quantity").loc["risk_unseen", "estimate"] > 0.3


def test_dates_in_x_or_its_index_make_time_run_forward() -> None:
    days = pd.date_range("2020-01-01", periods=80)
    frame = pd.DataFrame(X)
    for features in [
        frame.set_axis(days),
        frame.assign(day=days),
        frame.assign(day=days.astype(str)),
    ]:
        result = assess(Mean(), features, Y)
        assert result.certificates.empty and not result.certified and result.rows.empty
        carried = final(result, "last-value").loc["mae", "estimate"]
        assert carried == pytest.approx(np.abs(np.diff(Y))[23:].mean())
    assert assess(Mean(), frame.set_axis(days), Y, order="none").certified


def test_groups_reach_a_search_within_a_pipeline() -> None:
    search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1]}, cv=GroupKFold(2))
    models = {"alone": search, "within": make_pipeline(StandardScaler(), search)}
    result = assess(models, VISITS[list("abc")].to_numpy(), VISITS["y"], VISITS["who"])
    assert result.certified["alone"].best_score_ < 0.75
    assert result.certified["within"][-1].best_score_ < 0.75


def test_a_precomputed_kernel_is_sliced_both_ways() -> None:
    labels = [None, *(Y[1:] > 0).tolist()]
    kernel = assess({"it": SVC(kernel="precomputed")}, X @ X.T, labels)
    linear = assess({"it": SVC(kernel="linear")}, X, labels)
    pd.testing.assert_frame_equal(final(kernel, "it"), final(linear, "it"), atol=1e-3)


def test_a_copy_of_the_target_is_refused_and_a_code_is_noted() -> None:
    frame = pd.DataFrame(X, columns=list("abc")).assign(cured=np.where(Y > 0, "yes", "no"))
    with pytest.raises(ValueError, match="'cured'"):
        assess(Mean(), frame, Y > 0)
    with pytest.raises(ValueError, match="'cured'"):
        stabilab.run(SMALL, data=(frame, Y > 0), learner=Mean(), quiet=True)
    frame.loc[::10, "a"] = -999
    assert "-999 stands far" in assess(Mean(), frame, Y > 0, features=["a", "cured"]).notices[0]


def test_the_built_in_ridge_is_scikit_learns_on_the_same_split(tmp_path: Path) -> None:
    size = np.random.default_rng(2).lognormal(3, 1.3, 80)
    frame = pd.DataFrame({"size": size, "other": X[:, 0], "y": 3 * size + X[:, 1]})
    frame.to_csv(tmp_path / "t.csv", index=False)
    for seed in "012":
        words = ["assess", "t.csv", "--target", "y", "--learner", "ridge", "--seed", seed]
        command = [Path(sys.executable).with_name("stabilab"), *words, "--out", "o"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        seen = pd.read_csv(tmp_path / "o/rows.csv")["in_certified_fit"].to_numpy()
        features, labels = frame[["size", "other"]], frame["y"]
        fit = make_pipeline(StandardScaler(), Ridge()).fit(features[seen], labels[seen])
        errors = np.abs(fit.predict(features[~seen]) - labels[~seen])
        found = pd.read_csv(tmp_path / "o/certificates.csv").set_index("metric").loc["rmse"]
        expected = np.sqrt(np.mean(np.minimum(errors, found["cap"]) ** 2))
        assert found["observed"] == pytest.approx(expected, rel=1e-9)
