//! Works out what a bound on the gap comes to, for its ranking.
//!
//! That is its high end with no allowance for chance: each bracket is at its upper mean, and each
//! worst case at what is proved.

use stabilab_estimator::{Series, names};

use super::inputs::{Input, Inputs, Role};
use super::{Bounded, Judgement, Standing, Verdict};
use crate::observed::Allowance::{DistributionFree, Estimate};
use crate::{Claim, Form, Formula, Interval, Statement, Theory};

/// The values of a sample that need no population.
const OF_THE_SAMPLE_ALONE: [&str; 4] = [names::RISK_TRAIN, names::KL_PRIOR, "kept", "errors"];
/// The constants that do need it.
const OF_THE_POPULATION: [&str; 2] = [names::LOCALISED_GAP, names::CONSTANT_RISK];
/// For one hypothesis these are the mean gap under another name, or half of it.
const THE_GAP_AGAIN: [&str; 2] = [names::CHI_BAR, names::RADEMACHER];

/// `None` unless the claim is a bound on the gap that has a value here, and is proved or the user's.
pub(super) fn standing(claim: &Claim, inputs: &Inputs<'_>, row: &Judgement) -> Option<Standing> {
    let stands = row.bound.is_some() && row.verdict != Verdict::Refuted;
    if !stands || inputs.observed.evidence.refuted_proofs().next().is_some() {
        return None;
    }

    let bounded = bounded(claim, inputs)?;
    let is_of_each_sample =
        bounded != Bounded::MeanGap && inputs.of(&claim.right).any(Input::is_sample);
    let [low, value, high] = if is_of_each_sample {
        mean_over_samples(&claim.right, inputs)?
    } else {
        high_ends(&claim.right, inputs)
    };

    let needs_no_population = |name: &String| match inputs.get(name).role {
        Role::Constant => !OF_THE_POPULATION.contains(&name.as_str()),
        Role::Sample(_) => is_of_each_sample && OF_THE_SAMPLE_ALONE.contains(&name.as_str()),
        // An enumeration finds a worst case from the population.
        Role::WorstCase { .. } => !inputs.observed.is_enumerated(),
        _ => false,
    };

    (!value.is_nan()).then(|| Standing {
        bounded,
        theory: (claim.form != Form::User).then(|| claim.theory.unwrap_or(Theory::Stability)),
        is_of_the_atlas: claim.theory.is_some(),
        value,
        interval: Interval::new(low.min(value), high.max(value)),
        is_from_one_sample: claim.right.names().iter().all(needs_no_population),
    })
}

/// What the claim's left side is, if it is something that bounds are ranked on.
fn bounded(claim: &Claim, inputs: &Inputs<'_>) -> Option<Bounded> {
    let is_single = inputs.observed.evidence.constants.get(names::HYPOTHESES) == Some(1.0);
    let is_gap = |name: &str| {
        let name = name.strip_prefix("mean_").unwrap_or(name);
        name == names::GAP_SUP || (is_single && name == names::GAP_ERM)
    };
    let right = claim.right.plain_names();

    let left = claim.left.as_name().or(claim.left.as_size_of_name())?;
    match &claim.statement {
        Statement::Mean => {
            let averaged = claim.left.mean_of_name(left).unwrap_or(left);
            let is_circular =
                |name: &&str| is_gap(name) || (is_single && THE_GAP_AGAIN.contains(name));
            // A bound on one side says nothing of the size of a negative mean.
            let is_size = inputs.value(&claim.left, Estimate).low >= 0.0;
            (is_gap(averaged) && is_size && !right.iter().any(is_circular))
                .then_some(Bounded::MeanGap)
        }
        Statement::Tail(level) if level.as_name() == Some(names::DELTA) => {
            let is_proved = claim.guarantees || claim.theory.is_some() || claim.form == Form::User;
            let is_own_gap = |name: &str| is_gap(name) && inputs.get(name).is_sample();
            if claim.theory == Some(Theory::Compression) {
                return Some(Bounded::CompressedRisk);
            }
            (is_proved && is_own_gap(left) && !right.into_iter().any(is_own_gap))
                .then_some(Bounded::GapTail)
        }
        _ => None,
    }
}

/// The lower limit, the estimate and the upper limit of an input's upper end.
fn upper_ends(input: &Input<'_>, inputs: &Inputs<'_>) -> [f64; 3] {
    let evidence = inputs.observed.evidence;
    let limits = |series: Series<'_>| {
        let [_, upper] = evidence.mean_of(series)?;
        let ((low, high), _) = evidence.scheme.interval(upper, series);
        Some([low, upper.mean, high])
    };

    match input.role {
        Role::Constant | Role::WorstCase { .. } => [input.at(DistributionFree).high; 3],
        _ => input.series().and_then(limits).unwrap_or_else(|| {
            let firm = input.at(DistributionFree);
            [firm.low, input.at(Estimate).high, firm.high]
        }),
    }
}

/// The same of a formula of the cell's summary.
fn high_ends(bound: &Formula, inputs: &Inputs<'_>) -> [f64; 3] {
    let ends: Vec<(f64, [f64; 3])> =
        inputs.of(bound).map(|input| (input.at(Estimate).low, upper_ends(input, inputs))).collect();
    // A bound may fall with an input, so each keeps its lower end.
    std::array::from_fn(|index| {
        let reach =
            |&(low, highs): &(f64, [f64; 3])| Interval::new(low.min(highs[index]), highs[index]);
        bound.evaluate_at(&ends.iter().map(reach).collect::<Vec<_>>()).high
    })
}

/// The same of the mean of a formula that each sample has.
fn mean_over_samples(bound: &Formula, inputs: &Inputs<'_>) -> Option<[f64; 3]> {
    let fixed: Vec<Interval> = inputs
        .of(bound)
        .map(|input| {
            let [_, high, _] = upper_ends(input, inputs);
            Interval::new(input.at(Estimate).low.min(high), high)
        })
        .collect();

    let at = |&trial: &usize| {
        let own = |(input, fixed): (&Input<'_>, &Interval)| {
            if input.is_sample() { input.in_trial(trial, Estimate) } else { *fixed }
        };
        bound.evaluate_at(&inputs.of(bound).zip(&fixed).map(own).collect::<Vec<_>>()).high
    };
    let values: Vec<f64> = inputs.observed.trials.iter().map(at).collect();

    let mean = inputs.observed.evidence.scheme.moments(values.into_iter())?;
    let margin = mean.margin(0.025);
    Some([mean.mean - margin, mean.mean, mean.mean + margin])
}
