"""The bounds of the atlas that take a user's learner as a black box."""

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier

import stabilab

DATA = {"kind": "gaussian-classes", "size": 80, "dimension": 2, "noise": 1}
STUDY = {"m": 16, "trials": 6, "loss": "zero-one", "measure": ["gap_sup"], "data": DATA}


def test_a_users_learner_gets_the_black_box_bounds_of_its_built_in_twin():
    study = {**STUDY, "verify": ["black-box-cmi", "compression"], "delta": 0.2}
    family = {"kind": "singleton", "learner": {"kind": "knn", "k": 1}}
    built_in = stabilab.run({**study, "family": family}, quiet=True).ranking.set_index("claim")
    own = stabilab.run(study, learner=KNeighborsClassifier(1), quiet=True).ranking
    own = own.set_index("claim")

    for claim in study["verify"]:
        assert own.bound[claim] == pytest.approx(built_in.bound[claim], abs=1e-12)
        assert own.truth[claim] == pytest.approx(built_in.truth[claim], abs=1e-12)


def test_compression_goes_on_past_the_fits_that_a_learner_refuses_for_too_few_points(tmp_path):
    study = {**STUDY, "m": 60, "verify": ["compression"]}
    result = stabilab.run(study, learner=KNeighborsClassifier(5), out=tmp_path, quiet=True)
    trials = np.genfromtxt(tmp_path / "extras" / "compression.csv", delimiter=",", names=True)

    # Of the fits on two, three and four points, those with both classes are tried.
    assert len(trials) == 6 and 0 < trials["refusals"].max() <= 3
    assert result.claims.set_index("claim").verdict["compression"] != "refuted"


def test_fresh_randomness_gives_a_users_learner_another_seed_in_each_trial():
    seeds = []

    class Recording(ExtraTreesClassifier):
        def fit(self, X, y):
            seeds.append(self.random_state)
            return super().fit(X, y)

    def count(randomness):
        seeds.clear()
        study = {**STUDY, "randomness": randomness}
        stabilab.run(study, learner=Recording(2), quiet=True, identity="recording")
        return len(set(seeds))

    assert count("fresh") >= count("fixed") + STUDY["trials"] - 1
