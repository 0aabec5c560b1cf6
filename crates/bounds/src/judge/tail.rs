//! Claims that a sample breaks an inequality only with a given probability.

use stabilab_estimator::names;
use stabilab_estimator::statistics::ROUNDING;
use stabilab_formula::{Relation, Term};

use super::event::Event;
use super::inputs::{Input, Inputs};
use super::{Judgement, Reason, Verdict};
use crate::observed::Allowance::{Approximate, DistributionFree, Estimate};
use crate::{Claim, Formula};

/// The two sides as they are shown: what depends on the sample is moved to the left.
pub(super) fn shown_sides(claim: &Claim, inputs: &Inputs<'_>) -> (Formula, Formula) {
    let (moved, kept): (Vec<_>, Vec<_>) =
        claim.right.terms().into_iter().partition(|term| inputs.varies(term));
    let left = claim.left.terms().into_iter().chain(moved.into_iter().map(Term::moved));
    (Formula::sum(left), Formula::sum(kept))
}

/// The row shows a quantile of the left side against the right. `None` if a side has no value.
pub(super) fn judge_quantile(
    claim: &Claim,
    level: &Formula,
    inputs: &Inputs<'_>,
    row: Judgement,
) -> Option<Judgement> {
    let mut row = judge(&violation(claim, false, inputs), level, row)?;
    let (mut left, right) = shown_sides(claim, inputs);
    row.bound = inputs.bound(&right);

    // A bound of the atlas keeps its side even if each sample has its own.
    let is_of_each_sample = claim.theory.is_some() && inputs.of(&claim.right).any(Input::is_sample);
    if is_of_each_sample {
        let mean = |side: &Formula| {
            inputs
                .observed
                .mean_limits(inputs.by_trial(side, Estimate).into_iter(), inputs.range(side))
        };
        left = claim.left.clone();
        row.bound = Some(mean(&claim.right)?[Approximate as usize]);
        row.reasons
            .push(Reason::BoundOfEachSample { mean_left: mean(&left)?[Estimate as usize].low });
    }

    let allowed = inputs.bound(level)?;
    row.level = Some(allowed.high);
    let mut rarity = allowed.low;
    if rarity >= 1.0 {
        rarity = inputs.observed.settings.get(names::DELTA)?;
        row.reasons.push(Reason::MayAlwaysFail);
    }

    let design = &inputs.observed.evidence.scheme;
    if !design.reaches_quantile(inputs.observed.trials.len(), rarity) {
        return Some(row.because(Reason::QuantileOutOfReach(rarity)));
    }

    let values = inputs.by_trial(&left, Estimate).into_iter().map(|value| value.low);
    row.measured = design.rare_quantile(values, rarity);
    row.deciding = is_of_each_sample.then(|| deciding_sides(claim, inputs, rarity)).flatten();
    Some(row)
}

/// The two sides in the trial whose left less right is exceeded with probability `rarity`.
fn deciding_sides(claim: &Claim, inputs: &Inputs<'_>, rarity: f64) -> Option<(f64, f64)> {
    let [lefts, rights] = [&claim.left, &claim.right].map(|side| inputs.by_trial(side, Estimate));
    let sides = || lefts.iter().zip(&rights).map(|(left, right)| (left.low, right.high));

    let excesses = sides().map(|(left, right)| left - right);
    let excess = inputs.observed.evidence.scheme.rare_quantile(excesses, rarity)?;
    sides().find(|(left, right)| left - right == excess)
}

/// The row shows the event's rate against the bound on it. `None` if a side has no value.
pub(super) fn judge_probability(
    claim: &Claim,
    bound: &Formula,
    inclusive: bool,
    inputs: &Inputs<'_>,
    row: Judgement,
) -> Option<Judgement> {
    let event = violation(claim, inclusive, inputs);
    let [seen, _] = event.rates(Estimate)?;
    judge(
        &event,
        bound,
        Judgement { measured: Some(seen.share), bound: inputs.bound(bound), ..row },
    )
}

/// Whether the claim is broken too often, with Student's limits for its inputs where they apply.
pub(super) fn leans_false(claim: &Claim, level: &Formula, inputs: &Inputs<'_>) -> Option<bool> {
    let [surely, _] = violation(claim, false, inputs).rates(Approximate)?;
    Some(surely.limits.low > inputs.bound(level)?.high * (1.0 + ROUNDING))
}

/// That a sample's left side is above its right or, if `inclusive`, not below it.
fn violation<'a>(claim: &Claim, inclusive: bool, inputs: &'a Inputs<'a>) -> Event<'a> {
    let relation = if inclusive { Relation::AtMost } else { Relation::Below };
    Event::new(claim.excess_terms().collect(), relation, inputs)
}

/// Judges that the event's probability is at most `level`.
fn judge(event: &Event<'_>, level: &Formula, mut row: Judgement) -> Option<Judgement> {
    let inputs = event.inputs;
    let [surely, possibly] = event.rates(DistributionFree)?;
    let allowed = inputs.bound(level)?;
    row.violations = Some(surely.hits);
    let roughly = || event.rates(Approximate).map(|[_, possibly]| possibly);

    // Probabilities are sums of products, so their rounding is relative.
    let exceeds = |probability: f64, level: f64| probability > level * (1.0 + ROUNDING);
    let is_vacuous =
        |allowance| inputs.value(level, allowance).low >= 1.0 || event.is_impossible(allowance);
    let is_rare = |allowance| {
        let rate = if allowance == DistributionFree { Some(possibly) } else { roughly() };
        rate.is_some_and(|rate| !exceeds(rate.limits.high, inputs.value(level, allowance).low))
    };

    // A rate is sampled even if every input is certain.
    let least = inputs.observed.evidence.scheme.grounds();
    Some(if exceeds(surely.limits.low, allowed.high) {
        let reason = Reason::TooOften { at_least: surely.limits.low, allowed: allowed.high };
        row.decided(Verdict::Refuted, least).because(reason)
    } else if let Some(grounds) = inputs.grounds(is_vacuous) {
        row.decided(Verdict::Vacuous, grounds)
    } else if let Some(grounds) = inputs.grounds(is_rare) {
        row.decided(Verdict::Holds, grounds.max(least))
    } else {
        let sampled = !inputs.observed.is_enumerated();
        let possibly = roughly()?.hits;
        let trials = inputs.observed.trials.len();
        row.because(if sampled && possibly == 0 && allowed.low > 0.0 {
            let needed = (inputs.observed.alpha.ln() / (-allowed.low).ln_1p()).ceil();
            Reason::TakesTrials { needed, rate: allowed.low }
        } else {
            Reason::SomeExceed { surely: surely.hits, possibly, trials, sampled }
        })
    })
}
