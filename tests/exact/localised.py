"""The `localised` bound from its formulas in docs/proofs/guarantees.md, with no code of the product.

`python localised.py` prints the values that tests/e2e/guarantees.rs expects.
"""

import numpy as np
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import expit, logsumexp


def bound(table, learner, penalty, loss, m, delta):
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    x, y, weight = rows[:, :2], rows[:, 2], rows[:, 3]

    def moment(v):
        return v.T @ (weight[:, None] * v)

    hessian = moment(x) + penalty * np.eye(2)
    if learner == "ridge":
        w = np.linalg.solve(hessian, x.T @ (weight * y))
        slope, prediction, lipschitz = x @ w - y, np.clip(x @ w, -1, 1), 1.0
    else:
        w = minimize(
            lambda w: weight @ np.logaddexp(0, -y * (x @ w)) + penalty * w @ w, [0, 0], tol=1e-14
        ).x
        slope, prediction, lipschitz = -y * expit(-y * (x @ w)) / 2, np.tanh(x @ w / 2), 0.5
    g = slope[:, None] * x + penalty * w
    losses = (abs(prediction - y) / 2) ** (1 if loss == "absolute" else 2)
    lipschitz *= 0.5 if loss == "absolute" else 1.0

    def ball(x, g, curvature, t):
        def bousquet(a, v, b):
            return a + np.sqrt(2 * t * (v + 2 * a * b) / m) + b * t / (3 * m)

        of_g, of_x = (np.linalg.eigvalsh(moment(v)) for v in (g, x))
        longest, lengths = np.linalg.norm(g, axis=1).max(), np.linalg.norm(x, axis=1)
        reach = lipschitz * bousquet(np.sqrt(of_g.sum() / m), of_g[-1], longest) / curvature
        span = lengths.max() + weight @ lengths
        return bousquet(2 * reach * np.sqrt(of_x.sum() / m), reach**2 * of_x[-1], reach * span)

    def with_share(f):
        two, three = (np.log(events / ((1 - f) * delta)) for events in (2, 3))
        versions = [ball(x, g, penalty, two)]
        if learner == "ridge":
            values, vectors = np.linalg.eigh(hessian)
            white_x, white_g = x @ vectors / np.sqrt(values), g @ vectors / np.sqrt(values)
            most = (white_x**2).sum(axis=1).max() + penalty / values[0]
            kappa = brentq(
                lambda k: m / most * (1 - k + k * np.log(k)) - three - np.log(2), 1e-12, 1
            )
            versions.append(ball(white_x, white_g, penalty / values[-1], two))
            versions.append(ball(white_x, white_g, kappa, three))

        def chernoff(theta):
            generating = logsumexp(theta * (weight @ losses - losses), b=weight)
            return (generating - np.log(f * delta) / m) / theta

        return minimize_scalar(chernoff, bounds=(1e-4, 100)).fun + min(versions)

    return min(with_share(f) for f in (0.3, 0.5, 0.7, 0.9))


if __name__ == "__main__":
    print(bound("real.csv", "ridge", 0.01, "squared", 500, 0.05))
    print(bound("real.csv", "logistic", 0.01, "squared", 500, 0.05))
    blended = ("ridge", 0.5), ("logistic", 0.01)
    print(max(bound("binary.csv", *learner, "absolute", 500, 0.025) for learner in blended))
