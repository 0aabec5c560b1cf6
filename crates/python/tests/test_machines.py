"""Limits of the machine, and data as other libraries hand it over."""

import subprocess
import sys
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support import Mean, X, Y, run, singleton

import stabilab
from stabilab._identity import digest


def test_the_memory_is_read_for_each_call_and_counts_python_and_its_workers(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    for call in (
        lambda **more: run(learner=Mean(), **more),
        lambda **more: stabilab.assess(Mean(), X, Y, **more),
    ):
        # The engine alone would fit in this, but Python with NumPy and pandas does not.
        monkeypatch.setenv("STABILAB_MEMORY_GB", "0.06")
        with pytest.raises(ValueError, match="for Python.*STABILAB_MEMORY_GB allows 60 MB"):
            call(quiet=True)

        monkeypatch.setenv("STABILAB_MEMORY_GB", "4")
        call(quiet=True)
        with pytest.raises(ValueError, match="for Python and its workers"):
            call(n_jobs=40, quiet=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on addresses")
def test_a_limit_on_addresses_gives_fewer_threads_or_a_refusal() -> None:
    script = """
import resource, joblib, numpy as np, stabilab
from support import Mean, X, Y, run, singleton
stabilab.assess
held = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (held + 450_000_000,) * 2)
run(singleton("ridge"))
try:
    run(singleton("ridge"), threads=200)
except ValueError as error:
    print(error)
"""
    folder = __file__.removesuffix("test_machines.py")
    ended = subprocess.run(
        [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True
    )
    assert ended.returncode == 0 and "`ulimit` leaves" in ended.stdout, ended.stderr


def test_annotations_are_no_part_of_a_digest() -> None:
    def with_annotations(text: str) -> Any:
        """As Python 3.14 makes a class."""
        return type("Mine", (), {"__annotate_func__": lambda form: {"size": text}})

    assert digest(with_annotations("int")) == digest(type("Mine", (), {}))


@pytest.mark.parametrize("uses_arrow", [False, True])
def test_decimals_are_numbers_and_a_column_of_lists_is_named(uses_arrow: bool) -> None:
    plain = pd.DataFrame(X, columns=list("abc")).assign(y=Y.round(3))
    frame = plain.assign(
        y=[Decimal(f"{y:.3f}") for y in plain["y"]], tags=[[1, n % 3] for n in range(80)]
    )
    if uses_arrow:
        frame = pytest.importorskip("pyarrow").table(frame).to_pandas(types_mapper=pd.ArrowDtype)

    def assessed(table: pd.DataFrame) -> pd.DataFrame:
        return stabilab.assess(Ridge(), plain[list("abc")], table["y"], quiet=True).metrics

    def risks(table: pd.DataFrame, **more: Any) -> Any:
        return run(data=table, target="y", learner=Mean(), **more).trials["risk_erm"]

    pd.testing.assert_frame_equal(assessed(frame), assessed(plain))
    assert np.allclose(risks(frame, ignore=["tags"]), risks(plain))
    for target in ("y", "tags"):
        with pytest.raises(ValueError, match="'tags' holds several values"):
            run(singleton("ridge"), data=frame, target=target)
    with pytest.raises(ValueError, match="each label of tags is a list"):
        stabilab.assess(Mean(), X, frame["tags"])
    stabilab.assess(Mean(), frame[["a", "tags"]], plain["y"], quiet=True)
