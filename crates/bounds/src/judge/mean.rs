//! Claims between means, worst cases and constants.

use stabilab_estimator::statistics::ROUNDING;
use stabilab_formula::Term;

use super::excess::Excess;
use super::inputs::{Input, Inputs, Role};
use super::reason::Remedy;
use super::{Judgement, Reason, Verdict};
use crate::observed::Allowance::{self, Approximate, DistributionFree, Estimate};
use crate::{Claim, Formula, Interval, Statement};

/// Sides that may be equal are tight once they are within this share of the larger.
const TIGHT: f64 = 0.1;

/// `None` if a side has no value.
pub(super) fn judge(claim: &Claim, inputs: &Inputs<'_>, mut row: Judgement) -> Option<Judgement> {
    let terms: Vec<Term> = claim.excess_terms().collect();
    let differences = paired_differences(&terms, inputs)?;
    let excess = |allowance: Allowance| differences[allowance as usize];
    row.measured = Some(inputs.value(&claim.left, Estimate).low);
    row.bound = inputs.bound(&claim.right);

    let is_vacuous = |allowance| {
        inputs.excess_of_any_subject(&terms, allowance).is_some_and(|worst| worst.is_at_most(0.0))
    };
    let larger = Formula::sum(terms.iter().filter(|term| term.subtracted).cloned());
    let is_close = |allowance| {
        let excess = excess(allowance);
        let room = TIGHT * inputs.value(&larger, allowance).abs().low;
        excess.is_at_most(room) && (-excess).is_at_most(room)
    };
    let may_be_equal = !(excess(Approximate).is_positive() || excess(Approximate).is_negative());
    let firm = excess(DistributionFree);
    let is_equality = claim.statement == Statement::Equality;
    let is_true = |allowance| {
        if is_equality {
            // Sampling can show that two means are close, but never that they are equal.
            firm.is_at_most(0.0) && (-firm).is_at_most(0.0)
        } else {
            excess(allowance).is_negative()
        }
    };
    Some(if is_equality && (firm.is_positive() || firm.is_negative()) {
        row.decided(Verdict::Refuted, inputs.firm_grounds())
            .because(Reason::ApartBy(firm.plain.abs().low))
    } else if firm.is_positive() {
        let reason = Reason::AboveBy(firm.plain.low);
        row.decided(Verdict::Refuted, inputs.firm_grounds()).because(reason)
    } else if let Some(grounds) = inputs.grounds(is_vacuous).filter(|_| !is_equality) {
        row.decided(Verdict::Vacuous, grounds)
    } else if let Some(grounds) = inputs.grounds(is_true) {
        row.decided(Verdict::Holds, grounds)
    } else if let Some(grounds) = inputs.grounds(is_close).filter(|_| may_be_equal) {
        row.decided(Verdict::Tight, grounds)
    } else {
        let reason = why_open(claim, inputs, differences);
        row.measured = row.measured.filter(|_| reason != Reason::Rounding);
        row.because(reason)
    })
}

/// Whether even Student's limits, where they apply, put the left side above the right.
pub(super) fn leans_false(claim: &Claim, inputs: &Inputs<'_>) -> Option<bool> {
    let terms: Vec<Term> = claim.excess_terms().collect();
    let [_, approximate, _] = paired_differences(&terms, inputs)?;
    Some(approximate.is_positive())
}

fn why_open(claim: &Claim, inputs: &Inputs<'_>, differences: [Excess; 3]) -> Reason {
    let [estimate, approximate, firm] = differences;
    if estimate.magnifies_rounding() && !(estimate.is_positive() || estimate.is_negative()) {
        return Reason::Rounding;
    }

    let is_open_worst_case = |name: &&str| {
        matches!(inputs.get(name).role, Role::WorstCase { .. }) && inputs.constant(name).is_none()
    };
    let worst_case = claim.names().into_iter().find(is_open_worst_case);
    let is_bracketed = estimate.plain.high - estimate.plain.low > ROUNDING;
    let mut remedies = Vec::new();
    remedies.extend((!inputs.observed.is_enumerated()).then_some(Remedy::MoreTrials));
    remedies.extend(worst_case.map(|name| Remedy::Witness(name.to_owned())));
    remedies.extend((is_bracketed || remedies.is_empty()).then_some(Remedy::Brackets));
    let width = |excess: Excess| excess.plain.high - excess.plain.low;

    // If the sides are equal, no number of trials can put one below the other.
    let is_sampling_alone = worst_case.is_none()
        && width(estimate) < 0.1 * width(approximate)
        && width(approximate) < width(firm).min(0.5);
    let leans_false = approximate.is_positive()
        || (claim.statement == Statement::Equality && approximate.is_negative());

    match leans_false {
        false if is_sampling_alone => Reason::AgreeWithin(approximate.plain.abs().high),
        false => Reason::Between(approximate.plain, remedies),
        true => Reason::Between(firm.plain, remedies),
    }
}

/// left − right for each allowance. Where it is linear in means of the same trials, they are
/// subtracted trial by trial.
fn paired_differences(terms: &[Term], inputs: &Inputs<'_>) -> Option<[Excess; 3]> {
    let whole = Formula::sum(terms.iter().cloned());
    let is_mean: Vec<bool> = inputs.of(&whole).map(Input::is_averaged).collect();
    let difference = |allowance: Allowance| {
        let apart = inputs.excess(terms, |_, input| input.at(allowance))?;
        let values: Vec<Interval> = inputs.of(&whole).map(|input| input.at(allowance)).collect();
        let (slopes, rest) = whole.linear_part(&values, &is_mean);
        let zero = Interval::point(0.0);
        let mut by_trial = vec![zero; inputs.observed.trials.len()];
        let mut range = zero;
        for (input, slope) in inputs.of(&whole).zip(slopes.into_iter().map(Interval::point)) {
            if let Some((values, own_range)) = inputs.averaged(input, allowance) {
                by_trial
                    .iter_mut()
                    .zip(values)
                    .for_each(|(sum, value)| *sum = *sum + slope * value);
                range = range + slope * own_range;
            }
        }
        let paired = inputs.observed.mean_limits(by_trial.iter().copied(), range)?;
        Some((apart, paired[allowance as usize] + rest))
    };

    // Each mean's own limits are paid for too, and those of a stable value can be the narrower.
    let (apart, paired) = difference(DistributionFree)?;
    let firm = paired.narrowed_by(apart.plain);
    let within_firm = |allowance| {
        let (apart, paired) = difference(allowance)?;
        apart.about(if allowance == Estimate { paired } else { paired.narrowed_by(firm) })
    };
    Some([within_firm(Estimate)?, within_firm(Approximate)?, apart.about(firm)?])
}
