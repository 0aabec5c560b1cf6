"""With built-in learners, the package is the command line."""

import html
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import tomli_w
from support import SMALL, Mean, X, Y, command, run, singleton

import stabilab

BAGGING = {"family": {"kind": "bagging", "k": 4, "cap": 2.0, "learner": "ridge"}, "search": True}


def test_every_way_to_give_data_equals_the_command_line(tmp_path: Path) -> None:
    frame = pd.DataFrame(X, columns=["a", "b", "c"]).assign(kind=["u", "v"] * 40, score=Y * 7)
    frame.loc[3, "a"] = np.nan
    frame.to_csv(tmp_path / "table.csv", index=False)
    study = {**SMALL, **BAGGING, "data": {"path": "table.csv", "target": "score"}}
    (tmp_path / "study.toml").write_text(tomli_w.dumps(study))
    assert command("run", "study.toml", "--out", "command", cwd=tmp_path).returncode == 0

    results = [
        stabilab.run(tmp_path / "study.toml", out=tmp_path / "file"),
        run(BAGGING, data=frame, target="score", out=tmp_path / "frame", threads=1),
        run(BAGGING, data=(frame.drop(columns="score"), frame["score"]), out=tmp_path / "pair"),
    ]
    for result in results:
        assert result.folder is not None
        assert any("Dropped 1 row" in notice for notice in result.notices)
        for name in ["summary", "claims", "trials", "witnesses"]:
            expected = tmp_path / "command" / f"{name}.csv"
            assert (result.folder / f"{name}.csv").read_bytes() == expected.read_bytes()
            pd.testing.assert_frame_equal(getattr(result, name), pd.read_csv(expected))
        written = pd.read_csv(tmp_path / "command" / "trials.csv", dtype=str)["gap_sup"]
        assert result.trials["gap_sup"].tolist() == list(map(float, written))


def test_bad_input_has_the_command_lines_message(tmp_path: Path) -> None:
    path = tmp_path / "study.toml"
    path.write_text('m = 20\ndata = { kind = "linear" }\nfamily = { kind = "baging" }\n')
    refused = command("run", path, cwd=tmp_path)
    assert refused.returncode == 2
    with pytest.raises(ValueError, match="did you mean `bagging`") as caught:
        stabilab.run(path)
    assert refused.stderr.split() == ["error:", *str(caught.value).split()]


@pytest.mark.parametrize(
    ("study", "arguments", "message"),
    [
        ({"trails": 5}, {}, "did you mean `trials`"),
        ({"m": 2**70}, {}, "too large"),
        ({"delta": float("nan")}, {}, "not finite"),
        ({"m": {1, 2}}, {}, "holds a set"),
        (singleton(Mean()), {}, "pass it as `learner=`"),
        ({"data": {"kind": "linear"}}, {}, "given twice"),
        ({"data": {"scael": "none"}}, {}, "did you mean `scale`"),
        ({}, {"data": (X, Y[1:])}, "80 rows"),
        ({}, {"data": (Y, Y)}, "shape"),
        ({}, {"data": (X[:0], Y[:0])}, "at least one row"),
        ({}, {"data": (X, Y * 9), "scale": "none"}, "outside"),
        ({}, {"data": (X * np.inf, Y)}, "infinite"),
        ({}, {"data": X}, "ndarray"),
        ({}, {"data": pd.DataFrame(X)}, "target"),
        ({}, {"data": None, "target": "y"}, "is about `data`"),
        ({}, {"threads": 0}, "threads"),
        ({}, {"learner": Mean}, "an instance"),
        ({}, {"learner": "ridge"}, "`fit` and `predict`"),
        ({}, {"learner": Mean()}, "names its own learner"),
        ({}, {"sensitivity": 0.1}, "pass `learner`"),
        ({"family": "linear-span"}, {"learner": Mean()}, "learner"),
        ({"family": "singleton"}, {"learner": lambda size: size}, "returned a"),
        ({"family": "singleton"}, {"learner": Mean(), "sensitivity": -1}, "at least 0"),
    ],
)
def test_bad_input_is_a_value_error(study: Any, arguments: Any, message: str) -> None:
    with pytest.raises(ValueError, match=message):
        run({**singleton("mean"), **study}, **arguments)


def test_numpy_values_and_integer_column_labels_are_understood() -> None:
    plain = run({**singleton("ridge"), "m": [10, 20]})
    frame = pd.DataFrame(np.column_stack([X[:, 0], Y, X[:, 1:]]))
    study = {**singleton("ridge"), "m": np.array([10, 20]), "trials": np.int64(4)}
    assert run(study, data=frame, target=1).summary.equals(plain.summary)


def test_a_notebook_shows_the_report_and_users_text_stays_text() -> None:
    frame = pd.DataFrame({"x": X[:, 0], "<script>y": Y})
    result = run({**singleton("ridge"), "m": [10, 20]}, data=frame, target="<script>y")
    page = result._repr_html_()
    assert "<script" not in page and "<script>y" not in result.report
    assert result.figures and "<svg" in html.unescape(page)
    assert "gap_sup" in repr(result) and result.folder is None


def test_other_threads_run_meanwhile(tmp_path: Path) -> None:
    study = {**singleton("ridge"), "trials": 3000}
    worker = threading.Thread(target=lambda: run(study, out=tmp_path))
    worker.start()
    seen_under_way = False
    while worker.is_alive():
        seen_under_way |= (tmp_path / "store").exists() and not (tmp_path / "summary.csv").exists()
        time.sleep(0.001)
    assert seen_under_way and (tmp_path / "summary.csv").exists()


@pytest.mark.parametrize("how", ["built-in", "own", "command"])
def test_ctrl_c_stops_a_run_that_can_then_be_continued(tmp_path: Path, how: str) -> None:
    study = {**SMALL, "trials": 10**6, "data": {"kind": "linear", "size": 4000}}
    study |= {} if how == "own" else singleton("knn")
    (tmp_path / "study.toml").write_text(tomli_w.dumps(study))
    own = "DummyRegressor()" if how == "own" else "None"
    script = "import stabilab; from sklearn.dummy import DummyRegressor; "
    script += f"stabilab.run('study.toml', learner={own}, out='run')"
    words = ["-m", "stabilab", "run", "study.toml", "--out", "run"]
    with subprocess.Popen(
        [sys.executable, *(words if how == "command" else ["-c", script])],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A job in the background inherits a SIGINT that is ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        stored = tmp_path / "run" / "store"
        while process.poll() is None and not any(map(_is_large, stored.glob("*/*"))):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        errors = process.communicate()[1]
    assert ("stopped early" if how == "command" else "KeyboardInterrupt") in errors, errors

    (tmp_path / "study.toml").write_text(tomli_w.dumps({**study, "trials": 4}))
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert len(pd.read_csv(tmp_path / "run" / "trials.csv")) == 4


def _is_large(path: Path) -> bool:
    try:
        return path.suffix != ".json" and path.stat().st_size > 1000
    except FileNotFoundError:
        return False
