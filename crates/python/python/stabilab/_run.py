"""Runs a study."""

import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._family import Family
from ._learner import Sensitivity, Source, learners_by_kind
from ._quantities import Quantities
from ._result import Result
from ._study import Draft
from ._supplies import Supplies, check_count
from ._workers import Workers

# Each worker gets the fits of so many trials at a time.
_TRIALS_AT_ONCE = 2


def run(
    study: Mapping[str, Any] | str | os.PathLike[str],
    *,
    data: Any = None,
    target: str | int | None = None,
    positive: str | float | None = None,
    scale: Literal["auto", "none"] | None = None,
    weight: str | int | None = None,
    group: str | int | None = None,
    features: Sequence[str | int] | None = None,
    ignore: Sequence[str | int] | None = None,
    categorical: Sequence[str | int] | None = None,
    as_is: Sequence[str | int] | None = None,
    missing: Literal["drop", "mean", "keep", "error"] | None = None,
    missing_values: Sequence[str | float] | None = None,
    learner: Source | Mapping[str, Source] | None = None,
    sensitivity: Sensitivity | Mapping[str, Sensitivity] = None,
    quantities: Quantities | None = None,
    family: Family | None = None,
    identity: str | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    n_jobs: int | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Result:
    """Runs or continues a study.

    Args:
        study: A dict with the keys of a study file, or the path of one.
        data: `(X, y)`, or a DataFrame. Without it, the study's `[data]` names the data.
        target: The DataFrame's column of labels.
        positive: The class that becomes +1.
        scale: "none" takes features and labels as they are. Your own learner gets them so anyway.
        weight, group, features, ignore, categorical, as_is, missing, missing_values: How `data` is
            read, as by the keys of a study's `[data]`.
        learner: Anything with `fit` and `predict`, or a function from sample size to one, or a
            dict of those by name. Several are compared, or in a mixture, mixed.
        sensitivity: A proved bound on how far one replaced point moves a prediction, on the
            labels' scale of [-1, 1]: a number, or a function of the sample size; by name for
            several learners. It is checked against the witnesses. Without it nothing is proved.
        quantities: Numbers of your own by name, each as a function of the fitted learner and the
            least and the most that it can give. Claims and figures can name them.
        family: A function of a sample's X and y and the population's X. It returns a matrix with a
            row of predictions for each member of the sample's set, in the target's units.
        identity: Text that stands for your code when a stored run is continued, in place of a
            digest of its settings and source.
        out: The run folder to keep, or to continue. By default none is kept.
        fresh: Delete the trials stored in `out` first.
        n_jobs: joblib's number of workers for your own learner's fits.
        threads: The engine's threads. The results do not depend on it.
        quiet: Print no notices and no progress.

    Raises:
        ValueError: If the study, the data or a prediction is at fault, or `out` holds another run.
        RuntimeError: If the run cannot go on, as when the disk is full.
    """
    check_count("threads", threads)
    draft, learners = Draft(study), learners_by_kind(learner, sensitivity)
    table_keys = {
        "target": target,
        "positive": positive,
        "scale": scale,
        "weight": weight,
        "group": group,
        "features": features,
        "ignore": ignore,
        "categorical": categorical,
        "as_is": as_is,
        "missing": missing,
        "missing_values": missing_values,
    }
    supplies = Supplies(draft, data, table_keys, learners, family, identity, quantities)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        workers = Workers(n_jobs if learners else 1)
        host = supplies.host(workers, quiet)
        if learners:
            threads = threads or workers.threads(_TRIALS_AT_ONCE)
        try:
            cautions, refuted = _native.run(
                supplies.study, supplies.identities, folder, threads, bool(fresh), host
            )
        finally:
            host.close()
        host.conclude(cautions)
        alarms = [*refuted, *host.warnings]
        result = Result(folder, out is not None, [*alarms, *host.notices], host.fits)
    for alarm in alarms:
        warnings.warn(alarm, stacklevel=2)
    return result
