//! Opens the stored studies of format 1 that verify `prior-tv` beside another family than `gibbs`.

use stabilab_estimator::measurements::prior;

use super::entry::{Part, mean};
use crate::Form::Derived;
use crate::observed::{Limits, Observed};
use crate::{Claim, Interval};

pub(super) const PART: Part = Part {
    claims,
    words: &[(
        "prior-tv",
        "Gibbs prior",
        "The Gibbs posterior over the stumps, at γ = eta·m, generalizes on average. prior_gap is its \
         gap, and prior_tv its stability in total variation. The family `gibbs` measures both.",
    )],
};

fn claims() -> Vec<Claim> {
    let claim = mean("prior-tv", "Appendix J.3", "abs(mean_prior_gap) <= prior_tv")
        .in_form(Derived)
        .except(&["gibbs"])
        .with("eta", "1/sqrt(m)")
        .assuming("eta <= 300")
        .deriving("prior_tv", prior_tv)
        .simulating(prior);
    vec![claim]
}

/// The Gibbs prior's TV stability: exact under enumeration, and else from its witness to its proof.
fn prior_tv(seen: &Observed<'_>) -> Option<Limits> {
    let largest = |a: Interval, b| a.rising_with(b, f64::max);
    let cases = seen.values("prior_tv_swap")?.into_iter().reduce(largest)?;
    let witness = cases.low;
    let proved = (seen.settings.get("eta")? / 2.0).tanh();
    let upper = if seen.is_enumerated() { cases.high } else { proved };
    let known = Interval::new(witness.min(upper), upper);
    Some([Interval::point(witness), known, known])
}
