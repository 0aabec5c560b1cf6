#!/usr/bin/env python3
"""The speed peer for the Gibbs posterior: the brackets of `mi` and `cmi`, in vectorised NumPy.

Usage: gibbs.py STUDY.toml TRIALS. The study's table has its label of ±1 in the last column.
A trial's samples are counted in one call and scored by one matrix product. The posteriors' own
logarithms come from their exponents.
Prints each end's mean and standard error, then trials a second.
"""

import sys
import time
import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
PRIOR_SHARE = 1e-3
GROUPS = 16


def stump_losses(x: Array, y: Array) -> Array:
    """The zero-one loss of every stump and of both constants, as [row, hypothesis]."""
    below = [column[:, None] <= np.unique(column)[:-1] for column in x.T]
    positive = np.hstack([*below, np.ones((len(y), 1), dtype=bool)])
    wrong = positive != (y[:, None] > 0)
    return np.hstack([wrong, ~wrong]).astype(float)


def totals_of(samples: Array, losses: Array) -> Array:
    rows = len(losses)
    places = samples + rows * np.arange(len(samples))[:, None]
    counts = np.bincount(places.ravel(), minlength=rows * len(samples))
    totals: Array = counts.reshape(len(samples), rows).astype(float) @ losses
    return totals


def group_means(totals: Array, eta: float) -> tuple[Array, float]:
    """The mean posterior of each group of rows, and the mean entropy of all the posteriors."""
    exponents = eta * (totals.min(axis=1, keepdims=True) - totals)
    weights = np.exp(exponents)
    mass = weights.sum(axis=1, keepdims=True)
    weights /= mass
    entropy = np.log(mass).mean() - np.vdot(weights, exponents) / len(totals)
    return weights.reshape(GROUPS, -1, weights.shape[1]).mean(axis=1), float(entropy)


def bracket(means: Array, entropy: float) -> list[float]:
    groups, hypotheses = means.shape
    total = means.sum(axis=0)
    others = (total - means) * ((1 - PRIOR_SHARE) / (groups - 1)) + PRIOR_SHARE / hypotheses
    pooled = total / groups
    low = -np.vdot(pooled, np.log(np.maximum(pooled, 1e-300)))
    high = -np.vdot(means, np.log(others)) / groups
    return [float(low - entropy), float(high - entropy)]


def trial(losses: Array, m: int, eta: float, n: int, rng: np.random.Generator) -> list[float]:
    rows = len(losses)
    mi = bracket(*group_means(totals_of(rng.integers(rows, size=(n, m)), losses), eta))

    pairs = rng.integers(rows, size=(2, m))
    masks = rng.integers(2, size=(n // 2, m), dtype=bool)
    picked = totals_of(np.where(masks, pairs[1], pairs[0]), losses)
    whole = losses[pairs.ravel()].sum(axis=0)
    (first, a), (second, b) = group_means(picked, eta), group_means(whole - picked, eta)
    return mi + bracket((first + second) / 2, (a + b) / 2)


def main() -> None:
    path, trials = Path(sys.argv[1]), int(sys.argv[2])
    study = tomllib.loads(path.read_text())
    table = np.loadtxt(path.parent / study["data"]["path"], delimiter=",", skiprows=1)
    losses = stump_losses(table[:, :-1], table[:, -1])
    m, rng = study["m"], np.random.default_rng(0)

    start = time.perf_counter()
    eta = study["family"]["gamma"] / m
    found = np.array([trial(losses, m, eta, study["posteriors"], rng) for _ in range(trials)])
    seconds = time.perf_counter() - start

    for name, values in zip(["mi", "mi_upper", "cmi", "cmi_upper"], found.T, strict=True):
        print(f"{name},{values.mean():.6f},{values.std(ddof=1) / trials**0.5:.6f}")
    print(f"trials_per_second,{trials / seconds:.2f},0")


if __name__ == "__main__":
    main()
