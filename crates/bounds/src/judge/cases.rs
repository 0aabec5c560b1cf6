//! Claims about every swap or every draw, which are checked case by case.

use stabilab_estimator::{Grounds, names};
use stabilab_formula::Term;

use super::inputs::{Input, Inputs, Role};
use super::{Judgement, Reason, Verdict};
use crate::observed::Allowance::{Approximate, DistributionFree, Estimate};
use crate::observed::in_trial;
use crate::{Claim, Formula};

/// `None` if a side has no value.
pub(super) fn judge(
    claim: &Claim,
    per_swap: bool,
    checked_as: Option<&(Formula, Formula)>,
    inputs: &Inputs<'_>,
    mut row: Judgement,
) -> Option<Judgement> {
    let own: Vec<Term> = claim.excess_terms().collect();
    let checked: Vec<Term> = match checked_as {
        Some((left, right)) => left.terms_less(right),
        None => own.clone(),
    };
    // A worst case on the smaller side stands for each of its cases.
    let in_case = |&trial: &usize| {
        inputs.excess(&checked, |term, input| match input.role {
            Role::WorstCase { cases: Some(cases), .. } if !term.subtracted => {
                in_trial(cases, trial)
            }
            _ => input.in_trial(trial, DistributionFree),
        })
    };
    let cases: Vec<_> = inputs.observed.trials.iter().map(in_case).collect::<Option<_>>()?;
    let violations = cases.iter().filter(|case| case.is_positive()).count();
    row.violations = Some(violations);
    let is_of_samples = inputs.of(&claim.left).all(Input::is_sample);
    (row.measured, row.bound) = if is_of_samples {
        // The row shows the case that comes nearest its own bound.
        let nearness = |index: &usize| cases[*index].plain.low;
        let nearest = (0..cases.len()).max_by(|a, b| nearness(a).total_cmp(&nearness(b)))?;
        let side = |formula| inputs.by_trial(formula, DistributionFree)[nearest];
        (Some(side(&claim.left).low), Some(side(&claim.right)))
    } else {
        (Some(inputs.value(&claim.left, Estimate).low), inputs.bound(&claim.right))
    };
    if violations > 0 {
        let reason = Reason::ViolatedIn { violations, trials: cases.len() };
        return Some(row.decided(Verdict::Refuted, Grounds::Exact).because(reason));
    }

    let mut is_certain =
        inputs.observed.is_enumerated() && cases.iter().all(|case| case.is_at_most(0.0));
    let mut unproved = None;
    if is_of_samples {
        let any_value = |&trial: &usize| {
            inputs.excess(&own, |term, input| {
                if term.subtracted { input.in_trial(trial, DistributionFree) } else { input.range }
            })
        };
        if inputs
            .observed
            .trials
            .iter()
            .all(|trial| any_value(trial).is_some_and(|e| e.is_at_most(0.0)))
        {
            let grounds = if is_certain { Grounds::Exact } else { Grounds::NoViolation };
            return Some(row.decided(Verdict::Vacuous, grounds));
        }
    } else {
        // A witness is one more case, even above what was given as proved.
        let witnessed = inputs.excess(&own, |term, input| match input.role {
            Role::WorstCase { cases: Some(_), .. } if !term.subtracted => input.at(Estimate),
            _ => input.at(DistributionFree),
        })?;
        if witnessed.is_positive() {
            let row = row.decided(Verdict::Refuted, inputs.firm_grounds());
            return Some(row.because(Reason::ViolatedByWitness));
        }
        let is_vacuous = |allowance| {
            inputs.excess_of_any_subject(&own, allowance).is_some_and(|e| e.is_at_most(0.0))
        };
        if inputs.grounds(is_vacuous).is_some() {
            return Some(row.decided(Verdict::Vacuous, Grounds::Exact));
        }
        is_certain &= inputs.excess(&own, |_, input| input.at(Approximate))?.is_at_most(0.0);
        let at_proofs = inputs.excess(&own, |_, input| input.at(DistributionFree).upper_end())?;
        unproved = at_proofs.is_positive().then(|| inputs.value(&claim.left, Approximate).high);
    }
    let swaps =
        inputs.observed.evidence.constants.get(names::SWAPS).filter(|_| per_swap).unwrap_or(1.0);
    let row = row.because(Reason::NoViolation { cases: cases.len() as f64 * swaps });
    Some(match unproved {
        // The cases that were tried can fall far short of the worst.
        Some(proved) => {
            let could_search = !(inputs.searched || inputs.observed.is_enumerated());
            row.because(Reason::BelowProof { proved, could_search })
        }
        None if is_certain => row.decided(Verdict::Holds, Grounds::Exact),
        None => row.decided(Verdict::Holds, Grounds::NoViolation),
    })
}
