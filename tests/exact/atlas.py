"""The atlas on three weighted rows, from the formulas of docs/atlas.md and no code of the product.

`python atlas.py > atlas.csv` computes the expected values. Each information is taken from a whole
joint law, with an axis for every point, every bit and the hypothesis.
"""

from itertools import product
from math import comb

import numpy as np
from scipy.optimize import bisect
from scipy.special import expit, softmax, xlogy
from scipy.stats import entropy

M, DELTA = 3, 0.05
TABLE = np.loadtxt("atlas-rows.csv", delimiter=",", skiprows=1)
X, Y, WEIGHT = TABLE.T
ROWS = range(len(TABLE))


def chance(rows):
    return WEIGHT[list(rows)].prod()


def information(joint):
    """Between the last axis of a joint law and all the others."""
    joint = joint.reshape(-1, joint.shape[-1])
    return entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint.ravel())


def largest_rate(seen, budget):
    def spare(rate):
        return budget - entropy([seen, 1 - seen], [rate, 1 - rate])

    return 1.0 if spare(1 - 1e-16) >= 0 else bisect(spare, seen, 1 - 1e-16, xtol=1e-15)


def gibbs(hypotheses, gamma):
    losses = abs(np.loadtxt(hypotheses, delimiter=",", skiprows=1) - Y[:, None]) / 2
    size = losses.shape[1]

    def posterior(rows):
        risks = losses[list(rows)].mean(0)
        if gamma < np.inf:
            return softmax(-gamma * risks)
        return softmax(np.where(np.isclose(risks, risks.min()), 0, -np.inf))

    def mean(value):
        return sum(chance(rows) * value(rows) for rows in product(ROWS, repeat=M))

    def train(rows):
        return losses[list(rows)].mean(0) @ posterior(rows)

    def budget(rows):
        return (entropy(posterior(rows), np.ones(size)) + np.log(2 * M**0.5 / DELTA)) / M

    def catoni(rows):
        exponent = train(rows) + (entropy(posterior(rows), average) - np.log(DELTA)) / M
        return (1 - np.exp(-exponent)) / (1 - np.exp(-1)) - train(rows)

    samples = list(product(ROWS, repeat=M))
    joint = np.array([chance(rows) * posterior(rows) for rows in samples])
    average = joint.sum(0)
    gaps = {rows: WEIGHT @ losses @ posterior(rows) - train(rows) for rows in samples}
    near = [(posterior(rows), posterior((z, *rows[1:]))) for rows in samples for z in ROWS]
    with np.errstate(all="ignore"):
        epsilon = np.nanmax([np.log(a / b) for a, b in near])

    conditional = np.zeros(3)
    for pairs in product(product(ROWS, repeat=2), repeat=M):
        by_mask = np.array([posterior(rows) for rows in product(*pairs)]) / 2**M
        by_bit = by_mask.reshape(2, -1, size).sum(1)
        differences = (losses[pairs[0][1]] - losses[pairs[0][0]]).round(9)
        by_loss = np.array([by_bit[:, differences == d].sum(1) for d in set(differences)])
        laws = (by_mask, by_bit, by_loss)
        conditional += chance(np.ravel(pairs)) * np.array([information(law) for law in laws])

    def is_rarely_passed(level):
        return mean(lambda rows: gaps[rows] > level + 1e-12) <= DELTA

    return {
        "gap_sup": mean(gaps.get),
        "quantile": min(filter(is_rarely_passed, gaps.values())),
        "risk_train": mean(train),
        "kl_prior": np.log(size) + mean(lambda s: xlogy(posterior(s), posterior(s)).sum()),
        "mi": information(joint),
        "lautum": mean(lambda rows: entropy(average, posterior(rows))),
        "mi_one": information(joint.reshape(len(ROWS), -1, size).sum(1)),
        **dict(zip(["cmi", "cmi_one", "cmi_loss"], conditional)),
        "privacy_epsilon": epsilon,
        "tv": max(np.maximum(a - b, 0).sum() for a, b in near),
        "pac-bayes-kl": mean(lambda s: largest_rate(train(s), budget(s)) - train(s)),
        "mcallester": mean(lambda rows: (budget(rows) / 2) ** 0.5),
        "catoni": mean(catoni),
        "occam": (np.log(size / DELTA) / (2 * M)) ** 0.5,
    }


def risk_gap(w, rows):
    losses = abs(np.tanh(np.multiply.outer(w, X) / 2) - Y) / 2
    return losses @ WEIGHT - losses[..., list(rows)].mean(-1)


def gradient(w, row):
    return -Y[row] * X[row] * expit(-Y[row] * X[row] * w)


def sgd(penalty):
    """Three steps of size 1/t, where r = 1."""

    def path(rows, visits):
        w, sums = 0.0, np.zeros(3)
        for t, row in enumerate((rows[position] for position in visits), 1):
            loss = np.logaddexp(0, -Y[row] * X[row] * w)
            sizes = np.array([abs(gradient(w, row)), (loss / 2) ** 0.5, 1])
            sums += (2 * sizes / M - 2 * penalty * sums) / t
            w -= (gradient(w, row) + 2 * penalty * w) / t
        return w, sums

    total = np.zeros(5)
    for rows, visits in product(product(ROWS, repeat=M), product(range(M), repeat=3)):
        w, sums = path(rows, visits)
        shift = WEIGHT @ [abs(w - path((z, *rows[1:]), visits)[0]) for z in ROWS]
        total += chance(rows) / M**3 * np.array([risk_gap(w, rows), shift / 4, *sums / 4])

    stretches = [np.prod([1 + 1 / (4 * t) for t in range(k + 1, 4)]) for k in range(4)]
    names = ["gap_sup", "model-stability", "gradient-sum", "lei-ying", "hrs"]
    least = min(k + 2 * (stretch - 1) for k, stretch in enumerate(stretches)) / M
    return {**dict(zip(names, total)), "hrs-nonconvex": least}


def langevin(gamma):
    """Two steps of size 1/t. The noise of each has an axis, with an even grid."""
    grid = np.linspace(-9, 9, 91)
    density = softmax(-(grid**2) / 2)
    gap = spread = 0.0

    for rows in product(ROWS, repeat=M):
        w = np.zeros((len(grid), len(grid)))
        for t, noise in [(1, grid[:, None]), (2, grid[None, :])]:
            own = np.array([gradient(w, row) for row in rows])
            whole = sum(WEIGHT[row] * gradient(w, row) for row in ROWS)
            spread += chance(rows) * density @ ((own - whole) ** 2).mean(0) @ density / t
            w = w - own.mean(0) / t + (2 / (t * gamma)) ** 0.5 * noise
        gap += chance(rows) * density @ risk_gap(w, rows) @ density

    return {
        "gap_sup": gap,
        "path-kl": (gamma * spread / 8) ** 0.5 / M,
        "mou": (gamma * 1.5 / 2) ** 0.5 / M,
        "pensia": (np.log((1 + gamma / 2) * (1 + gamma / 4)) / (4 * M)) ** 0.5,
    }


def mask_bound(fits):
    """From each fit's mask and its loss differences, pair by pair."""
    tables = np.zeros((len(fits[0][0]), 2, 3))
    for mask, differences in fits:
        tables[range(len(mask)), mask, np.add(differences, 1)] += 1 / len(fits)
    return np.mean([(2 * max(information(table), 0)) ** 0.5 for table in tables])


def nearest_neighbour():
    """The mean of that over all supersamples, with every mask. No two distances tie."""

    def errs(rows, row):
        return int(Y[min(rows, key=lambda other: abs(X[other] - X[row]))] != Y[row])

    def of_supersample(pairs):
        fits = zip(product([0, 1], repeat=M), product(*pairs))
        return mask_bound([(u, [errs(s, b) - errs(s, a) for a, b in pairs]) for u, s in fits])

    supersamples = product(product(ROWS, repeat=2), repeat=M)
    return sum(chance(np.ravel(pairs)) * of_supersample(pairs) for pairs in supersamples)


FOUR_FITS = [((0, 0), (1, 0)), ((1, 1), (-1, 0)), ((0, 1), (0, -1)), ((1, 0), (0, 0))]
CASES = {
    "signs 6": gibbs("atlas-signs.csv", 6),
    "signs inf": gibbs("atlas-signs.csv", np.inf),
    "amounts 9": gibbs("atlas-amounts.csv", 9),
    "sgd 0": sgd(0),
    "sgd 0.1": sgd(0.1),
    "langevin 6": langevin(6),
    "knn 1": {"black-box-cmi": nearest_neighbour()},
    "formulas": {
        "black-box-cmi": mask_bound(FOUR_FITS),
        "compression": largest_rate(10 / 95, np.log(100 * comb(100, 5) / DELTA) / 95),
    },
}

print("case,name,value")
for case, values in CASES.items():
    for name, value in values.items():
        print(f"{case},{name},{value:.12f}")
