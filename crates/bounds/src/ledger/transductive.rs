//! Theorem 6 and its lemmas.

use stabilab_estimator::measurements::{ghost, transductive};

use super::entry::{Part, mean, probability};
use crate::Form::Corrected;
use crate::observed::{Allowance, Limits, Observed};
use crate::{Claim, Interval};

pub(super) const PART: Part = Part {
    claims,
    words: &[
        (
            "thm6",
            "Theorem 6",
            "A bound on the gap that needs no stability. It pays for the union of all the sets \
             that m + n points allow. \
             transductive_max is the largest transductive complexity of that union.",
        ),
        (
            "lemma14",
            "Lemma 14",
            "A large gap usually shows as a gap to a second sample. \
             ghost_rate is how often the gap to n fresh points exceeds ε/2.",
        ),
        (
            "lemma15",
            "Lemma 15",
            "The mean gap between two random parts of m + n points is bounded by their \
             transductive complexity. \
             That gap is split_gap.",
        ),
    ],
};

fn claims() -> Vec<Claim> {
    const OFFSET: &str = "sqrt(ln(2*e)*(m + n)^3/(2*m^2*n^2))";
    const ETA: &str = "((m + n)/(m + n - 1/2)/(1 - 1/(2*max(m, n))))";
    let over_u = |claim: Claim| claim.with_count("n", "m", 1).simulating(transductive);

    let theorem6 = |factor: &str, b: &str| {
        let bound = format!("{factor}exp(-(2/{ETA})*(m*n/(m + n))*{b}^2)");
        over_u(probability("thm6", "Theorem 6", ["gap_sup", "epsilon"], false, &bound))
            .with("epsilon", "max(1/2, sqrt(2/n))")
            .assuming("n*epsilon^2 >= 2")
            .deriving("transductive_max", transductive_max)
    };

    let b = format!("epsilon/2 - transductive_max - {OFFSET}");
    vec![
        theorem6("", &format!("({b})")),
        theorem6("2*", &format!("max({b}, 0)")).in_form(Corrected),
        probability("lemma14", "Lemma 14", ["gap_sup", "epsilon"], false, "2*ghost_rate")
            .with_count("n", "m", 1)
            .with("epsilon", "1/sqrt(n)")
            .assuming("n*epsilon^2 >= 1")
            .letting("ghost_rate", "P[ghost_gap > epsilon/2]")
            .simulating(ghost),
        over_u(mean(
            "lemma15",
            "Lemma 15",
            &format!("mean_split_gap <= rademacher_transductive + {OFFSET}"),
        )),
    ]
}

/// The largest R̂_U: exact under enumeration, and else at least its mean and at most 1.
fn transductive_max(seen: &Observed<'_>) -> Option<Limits> {
    let peaks = seen.values("transductive_peak")?;
    if seen.is_enumerated() {
        return Some([peaks.into_iter().reduce(|a, b| a.rising_with(b, f64::max))?; 3]);
    }
    let means = seen.mean_of(seen.series("transductive_peak")?)?;
    // The union does not depend on the signs, so by Jensen's inequality R̂_U is never negative.
    let mut intervals = means.map(|mean| Interval::new(mean.low.clamp(0.0, 1.0), 1.0));
    intervals[Allowance::Estimate as usize].high = intervals[Allowance::Estimate as usize].low;
    Some(intervals)
}
