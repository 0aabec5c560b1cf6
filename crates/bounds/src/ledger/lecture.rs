//! The lecture's statements about a single algorithm, whose ε is β.

use super::{every_swap, mean, probability, tail};
use crate::Claim;

pub(super) fn claims() -> Vec<Claim> {
    let two_sided = "abs(gap_sup) <= beta + (2*beta*m + 1)*sqrt(ln(2/delta)/(2*m))";
    let deviation = ["abs(gap_sup - mean_gap_sup)", "t"];
    let claims = [
        mean("uco-mean", "lecture", "abs(gap_sup) <= beta"),
        every_swap("uco-sensitivity", "lecture", "gap_sensitivity <= 2*beta + 1/m"),
        Claim { guarantees: true, ..tail("bousquet-elisseeff", "lecture", two_sided) },
        probability("mcdiarmid", "lecture", deviation, false, "2*exp(-2*t^2/(m*(2*beta + 1/m)^2))")
            .with("t", "3/sqrt(m)"),
    ];
    claims.map(|claim| claim.about(&["singleton loss=absolute"])).into()
}
