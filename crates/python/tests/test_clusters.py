"""A user's learner on real local clusters, and on threads."""

import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cloudpickle
import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from support import SMALL, X, Y

import stabilab

# The workers cannot import this file.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


def note_process(log: str, kind: str) -> None:
    with open(log, "a") as file:
        file.write(f"{kind} {os.getpid()}\n")


class Marked(str):
    """A cell that notes each process into which it is unpickled."""

    def __reduce__(self) -> Any:
        return (unpack, (str(self),))


def unpack(log: str) -> Marked:
    note_process(log, "table")
    return Marked(log)


class Noting(Ridge):  # type: ignore[misc]
    """Notes the process of each fit."""

    def fit(self, features: Any, targets: Any) -> Any:
        note_process(features["log"].iloc[0], "fit")
        return super().fit(features[["a", "b", "c"]], targets)

    def predict(self, features: Any) -> Any:
        return super().predict(features[["a", "b", "c"]])


@pytest.fixture(params=["dask", "ray"])
def backend(request: Any) -> Iterator[str]:
    if request.param == "dask":
        distributed = pytest.importorskip("distributed")
        options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
        with distributed.LocalCluster(n_workers=2, **options) as cluster, cluster.get_client():
            yield "dask"
    else:
        ray = pytest.importorskip("ray")
        pytest.importorskip("ray.util.joblib").register_ray()
        ray.cloudpickle.register_pickle_by_value(sys.modules[__name__])
        ray.init(num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
        yield "ray"
        ray.shutdown()


def files_of(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*.csv")}


def test_a_cluster_gives_the_same_bytes_from_one_pool_and_one_copy_of_the_table(
    backend: str, tmp_path: Path
) -> None:
    log = tmp_path / "log"
    cells = pd.Series([Marked(log)] * len(X), dtype=object)
    frame = pd.DataFrame(X, columns=list("abc")).assign(log=cells)
    calls = {
        "run": lambda **more: stabilab.run(SMALL, data=(frame, Y), learner=Noting(), **more),
        "assess": lambda **more: stabilab.assess(Noting(), frame, Y, **more),
    }

    for name, call in calls.items():
        call(out=tmp_path / name, quiet=True)
        log.write_text("")
        with joblib.parallel_config(backend=backend):
            call(out=tmp_path / f"{name}-cluster", n_jobs=2, quiet=True)
        assert files_of(tmp_path / name) == files_of(tmp_path / f"{name}-cluster") != {}

        notes = [line.split() for line in log.read_text().splitlines()]
        workers = {process for kind, process in notes if kind == "fit"} - {str(os.getpid())}
        copies = [process for kind, process in notes if kind == "table" and process in workers]
        assert len(workers) == 2 and sorted(copies) == sorted(workers)


class Moody:
    """Warns in the fits that have the first row."""

    def fit(self, features: Any, targets: Any) -> None:
        if (features == X[0]).all(axis=1).any():
            warnings.warn("moody", FutureWarning, stacklevel=1)
        # Long enough for another thread to come between.
        self.mean = np.linalg.svd(np.ones((60, 60)))[1][-1] + targets.mean()

    def predict(self, features: Any) -> Any:
        return np.full(len(features), self.mean)


def test_threads_count_the_same_warnings_as_processes() -> None:
    before = (list(warnings.filters), warnings.showwarning)
    notices = {}
    for name in ("sequential", "loky", "threading"):
        with joblib.parallel_config(backend=name):
            notices[name] = stabilab.assess(Moody(), X, Y, n_jobs=3, quiet=True).notices

    assert "Moody gave a FutureWarning" in notices["sequential"][-1]
    assert notices["threading"] == notices["loky"] == notices["sequential"]
    assert (list(warnings.filters), warnings.showwarning) == before
