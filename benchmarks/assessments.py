"""Times a whole `assess` beside scikit-learn's bare fits, and on a large table."""

import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from studies import BASELINE
from timing import Run, in_turns, print_table, run_process, run_python, spread


@dataclass(frozen=True)
class Case:
    learner: str
    rows: int
    features: int
    # The peer makes every so-manyth fit, and its time is scaled up.
    step: int = 1


CASES = [
    Case("logistic", 1000, 1000),
    Case("ridge", 1000, 1000),
    Case("logistic", 50_000, 10),
    Case("ridge", 50_000, 10),
    Case("bagged-tree", 5000, 10, step=10),
]
LARGE = Case("logistic", 100_000, 100)


def write_table(path: Path, case: Case, seed: int) -> None:
    """Normal features, and a linear signal of size 2 under noise."""
    generator = np.random.default_rng(seed)
    features = generator.normal(size=(case.rows, case.features))
    signal = features @ generator.normal(size=case.features) * 2 / case.features**0.5
    if case.learner == "ridge":
        labels = signal + generator.normal(size=case.rows)
    else:
        labels = (signal + generator.logistic(size=case.rows) > 0).astype(float)

    header = ",".join([*(f"x{place}" for place in range(case.features)), "y"])
    table = np.column_stack([features, labels])
    np.savetxt(path, table, fmt="%.6g", delimiter=",", header=header, comments="")


def run_assess(binary: Path, table: Path, *words: str) -> Run:
    with tempfile.TemporaryDirectory() as out:
        return run_process(binary, "assess", table, "--target", "y", "--out", out, *words)


def run_peer(table: Path, case: Case) -> Run:
    seconds = run_python(str(BASELINE / "assess.py"), str(table), case.learner, str(case.step))
    return Run(float(seconds), 0.0, {})


def side_by_side(binary: Path, rounds: int, seed: int) -> None:
    rows = []
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "table.csv")
            write_table(table, case, seed)
            ours = partial(run_assess, binary, table, "--learner", case.learner, "--threads", "1")
            both = in_turns(rounds, partial(run_peer, table, case), ours)

        times = [[run.seconds for run in runs] for runs in both]
        gains = [peer / own for peer, own in zip(*times, strict=True)]
        size = f"{case.rows:,} × {case.features}"
        rows.append([case.learner, size, *map(spread, times), spread(gains, "×")])
    print_table(["learner", "table", "scikit-learn, s", "stabilab, s", "ratio"], rows)


def large(binary: Path, seed: int) -> None:
    """The default call, once."""
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        write_table(table, LARGE, seed)
        run = run_assess(binary, table, "--threads", "2")
    cost = f"{run.seconds:.0f} s, {run.megabytes:.0f} MB"
    print_table(["table", "time and memory"], [[f"{LARGE.rows:,} × {LARGE.features}", cost]])
