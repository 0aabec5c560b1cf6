"""The peer of `assess`: scikit-learn's bare fits and predictions, with no scoring and no files.

Usage: assess.py TABLE LEARNER STEP. The table's last column is the target. Of the 201 fits it makes
every STEP-th, and prints the seconds that all would take.
"""

import sys
import time
from typing import Any

import numpy as np
from sklearn.ensemble import BaggingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

# The tenths of the rows that each fit of an assessment has.
TENTHS = [9] * 50 + [7] * 10 + [5] * 121 + [3] * 10 + [1] * 10


def unfitted(learner: str) -> Any:
    """The model that the built-in learner of this name is."""
    if learner == "bagged-tree":
        tree = DecisionTreeRegressor(max_depth=10)
        return BaggingRegressor(tree, n_estimators=32, max_samples=0.5, bootstrap=False)
    linear = LogisticRegression() if learner == "logistic" else Ridge()
    return make_pipeline(StandardScaler(), linear)


def main() -> None:
    path, learner, step = sys.argv[1:]
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    features = np.ascontiguousarray(table[:, :-1])
    labels = table[:, -1].copy()

    generator = np.random.default_rng(0)
    sizes = TENTHS[int(step) // 2 :: int(step)]
    splits = [generator.permutation(len(table))[: len(table) * size // 10] for size in sizes]

    start = time.perf_counter()
    for rows in splits:
        model = unfitted(learner).fit(features[rows], labels[rows])
        getattr(model, "predict_proba", model.predict)(features)
    print((time.perf_counter() - start) * sum(TENTHS) / sum(sizes))


if __name__ == "__main__":
    main()
