//! The least value of a free constant that the measurements allow.

use super::inputs::{Doubt, Inputs};
use super::rules::{apply, brief};
use super::{Judgement, Verdict};
use crate::{Claim, FREE_CONSTANT};

/// The constant is sought between 0 and this.
const LARGEST: f64 = 1e9;

/// The least constant, from 0 up, with which a claim is true in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeastConstant {
    /// Where the bound meets what was measured.
    pub estimate: Option<f64>,
    /// Any smaller constant is refuted.
    pub low: f64,
    /// With this constant the claim is surely true; `None` if the evidence shows that of none.
    pub high: Option<f64>,
}

/// Judges the claim at the least constant that settles it, which a larger one must not weaken.
pub(super) fn judge(claim: &Claim, inputs: &mut Inputs<'_>) -> Judgement {
    let mut bound_at = |constant: f64| {
        inputs.set_constant(FREE_CONSTANT, constant);
        inputs.value(claim.bound(), Doubt::Confident).high
    };
    let bounds = [0.0, 1e-3, 0.1, 1.0, 10.0, 1e3, LARGEST].map(&mut bound_at);
    if !bounds.is_sorted() || claim.left.names().iter().any(|name| name == FREE_CONSTANT) {
        let note = format!("{FREE_CONSTANT} must stand on the larger side alone, and raise it");
        return Judgement::undecided(claim, Verdict::NotApplicable, note, inputs.trials.len());
    }
    let mut least = |allowed: &dyn Fn(&Judgement, f64) -> bool| {
        let mut allows = |constant: f64| {
            inputs.set_constant(FREE_CONSTANT, constant);
            allowed(&apply(claim, inputs), inputs.value(claim.bound(), Doubt::Estimate).low)
        };
        if allows(0.0) {
            return Some(0.0);
        }
        let (mut low, mut high) = (1.0 / LARGEST, LARGEST);
        allows(high).then(|| {
            for _ in 0..32 {
                let middle = (low * high).sqrt();
                *(if allows(middle) { &mut high } else { &mut low }) = middle;
            }
            high
        })
    };
    let found = LeastConstant {
        estimate: least(&|row, bound| row.measured.is_some_and(|measured| measured <= bound)),
        low: least(&|row, _| row.verdict != Verdict::Refuted).unwrap_or(LARGEST),
        high: least(&|row, _| matches!(row.verdict, Verdict::Holds | Verdict::Vacuous)),
    };
    let shown = found.high.or(found.estimate).unwrap_or(LARGEST);
    inputs.set_constant(FREE_CONSTANT, shown);
    let mut row = apply(claim, inputs);
    let word = |value: Option<f64>| value.map_or("unknown".to_owned(), brief);
    let (estimate, low, high) = (word(found.estimate), brief(found.low), word(found.high));
    row.add_note(&format!(
        "least {FREE_CONSTANT} = {estimate} ({low} to {high}), judged at {}",
        brief(shown)
    ));
    row.least_constant = Some(found);
    row
}
