//! `E[…]`, `Var[…]` and `P[…]`, formed from the trials.
//!
//! What is uncertain within the brackets enters each trial as its interval. The limits of a mean
//! only widen with that, so they keep their promise.

use stabilab_estimator::statistics::ROUNDING;
use stabilab_formula::{Comparison, Moment};

use super::Reason;
use super::event::Event;
use super::excess::Excess;
use super::inputs::{Input, Inputs, Role};
use super::wide_moments::WideDraws;
use crate::observed::Allowance::{self, DistributionFree, Estimate};
use crate::observed::Limits;
use crate::within::TailEvent;
use crate::{Claim, Formula, Interval};

/// Forms the claim's moments from the other inputs as they now are.
pub(super) fn form<'a>(claim: &'a Claim, inputs: &mut Inputs<'a>) -> Result<(), Reason> {
    for (name, moment) in claim.moments() {
        inputs.set(name, measure(name, moment, inputs)?);
    }
    Ok(())
}

fn measure<'a>(name: &str, moment: &'a Moment, inputs: &Inputs<'_>) -> Result<Input<'a>, Reason> {
    let found = match moment {
        Moment::Mean(of) => mean(of, inputs),
        Moment::Variance(_)
            if inputs.observed.trials.len() < 2 && !inputs.observed.is_enumerated() =>
        {
            return Err(Reason::TooFewValues(name.to_owned()));
        }
        Moment::Variance(of) => variance(of, inputs),
        Moment::Probability(event) => {
            match TailEvent::of(event, &|name| inputs.observed.evidence.quantity(name)) {
                Some(event) => recorded_tail(&event, inputs),
                None => probability(event, inputs),
            }
        }
    };

    if let Some(found) = found.filter(|found| found.rounding.is_finite()) {
        return Ok(found);
    }

    // A value may only have been too large for a float.
    let widely = match moment {
        Moment::Mean(of) => WideDraws::of(of, inputs).map(|draws| draws.mean()),
        Moment::Variance(of) => WideDraws::of(of, inputs).map(|draws| draws.variance()),
        Moment::Probability(_) => None,
    };
    match widely {
        Some(widely) => widely.ok_or_else(|| Reason::TooLarge(name.to_owned())),
        None => found.ok_or_else(|| Reason::NoValueAtSomeSample(name.to_owned())),
    }
}

fn for_each_allowance(limit: impl Fn(Allowance) -> Option<Interval>) -> Option<Limits> {
    let [estimate, approximate, firm] = Allowance::ALL.map(limit);
    Some([estimate?, approximate?, firm?])
}

/// The formula in each trial, with how far rounding can move it. `None` unless each has a value.
fn draws(of: &Formula, inputs: &Inputs<'_>) -> Option<Vec<Excess>> {
    let all = inputs.excess_by_trial(&of.terms(), Estimate)?;
    let has_a_value = |at: &Excess| at.plain.as_point().is_none_or(f64::is_finite);
    all.iter().all(has_a_value).then_some(all)
}

/// The mean of an allowance for rounding, which may be infinite.
fn mean_rounding(values: impl Iterator<Item = f64> + Clone, inputs: &Inputs<'_>) -> Option<f64> {
    let limits = inputs.observed.mean_limits(values.map(Interval::point), Interval::ANY)?;
    Some(limits[Estimate as usize].high)
}

fn mean<'a>(of: &'a Formula, inputs: &Inputs<'_>) -> Option<Input<'a>> {
    let rounding = mean_rounding(draws(of, inputs)?.iter().map(|at| at.rounding()), inputs)?;
    let (_, range) = inputs.terms_of_mean(of, DistributionFree);
    let limits = for_each_allowance(|allowance| {
        let (values, _) = inputs.terms_of_mean(of, allowance);
        let own = inputs.observed.mean_limits(values.iter().copied(), range)?[allowance as usize];
        // The mean of a stable value can have narrower limits than its range gives.
        let has_its_means = allowance == DistributionFree && inputs.is_linear(of);
        Some(if has_its_means { own.narrowed_by(inputs.value(of, allowance)) } else { own })
    })?;
    Some(Input { role: Role::MeanOf(of), limits, range, rounding })
}

fn variance<'a>(of: &Formula, inputs: &Inputs<'_>) -> Option<Input<'a>> {
    let observed = &inputs.observed;
    let centre = mean(of, inputs)?;
    let whole = inputs.range(of);
    let squared = |value: Interval| value.abs().rising(|end| end * end);
    let widest = (whole.high - whole.low).powi(2);
    let count = observed.trials.len() as f64;
    let unbiased =
        Interval::point(if observed.is_enumerated() { 1.0 } else { count / (count - 1.0) });

    let about_the_mean = |allowance: Allowance| {
        let values = inputs.by_trial(of, allowance);
        let own = observed.mean_limits(values.iter().copied(), whole)?[Estimate as usize];
        let squares = values.iter().map(|&value| unbiased * squared(value - own));
        Some(observed.mean_limits(squares, Interval::new(0.0, widest))?[allowance as usize])
    };

    let mut limits = for_each_allowance(about_the_mean)?;
    if !observed.is_enumerated() {
        // Squares about the trials' own mean are not independent. Half the squared difference of
        // two trials is, and has the variance as its mean.
        let values = inputs.by_trial(of, DistributionFree);
        let halves =
            values.chunks_exact(2).map(|pair| squared(pair[0] - pair[1]) / Interval::point(2.0));
        let [.., paired] = observed.mean_limits(halves, Interval::new(0.0, widest / 2.0))?;
        let [estimate, approximate, _] = limits;
        let firm = paired.rising(|end| end.min(widest / 4.0)).hull(estimate);
        let within = Interval::new(approximate.low.max(firm.low), approximate.high.min(firm.high));
        limits = [estimate, within, firm];
    }

    let rounding = |at: &Excess| {
        let distance = (at.plain - centre.at(Estimate)).abs().high;
        let room = at.rounding() + centre.rounding;
        (2.0 * distance + room) * room
    };
    let rounding = mean_rounding(draws(of, inputs)?.iter().map(rounding), inputs)?;
    Some(Input { role: Role::Derived, limits, range: Interval::new(0.0, widest / 4.0), rounding })
}

fn probability<'a>(comparison: &Comparison, inputs: &Inputs<'_>) -> Option<Input<'a>> {
    let event = Event::of(comparison, inputs).with_narrow_ties();
    let limits = for_each_allowance(|allowance| {
        let [surely, possibly] = event.rates(allowance)?;
        Some(match allowance {
            Estimate => Interval::new(surely.share, possibly.share),
            _ => Interval::new(surely.limits.low, possibly.limits.high),
        })
    })?;
    // Probabilities are sums of products, so their rounding is relative.
    let rounding = ROUNDING * limits[Estimate as usize].high;
    Some(Input { role: Role::Derived, limits, range: Interval::new(0.0, 1.0), rounding })
}

/// A probability from a tail that is recorded at some steps. Between two steps it is a bracket.
fn recorded_tail<'a>(event: &TailEvent<'_>, inputs: &Inputs<'_>) -> Option<Input<'a>> {
    /// A threshold this near a step is that step.
    const SAME: f64 = 1e-12;
    let observed = &inputs.observed;
    let threshold = Some(inputs.value(event.threshold, Estimate)).filter(|t| t.is_defined())?;
    let steps = observed.evidence.numbered_series(event.prefix);

    // Each column holds the share above its step, so it leaves out a tie there.
    let tie = if event.upper_has_tie { -SAME } else { SAME };
    let before = steps.iter().rfind(|(step, _)| *step <= threshold.low + tie);
    let after = steps.iter().find(|(step, _)| *step >= threshold.high - SAME);
    let most = before.map_or(Some([Interval::point(1.0); 3]), |step| observed.mean_of(step.1))?;
    let least = after.map_or(Some([Interval::point(0.0); 3]), |step| observed.mean_of(step.1))?;

    let limits = std::array::from_fn(|allowance| {
        let upper = Interval::new(least[allowance].low, most[allowance].high);
        if event.is_upper { upper } else { Interval::point(1.0) - upper }
    });
    let rounding = ROUNDING * limits[Estimate as usize].high;
    Some(Input { role: Role::Derived, limits, range: Interval::new(0.0, 1.0), rounding })
}
