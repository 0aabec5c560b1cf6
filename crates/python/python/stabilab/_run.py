"""The one entry point."""

import numbers
import os
import tempfile
import warnings
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import joblib

from . import _native
from ._data import Given, Rows
from ._host import Host
from ._identity import digest
from ._learner import Sensitivity, Source, learners_by_kind
from ._result import Result
from ._study import Draft, plain

_MOST_WAITING_TRIALS = 512


def run(
    study: Mapping[str, Any] | str | os.PathLike[str],
    *,
    data: Any = None,
    target: str | int | None = None,
    positive: str | float | None = None,
    scale: Literal["auto", "none"] | None = None,
    learner: Source | Mapping[str, Source] | None = None,
    sensitivity: Sensitivity | Mapping[str, Sensitivity] = None,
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
        learner: Anything with `fit` and `predict`, or a function from sample size to one, or a
            dict of those by name. Several are compared, or in a mixture, mixed.
        sensitivity: A proved bound on how far one replaced point moves a prediction, on the
            labels' scale of [-1, 1]: a number, or a function of the sample size; by name for
            several learners. It is checked against the witnesses. Without it nothing is proved.
        identity: Text that stands for the learners when a stored run is continued, in place of a
            digest of their settings and code.
        out: The run folder to keep, or to continue. By default none is kept.
        fresh: Delete the trials stored in `out` first.
        n_jobs: joblib's number of workers for your own learner's fits.
        threads: The engine's threads. The results do not depend on it.
        quiet: Print no notices and no progress.

    Raises:
        ValueError: If the study, the data or a prediction is at fault, or `out` holds another run.
        RuntimeError: If the run cannot go on, as when the disk is full.
    """
    if threads is not None and (not isinstance(threads, numbers.Integral) or threads < 1):
        raise ValueError(f"`threads` is {threads!r}; give a whole number of at least 1")
    draft, learners = Draft(study), learners_by_kind(learner, sensitivity)
    keys = plain({"target": target, "positive": positive, "scale": scale}, "an argument")
    if data is None and keys:
        raise ValueError(f"`{next(iter(keys))}` is about `data`; put it in the study's [data]")
    given = None if data is None else Given(data, {**draft.take_table_keys(), **keys})
    if learners:
        draft.place_learners(list(learners))
    engine_study = draft.read(given.table if given else None)

    populations: dict[str, Rows] = {}
    if learners:
        tables = engine_study.tables(list(learners))
        populations = {table.hash: Rows.of_file(table) for table in tables}
        if given:
            populations[given.table.hash] = given.rows()
    # Scaling hides a change of units from the engine's hash of the data, but not from a learner.
    seen = digest([(rows.features, rows.targets) for rows in populations.values()])
    identities = {kind: own.identity(seen, identity) for kind, own in learners.items()}

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        workers = joblib.effective_n_jobs(n_jobs) if learners else 1
        if learners:
            # Each thread has one batch waiting, so their number decides how busy the workers are.
            threads = threads or min(2 * workers - 1, _MOST_WAITING_TRIALS)
        host = Host(learners, populations, workers, quiet)
        try:
            cautions, refuted = _native.run(
                engine_study, identities, folder, threads, bool(fresh), host
            )
        finally:
            host.close()
        host.conclude(cautions)
        alarms = [*refuted, *host.warnings]
        result = Result(folder, out is not None, [*alarms, *host.notices], host.fits)
    for alarm in alarms:
        warnings.warn(alarm, stacklevel=2)
    return result
