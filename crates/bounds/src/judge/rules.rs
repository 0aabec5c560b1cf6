//! The rule for each kind of statement.

use stabilab_estimator::statistics::quantile;

use super::inputs::Doubt::{Confident, Estimate, Widened};
use super::inputs::{Doubt, Inputs, in_trial};
use super::{Judgement, TOLERANCE, Verdict};
use crate::{Claim, Formula, Interval, Statement};

/// Probabilities that differ by less than this differ by rounding.
const PROBABILITY_ROUNDING: f64 = 1e-12;

pub(super) fn apply(claim: &Claim, inputs: &Inputs<'_>) -> Judgement {
    let mut row =
        Judgement::undecided(claim, Verdict::Inconclusive, String::new(), inputs.trials.len());
    let judged = match &claim.statement {
        Statement::Mean => mean(claim, inputs, &mut row),
        Statement::Tail(level) => tail(claim, level, None, inputs, &mut row),
        Statement::Probability { bound, inclusive } => {
            tail(claim, bound, Some(*inclusive), inputs, &mut row)
        }
        Statement::Cases { per_swap, checked_as } => {
            cases(claim, *per_swap, checked_as.as_ref(), inputs, &mut row)
        }
    };
    let undefined = (
        Verdict::NotApplicable,
        "a side has no value here, as with a root of a negative number".to_owned(),
    );
    (row.verdict, row.note) = judged.unwrap_or(undefined);
    row
}

/// A number to three significant digits.
pub(super) fn brief(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>() {
        _ if value.fract() == 0.0 => count(value),
        Ok(rounded) if rounded.abs() >= 1e-4 => rounded.to_string(),
        _ => format!("{value:.2e}"),
    }
}

fn defined(interval: Interval) -> Option<Interval> {
    interval.is_defined().then_some(interval)
}

/// Only the upper end can refute or guarantee, so only it is widened.
fn bound(formula: &Formula, inputs: &Inputs<'_>) -> Option<Interval> {
    defined(Interval::new(
        inputs.value(formula, Confident).low,
        inputs.value(formula, Widened).high,
    ))
}

fn mean(claim: &Claim, inputs: &Inputs<'_>, row: &mut Judgement) -> Option<(Verdict, String)> {
    let right = bound(&claim.right, inputs)?;
    (row.measured, row.bound) =
        (Some(defined(inputs.value(&claim.left, Estimate))?.low), Some(right));
    let excess = |doubt| defined(paired_difference(claim, inputs, doubt)?);
    let (open, confident, widened) = (excess(Estimate)?, excess(Confident)?, excess(Widened)?);
    let may_be_zero = confident.low <= TOLERANCE && confident.high >= -TOLERANCE;
    Some(if widened.low > TOLERANCE {
        (
            Verdict::Refuted,
            format!("the left side is above the right by at least {}", brief(widened.low)),
        )
    } else if right.low >= inputs.most(&claim.left) {
        (Verdict::Vacuous, String::new())
    } else if may_be_zero && confident.abs().high <= 0.1 * right.low.abs() + TOLERANCE {
        (Verdict::Tight, String::new())
    } else if confident.high < -TOLERANCE {
        (Verdict::Holds, String::new())
    } else {
        let worst_case = claim.names().into_iter().find(|name| {
            let input = inputs.get(name);
            !input.is_mean
                && inputs.evidence.quantity(name).is_some()
                && inputs.constant(name).is_none()
        });
        let mut remedies = Vec::new();
        remedies
            .extend(inputs.evidence.probabilities().is_none().then(|| "more trials".to_owned()));
        remedies.extend(worst_case.map(|name| format!("a witness of {name} nearer its proof")));
        remedies.extend(
            (open.high - open.low > TOLERANCE || remedies.is_empty())
                .then(|| "tighter brackets".to_owned()),
        );
        let (low, high) = (brief(confident.low), brief(confident.high));
        (
            Verdict::Inconclusive,
            format!(
                "left − right is between {low} and {high}; {} could settle it",
                remedies.join(" or ")
            ),
        )
    })
}

/// left − right. Where it is linear in means of the same trials, they are subtracted trial by trial.
fn paired_difference(claim: &Claim, inputs: &Inputs<'_>, doubt: Doubt) -> Option<Interval> {
    let mut terms: Vec<(&str, f64)> = Vec::new();
    let mut rest = Interval::point(0.0);
    for (side, sign) in [(&claim.left, 1.0), (&claim.right, -1.0)] {
        let named = || side.names().iter().map(|name| inputs.get(name));
        let values: Vec<Interval> = named().map(|input| input.intervals[doubt as usize]).collect();
        let (slopes, remainder) =
            side.linear_part(&values, &named().map(|input| input.is_mean).collect::<Vec<_>>());
        rest = rest + Interval::point(sign) * remainder;
        for (name, slope) in side.names().iter().zip(slopes).filter(|(_, slope)| *slope != 0.0) {
            match terms.iter_mut().find(|(known, _)| known == name) {
                Some((_, total)) => *total += sign * slope,
                None => terms.push((name, sign * slope)),
            }
        }
    }
    let terms: Vec<_> = terms
        .iter()
        .filter_map(|&(name, slope)| Some((inputs.get(name).series?, Interval::point(slope))))
        .collect();
    let range = terms
        .iter()
        .map(|(series, slope)| (slope.abs() * Interval::point(series.most - series.least)).high)
        .sum();
    let differences = inputs.trials.iter().map(|&trial| {
        terms.iter().fold(Interval::point(0.0), |total, &(series, slope)| {
            total + slope * in_trial(series, trial)
        })
    });
    Some(inputs.mean_limits(differences, range)?[doubt as usize] + rest)
}

/// With `as_probability`, the row shows the event's rate against the level, and says whether
/// equality belongs to the event.
fn tail(
    claim: &Claim,
    level: &Formula,
    as_probability: Option<bool>,
    inputs: &Inputs<'_>,
    row: &mut Judgement,
) -> Option<(Verdict, String)> {
    let (threshold, level) = (bound(&claim.right, inputs)?, bound(level, inputs)?);
    let margin = if as_probability == Some(true) { -TOLERANCE } else { TOLERANCE };
    let left = |doubt| {
        Some(inputs.by_trial(&claim.left, doubt, false))
            .filter(|values| values.iter().all(|value| value.is_defined()))
    };
    let (_, surely, violations) =
        inputs.rate(left(Widened)?.iter().map(|value| value.low > threshold.high + margin));
    let (_, possibly, doubtful) =
        inputs.rate(left(Confident)?.iter().map(|value| value.high > threshold.low + margin));
    let estimates = left(Estimate)?.into_iter().map(|value| value.low);
    row.violations = Some(violations);
    let shown_level = if level.low < 1.0 { level.low } else { inputs.settings.get("delta")? };
    (row.measured, row.bound) = if as_probability.is_some() {
        let likely = inputs.value(&claim.right, Estimate).high;
        (Some(inputs.rate(estimates.map(|value| value > likely + margin)).0), Some(level))
    } else {
        (quantile(estimates, inputs.evidence.probabilities(), 1.0 - shown_level), Some(threshold))
    };
    let (trials, exact) = (inputs.trials.len(), inputs.evidence.probabilities().is_some());
    Some(if surely.low > level.high + PROBABILITY_ROUNDING {
        let note = format!(
            "exceeded with probability at least {}, where {} is allowed",
            brief(surely.low),
            brief(level.high)
        );
        (Verdict::Refuted, note)
    } else if level.low >= 1.0 {
        (
            Verdict::Vacuous,
            if as_probability.is_some() {
                String::new()
            } else {
                "it may fail with probability 1".to_owned()
            },
        )
    } else if threshold.low + margin >= inputs.most(&claim.left) {
        (Verdict::Vacuous, String::new())
    } else if possibly.high <= level.low + PROBABILITY_ROUNDING {
        (Verdict::Holds, String::new())
    } else if !exact && doubtful == 0 && level.low > 0.0 {
        let needed = (inputs.alpha.ln() / (-level.low).ln_1p()).ceil();
        (
            Verdict::Inconclusive,
            format!(
                "no violation, but it takes {} trials to show a rate below {}",
                count(needed),
                brief(level.low)
            ),
        )
    } else {
        let remedy = if exact { "tighter inputs" } else { "more trials or tighter inputs" };
        (
            Verdict::Inconclusive,
            format!(
                "{violations} to {doubtful} of {trials} trials exceed it; {remedy} could settle it"
            ),
        )
    })
}

/// A count, in powers of ten once it is too long to read.
fn count(value: f64) -> String {
    if value.abs() < 1e9 { value.to_string() } else { format!("{value:.0e}") }
}

fn cases(
    claim: &Claim,
    per_swap: bool,
    checked_as: Option<&(Formula, Formula)>,
    inputs: &Inputs<'_>,
    row: &mut Judgement,
) -> Option<(Verdict, String)> {
    let (left, right) =
        checked_as.map_or((&claim.left, &claim.right), |(left, right)| (left, right));
    let (lefts, rights) =
        (inputs.by_trial(left, Widened, true), inputs.by_trial(right, Widened, false));
    let excess = |index: usize| lefts[index].low - rights[index].high;
    let violations = (0..lefts.len()).filter(|&index| excess(index) > TOLERANCE).count();
    let varies = left.names().iter().all(|name| inputs.get(name).is_mean) && checked_as.is_none();
    let (measured, limit) = if varies {
        // The row shows the case that comes nearest its own bound.
        let nearest = (0..lefts.len()).max_by(|&a, &b| excess(a).total_cmp(&excess(b)))?;
        (lefts[nearest].low, defined(rights[nearest])?)
    } else {
        (inputs.value(&claim.left, Estimate).low, bound(&claim.right, inputs)?)
    };
    (row.measured, row.bound, row.violations) = (Some(measured), Some(limit), Some(violations));
    // A witness is one more case, unless it is only a confidence limit.
    let certain = claim.left.names().iter().all(|name| inputs.get(name).series.is_some());
    let witnessed = if certain { measured } else { inputs.value(&claim.left, Widened).low };
    let swaps = inputs.evidence.constants.get("swaps").filter(|_| per_swap).unwrap_or(1.0);
    let most = inputs.most(&claim.left);
    Some(if violations > 0 {
        (Verdict::Refuted, format!("violated in {violations} of {} trials", lefts.len()))
    } else if witnessed > limit.high + TOLERANCE {
        (Verdict::Refuted, "violated by a witness".to_owned())
    } else if if varies { rights.iter().all(|right| right.low >= most) } else { limit.low >= most }
    {
        (Verdict::Vacuous, String::new())
    } else {
        (Verdict::Holds, format!("no violation in {} cases", count(lefts.len() as f64 * swaps)))
    })
}
