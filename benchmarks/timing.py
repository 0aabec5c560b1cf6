"""Runs and times whole processes, in turns, and prints what they took."""

import csv
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    summary: dict[str, dict[str, str]]

    @property
    def trials_a_second(self) -> float:
        return max(int(row["trials"]) for row in self.summary.values()) / self.seconds


def run_process(binary: Path, *words: str | Path) -> Run:
    """Its time and its peak memory. What it says is shown only if it fails."""
    with tempfile.TemporaryFile() as said:
        start = time.perf_counter()
        child = subprocess.Popen([binary, *words, "--quiet"], stderr=said)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            said.seek(0)
            sys.exit(f"stabilab failed on {words[1]}: {said.read().decode()}")
    return Run(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), {})


def run_stabilab(binary: Path, study: Path, threads: int, *words: str) -> Run:
    with tempfile.TemporaryDirectory() as out:
        run = run_process(binary, "run", study, "--threads", str(threads), "--out", out, *words)
        with Path(out, "summary.csv").open() as file:
            return replace(run, summary={row["quantity"]: row for row in csv.DictReader(file)})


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


def in_turns(rounds: int, *jobs: Callable[[], T]) -> list[list[T]]:
    """The results of each job. They take turns, so that a slow minute falls on all alike."""
    return [
        list(own) for own in zip(*[[job() for job in jobs] for _ in range(rounds)], strict=True)
    ]


def spread(values: Sequence[float], unit: str = "") -> str:
    """The median, with the least and the greatest."""
    low, middle, high = (
        f"{value:.0f}" if value >= 100 else f"{value:.3g}"
        for value in (min(values), statistics.median(values), max(values))
    )
    return f"{middle}{unit} ({low}–{high})"


def ratios(slow: Sequence[Run], quick: Sequence[Run]) -> list[float]:
    """How many times as long one took as the other, in each round."""
    return [a.seconds / b.seconds for a, b in zip(slow, quick, strict=True)]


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
