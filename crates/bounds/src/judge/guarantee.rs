//! Whether a proved bound on the gap promises anything, and from what m it would.

use stabilab_estimator::{Constants, names};

use super::inputs::{Context, Inputs, Role};
use super::{Guarantee, Judgement, Reason};
use crate::observed::Allowance;
use crate::{Claim, Formula, Interval, Statement};

/// Constants that change with m, so that the cell's own do not stand in where the outlook lacks them.
const PROJECTED: [&str; 2] = ["s", names::LOCALISED_GAP];

pub(super) fn assess(
    claim: &Claim,
    inputs: &Inputs<'_>,
    outlook: &[Constants],
    row: &mut Judgement,
) {
    let Some(bound) = row.bound else { return };
    let is_unproved =
        |name: &&String| matches!(inputs.get(name).role, Role::WorstCase { is_proved: false, .. });

    if let Some((name, ..)) = inputs.observed.evidence.refuted_proofs().next() {
        row.reasons.push(Reason::ProofRefuted(name));
    } else if let Some(name) = claim.right.names().iter().find(is_unproved) {
        row.reasons.push(Reason::NothingProved(name.clone()));
    } else if bound.high < 1.0 {
        row.guarantee = Guarantee::Proved;
    } else {
        row.guarantee = Guarantee::Vacuous;
        let project =
            |larger| Some((Constants::get(larger, "m")?, projected(&claim.right, inputs, larger)?));
        let projections: Vec<(f64, f64)> =
            applying(claim, inputs, outlook).filter_map(project).collect();
        let informative = projections.iter().find(|(_, bound)| *bound < 1.0);
        row.guarantee_from_m = informative.map(|(m, _)| *m);
        row.reasons.extend(match (row.guarantee_from_m, projections.last()) {
            (Some(m), _) => Some(Reason::GuaranteeProjected(m)),
            (None, largest) => largest.map(|(m, _)| Reason::NoGuaranteeProjected(*m)),
        });
    }
}

/// The larger sizes at which the claim's assumptions are still met.
fn applying<'a>(
    claim: &Claim,
    inputs: &Inputs<'_>,
    outlook: &'a [Constants],
) -> impl Iterator<Item = &'a Constants> {
    outlook.iter().filter(|larger| {
        let side = |formula: &Formula| projected(formula, inputs, larger);
        claim.assumptions.iter().all(|assumption| assumption.is_met(side) == Some(true))
    })
}

/// The upper end of a bound at a larger m: its proofs as they would be, and the upper limits of its
/// means as they are. `None` if a constant is not known there.
fn projected(bound: &Formula, inputs: &Inputs<'_>, larger: &Constants) -> Option<f64> {
    let value = |name: &str| {
        let input = inputs.get(name);
        let ceiling =
            inputs.observed.evidence.quantity(name).and_then(|quantity| quantity.bounded_by);
        let ceiling = ceiling.and_then(|(proved, _)| larger.get(proved)).unwrap_or(f64::INFINITY);
        larger.get(name).or(larger.proved_bound(name)).unwrap_or(match input.role {
            Role::WorstCase { .. } => input.range.high,
            Role::Constant if PROJECTED.contains(&name) => f64::NAN,
            _ => input.at(Allowance::DistributionFree).high.min(ceiling),
        })
    };
    Some(bound.evaluate(|name| Interval::point(value(name))).high).filter(|high| !high.is_nan())
}

/// A bound on the gap from here to a hundred times this m, with each measured input at what is proved
/// of it. Empty unless that is about the bound that the cell has.
pub(super) fn beyond(
    claim: &Claim,
    inputs: &Inputs<'_>,
    context: &Context<'_>,
    row: &Judgement,
) -> Vec<(f64, f64)> {
    let Context { evidence, outlook, .. } = *context;
    let at = |known: &Constants| {
        let value = |name: &str| {
            let input = inputs.get(name);
            if !input.is_measured() {
                let varies = PROJECTED.contains(&name);
                return known.get(name).or(inputs.constant(name).filter(|_| !varies));
            }
            let proof = evidence.quantity(name).and_then(|quantity| quantity.bounded_by);
            Some(proof.and_then(|(proved, _)| known.get(proved)).unwrap_or(input.range.high))
        };
        Some((known.get(names::M)?, claim.right.number(value)?))
    };

    let is_drawn = !outlook.is_empty() && matches!(claim.statement, Statement::Tail(_));
    let here = row.bound.filter(|_| is_drawn).and_then(|bound| {
        at(&evidence.constants.clone().with(context.settings))
            .filter(|(_, proved)| *proved <= 1.5 * bound.high)
    });
    let Some((m, _)) = here else { return Vec::new() };
    let near = applying(claim, inputs, outlook)
        .take_while(|larger| larger.get(names::M) <= Some(100.0 * m));
    here.into_iter().chain(near.filter_map(at)).collect()
}

/// Lets the larger cells of a study correct the projections of the smaller. `rows` has one claim's
/// row for each m, in rising order.
pub fn reconcile_outlooks<'a>(rows: impl DoubleEndedIterator<Item = (usize, &'a mut Judgement)>) {
    let is_outlook = |reason: &Reason| {
        use Reason::{GuaranteeAt, GuaranteeProjected, NoGuaranteeProjected};
        matches!(reason, GuaranteeAt(_) | GuaranteeProjected(_) | NoGuaranteeProjected(_))
    };

    // What the larger cells say, and whether that comes from one that is vacuous itself.
    let mut known: Option<(Option<f64>, Option<Reason>)> = None;
    let mut is_settled = false;

    for (m, row) in rows.rev() {
        match row.guarantee {
            Guarantee::None => {}
            Guarantee::Proved => {
                known = Some((Some(m as f64), Some(Reason::GuaranteeAt(m))));
                is_settled = false;
            }
            Guarantee::Vacuous => {
                let own =
                    (row.guarantee_from_m, row.reasons.iter().find(|r| is_outlook(r)).cloned());
                let is_sooner =
                    |from: Option<f64>| own.0.zip(from).is_some_and(|(own, from)| own < from);
                let larger = known.filter(|(from, _)| is_settled || !is_sooner(*from));
                let (from, reason) = larger.unwrap_or(own);
                row.guarantee_from_m = from;
                row.reasons.retain(|reason| !is_outlook(reason));
                row.reasons.extend(reason.clone());
                known = Some((from, reason));
                is_settled = true;
            }
        }
    }
}
