//! The Efron–Stein sum (m/2)·E(Ψ(S) − Ψ(S′))², which bounds the variance of Ψ.

use crate::Group::Other;
use crate::{Measurement, Quantity, Setup, Subject, names};

pub(super) const SWAP_VARIANCE: Measurement<Setup> = Measurement {
    quantities: &[Quantity::mean(names::SWAP_VARIANCE, "Efron–Stein bound on the variance of Ψ")
        .explained(
            "An upper bound on the variance of the gap, from how far a random swap moves it.",
            "V = (m/2)·E(Ψ(S) − Ψ(S′))², where S′ has one random point drawn again",
            "the Efron–Stein inequality",
        )
        .shown_as("Efron–Stein sum", Other)
        .below((names::SWAP_VARIANCE_PROVED, "(m/2)(1/m + 2β)²"))],
    worst_cases: &[],
    pass: |known| {
        // Ψ lies in [-1, 1], so a swap moves it by at most 2.
        let most = 2.0 * known.count(names::M) as f64;
        Setup::pass("swap-variance", |trial| trial.neighbourhood())
            .value(names::SWAP_VARIANCE, 0.0..=most, |found| found.swap_variance.lower)
            .proved_within(0.0, known.proved_bound(names::SWAP_VARIANCE).unwrap_or(most))
            .value("swap_variance_upper", 0.0..=most, |found| found.swap_variance.upper)
            .finish()
            .by_counts()
            .announcing(|trial| trial.shared.asked.gap_swaps = true)
            .for_each_swap()
            .free_beside("gap-swaps")
    },
};
