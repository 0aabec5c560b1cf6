"""The search for a counterexample."""

import math
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from . import _native
from ._family import Family
from ._learner import Sensitivity, Source, learners_by_kind
from ._quantities import Quantities
from ._result import Result
from ._run import run
from ._study import Draft
from ._supplies import Supplies, check_count
from ._workers import Workers

_STUDY = "study.toml"


@dataclass(frozen=True)
class Search:
    """What the extension module reads."""

    claim: str
    form: str | None
    any_family: bool
    candidates: int | None
    duration: timedelta | None
    keep: list[str]
    seed: int | None
    threads: int | None


@dataclass(frozen=True)
class Falsification:
    """How a search ended. Its instance is the counterexample, or else the tightest one, if any.

    Attributes:
        refuted: Whether a counterexample was found.
        candidates: How many instances were tried.
        tested: On how many of them the claim applied and was not vacuous.
        marginal: How many of those broke it by too little to count.
        m: The instance's sample size.
        kinds: The kinds of its family, learners and loss.
        settings: Its numbers, by dotted key.
        left: Its smaller side; for a tail claim, the quantile of that.
        right: Its bound.
        files: The text of its study and tables, by name.
        needed_constant: With a free C, the value that it needs, which is the extreme one found.
    """

    refuted: bool
    candidates: int
    tested: int
    marginal: int
    m: int | None = None
    kinds: list[str] = field(default_factory=list)
    settings: dict[str, float] = field(default_factory=dict)
    left: float | None = None
    right: float | None = None
    files: dict[str, str] = field(default_factory=dict, repr=False)
    needed_constant: float | None = None
    _supplied: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)

    def replay(self) -> Result:
        """Runs the instance as an ordinary study."""
        if not self.files:
            raise ValueError("the search ended with no instance")
        with tempfile.TemporaryDirectory() as folder:
            for name, text in self.files.items():
                Path(folder, name).write_text(text, "utf-8")
            return run(Path(folder, _STUDY), quiet=True, **self._supplied)


def falsify(
    study: Mapping[str, Any] | str | os.PathLike[str],
    claim: str,
    *,
    data: Any = None,
    target: str | int | None = None,
    positive: str | float | None = None,
    scale: Literal["auto", "none"] | None = None,
    learner: Source | Mapping[str, Source] | None = None,
    sensitivity: Sensitivity | Mapping[str, Sensitivity] = None,
    quantities: Quantities | None = None,
    family: Family | None = None,
    form: str | None = None,
    any_family: bool = False,
    candidates: int | None = None,
    seconds: float | None = None,
    keep: Sequence[str] = (),
    seed: int | None = None,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    quiet: bool = False,
) -> Falsification:
    """Searches for a counterexample to a claim, as `stabilab falsify` does.

    The arguments from `study` to `family` are as for `run`. Your learner or family is given the
    search's own populations: arrays with any number of columns, and labels in [-1, 1].

    Args:
        claim: The id of a claim of the study or of the ledger.
        form: Which form, where a claim has two. By default the printed one.
        any_family: Search every built-in family and learner too, and arbitrary finite families.
        candidates: Give up after this many: by default 2000, or 10,000 with `any_family`.
        seconds: Give up after about this long instead.
        keep: Settings that stay as the study has them, such as "delta".
        seed: The seed of the search. By default the study's.
        out: The folder for the instance's files. By default none is kept.
        threads: The engine's threads. The result does not depend on it.
        quiet: Print no notices and no progress.

    Raises:
        ValueError: If the study, the claim or a prediction is at fault.
        RuntimeError: If the search cannot go on.
    """
    check_count("threads", threads)
    check_count("candidates", candidates)
    check_count("seed", seed, least=0)
    if not isinstance(claim, str):
        raise ValueError("`claim` is an id; state the claim under the study's `claim`")
    if seconds is not None and not 0 < seconds < math.inf:
        raise ValueError(f"`seconds` is {seconds!r}; give a number above 0")
    duration = None if seconds is None else timedelta(seconds=min(seconds, 1e9))
    kept = [keep] if isinstance(keep, str) else list(keep)
    search = Search(claim, form, bool(any_family), candidates, duration, kept, seed, threads)
    table_keys = {"target": target, "positive": positive, "scale": scale}
    learners = learners_by_kind(learner, sensitivity)
    supplies = Supplies(Draft(study), data, table_keys, learners, family, None, quantities)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()) if out is None else out)
        host = supplies.host(Workers(1), quiet)
        stack.callback(host.close)
        refuted, counts, instance = _native.falsify(
            supplies.study, supplies.identities, search, folder, host
        )
        host.conclude([])
        if instance is None:
            return Falsification(refuted, *counts)
        keys = _native.Study.keys_at(folder / _STUDY)
        files = _read_files(folder, keys)

    m, kinds, settings, (left, right, needed) = instance
    supplied = _used(kinds, learner, sensitivity, family)
    if quantities and "quantities" in keys:
        supplied["quantities"] = {name: quantities[name] for name in keys["quantities"]}
    return Falsification(
        refuted, *counts, m, kinds, dict(settings), left, right, files, needed, supplied
    )


def _read_files(folder: Path, keys: dict[str, Any]) -> dict[str, str]:
    tables = [keys["data"].get("path"), keys["family"].get("path"), keys["family"].get("sets")]
    return {name: (folder / name).read_text("utf-8") for name in [_STUDY, *tables] if name}


def _used(kinds: list[str], learner: Any, sensitivity: Any, family: Any) -> dict[str, Any]:
    """The arguments of `run` that an instance of these kinds needs."""
    if isinstance(learner, Mapping):
        used = {kind: own for kind, own in learner.items() if kind in kinds}
        stated = {kind: own for kind, own in (sensitivity or {}).items() if kind in kinds}
        return {"learner": used, "sensitivity": stated} if used else {}
    supplied = {"learner": learner, "sensitivity": sensitivity, "family": family}
    return supplied if "custom" in kinds else {}
