//! The least true risk in the set, and that of any function: what an excess risk is measured from.

use stabilab_hypothesis_set::{Bracket, Loss, families::Fixed};

use crate::Group::Score;
use crate::workspace::Counted;
use crate::{Measurement, Pass, Quantity, QuantityKind, Setup, Subject, names};

pub(super) const IN_THE_SET: Measurement<Setup> = Measurement {
    quantities: &[Quantity::sample(names::RISK_BEST, "least true risk in the set")
        .explained(
            "The true risk of the set's best member. The excess risk of the minimiser is risk_erm \
             less this.",
            "inf over h in H_S of R(h)",
            "",
        )
        .shown_as("least risk in the set", Score)
        .on_request()],
    worst_cases: &[],
    pass: |_| {
        Setup::pass("best-member", |trial| {
            let sample = Counted::new(&trial.sample, trial.runs);
            trial.workspace.least_risk(&*trial.setup.family, sample, trial.setup.loss)
        })
        .bracket(names::RISK_BEST, 0.0..=1.0, |risk: &Bracket| *risk)
        .finish()
        .by_counts()
    },
};

const REFUSAL: [&str; 2] = [
    "a hypothesis predicts differently at rows with the same features, so it could beat `bayes_risk`",
    "give those rows different features, or the same predictions",
];

pub(super) const OF_ANY_FUNCTION: Measurement<Setup> = Measurement {
    quantities: &[Quantity {
        kind: QuantityKind::Constant,
        ..Quantity::mean(names::BAYES_RISK, "least risk of any function")
    }
    .explained(
        "The least true risk that any function has on the population. It is 0 unless rows with the \
         same features have different labels.",
        "E_x inf over u of E[L(u, y) | x]",
        "",
    )
    .shown_as("Bayes risk", Score)
    .on_request()],
    worst_cases: &[],
    pass: |_| {
        let pass = Setup::pass("bayes", |trial| {
            // A large enough prediction makes the ramp loss that of its sign.
            let loss =
                if trial.setup.loss.scores_signs() { Loss::ZeroOne } else { trial.setup.loss };
            let solve = || trial.workspace.least_risk(&Fixed::All, trial.sample[..].into(), loss);
            trial.setup.bayes_risk.get_or_init(solve).clone()
        })
        .value(names::BAYES_RISK, 0.0..=1.0, |risk| risk.lower)
        .finish()
        .by_counts();
        Pass { refusal: |setup| (!setup.family.has_only_functions()).then_some(REFUSAL), ..pass }
    },
};
