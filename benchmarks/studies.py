"""The benchmark's studies, and the arithmetic that a trial of each cannot do without."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

BASELINE = Path(__file__).resolve().parent / "baseline"
SLOW = BASELINE.parent / "slow"
SWAPS = SIGMAS = 16


@dataclass(frozen=True)
class Study:
    path: Path
    # The multiply-adds of one trial by the methods used. A comparison in a tree, a sort or a search
    # for neighbours counts as one.
    operations: float
    peer_trials: int = 0
    # The share by which the means may differ beyond sampling error: each side draws its own bags.
    allowance: float = 0.0


@contextmanager
def reseeded(study: Path, first: int) -> Iterator[Callable[[], Path]]:
    """Gives a function that writes a copy of the study with the next seed, beside its data."""
    text = re.sub(r"(?m)^seed = .*\n", "", study.read_text())
    seeds = itertools.count(first)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(BASELINE / "population.csv", folder)

        def next_copy() -> Path:
            copy = Path(folder, study.name)
            copy.write_text(f"seed = {next(seeds)}\n{text}")
            return copy

        yield next_copy


def distinct(rows: int, m: int) -> float:
    return rows * (1 - (1 - 1 / rows) ** m)


def bagged(rows: int, m: int, k: int, p: int) -> tuple[float, float]:
    """The fits of a trial, and their predictions."""
    refitted = SWAPS * k * p / m
    return (1 + SIGMAS) * k + refitted, (k + refitted) * rows + SIGMAS * k * distinct(rows, m)


def ridge(n: int, d: int) -> float:
    return n * d * d / 2 + d**3 / 6


def baseline() -> list[Study]:
    rows, d, m, k, p, depth = 4096, 32, 1024, 64, 32, 4
    ghost, (fits, predictions) = distinct(rows, m), bagged(rows, m, k, p)
    span = d * (2 * SWAPS * rows + rows + m + SIGMAS * (ghost + m))
    teachers = d * ((1 + SWAPS) * rows + SIGMAS * ghost) + ridge(3 * m, d) + SIGMAS * d**3 / 6
    # A bag's mixed samples share the inner products of its 2p points.
    mixed = k * (2 * p * p * d + SIGMAS * (p**3 / 6 + p * d))
    ridge_bags = (fits - SIGMAS * k) * ridge(p, d) + mixed + d * predictions
    return [
        Study(BASELINE / "span.toml", span, 100),
        Study(BASELINE / "distillation.toml", teachers, 400),
        Study(BASELINE / "bagging-ridge.toml", ridge_bags, 50, 0.03),
        Study(BASELINE / "bagging-tree.toml", depth * (fits * p * d + predictions), 8, 0.03),
    ]


def slow() -> list[Study]:
    def suprema(rows: int, m: int, cost: Callable[[float], float]) -> float:
        """The cost of the gaps at every row, and of the mixed sets at a sample's."""
        return (1 + SWAPS) * cost(rows) + SIGMAS * cost(distinct(rows, m))

    fits, predictions = bagged(2000, 200, 32, 100)
    sorting = (1 + SWAPS) * 2000 * 2 * 191
    squared = fits * ridge(100, 10) + 10 * predictions + sorting
    operations = {
        # The span of n points, their coordinates in it, and an eigendecomposition.
        "wide-ball": suprema(60, 15, lambda n: 3 * 400 * n * n + 5 * n**3),
        # The same for 500 members, whose rank is that of 3 features and an offset.
        "many-bags": suprema(100, 20, lambda n: 3 * 500 * n * 4)
        + bagged(100, 20, 500, 10)[0] * ridge(10, 3)
        + 3 * bagged(100, 20, 500, 10)[1]
        + (1 + SWAPS) * 100 * 2 * 9505,
        # The blend's 10 coordinates at each point, and their products.
        "squared-bags": squared + suprema(2000, 200, lambda n: n * (10 * 10 + 10 * 11 / 2)),
        # One program for each row is shared by the 3 trials, at about 10 pivots each.
        "linear-students": 1000 * 10 * 1000 * 10 / 3
        + suprema(1000, 200, lambda n: n * 10 * 11 / 2),
        # Two programs for each row of each set, each with at least one pass over the constraints.
        "clipped-students": suprema(1000, 200, lambda n: 2 * n * 1000 * 10),
        "knn-bags": predictions * 100 * 9 + 200 * 10 * predictions / 16,
        # About 8 splits in each tree, a product for the gap, and half of one for the minimiser.
        "tree-bags": 32 * 65536 * (8 + 1.5),
    }
    return [Study(SLOW / f"{name}.toml", count) for name, count in operations.items()]
