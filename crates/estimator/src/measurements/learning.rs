//! Whether the empirical minimiser has learned: its risk on unseen rows, and its error rate.

use super::gap::{SLACK, of_minimiser};
use crate::Group::Score;
use crate::{Measurement, Needs, Quantity, Setup, Subject, names};

pub(super) const UNSEEN: Measurement<Setup> = Measurement {
    quantities: &[of_minimiser(
        names::RISK_UNSEEN,
        "risk of the empirical minimiser on unseen rows",
    )
    .needing(Needs::UnseenRows)
    .explained(
        "The risk of the member that fits the sample best, on the rows that the sample does not \
             hold. Memorising the sample lowers the true risk, and does not lower this.",
        "E[L(h_S, z) | z is not a row of S]",
        "",
    )
    .shown_as("risk on unseen rows", Score)],
    worst_cases: &[],
    pass: |_| {
        Setup::pass("unseen", |trial| trial.neighbourhood())
            .value(names::RISK_UNSEEN, 0.0..=1.0, |found| found.unseen_risk.unwrap_or(f64::NAN))
            .value(SLACK, 0.0..=1.0, |found| found.minimiser_slack)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.unseen_risk = true)
            .free_beside("minimiser")
    },
};

pub(super) const ERROR_RATE: Measurement<Setup> = Measurement {
    quantities: &[Quantity {
        needs_two_classes: true,
        ..of_minimiser(names::ERROR_RATE, "error rate of the empirical minimiser's sign")
    }
    .needing(Needs::UnseenRows)
    .explained(
        "How often the member that fits the sample best has the wrong sign, over the same rows as \
         its true risk. A prediction of 0 is an error, and a member that is drawn at random has its \
         mean error rate. A guarantee is about the study's loss, and covers this only if that is the zero-one loss.",
        "P_z[y·h_S(x) ≤ 0]",
        "",
    )
    .shown_as("error rate", Score)],
    worst_cases: &[],
    pass: |_| {
        Setup::pass("error-rate", |trial| trial.neighbourhood())
            .value(names::ERROR_RATE, 0.0..=1.0, |found| found.error_rate)
            .value(SLACK, 0.0..=1.0, |found| found.minimiser_slack)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.error_rate = true)
            .free_beside("minimiser")
    },
};
