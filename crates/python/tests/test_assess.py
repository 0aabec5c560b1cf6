"""`assess`, held to scikit-learn's own cross-validation and metrics."""

import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
import scipy.stats
import sklearn
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.ensemble import ExtraTreesRegressor, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import FixedThresholdClassifier, RepeatedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from support import Mean, X, Y

import stabilab


def assess(*arguments: Any, **more: Any) -> stabilab.Assessment:
    return stabilab.assess(*arguments, quiet=True, **more)


def final(result: stabilab.Assessment, model: str) -> pd.DataFrame:
    metrics = result.metrics
    chosen = (metrics["model"] == model) & (metrics["n_train"] == metrics["n_train"].max())
    return metrics[chosen].set_index("metric")


CLASSES = {
    "error_rate": "accuracy",
    "brier": "neg_brier_score",
    "log_loss": "neg_log_loss",
    "auc": "roc_auc",
}
AMOUNTS = {"rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error", "r2": "r2"}


@pytest.mark.parametrize(
    ("model", "load", "scorers"),
    [(GaussianNB(), load_breast_cancer, CLASSES), (Ridge(0.1), load_diabetes, AMOUNTS)],
)
def test_every_metric_agrees_with_cross_validation(model: Any, load: Any, scorers: Any) -> None:
    features, targets = load(return_X_y=True)
    features = features[:, :4]
    found = final(assess({"it": model}, features, targets), "it")
    splits = RepeatedKFold(n_splits=10, n_repeats=5, random_state=0)
    theirs = cross_validate(
        model, features, targets, cv=splits, scoring=scorers, return_train_score=True
    )
    for metric in scorers:
        test, train = (abs(theirs[f"{part}_{metric}"].mean()) for part in ("test", "train"))
        if metric == "error_rate":
            test, train = 1 - test, 1 - train
        row = found.loc[metric]
        # Only the splits differ, which matters far less than the table.
        tolerance = (row["ci_high"] - row["ci_low"]) / 5
        assert [row["estimate"], row["train"]] == pytest.approx([test, train], abs=tolerance), (
            metric
        )


def test_the_certified_fit_is_the_one_that_was_scored(tmp_path: Path) -> None:
    frame = pd.DataFrame(X, columns=list("abc"), index=[f"p{row}" for row in range(80)])
    labels = pd.Series(np.where(Y > 0, "ill", "well"), name="state")
    models = {
        "tuned": FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
        "1": LinearSVC(),
    }
    result = assess(models, frame, labels, positive="ill", out=tmp_path)
    of_errors = result.certificates[result.certificates["metric"] == "error_rate"]
    for name, row in of_errors.set_index("model").iterrows():
        rows = result.rows[result.rows["model"] == name]
        assert (
            rows["row"].tolist() == frame.index.tolist()
            and rows["label"].tolist() == labels.tolist()
        )
        seen = rows["in_certified_fit"].to_numpy()
        again = sklearn.clone(models[name]).fit(frame[seen], labels[seen])
        assert (again.predict(frame) == result.certified[name].predict(frame)).all()
        errors = (again.predict(frame[~seen]) != labels[~seen]).sum()
        assert row["observed"] == errors / 40
        assert row["bound"] == pytest.approx(scipy.stats.beta.ppf(0.9875, errors + 1, 40 - errors))
        assert final(result, name).loc["auc", "estimate"] > 0.9
    assert not {"brier", "log_loss", "calibration_slope"} & set(final(result, "1").index)
    assert "ill" in repr(result) and "&lt;svg" in result._repr_html_() and result.folder == tmp_path


def test_a_forest_points_at_planted_wrong_labels_and_a_neighbour_learns_no_noise() -> None:
    features, labels = load_breast_cancer(return_X_y=True)
    features, labels, planted = features[::2], labels[::2].copy(), [10, 60, 110, 160, 210]
    labels[planted] = 1 - labels[planted]
    rows = assess(RandomForestClassifier(10, random_state=0), features, labels).rows
    assert set(planted) <= set(rows.nlargest(15, "influence")["row"])
    # A fixed seed does not hide how much the seed matters.
    assert rows["seed_noise"].mean() > 0.01

    shuffled = np.random.default_rng(0).permutation(np.arange(len(labels)) % 2)
    error = final(assess({"1-NN": KNeighborsClassifier(1)}, features, shuffled), "1-NN").loc[
        "error_rate"
    ]
    assert error["ci_low"] < 0.5 < error["ci_high"] and error["train"] == 0


class Inspector(Mean):
    """Fails unless it gets rows of the very frame, each once."""

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self.frame = frame

    def fit(self, features: Any, targets: Any) -> None:
        rows = list(features["id"])
        expected = self.frame[rows] if isinstance(features, pl.DataFrame) else self.frame.iloc[rows]
        assert len(set(rows)) == len(rows) and features.equals(expected)
        super().fit(features, targets)


def test_the_table_is_handed_over_untouched() -> None:
    cells = {"id": range(80), "x": [None, *X[1:, 0]], "region": ["NA", "EU"] * 40, "one": 1}
    frame = pd.DataFrame(cells, index=np.arange(80) // 2).astype({"region": "category"})
    polar = pl.DataFrame(cells).cast({"region": pl.Categorical})
    columns = make_column_transformer(
        (SimpleImputer(), ["x", "one"]), (OneHotEncoder(), ["region"])
    )
    results = [
        assess({"seen": Inspector(table), "ridge": make_pipeline(columns, Ridge())}, table, labels)
        for table, labels in [(frame, Y), (polar, pl.Series(Y))]
    ]
    pd.testing.assert_frame_equal(results[0].metrics, results[1].metrics)
    assert results[0].notices == [] and results[0].rows["row"].max() == 39


def test_texts_sparse_rows_and_workers_give_the_same_numbers() -> None:
    texts = [f"{'good' if y > 0 else 'bad'} word{row}" for row, y in enumerate(Y)]
    words = assess({"it": make_pipeline(CountVectorizer(), MultinomialNB())}, texts, list(Y > 0))
    assert final(words, "it").loc["error_rate", "estimate"] == 0
    dense = assess(ExtraTreesRegressor(2), X, Y)
    assert dense.rows.equals(assess(ExtraTreesRegressor(2), X, Y, n_jobs=2).rows)
    assert assess(Mean(), scipy.sparse.coo_matrix(X), Y).metrics.equals(
        assess(Mean(), X, Y).metrics
    )


def test_copies_are_kept_together_unless_the_user_says_otherwise() -> None:
    features, labels = np.repeat(X, 3, axis=0), np.repeat(np.arange(80) % 2, 3)
    with pytest.warns(UserWarning, match="160 of the 240 rows repeat"):
        leaky = assess({"it": KNeighborsClassifier(1)}, features, labels, group="none")
    grouped = assess({"it": KNeighborsClassifier(1)}, features, labels)
    error = final(grouped, "it").loc["error_rate"]
    assert (
        final(leaky, "it").loc["error_rate", "ci_high"]
        < 0.1
        < error["ci_low"]
        < 0.5
        < error["ci_high"]
    )


def test_what_is_dropped_or_cannot_be_fitted_is_said() -> None:
    labels = pd.Series([None, *(Y[1:] > 0).tolist()], index=range(100, 180))
    result = assess({"it": KNeighborsClassifier(12)}, X, labels)
    assert "first in row 100" in result.notices[0] and result.rows["row"].min() == 101
    assert any("it failed on 8 rows (ValueError" in notice for notice in result.notices)
    with pytest.raises(ValueError, match="n_neighbors") as caught:
        assess({"bad": KNeighborsClassifier(79)}, X, Y > 0)
    assert "the model is `bad`" in caught.value.__notes__[-1]


def test_a_model_that_fails_costs_the_others_nothing(tmp_path: Path) -> None:
    models = {"-x": Mean(), "bad": KNeighborsClassifier(79)}
    with pytest.raises(ValueError, match="n_neighbors") as held:
        assess(models["bad"], X, Y > 0, out=tmp_path)
    # The traceback that is held does not hold the folder.
    with pytest.warns(UserWarning, match="bad failed.*n_neighbors"):
        result = assess(models, X, Y > 0, out=tmp_path)
    assert set(result.metrics["model"]) == {"-x", "constant"} and held.value
    with pytest.raises(ValueError, match="another table"):
        assess(Mean(), X + 1, Y > 0, out=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": Y[1:]}, "80 rows"),
        ({"y": np.ones(80)}, "fewer than two"),
        ({"y": X}, "shape"),
        ({"y": [np.inf, *Y[1:]]}, "infinite"),
        ({"y": ["a", 1] * 40}, "mixes"),
        ({"X": X[:9], "y": Y[:9]}, "at least 20"),
        ({"X": None}, "shape"),
        ({"groups": [1, 2] * 40}, "2 groups"),
        ({"groups": "patient"}, "column itself"),
        ({"groups": [None] * 80}, "no group"),
        ({"group": "patient"}, "a column of X"),
        ({"order": np.arange(80)}, "an array"),
        ({"features": "a"}, "a list"),
        ({"metric": "auc"}, "no metric"),
        ({"threshold": "half"}, "a probability"),
        ({"threshold": 0.5}, "needs two classes"),
        ({"threshold": 0.5, "y": Y > 0}, "gives no probabilities"),
        ({"classes": "yes"}, "True or False"),
        ({"y": ["a"] * 40 + ["b"] * 38 + ["c"] * 2}, '"c" of y is in only 2 rows'),
        ({"y": [0] * 79 + [1]}, "each class needs 2"),
        ({"y": np.arange(80) % 3, "classes": True}, "none of the classes"),
        ({"positive": 7}, "never 7"),
        ({"seed": -1}, "seed"),
        ({"seed": None}, "seed"),
        ({"models": {}}, "a name"),
        ({"models": {"constant": Mean()}}, "another name"),
        ({"models": Mean}, "an instance"),
        ({"models": Mean(np.nan)}, "NaN"),
        ({"models": Mean(np.inf)}, "inf"),
    ],
)
def test_bad_input_is_a_value_error(arguments: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        assess(**{"models": Mean(), "X": X, "y": Y, **arguments})


class Interrupted(Ridge):  # type: ignore[misc]
    """Raises what Ctrl-C does at the fit that the environment names."""

    def fit(self, features: Any, targets: Any) -> Any:
        os.environ["FITS_MADE"] += "."
        if str(len(os.environ["FITS_MADE"])) == os.environ["STOP_AT"]:
            raise KeyboardInterrupt
        return super().fit(features, targets)


def test_a_stopped_assessment_carries_on_unless_its_model_has_changed(
    tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    features, targets = np.random.default_rng(0).normal(size=(2, 60))

    def fits_made(model: Any, out: str, stop_at: str = "") -> int:
        monkeypatch.setenv("FITS_MADE", "")
        monkeypatch.setenv("STOP_AT", stop_at)
        with pytest.raises(KeyboardInterrupt) if stop_at else contextlib.nullcontext():
            found = stabilab.assess(model, features[:, None], targets, out=tmp_path / out)
            assert found.certified["Interrupted"].coef_.shape == (1,)
        return len(os.environ["FITS_MADE"])

    assert fits_made(Interrupted(), "whole") == 201
    for out in ("same", "other"):
        fits_made(Interrupted(), out, stop_at="101")
    # The certified fit is one of the first hundred, and is made again.
    assert fits_made(Interrupted(), "same") == 102
    assert fits_made(Interrupted(alpha=2), "other") == 201
    for name in ("metrics.csv", "certificates.csv", "rows.csv"):
        assert (tmp_path / "same" / name).read_bytes() == (tmp_path / "whole" / name).read_bytes()
