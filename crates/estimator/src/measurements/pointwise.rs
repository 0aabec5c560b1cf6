//! Pointwise hypothesis stability: how far a swap moves the loss at the point that it removes.

use crate::Group::Stability;
use crate::{Measurement, Quantity, Setup, Subject, Variable, names};

pub(super) const POINTWISE: Measurement<Setup> = Measurement {
    quantities: &[Quantity {
        variable: Some(Variable::MeanOnly),
        ..Quantity::mean(names::BETA_POINTWISE, "typical change at the replaced point")
    }
    .explained(
        "How far replacing a random sample point moves the loss at that very point, in either \
             direction. For a set, it is the larger shift of the two ends of its losses there.",
        "E |L(h_S, z) − L(h_S′, z)|, where S′ has a fresh draw in place of the point z of S",
        "Bousquet and Elisseeff 2002",
    )
    .shown_as("change at the replaced point", Stability)
    .below((names::BETA_PROVED, "the proved β"))
    .on_request()],
    worst_cases: &[],
    pass: |known| {
        Setup::pass("pointwise", |trial| {
            let swaps = &trial.swaps;
            let mut mean = 0.0;
            trial.workspace.at_own_points(&trial.sample, &swaps.swaps, |swap, before, after| {
                let shift =
                    (after.lower - before.lower).abs().max((after.upper - before.upper).abs());
                mean += swaps.weights[swap] * shift;
            })?;
            Ok(mean)
        })
        .value(names::BETA_POINTWISE, 0.0..=1.0, |mean| *mean)
        .proved_within(0.0, known.proved_bound(names::BETA).unwrap_or(1.0))
        .finish()
        .for_each_swap()
    },
};
