#!/usr/bin/env python3
"""Times stabilab beside NumPy, on two threads, and as each size grows; prints Markdown tables.

Usage: benchmarks/run.py [--binary PATH] [side-by-side] [threads] [growth]

Needs numpy and scikit-learn, and an otherwise idle machine. Without --binary it builds the
release binary. Every time is that of a whole process, with its reading, set-up and writing.
"""

import argparse
import csv
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BASELINE = ROOT / "benchmarks" / "baseline"
MEANS = ["gap_sup", "chi_bar", "diameter_bar", "rademacher"]


@dataclass(frozen=True)
class Study:
    name: str
    peer_trials: int
    # The share by which the means may differ beyond sampling error: each side draws its own bags.
    allowance: float
    # The multiply-adds of one trial by the methods used; for trees, splits tried and nodes visited.
    operations: float


def studies() -> list[Study]:
    rows, d, m, swaps, sigmas, k, p, depth = 4096, 32, 1024, 16, 16, 64, 32, 4
    ghost = rows * (1 - (1 - 1 / rows) ** m)
    refitted = swaps * k * p / m
    bag_fits = (1 + sigmas) * k + refitted
    bag_predictions = (k + refitted) * rows + sigmas * k * ghost
    span = d * (2 * swaps * rows + rows + m + sigmas * (ghost + m))
    teachers = (
        d * ((1 + swaps) * rows + sigmas * ghost) + 3 * m * d * d / 2 + (1 + sigmas) * d**3 / 6
    )
    return [
        Study("span", 100, 0.0, span),
        Study("distillation", 400, 0.0, teachers),
        Study(
            "bagging-ridge", 50, 0.03, bag_fits * (p * d * d / 2 + d**3 / 6) + d * bag_predictions
        ),
        Study("bagging-tree", 8, 0.03, depth * (bag_fits * p * d + bag_predictions)),
    ]


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    summary: dict[str, dict[str, str]]

    @property
    def trials_a_second(self) -> float:
        return int(self.summary["gap_sup"]["trials"]) / self.seconds


def run_stabilab(binary: Path, study: Path, threads: int) -> Run:
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        child = subprocess.Popen(
            [binary, "run", study, "--threads", str(threads), "--quiet", "--out", out]
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"stabilab failed on {study}")
        with Path(out, "summary.csv").open() as file:
            summary = {row["quantity"]: row for row in csv.DictReader(file)}
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), summary)


def run_python(*words: str) -> str:
    """Runs Python on one thread, with the kernels that OpenBLAS picks by itself."""
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")
    }
    environment |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.run(
        [sys.executable, *words], env=environment, check=True, capture_output=True, text=True
    ).stdout


def peak_operations_a_second() -> float:
    """The multiply-adds a second of a large matrix product on one core."""
    code = (
        "import numpy, timeit; a = numpy.ones((1500, 1500)); b = a.copy();"
        "print(1500**3 / min(timeit.repeat(lambda: a @ b, number=1, repeat=5)))"
    )
    return float(run_python("-c", code))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def side_by_side(binary: Path) -> bool:
    """Prints the speeds, and returns whether the two sides' means agree."""
    peak, rows, ratios, agree = peak_operations_a_second(), [], [], True
    for study in studies():
        path = BASELINE / f"{study.name}.toml"
        printed = run_python(str(BASELINE / "baseline.py"), str(path), str(study.peer_trials))
        peer = {name: values for name, *values in csv.reader(printed.splitlines())}
        ours, peer_rate = run_stabilab(binary, path, 1), float(peer["trials_per_second"][0])
        worst = 0.0
        for name in MEANS:
            mean, error = map(float, peer[name])
            difference = abs(float(ours.summary[name]["estimate"]) - mean)
            # The peer prints six decimals.
            spread = (error**2 + float(ours.summary[name]["std_error"]) ** 2) ** 0.5 + 1e-6
            worst = max(worst, difference / spread)
            agree &= difference <= 4 * spread + study.allowance * mean
        ratios.append(ours.trials_a_second / peer_rate)
        share = study.operations * ours.trials_a_second / peak
        numbers = [
            f"{peer_rate:.3g}",
            f"{ours.trials_a_second:.0f}",
            f"{ratios[-1]:.1f}×",
            f"{worst:.1f}",
        ]
        rows.append([study.name, *numbers, f"{share:.0%}"])
    header = [
        "study",
        "NumPy, trials/s",
        "stabilab, trials/s",
        "ratio",
        "largest difference, in standard errors",
    ]
    print_table([*header, "share of the arithmetic limit"], rows)
    print(
        f"Geometric mean: {statistics.geometric_mean(ratios):.1f}×. The limit is {peak / 1e9:.1f}e9 multiply-adds a second."
    )
    print("The means agree.\n" if agree else "THE MEANS DISAGREE.\n")
    return agree


def thread_scaling(binary: Path) -> None:
    rows = []
    for study in studies():
        one, two = (
            run_stabilab(binary, BASELINE / f"{study.name}.toml", threads).seconds
            for threads in (1, 2)
        )
        rows.append([study.name, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}×"])
    print_table(["study", "one thread, s", "two threads, s", "ratio"], rows)


def growth(binary: Path) -> None:
    families = {
        "span": 'kind = "linear-span"',
        "distillation": 'kind = "distillation", learner = "ridge"',
        "bagging": 'kind = "bagging", k = 16, p = 32, cap = 2, learner = "ridge"',
    }

    def run(
        family: str, trials: int = 200, m: int = 200, rows: int = 4000, features: int = 8
    ) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "growth.toml")
            path.write_text(
                f"trials = {trials}\nm = {m}\nmeasure = {[*MEANS, 'beta']}\nfamily = {{ {families[family]} }}\n"
                f'data = {{ kind = "gaussian-classes", size = {rows}, dimension = {features} }}\n'
            )
            return run_stabilab(binary, path, 2)

    table = []
    for family in families:
        base = run(family)
        grown = [
            run(family, trials=2000),
            run(family, m=2000),
            run(family, rows=40000),
            run(family, features=80),
        ]
        factors = [f"{big.seconds / base.seconds:.1f}×, {big.megabytes:.0f} MB" for big in grown]
        table.append([family, f"{base.seconds:.2f} s, {base.megabytes:.0f} MB", *factors])
    print_table(["family", "base", "10× trials", "10× m", "10× rows", "10× features"], table)
    large = {
        f"{family}, 1,000,000 × 32, 4 trials": run(family, 4, rows=10**6, features=32)
        for family in families
    }
    large["span, 1,000,000 trials at m = 4 on 16 × 2"] = run("span", 10**6, 4, 16, 2)
    print_table(
        ["study", "s", "MB"],
        [[name, f"{big.seconds:.1f}", f"{big.megabytes:.0f}"] for name, big in large.items()],
    )


def processor() -> str:
    path = Path("/proc/cpuinfo")
    lines = path.read_text().splitlines() if path.exists() else []
    name = next(
        (line.split(":")[1].strip() for line in lines if line.startswith("model name")),
        platform.processor(),
    )
    flags = next((line.split() for line in lines if line.startswith("flags")), [])
    simd = [flag for flag in ("avx2", "avx512f") if flag in flags]
    return ", ".join([name, f"{os.cpu_count()} cores", *simd])


def main() -> None:
    all_parts = ["side-by-side", "threads", "growth"]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--binary", type=Path)
    parser.add_argument("parts", nargs="*", help="any of: " + ", ".join(all_parts))
    arguments = parser.parse_args()
    parts = arguments.parts or all_parts
    if not set(parts) <= set(all_parts):
        parser.error("the parts are " + ", ".join(all_parts))
    binary = arguments.binary or ROOT / "target" / "release" / "stabilab"
    if arguments.binary is None:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    print(f"CPU: {processor()}\n")
    agree = "side-by-side" not in parts or side_by_side(binary)
    if "threads" in parts:
        thread_scaling(binary)
    if "growth" in parts:
        growth(binary)
    sys.exit(0 if agree else 1)


if __name__ == "__main__":
    main()
