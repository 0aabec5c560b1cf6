"""A stored run is continued with the same learner, and with no other."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

import pytest
from sklearn.linear_model import Ridge
from sklearn.svm import SVR
from support import Mean, X, Y, run

CELL = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin

SHRINK = 0.5

class Shrunk(RegressorMixin, BaseEstimator):
    def fit(self, features, targets):
        self.mean_ = np.mean(targets) if "a" in {"a", "b", "c"} else 0
        return self

    def predict(self, features):
        return np.full(len(features), SHRINK * self.mean_)
"""


def defined_in_a_notebook(source: str) -> Any:
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(source, names)
    return names["Shrunk"]()


def test_a_run_grows_without_fitting_again(tmp_path: Path) -> None:
    study = {"measure": ["gap_sup"]}
    assert run(study, learner=Ridge(), out=tmp_path).fits == 4
    grown = run({**study, "trials": 10}, learner=Ridge().fit(X, Y), out=tmp_path)
    assert grown.fits == 6
    assert grown.trials.equals(run({**study, "trials": 10}, learner=Ridge()).trials)


def with_alpha(alpha: float) -> Any:
    return lambda size: Ridge(alpha=alpha * size)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (Ridge(), {"learner": SVR()}),
        (Ridge(), {"learner": Ridge(alpha=2)}),
        (Ridge(), {"sensitivity": 1.0}),
        (Ridge(), {"data": (X * 2, Y)}),
        (Mean(), {"learner": Mean(shift=0.1)}),
        (with_alpha(1), {"learner": with_alpha(2)}),
        (defined_in_a_notebook(CELL), {"learner": defined_in_a_notebook(CELL.replace("0.5", "1"))}),
        (
            defined_in_a_notebook(CELL),
            {"learner": defined_in_a_notebook(CELL.replace("np.mean", "np.median"))},
        ),
    ],
)
def test_another_learner_is_refused(tmp_path: Path, first: Any, second: dict[str, Any]) -> None:
    study = {"measure": ["gap_sup"]}
    run(study, learner=first, out=tmp_path)
    stored = (tmp_path / "trials.csv").read_bytes()
    with pytest.raises(ValueError, match="another study.*identity"):
        run(study, **{"learner": first, **second}, out=tmp_path)
    assert (tmp_path / "trials.csv").read_bytes() == stored
    assert run(study, learner=first, out=tmp_path).fits == 0


def test_the_same_code_is_recognised_in_another_session(tmp_path: Path) -> None:
    call = "import stabilab\nstudy = {'m': 5, 'trials': 2, 'measure': 'gap_sup', 'data': 'sine'}\n"
    call += "print(stabilab.run(study, learner=Shrunk(), out='run').fits)"
    for session, fits in [("1", "2"), ("2", "0")]:
        script = "\n" * int(session) + CELL + call
        environment = {**os.environ, "PYTHONHASHSEED": session}
        output = subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment
        )
        assert output.decode().strip() == fits


def test_a_learner_that_cannot_be_read_needs_an_identity(tmp_path: Path) -> None:
    lock = threading.Lock()

    def locked(size: int) -> Mean:
        with lock:
            return Mean()

    run(learner=locked, out=tmp_path)
    with pytest.raises(ValueError, match="unreadable"):
        run(learner=locked, out=tmp_path)
    run(learner=locked, identity="mean", out=tmp_path, fresh=True)
    assert run(learner=locked, identity="mean", out=tmp_path).fits == 0
