"""Many classes and rare ones, held to scikit-learn's metrics on the same splits."""

import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.special
import sklearn
from sklearn import metrics
from sklearn.datasets import load_digits, load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, Ridge, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import Mean

import stabilab


def final(table: pd.DataFrame, model: str) -> dict[str, float]:
    own = table[(table["model"] == model) & (table["n_train"] == table["n_train"].max())]
    return dict(zip(own["metric"], own["estimate"], strict=True))


def refitted(model: Any, features: Any, labels: Any, predictions: pd.DataFrame) -> Any:
    """scikit-learn's own probabilities, on the folds that the file names."""
    found = np.zeros((len(predictions), len(set(labels))))
    for places in predictions.groupby(["repeat", "fold"]).indices.values():
        unseen = predictions["row"].to_numpy()[places]
        fitted = np.setdiff1d(np.arange(len(labels)), unseen)
        fit = sklearn.clone(model).fit(features[fitted], labels[fitted])
        found[places] = fit.predict_proba(features[unseen])
    return found


def rare() -> tuple[Any, Any]:
    generator = np.random.default_rng(0)
    features = generator.normal(size=(2000, 3))
    chances = scipy.special.expit(1.5 * features[:, 0] - 4.9)
    return features, (generator.random(2000) < chances).astype(int)


@pytest.mark.parametrize(
    ("load", "model"), [(load_iris, GaussianNB()), (load_digits, LinearDiscriminantAnalysis())]
)
def test_the_metrics_of_many_classes_are_scikit_learns(load: Any, model: Any) -> None:
    features, labels = load(return_X_y=True)
    result = stabilab.assess({"it": model}, features, labels, quiet=True)
    truth = result.predictions["label"].to_numpy()
    chances = refitted(model, features, labels, result.predictions)
    decided = chances.argmax(axis=1)

    assert (result.predictions["prediction"] == decided).all()
    assert result.predictions.filter(like="probability_").to_numpy() == pytest.approx(
        chances, abs=1e-8
    )
    assert final(result.metrics, "it") == pytest.approx(
        {
            "error_rate": 1 - metrics.accuracy_score(truth, decided),
            "balanced_error": 1 - metrics.balanced_accuracy_score(truth, decided),
            "brier": metrics.brier_score_loss(truth, chances),
            "log_loss": metrics.log_loss(truth, chances),
        }
    )
    assert f"as {len(set(labels))} classes" in repr(result).splitlines()[0]


@pytest.mark.parametrize("model", [GaussianNB(), KNeighborsClassifier(30)])
def test_the_metrics_of_a_rare_outcome_are_scikit_learns(model: Any) -> None:
    features, labels = rare()
    result = stabilab.assess({"it": model}, features, labels, threshold=0.03, quiet=True)
    rows = result.predictions
    truth = rows["label"].to_numpy()
    chances = refitted(model, features, labels, rows)[:, 1]
    decided = chances >= 0.03

    is_open = (chances > 0) & (chances < 1)
    log_odds = scipy.special.logit(chances[is_open])[:, None]
    line = LogisticRegression(C=np.inf, tol=1e-12, solver="newton-cholesky").fit(
        log_odds, truth[is_open]
    )
    folds = rows.groupby(["repeat", "fold"]).indices.values()
    aucs = [metrics.roc_auc_score(truth[fold], chances[fold]) for fold in folds]
    pairs = [truth[fold].sum() * (1 - truth[fold]).sum() for fold in folds]

    assert 0.015 < labels.mean() < 0.025 and (rows["decision"] == decided).all()
    assert final(result.metrics, "it") == pytest.approx(
        {
            "error_rate": 1 - metrics.accuracy_score(truth, decided),
            "sensitivity": metrics.recall_score(truth, decided),
            "specificity": metrics.recall_score(truth, decided, pos_label=0),
            "balanced_error": 1 - metrics.balanced_accuracy_score(truth, decided),
            "brier": metrics.brier_score_loss(truth, chances),
            "log_loss": metrics.log_loss(truth, chances),
            "auc": np.average(aucs, weights=pairs),
            "calibration_slope": line.coef_.item(),
        }
    )
    assert any("slope of it leaves out" in notice for notice in result.notices) == (
        not is_open.all()
    )


def test_the_built_in_logistic_regression_of_many_classes_is_scikit_learns(tmp_path: Path) -> None:
    features, labels = load_iris(return_X_y=True)
    pd.DataFrame(features).add_prefix("x").assign(label=labels).to_csv(
        tmp_path / "t.csv", index=False
    )
    words = ["assess", "t.csv", "--target", "label", "--learner", "logistic", "--out", "o"]
    subprocess.run([sys.executable, "-m", "stabilab", *words], cwd=tmp_path, check=True)

    class WithConstant(StandardScaler):  # type: ignore[misc]
        """Our intercept is the weight of a constant, which is √d here and is penalised too."""

        def transform(self, given: Any, copy: Any = None) -> Any:
            return np.column_stack([super().transform(given), np.full(len(given), 2.0)])

    rows = pd.read_csv(tmp_path / "o" / "predictions.csv").eval("row = row - 2")
    model = make_pipeline(WithConstant(), LogisticRegression(fit_intercept=False, tol=1e-10))
    theirs = refitted(model, features, labels, rows)
    assert rows.filter(like="probability_").to_numpy() == pytest.approx(theirs, abs=1e-4)


def test_the_models_or_the_name_of_y_say_whether_numbers_are_classes() -> None:
    class Middle(Mean):
        def predict(self, given: Any) -> Any:
            return super().predict(given).round()

    features, labels = load_iris(return_X_y=True)
    named = pd.Series(labels, name="species")
    for model, targets, more, reading in [
        (RidgeClassifier(), labels, {}, "y, as 3 classes"),
        (Ridge(), named, {}, "species, as an amount"),
        (Middle(), named, {}, "species, as 3 classes"),
        (Middle(), labels, {}, "y, as an amount"),
        (Middle(), labels, {"classes": True}, "y, as 3 classes"),
        (GaussianNB(), labels, {"positive": 0}, "y, as 2 classes"),
    ]:
        result = stabilab.assess(model, features, targets, quiet=True, **more)
        assert repr(result).splitlines()[0] == f"your table: {reading}"


def test_classes_keep_their_names_and_a_fit_may_lack_one() -> None:
    features, labels = load_iris(return_X_y=True)
    names = np.array(["=a", "NA", "c"])[labels][:106]
    with pytest.warns(UserWarning, match="rarest class"):
        result = stabilab.assess(KNeighborsClassifier(3), features[:106], names, quiet=True)
    assert set(result.predictions["prediction"]) == {"=a", "NA", "c"}
    assert result.certificates["class"].tolist()[1:] == ["=a", "NA", "c"]
    assert result.metrics["n_train"].min() == 11
