"""Quantities of one's own, and sweeps of an estimator's parameters."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import Ridge
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor
from support import Mean, X, Y, command, run

import stabilab

GAP = {"measure": ["gap_sup"]}
COIN = (np.array([[0.0], [1.0]]), np.array([-1.0, 1.0]))


class Shrunk(BaseEstimator):
    """The mean target, times `beta`."""

    def __init__(self, beta=1.0):
        self.beta = beta

    def fit(self, X, y):
        self.mean_ = self.beta * np.mean(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.mean_)


SQUARE = {"square": (lambda model: model.mean_**2, 0, 1)}


def test_a_quantity_is_estimated_judged_and_drawn_against_a_swept_parameter(tmp_path):
    study = {
        "m": 4,
        "mode": "exhaustive",
        "measure": ["square"],
        "sweep": {"family.learner.beta": [0.25, 0.5, 1.0]},
        "claim": [{"id": "small", "tail": "square <= 0.5"}],
        "figure": [{"name": "own", "x": "family.learner.beta", "y": ["m*square"], "log": "xy"}],
    }
    result = stabilab.run(
        study, data=COIN, learner=Shrunk(), quantities=SQUARE, out=tmp_path, quiet=True
    )

    # The mean of m signs has the second moment 1/m, and is ±1 in an eighth of the samples.
    assert list(result.summary.estimate) == pytest.approx([1 / 64, 1 / 16, 1 / 4])
    assert list(result.claims.query("claim == 'small'").verdict == "refuted") == [0, 0, 1]
    assert "slope 2.00 ± 0.00" in result.figures["own"]
    assert command("plot", tmp_path, "--name", "p", "--y", "square", cwd=tmp_path).returncode == 0


def test_a_stored_quantity_is_measured_again_only_if_its_function_changes(tmp_path):
    def call(**quantities):
        return run(GAP, learner=Ridge(), quantities=quantities, out=tmp_path)

    def norm(model):
        return np.linalg.norm(model.coef_)

    call()
    first = call(norm=(norm, 0, np.inf))
    assert first.fits == 4 and call(norm=(norm, 0, np.inf)).fits == 0
    doubled = call(norm=(lambda model: 2 * norm(model), 0, np.inf))
    assert list(doubled.trials.norm) == pytest.approx(list(2 * first.trials.norm))


def test_a_study_file_may_name_a_quantity_that_the_call_supplies(tmp_path):
    study = tmp_path / "study.toml"
    study.write_text('m = 2\nmode = "exhaustive"\nmeasure = ["square"]\n')
    result = stabilab.run(study, data=COIN, learner=Shrunk(), quantities=SQUARE, quiet=True)
    assert list(result.summary.estimate) == [0.5]


@pytest.mark.parametrize(
    ("quantities", "words"),
    [
        ({"norm": (lambda model: 3.0, 0, 1)}, "declared to lie from 0 to 1"),
        ({"norm": (lambda model: model.coef_, 0, 1)}, "return one number"),
        ({"norm": lambda model: 0.0}, "needs a function and its range"),
        ({"beta": (lambda model: 0.0, 0, 1)}, "already has a meaning"),
        ({"a b": (lambda model: 0.0, 0, 1)}, "cannot name a quantity"),
    ],
)
def test_a_bad_quantity_is_refused(quantities, words):
    with pytest.raises(ValueError, match=words):
        run(GAP, learner=Ridge(), quantities=quantities)


@pytest.mark.parametrize(
    ("learner", "name", "values", "meant"),
    [
        (SVR(), "C", [0.1, "m/2"], [0.1, 10]),
        (SVR(), "kernel", ["linear", "rbf"], ["linear", "rbf"]),
        (Ridge(), "fit_intercept", [True, False], [True, False]),
        (DecisionTreeRegressor(), "max_depth", [1, None], [1, None]),
    ],
)
def test_a_swept_parameter_gives_what_the_estimator_with_it_gives(learner, name, values, meant):
    swept = run({**GAP, "sweep": {f"family.learner.{name}": values}}, learner=learner)
    alone = [run(GAP, learner=learner.set_params(**{name: value})) for value in meant]
    gaps = list(swept.summary.estimate)
    assert gaps == [result.summary.estimate[0] for result in alone] and gaps[0] != gaps[1]


def test_a_parameter_called_beta_is_not_taken_for_the_stability():
    study = {"measure": ["beta"], "claim": [{"id": "same", "mean": "beta <= 1"}]}
    result = run(
        {**study, "family": {"kind": "singleton", "learner": {"beta": 0.75}}}, learner=Shrunk()
    )
    assert result.claims.set_index("claim").measured["same"] == result.summary.estimate[0] < 0.1


@pytest.mark.parametrize(
    ("learner", "words"), [(SVR(), "Invalid parameter"), (Mean(), "set_params")]
)
def test_an_unknown_parameter_is_refused_before_anything_is_written(learner, words, tmp_path):
    with pytest.raises(ValueError, match=words):
        run({**GAP, "sweep": {"family.learner.K": [1, 2]}}, learner=learner, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_falsify_takes_a_quantity_and_a_free_constant():
    study = {"m": 4, "claim": [{"id": "guess", "mean": "square <= C"}]}
    found = stabilab.falsify(
        study,
        "guess",
        data=(X, Y > 0),
        learner=Shrunk(),
        quantities=SQUARE,
        candidates=32,
        quiet=True,
    )
    assert found.needed_constant == pytest.approx(1, rel=1e-6)
    assert found.replay().claims.set_index("claim").verdict["guess"] == "fitted"
