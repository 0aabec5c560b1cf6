"""joblib's workers for one call, each of which gets a table once."""

import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import joblib
import numpy as np
import pandas as pd

from . import _native
from ._clusters import Sent, sent_to_dask, sent_to_ray
from ._warnings import filtered_by

# An interpreter with NumPy, pandas and scikit-learn.
_WORKER_BYTES = 120e6
# A fit has a copy of its own rows, and one of those at which it predicts.
_COPIES_IN_FIT = 2
# A round trip to a cluster is slow, so each round takes this many times the work.
_CLUSTER_ROUNDS = 8
_MOST_THREADS = 512


@dataclass(frozen=True, slots=True)
class _Task:
    """It looks small to Dask and Ray, which would otherwise keep each one on the cluster."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    # The caller's settings of scikit-learn, and of warnings.
    configuration: dict[str, Any] | None
    filters: list[Any]


def _perform(task: _Task, table: Any) -> Any:
    if isinstance(table, Sent):
        table = table.table()
    with ExitStack() as settings:
        settings.enter_context(filtered_by(task.filters))
        if task.configuration is not None:
            settings.enter_context(import_module("sklearn").config_context(**task.configuration))
        return task.function(table, *task.arguments)


class Workers:
    """Those of `n_jobs` under the back end that `joblib.parallel_config` has chosen."""

    def __init__(self, n_jobs: int | None) -> None:
        self.count: int = 1 if n_jobs == 1 else joblib.effective_n_jobs(n_jobs)
        self._backend, _ = joblib.parallel.get_active_backend()
        self._kind = type(self._backend).__name__ if self.count > 1 else "SequentialBackend"
        self._open = ExitStack()
        self._parallel: Any = None
        # Each table is kept, so that its id is not used again.
        self._sent: dict[int, tuple[Any, Sent]] = {}

    def close(self) -> None:
        self._open.close()
        self._parallel = None
        self._sent.clear()

    def threads(self, for_each: int) -> int:
        """The engine's threads. Each has some fits waiting, so they decide the size of a round."""
        if self.count == 1:
            return 1
        wanted = for_each * self.count * (_CLUSTER_ROUNDS if self._is_cluster() else 1)
        return _native.most_threads(min(wanted, _MOST_THREADS))

    def count_memory(self, features: Iterable[Any]) -> None:
        """Tells the engine's check what Python holds, and what fits on this machine will hold."""
        table = max(map(_size, features), default=0)
        in_fit = _COPIES_IN_FIT * table
        if self._is_cluster():
            _native.count_python(in_fit)
        elif self._kind in ("SequentialBackend", "ThreadingBackend"):
            _native.count_python(self.count * in_fit)
        else:
            _native.count_python(self.count * (_WORKER_BYTES + table + in_fit))

    def map(self, function: Callable[..., Any], calls: list[tuple[Any, ...]]) -> list[Any]:
        """The result of each call, whose first argument is a table."""
        if self.count == 1:
            return [function(*call) for call in calls]

        sklearn = sys.modules.get("sklearn")
        configuration = sklearn.get_config() if sklearn else None
        settings = (configuration, list(warnings.filters))
        tasks = [
            joblib.delayed(_perform)(_Task(function, tuple(rest), *settings), self._handle(table))
            for table, *rest in calls
        ]
        return list(self._pool()(tasks))

    def _is_cluster(self) -> bool:
        return self._kind in ("DaskDistributedBackend", "RayBackend")

    def _pool(self) -> Any:
        # loky keeps its own processes, and a learner's use of it would shut down those that we held.
        if self._kind == "LokyBackend":
            return joblib.Parallel(self.count)
        if self._parallel is None:
            parallel = joblib.Parallel(self.count, batch_size=1, pre_dispatch="all")
            self._parallel = self._open.enter_context(parallel)
        return self._parallel

    def _handle(self, table: Any) -> Any:
        """What stands for the table in a task."""
        if not self._is_cluster():
            return table
        if id(table) not in self._sent:
            self._pool()
            self._sent[id(table)] = (table, self._send(table))
        return self._sent[id(table)][1]

    def _send(self, table: Any) -> Sent:
        if self._kind == "RayBackend":
            return sent_to_ray(table)
        return self._open.enter_context(sent_to_dask(self._backend.client, table))


def _size(features: Any) -> int:
    if isinstance(features, pd.DataFrame | pd.Series):
        return int(np.sum(features.memory_usage()))
    if hasattr(features, "estimated_size"):
        return int(features.estimated_size())
    if hasattr(features, "nnz"):
        return int(features.nnz * (features.dtype.itemsize + 4))
    return int(getattr(features, "nbytes", 8 * len(features)))
