//! The rows of `summary.csv`, `claims.csv` and `witnesses.csv`, after the columns that name a cell.

use itertools::Itertools;
use stabilab_bounds::{Direction, Judgement};
use stabilab_estimator::{Estimate, Grounds, Witness};

use crate::{CellFindings, csv_row};

csv_row! {
    pub(crate) struct SummaryRow {
        quantity: &'static str,
        estimate: Option<f64>,
        std_error: Option<f64>,
        ci_low: Option<f64>,
        ci_high: Option<f64>,
        lower: Option<f64>,
        upper: Option<f64>,
        basis: &'static str,
        trials: usize,
        partial: bool,
        evidence: Option<&'static str>,
    }
}

impl SummaryRow {
    pub(crate) fn new(cell: &CellFindings, found: &Estimate) -> Self {
        let (ci_low, ci_high) = found.interval.unzip();
        Self {
            quantity: found.quantity.name,
            estimate: found.estimate,
            std_error: found.std_error,
            ci_low,
            ci_high,
            lower: found.estimate,
            upper: found.upper,
            basis: found.basis.name(),
            trials: found.trials,
            partial: !cell.complete,
            evidence: found.grounds.map(Grounds::name),
        }
    }
}

csv_row! {
    pub(crate) struct ClaimRow {
        claim: String,
        form: &'static str,
        verdict: &'static str,
        guarantee: &'static str,
        measured: Option<f64>,
        bound_low: Option<f64>,
        bound_high: Option<f64>,
        ratio: Option<f64>,
        violations: Option<usize>,
        trials: usize,
        note: String,
        guarantee_from_m: Option<f64>,
        least_c: Option<f64>,
        least_c_low: Option<f64>,
        least_c_high: Option<f64>,
        partial: bool,
        evidence: Option<&'static str>,
        risk_bound: Option<f64>,
        informative: Option<bool>,
        informative_share: Option<f64>,
        informative_share_low: Option<f64>,
        informative_share_high: Option<f64>,
        greatest_c: Option<f64>,
        greatest_c_low: Option<f64>,
        greatest_c_high: Option<f64>,
    }
}

impl ClaimRow {
    pub(crate) fn new(cell: &CellFindings, judged: &Judgement) -> Self {
        let risk = cell.risk_bound(judged);
        let share = risk.map(|risk| risk.informative_share);
        let [least_c, least_c_low, least_c_high] = needed_constant(judged, Direction::Least);
        let [greatest_c, greatest_c_low, greatest_c_high] =
            needed_constant(judged, Direction::Greatest);

        Self {
            claim: judged.claim.clone(),
            form: judged.form.name(),
            verdict: judged.verdict.name(),
            guarantee: judged.guarantee.name(),
            measured: judged.measured,
            bound_low: judged.bound.map(|bound| bound.low),
            bound_high: judged.bound.map(|bound| bound.high),
            ratio: judged.ratio(),
            violations: judged.violations,
            trials: judged.trials,
            note: judged.note(),
            guarantee_from_m: judged.guarantee_from_m,
            least_c,
            least_c_low,
            least_c_high,
            partial: !cell.complete,
            evidence: judged.grounds.map(Grounds::name),
            risk_bound: risk.map(|risk| risk.typical),
            informative: risk.map(|risk| risk.is_informative()),
            informative_share: share.map(|share| share.value),
            informative_share_low: share.map(|share| share.low),
            informative_share_high: share.map(|share| share.high),
            greatest_c,
            greatest_c_low,
            greatest_c_high,
        }
    }
}

/// The constant that the claim needs and its limits, if it is fitted in this direction.
fn needed_constant(judged: &Judgement, direction: Direction) -> [Option<f64>; 3] {
    let found = judged.needed_constant.filter(|found| found.direction == direction);
    let limits = found.map(|found| found.limits());
    let values =
        [found.and_then(|found| found.estimate), limits.map(|of| of.low), limits.map(|of| of.high)];
    values.map(|value| value.filter(|value| value.is_finite()))
}

csv_row! {
    pub(crate) struct WitnessRow {
        witness: String,
        quantity: String,
        value: f64,
        trial: Option<usize>,
        position: Option<usize>,
        replacement: Option<usize>,
        sample: String,
    }
}

impl WitnessRow {
    pub(crate) fn new(cell: &CellFindings, witness: &Witness) -> Self {
        let (position, replacement) = witness.swap.unzip();
        Self {
            witness: cell.plan.witness_id(witness),
            quantity: witness.quantity.clone(),
            value: witness.value,
            trial: witness.trial,
            position,
            replacement,
            sample: witness.sample.iter().join(" "),
        }
    }
}
