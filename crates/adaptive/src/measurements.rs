//! What an adaptive study can ask for, and the passes that measure it.

use stabilab_estimator::Group::{Other, Score, Stability};
use stabilab_estimator::{Measurement, Quantity, Subject};

use crate::Game;
use crate::trial::Trial;

impl Subject for Game {
    type Trial<'a> = Trial<'a>;
    /// It has no population whose rows a witness could name.
    type WorstCase = ();

    const MEASUREMENTS: &'static [Measurement<Self>] = &[ACCURACY, SWAPS, FORMULAS, OUTPUTS];

    fn buffers(&self) -> Trial<'_> {
        Trial::new(self)
    }

    fn begin(trial: &mut Trial<'_>, number: usize) {
        trial.number = number;
        trial.streams = None;
    }
}

const ACCURACY: Measurement<Game> = Measurement {
    quantities: &[
        Quantity::sample("accuracy_reported", "the mechanism's answer for the vote")
            .explained(
                "The accuracy that the analyst is told for its final vote.",
                "the mechanism's answer to the last query",
                "",
            )
            .shown_as("reported accuracy", Score),
        Quantity::sample("accuracy_sample", "the vote's accuracy on the sample")
            .explained(
                "How often the analyst's vote is right on the rows that it was built from.",
                "the share of the sample at which sign(Σ w_j·x_j) = y",
                "",
            )
            .shown_as("sample accuracy", Score),
        Quantity::sample("accuracy_guarded", "the vote's accuracy on the guarded rows")
            .explained(
                "How often the vote is right on the holdout or, without one, on the sample.",
                "the share of the guarded rows at which sign(Σ w_j·x_j) = y",
                "",
            )
            .shown_as("accuracy on the guarded data", Score),
        Quantity::sample("accuracy_true", "the vote's true accuracy")
            .explained(
                "How often the vote is right on fresh rows. It is computed exactly in each trial.",
                "P[sign(Σ w_j·x_j) = y], with a tie as half right",
                "",
            )
            .shown_as("true accuracy", Score),
        Quantity::sample("gap", "sample less true accuracy").explained(
            "How far the vote has overfitted the sample.",
            "accuracy_sample − accuracy_true",
            "",
        ),
        Quantity::sample("gap_reported", "reported less true accuracy").explained(
            "How far the analyst is misled about its vote.",
            "accuracy_reported − accuracy_true",
            "",
        ),
        Quantity::sample("query_error", "largest error of a feature's answer")
            .explained(
                "The error of the worst answer about a feature. This is the price of adding noise.",
                "max over j of |answer_j − E x_j·y|",
                "",
            )
            .shown_as("worst query error", Other),
        Quantity::sample("query_error_all", "largest error of any answer").explained(
            "The error of the worst answer, counting the last one about the vote.",
            "max(query_error, |gap_reported|)",
            "",
        ),
    ],
    worst_cases: &[],
    pass: |known| {
        let [noise, feature] =
            ["noise_reach", "feature_reach"].map(|name| known.get(name).unwrap_or(f64::INFINITY));
        let error = 0.0..=1.0 + feature + noise;
        Game::pass("accuracy", |trial| Ok(trial.accuracies()))
            .value("accuracy_reported", -noise..=1.0 + noise, |vote| vote.reported)
            .value("accuracy_sample", 0.0..=1.0, |vote| vote.sample)
            .value("accuracy_guarded", 0.0..=1.0, |vote| vote.guarded)
            .value("accuracy_true", 0.0..=1.0, |vote| vote.truth)
            .value("gap", -1.0..=1.0, |vote| vote.sample - vote.truth)
            .value("gap_reported", -1.0 - noise..=1.0 + noise, |vote| vote.reported - vote.truth)
            .value("query_error", error.clone(), |vote| vote.error)
            .value("query_error_all", error, |vote| {
                vote.error.max((vote.reported - vote.truth).abs())
            })
            .finish()
    },
};

const SWAPS: Measurement<Game> = Measurement {
    quantities: &[
        Quantity::largest("query_beta", "stability of one exact answer").explained(
            "The most that replacing one row moves an exact answer, on a scale from 0 to 1.",
            "sup |answer_j(S) − answer_j(S′)|/2",
            "the lecture on stability by Jess Sorrell",
        ),
        Quantity::largest("beta", "β, stability of the vote")
            .explained(
                "The most that replacing one row moves the vote's prediction: 0, ½ or 1.",
                "sup |vote_S(x) − vote_S′(x)|/2",
                "the lecture on stability by Jess Sorrell",
            )
            .shown_as("β", Stability),
        Quantity::mean("beta_mean", "typical change of the vote under a swap")
            .explained(
                "How far replacing a random row moves the vote's prediction at a fresh one.",
                "E |vote_S(x) − vote_S′(x)|/2",
                "this project",
            )
            .shown_as("typical change", Stability),
    ],
    worst_cases: &[],
    pass: |known| {
        let most = known.proved_bound("query_beta").unwrap_or(f64::INFINITY).max(1.0);
        Game::pass("vote-swaps", |trial| Ok(trial.swaps()))
            .value("query_beta", 0.0..=most, |changes| changes.of_an_answer)
            .value("beta", 0.0..=1.0, |changes| changes.largest)
            .value("beta_mean", 0.0..=1.0, |changes| changes.mean)
            .finish()
    },
};

/// The TV distances that formulas give, which are the same in each trial.
const FORMULAS: Measurement<Game> = Measurement {
    quantities: &[
        Quantity::largest("tv_query", "TV stability of one answer")
            .explained(
                "How well one noisy answer can tell apart two samples that differ in one row: 0 is \
                 not at all, and 1 is surely.",
                "sup TV(answer(S), answer(S′)), where TV is the total variation distance",
                "the lecture on stability by Jess Sorrell",
            ),
        Quantity::largest("tv", "TV stability of all the features' answers")
            .explained(
                "How well all the answers together can tell apart two samples that differ in one row.",
                "sup TV(answers(S), answers(S′)), where TV is the total variation distance",
                "the lecture on stability by Jess Sorrell",
            )
            .shown_as("TV stability", Other),
    ],
    worst_cases: &[],
    pass: |_| {
        Game::pass("tv", |trial| Ok((trial.tv_query, trial.tv)))
            .value("tv_query", 0.0..=1.0, |(of_one, _)| *of_one)
            .value("tv", 0.0..=1.0, |(_, of_all)| *of_all)
            .finish()
    },
};

/// The TV distances that drawn outputs show.
const OUTPUTS: Measurement<Game> = Measurement {
    quantities: &[
        Quantity::mean("tv_answers", "lower bound on tv, from drawn answers").explained(
            "A measured lower bound on tv: how well a test on the answers tells two neighbouring \
                 samples apart.",
            "P[test says S′ | S′] − P[test says S′ | S]",
            "this project",
        ),
        Quantity::mean("tv_vote", "lower bound on tv, from the votes alone").explained(
            "A measured lower bound on tv, from a test that sees only the vote.",
            "P[test says S′ | S′] − P[test says S′ | S]",
            "this project",
        ),
    ],
    worst_cases: &[],
    pass: |_| {
        Game::pass("tv-outputs", |trial| {
            Ok(trial.game.distinguisher().score(&trial.game.rules, trial.number))
        })
        .value("tv_answers", -1.0..=1.0, |[of_answers, _]| *of_answers)
        .value("tv_vote", -1.0..=1.0, |[_, of_vote]| *of_vote)
        .finish()
    },
};
