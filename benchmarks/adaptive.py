"""Times the overfitting query learner in stabilab and in NumPy, and the reusable holdout's memory.

Usage: python benchmarks/adaptive.py target/release/stabilab

Both sides run on one thread and are timed by CPU time. A trial draws m = 1000 rows of 1000 features,
answers every query exactly, and scores the vote. stabilab's time is that of the whole process, with
its run folder and report; NumPy's is that of the trials alone.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

M = FEATURES = 1000
TRIALS, NUMPY_TRIALS = 50_000, 500
CLOSED_FORM = 0.80601
HOLDOUT = Path(__file__).parent.parent / "experiments/studies/reusable-holdout.toml"
STUDY = f"""m = {M}
measure = ["accuracy_reported", "accuracy_sample", "accuracy_true", "gap", "query_error"]
adaptive = {{ analyst = "majority-vote", features = {FEATURES}, mechanism = "empirical" }}
"""


def score(margins: np.ndarray) -> float:
    return float(np.mean((np.sign(margins) + 1) / 2))


def plain_trial(rng: np.random.Generator) -> float:
    """The trial as it is usually written."""
    x = rng.choice([-1.0, 1.0], size=(M, FEATURES))
    y = rng.choice([-1.0, 1.0], size=M)
    answers = y @ x / M
    weights = np.sign(answers) * (np.abs(answers) > M**-0.5)
    return score(y * (x @ weights))


def tuned_trial(rng: np.random.Generator) -> float:
    """The same with one byte an entry, and products with the label drawn outright."""
    right = rng.integers(0, 2, size=(FEATURES, M), dtype=np.int8)
    answers = 2 * right.sum(axis=1, dtype=np.int16) / M - 1
    kept = np.abs(answers) > M**-0.5
    votes = right[kept] ^ (answers[kept, None] < 0)
    return score(2 * votes.sum(axis=0, dtype=np.int16) - kept.sum())


def time_numpy(trial: Callable[[np.random.Generator], float]) -> tuple[float, float]:
    """CPU seconds a trial, and the mean accuracy."""
    rng, start = np.random.default_rng(1), time.process_time()
    accuracy = np.mean([trial(rng) for _ in range(NUMPY_TRIALS)])
    return (time.process_time() - start) / NUMPY_TRIALS, float(accuracy)


def run(binary: str, study: Path, out: Path, *options: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one run."""
    command = [binary, "run", str(study), "--out", str(out), "--quiet", *options]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def time_stabilab(binary: str, folder: Path) -> tuple[float, float]:
    """CPU seconds a trial, and the mean accuracy."""
    study, out = folder / "study.toml", folder / "vote"
    study.write_text(STUDY)
    seconds, _ = run(binary, study, out, "--threads", "1", "--trials", str(TRIALS))
    with (out / "summary.csv").open() as summary:
        means = {row["quantity"]: row["estimate"] for row in csv.DictReader(summary)}
    return seconds / TRIALS, float(means["accuracy_sample"])


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as name:
        # First, since a child's peak starts from the size of this process.
        seconds, megabytes = run(sys.argv[1], HOLDOUT, Path(name) / "holdout")
        ours = time_stabilab(sys.argv[1], Path(name))
    print(f"reusable holdout: {seconds:.1f} s of CPU, at most {megabytes:.0f} MB")
    sides = {
        "stabilab": ours,
        "NumPy, plain": time_numpy(plain_trial),
        "NumPy, tuned": time_numpy(tuned_trial),
    }
    for side, (seconds, accuracy) in sides.items():
        print(
            f"{side:13}{seconds * 1e6:8.0f} µs a trial{seconds / ours[0]:7.1f}×"
            f"   accuracy {accuracy:.4f}"
        )
        if abs(accuracy - CLOSED_FORM) > 0.003:
            sys.exit(f"{side} misses the closed form, {CLOSED_FORM}")


if __name__ == "__main__":
    main()
