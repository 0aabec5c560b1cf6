"""`certify`, held to SciPy's distributions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import scipy.stats
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from support import X, Y

import stabilab


def split(model: Any, load: Any) -> tuple[Any, Any, Any]:
    features, labels = load(return_X_y=True, as_frame=True)
    unseen = features.sample(frac=0.6, random_state=0).index
    model.fit(features.drop(unseen), labels.drop(unseen))
    return model, features.loc[unseen], labels.loc[unseen]


@pytest.mark.parametrize(
    ("load", "threshold"),
    [(load_breast_cancer, None), (load_breast_cancer, 0.999), (load_iris, None)],
)
def test_classes_get_binomial_limits_that_share_delta(load: Any, threshold: Any) -> None:
    model, features, labels = split(GaussianNB(), load)
    result = stabilab.certify(model, features, labels, threshold=threshold)
    chances = model.predict_proba(features)[:, 1]
    decided = model.predict(features) if threshold is None else chances >= threshold

    for row in result.certificates.rename(columns={"class": "of"}).to_dict("records"):
        is_overall = row["metric"] == "error_rate"
        wrong = (decided != labels)[is_overall | (labels.astype(str) == row["of"])]
        limit = scipy.stats.beta.ppf(1 - row["delta"], wrong.sum() + 1, (~wrong).sum())
        assert row["bound"] == pytest.approx(limit if is_overall else 1 - limit)
    assert result.certificates["delta"].sum() == pytest.approx(0.05)
    assert "cannot be checked" in repr(result) and "the constant had" in repr(result)

    column = decided if threshold is None else chances
    again = stabilab.certify(column, None, labels, classes=True, threshold=threshold)
    assert again.certificates["bound"].equals(result.certificates["bound"])


def test_amounts_get_an_order_statistic_and_a_file(tmp_path: Path) -> None:
    model, features, labels = split(Ridge(), load_diabetes)
    result = stabilab.certify(model, features, labels, out=tmp_path)
    errors = np.sort(abs(model.predict(features) - labels))
    rank = int(scipy.stats.binom.ppf(0.95, len(errors), 0.9)) + 1

    assert result.certificates["metric"].tolist() == ["error_q90"]
    assert pd.read_csv(tmp_path / "certificates.csv")["bound"].item() == pytest.approx(
        errors[rank - 1]
    )


def test_a_column_follows_the_index_and_the_rows_without_a_label() -> None:
    labels = pd.Series(np.where(Y > 0, "a", "b"), index=np.arange(80) + 5, dtype=object)
    said = labels.iloc[::-1].copy()
    labels.iloc[3] = None
    result = stabilab.certify(said, None, labels, quiet=True)
    assert result.certificates.loc[0, ["observed", "n_test"]].tolist() == [0, 79]
    assert "Dropped 1" in result.notices[0]


def test_the_refusal_of_a_fitted_model_points_here() -> None:
    with pytest.raises(ValueError, match=r"stabilab\.certify\(fitted, X, y\)"):
        stabilab.assess(FrozenEstimator(Ridge().fit(X, Y)), X, Y)


@pytest.mark.parametrize(
    ("fitted", "more", "message"),
    [
        (GaussianNB().fit(X, np.where(Y > 0, "a", "b")), {}, "is none of the classes of y"),
        (Ridge().fit(X, Y > 0), {}, "is none of the classes of y"),
        (GaussianNB(), {}, "not fitted"),
        (LinearSVC().fit(X, Y > 0), {"threshold": 0.2}, "gives no probabilities"),
        (GaussianNB().fit(X, Y > 0), {"order": "rows"}, "needs independent rows"),
        (np.full(80, 2), {}, "is none of the classes of y"),
        (np.full(80, 2), {"threshold": 0.5}, "the probability 2"),
        ([None, *(Y[1:] > 0)], {}, "row 0 has no prediction"),
        (Y[1:] > 0, {}, "79 predictions"),
        ("model.pkl", {}, "give a fitted model"),
    ],
)
def test_bad_input_is_a_value_error(fitted: Any, more: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        stabilab.certify(fitted, X, Y > 0, **more)
