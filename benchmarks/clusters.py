"""Times a user's learner on two workers of loky, of a local Dask cluster and of Ray.

Needs the stabilab package, scikit-learn and dask[distributed]. Ray is timed if it is installed.
"""

import importlib
import importlib.util
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import joblib
import numpy as np
from sklearn.linear_model import Ridge
from timing import in_turns, print_table, spread

ROUNDS = 3
STUDY = {"m": 200, "trials": 40, "measure": ["gap_sup", "beta_mean"]}


def start_clusters() -> tuple[list[str], Any]:
    """The back ends, and Dask's client."""
    distributed = importlib.import_module("distributed")
    client = distributed.Client(n_workers=2, threads_per_worker=1, dashboard_address=None)
    if importlib.util.find_spec("ray") is None:
        return ["loky", "dask"], client

    importlib.import_module("ray.util.joblib").register_ray()
    importlib.import_module("ray").init(num_cpus=2, include_dashboard=False)
    return ["loky", "dask", "ray"], client


def seconds(call: Callable[..., Any], backend: str) -> float:
    start = time.perf_counter()
    with joblib.parallel_config(backend=backend):
        call(n_jobs=2, quiet=True)
    return time.perf_counter() - start


def against_loky(name: str, timed: list[list[float]]) -> list[str]:
    """A row of the table, from each back end's seconds in each round."""
    loky, *others = timed
    ratios = [[own / base for own, base in zip(runs, loky, strict=True)] for runs in others]
    return [name, spread(loky, " s"), *(spread(each, "×") for each in ratios)]


def main() -> None:
    stabilab = importlib.import_module("stabilab")
    generator = np.random.default_rng(0)
    features = generator.normal(size=(20_000, 50))
    labels = features[:, 0] + generator.normal(size=len(features))
    calls = {
        "run": partial(stabilab.run, STUDY, data=(features, labels), learner=Ridge()),
        "assess": partial(stabilab.assess, Ridge(), features, labels),
    }

    backends, client = start_clusters()
    # The first call starts loky's workers and Dask's imports. Ray starts its workers for each call.
    first = [[seconds(calls["run"], backend)] for backend in backends]
    rows = [against_loky("first run", first)]
    for name, call in calls.items():
        timed = in_turns(ROUNDS, *(partial(seconds, call, backend) for backend in backends))
        rows.append(against_loky(name, timed))
    print_table(["call", *backends], rows)
    client.shutdown()


if __name__ == "__main__":
    main()
