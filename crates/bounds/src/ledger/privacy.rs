//! The steps from the exponential mechanism to Theorem 10.

use stabilab_estimator::measurements;

use super::entry::{Part, every_trial, mean, probability};
use crate::Claim;
use crate::Form::Corrected;
use crate::expected_max::expected_max;

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "lemma8",
            "Lemma 8",
            "A random value is seldom twice the expected maximum of p copies of it. \
             Here the value is Ψ, and expected_max is E max(0, Ψ_1, …, Ψ_p).",
        ),
        (
            "lemma9",
            "Lemma 9",
            "The exponential mechanism is private, and picks a score near the best. \
             mechanism_ratio is the larger of the two left sides, as a share of its right side.",
        ),
        (
            "lemma16",
            "Lemma 16",
            "CV-stability carries over to a sample that is picked privately. \
             chosen_cv is the CV-stability there.",
        ),
        (
            "prop18",
            "Proposition 18",
            "At a sample that is picked privately, the mean gap is bounded by a reweighted \
             Rademacher complexity. \
             chosen_gap is that gap.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    let lemma8 = |inclusive| {
        probability("lemma8", "Lemma 8", ["gap_sup", "2*expected_max"], inclusive, "ln(2)/p")
            .with_count("p", "10", 1)
            .deriving("expected_max", expected_max)
    };

    let mechanism = |claim: Claim, epsilon| {
        claim
            .with_count("p", "4", 2)
            .with("epsilon", epsilon)
            .assuming("epsilon >= 1e-9")
            .simulating(measurements::mechanism)
    };

    // Its weights reach exp(εm), so only a small ε leaves a mean that can be measured.
    let proposition18 = |right: &str| {
        mechanism(mean("prop18", "Proposition 18", &format!("mean_chosen_gap <= {right}")), "1/m")
            .assuming("epsilon*m <= 100")
    };

    vec![
        lemma8(true),
        lemma8(false).in_form(Corrected),
        mechanism(every_trial("lemma9", "Lemma 9", "mechanism_ratio <= 1"), "1/m"),
        mechanism(mean("lemma16", "Lemma 16", "exp(epsilon)*chosen_cv <= exp(epsilon)*chi"), "1/m"),
        proposition18("tilted_rademacher"),
        proposition18("signed_rademacher").in_form(Corrected),
    ]
}
