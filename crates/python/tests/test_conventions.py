"""scikit-learn's conventions hold in `run` and in `assess`."""

import inspect
import os
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import all_estimators
from support import Mean, X, Y, assert_same_numbers, run, singleton
from xgboost import XGBClassifier

import stabilab
from stabilab._refit import refit

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

CLASSES = (Y > 0).astype(int)
PARTS = [("logistic", LogisticRegression()), ("bayes", GaussianNB())]


@pytest.mark.parametrize(
    "classifier",
    [
        HistGradientBoostingClassifier(max_iter=2),
        MLPClassifier(2, max_iter=3),
        LinearDiscriminantAnalysis(),
        VotingClassifier(PARTS[:1], voting="hard"),
        LGBMClassifier(n_estimators=2, verbose=-1, n_jobs=1),
        XGBClassifier(n_estimators=2, n_jobs=1),
        StackingClassifier(PARTS[:1], cv=2),
    ],
    ids=lambda classifier: type(classifier).__name__,
)
def test_samples_of_one_class_and_the_searchs_samples_abort_nothing(classifier: Any) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        searched = run({"search": True, "trials": 12}, data=(X, CLASSES), learner=classifier)
        single = run({"m": 1, "loss": "zero-one"}, data=(X, CLASSES), learner=classifier)
    assert set(searched.trials["status"]) == {"ok"} and "beta" in set(
        searched.witnesses["quantity"]
    )
    assert set(single.trials["status"]) == {"ok"}


def test_steps_of_the_search_that_fail_are_counted() -> None:
    class Picky(Mean):
        def fit(self, features: Any, targets: Any) -> None:
            if len(set(targets)) < 5:
                raise ArithmeticError("too alike")
            super().fit(features, targets)

    notices = run({"search": True, "trials": 30}, learner=Picky()).notices
    assert any("steps of the search" in text and "too alike" in text for text in notices)


def test_an_error_rate_is_that_of_the_estimators_own_predict() -> None:
    never = FixedThresholdClassifier(LogisticRegression(), threshold=1.0)
    result = run({"loss": "zero-one"}, data=(X, CLASSES), learner=never)
    assert result.trials["risk_erm"].to_numpy() == pytest.approx(CLASSES.mean())
    # At even odds, `predict` still names a class.
    study = {"loss": "zero-one", "m": 2, "trials": 20}
    even = run(study, data=(X, np.arange(80) % 2), learner=DummyClassifier())
    assert even.trials["risk_erm"].to_numpy() == pytest.approx(0.5)
    with pytest.warns(UserWarning, match="zero-one"):
        run(data=(X, CLASSES), learner=never)


def test_a_classifier_of_amounts_is_warned_of() -> None:
    with pytest.warns(UserWarning, match="`positive`"):
        run(data=(X, np.arange(80) % 3), learner=GaussianNB())


def test_the_configuration_reaches_the_workers() -> None:
    by_name = make_column_transformer(("passthrough", ["a"]))
    pipeline = make_pipeline(StandardScaler(), by_name, Ridge())
    frame = pd.DataFrame(X, columns=list("abc"))
    with sklearn.config_context(transform_output="pandas"):
        spread = run(data=(frame, Y), learner=pipeline, n_jobs=2)
        assert spread.trials.equals(run(data=(frame, Y), learner=pipeline).trials)
        assert "Pipeline" in stabilab.assess(pipeline, frame, Y, n_jobs=2, quiet=True).certified


CELLS = {
    "id": range(80),
    "x": [None if row == 7 else value for row, value in enumerate(X[:, 0])],
    "region": ["NA", "EU", "1", "a\nb"] * 20,
    "grade": [1, 2, 10, 3] * 20,
    "y": Y,
}


def frame() -> pd.DataFrame:
    return pd.DataFrame(CELLS, index=range(100, 180)).astype({"region": "category"})


def test_a_pipeline_gets_its_columns_categories_and_gaps() -> None:
    steps = [
        (SimpleImputer(add_indicator=True), ["x", "id"]),
        (OneHotEncoder(handle_unknown="ignore"), ["region"]),
    ]
    pipeline = make_pipeline(make_column_transformer(*steps), Ridge())
    study = {"data": {"missing": "keep"}}
    result = run(study, data=frame(), target="y", learner=pipeline)
    assert result.cells["rows"].item() == 80
    assert not any(
        word in text
        for text in result.notices
        for word in ["Standardised", "Left out", "Filled", "one-hot"]
    )
    polar = pl.DataFrame(CELLS).cast({"region": pl.Categorical})
    assert_same_numbers(result, run(study, data=polar, target="y", learner=pipeline))
    pair = run(study, data=(polar.drop("y"), polar["y"]), learner=pipeline)
    assert pair.trials["gap_sup"].tolist() == pytest.approx(result.trials["gap_sup"].tolist())
    filled = {"data": {"missing": "mean"}}
    assert_same_numbers(
        *(run(filled, data=table, target="y", learner=pipeline) for table in (frame(), polar))
    )


def test_a_gap_in_a_file_reaches_the_learner(tmp_path: Path) -> None:
    class Counter(Mean):
        def predict(self, features: Any) -> Any:
            assert np.isnan(features).sum() == 1
            return super().predict(features)

    frame()[["x", "y"]].to_csv(tmp_path / "t.csv", index=False)
    data = {"path": tmp_path / "t.csv", "target": "y", "missing": "keep"}
    assert run({"data": data, "measure": ["gap_sup"]}, data=None, learner=Counter()).fits == 4
    with pytest.raises(ValueError, match="a learner of your own"):
        run({"data": data, **singleton("ridge")}, data=None)


def test_a_code_is_a_gap_for_the_learner_too_and_a_doubt_names_its_keywords() -> None:
    class Checker(Mean):
        def fit(self, features: Any, targets: Any) -> Any:
            assert not (np.asarray(features) < 0).any()
            return super().fit(features, targets)

    level = np.where(np.arange(len(Y)) % 5 == 0, -999, 20 + np.abs(X[:, 0]))
    table = pd.DataFrame({"level": level, "y": Y})
    for missing in ("drop", "mean", "keep"):
        run({}, data=table, target="y", learner=Checker(), missing=missing)
        run({}, data=(level[:, None], Y), learner=Checker(), missing=missing)

    table["level"] = np.abs(level)
    with pytest.raises(ValueError, match=r'(?s)missing_values=\[999\].*as_is=\["level"\]'):
        run(singleton("ridge"), data=table, target="y")
    kept = run(singleton("ridge"), data=table, target="y", as_is=["level"])
    dropped = run(singleton("ridge"), data=table, target="y", missing_values=[999])
    assert kept.cells["rows"].item() - dropped.cells["rows"].item() == (level < 0).sum()


def test_a_copy_of_the_target_that_a_pipeline_names_is_asked_about() -> None:
    table = pd.DataFrame({"x": X[:, 0], "twice": 2 * Y, "y": Y})
    pipeline = make_pipeline(make_column_transformer((StandardScaler(), ["x", "twice"])), Ridge())
    with pytest.raises(ValueError, match='read off "twice"'):
        run({}, data=table, target="y", learner=pipeline)
    run({}, data=table, target="y", learner=pipeline, as_is=["twice"])


def test_a_categorical_is_one_hot_and_rows_have_the_users_names() -> None:
    table = frame().astype({"grade": "category"})
    result = run(singleton("ridge"), data=table, target="y")
    assert result.cells[["rows", "dimension"]].to_numpy().tolist() == [[79, 10]]
    assert any("(first in row 107)" in text for text in result.notices)
    with pytest.raises(ValueError, match="row 107: "):
        run({"data": {"missing": "error"}, **singleton("ridge")}, data=table, target="y")


def test_scaling_is_mentioned_where_a_built_in_learner_sees_it() -> None:
    notices = run({"family": {"kind": "mixture", "learners": ["knn"]}}, learner=Mean()).notices
    assert any("Standardised" in text and "unscaled" in text for text in notices)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_a_study_file_is_read_once_as_the_command_line_does(tmp_path: Path, encoding: str) -> None:
    text = 'name = "caf\xe9"\rm = 9\rtrials = 2\rdata = {\r kind = "linear",\r size = 40,\r}\r'
    (tmp_path / "study.toml").write_bytes(text.encode(encoding))
    assert "caf\xe9" in stabilab.run(tmp_path / "study.toml", learner=Mean(), quiet=True).report


def test_a_holdout_repeats_no_row_and_splits_no_group() -> None:
    class Distinct(Mean):
        def fit(self, features: Any, targets: Any) -> None:
            assert list(features.columns) == ["x"] and features["x"].is_unique
            super().fit(features, targets)

    table = pd.DataFrame({"x": X[:, 0], "patient": np.arange(80) // 2, "y": Y})
    study = {"sampling": "holdout", "data": {"group": "patient"}}
    assert run(study, data=table, target="y", learner=Distinct()).fits > 0


def _with_defaults() -> list[Any]:
    """Each that needs no argument, with whether it is a classifier."""
    found = []
    for sort in ["classifier", "regressor"]:
        for name, kind in all_estimators(sort):
            parameters = inspect.signature(kind).parameters.values()
            if all(
                one.default is not one.empty or one.kind == one.VAR_KEYWORD for one in parameters
            ):
                found.append(pytest.param(kind, sort == "classifier", id=name))
    return found


@pytest.fixture
def one_fit_of_each_kind(monkeypatch: pytest.MonkeyPatch) -> None:
    """Seven fits stand for the 201, unless EVERY_FIT is set, which takes 15 minutes of one core."""
    made = {}

    def once(prototype: Any, table: Any, fit: Any) -> Any:
        kind = (len(fit.rows), fit.is_reseeded, fit.is_certified)
        if kind not in made:
            made[kind] = refit(prototype, table, fit)
        return made[kind]

    if not os.environ.get("EVERY_FIT"):
        monkeypatch.setattr("stabilab._refitter.refit", once)


@pytest.mark.parametrize(("kind", "is_classifier"), _with_defaults())
@pytest.mark.filterwarnings("ignore")
@pytest.mark.usefixtures("one_fit_of_each_kind")
def test_every_estimator_of_scikit_learn(kind: Any, is_classifier: bool) -> None:
    """It is assessed if scikit-learn itself can cross-validate it on this table, and else refused."""
    estimator, features = kind(), np.abs(X) + (Y[:, None] > 0) / 4
    targets = CLASSES if is_classifier else Y + 2
    try:
        is_scored = np.isfinite(cross_val_predict(estimator, features, targets, cv=2)).all()
    except Exception:
        is_scored = False
    if not is_scored:
        with pytest.raises((ValueError, IndexError)):
            stabilab.assess(estimator, features, targets, quiet=True)
        return
    result = stabilab.assess({"it": estimator}, features, targets, quiet=True)
    assert result.metrics.query("model == 'it' and n_train == 72")["estimate"].notna().any()
    study = {"m": 50, "trials": 2, "sampling": "holdout", "measure": ["risk_erm", "beta_mean"]}
    assert set(run(study, data=(features, targets), learner=estimator).trials["status"]) == {"ok"}
