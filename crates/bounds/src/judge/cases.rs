//! Claims about every swap or every draw, which are checked case by case.

use stabilab_estimator::{Grounds, names};
use stabilab_formula::Term;

use super::excess::Excess;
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
    let checked = checked_as.map_or_else(|| own.clone(), |(left, right)| left.terms_less(right));
    let cases = excess_by_trial(&checked, inputs)?;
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

    // One case is enough to refute it.
    let violations = cases.iter().filter(|case| case.is_positive()).count();
    row.violations = Some(violations);
    if violations > 0 {
        let reason = Reason::ViolatedIn { violations, trials: cases.len() };
        return Some(row.decided(Verdict::Refuted, Grounds::Exact).because(reason));
    }

    let swaps = inputs.observed.evidence.constants.get(names::SWAPS).filter(|_| per_swap);
    let unviolated = Unviolated {
        own: &own,
        cases: cases.len() as f64 * swaps.unwrap_or(1.0),
        is_certain: inputs.observed.is_enumerated()
            && cases.iter().all(|case| case.is_at_most(0.0)),
    };
    if is_of_samples {
        Some(unviolated.of_samples(inputs, row))
    } else {
        unviolated.of_worst_cases(claim, inputs, row)
    }
}

/// The smaller side less the larger, in each trial.
fn excess_by_trial(terms: &[Term], inputs: &Inputs<'_>) -> Option<Vec<Excess>> {
    let in_case = |&trial: &usize| {
        inputs.excess(terms, |term, input| match input.role {
            // A worst case on the smaller side stands for each of its cases.
            Role::WorstCase { cases: Some(cases), .. } if !term.subtracted => {
                in_trial(cases, trial)
            }
            _ => input.in_trial(trial, DistributionFree),
        })
    };
    inputs.observed.trials.iter().map(in_case).collect()
}

/// A claim that no trial has violated.
struct Unviolated<'a> {
    /// Its smaller side less its larger.
    own: &'a [Term],
    /// How many cases it has been tried on.
    cases: f64,
    /// Whether those are all that there are, and each is settled.
    is_certain: bool,
}

impl Unviolated<'_> {
    /// The verdict if its smaller side is a value of each sample.
    fn of_samples(&self, inputs: &Inputs<'_>, row: Judgement) -> Judgement {
        let admits_any_value = |&trial: &usize| {
            let excess = inputs.excess(self.own, |term, input| {
                if term.subtracted { input.in_trial(trial, DistributionFree) } else { input.range }
            });
            excess.is_some_and(|excess| excess.is_at_most(0.0))
        };

        let grounds = grounds(self.is_certain);
        if inputs.observed.trials.iter().all(admits_any_value) {
            return row.decided(Verdict::Vacuous, grounds);
        }
        row.because(Reason::NoViolation { cases: self.cases }).decided(Verdict::Holds, grounds)
    }

    /// The verdict if its smaller side has a worst case, which lies between a witness and a proof.
    fn of_worst_cases(
        &self,
        claim: &Claim,
        inputs: &Inputs<'_>,
        row: Judgement,
    ) -> Option<Judgement> {
        // A witness is one more case, even above what was given as proved.
        let witnessed = inputs.excess(self.own, |term, input| match input.role {
            Role::WorstCase { cases: Some(_), .. } if !term.subtracted => input.at(Estimate),
            _ => input.at(DistributionFree),
        })?;
        if witnessed.is_positive() {
            let row = row.decided(Verdict::Refuted, inputs.firm_grounds());
            return Some(row.because(Reason::ViolatedByWitness));
        }

        let is_vacuous = |allowance| {
            let excess = inputs.excess_of_any_subject(self.own, allowance);
            excess.is_some_and(|excess| excess.is_at_most(0.0))
        };
        if inputs.grounds(is_vacuous).is_some() {
            return Some(row.decided(Verdict::Vacuous, Grounds::Exact));
        }

        let at_limits = inputs.excess(self.own, |_, input| input.at(Approximate))?;
        let at_proofs =
            inputs.excess(self.own, |_, input| input.at(DistributionFree).upper_end())?;
        let row = row.because(Reason::NoViolation { cases: self.cases });

        // The cases that were tried can fall far short of the worst.
        if at_proofs.is_positive() {
            let proved = inputs.value(&claim.left, Approximate).high;
            let could_search = !(inputs.searched || inputs.observed.is_enumerated());
            return Some(row.because(Reason::BelowProof { proved, could_search }));
        }
        Some(row.decided(Verdict::Holds, grounds(self.is_certain && at_limits.is_at_most(0.0))))
    }
}

fn grounds(is_certain: bool) -> Grounds {
    if is_certain { Grounds::Exact } else { Grounds::NoViolation }
}
