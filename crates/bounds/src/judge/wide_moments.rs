//! Exact moments of a formula that overflows at some sample.
//!
//! Such a sample may be far too unlikely to matter, or may carry the whole mean, as in
//! E[exp(m·kl)]. So each value meets its probability before either becomes a float.

use stabilab_formula::{Formula, Interval, Wide};

use super::inputs::{Input, Inputs, Role};
use crate::observed::Allowance::DistributionFree;

/// The ends of an exact value differ by no more than this.
const WIDEST_POINT: f64 = 1e-12;
/// What logarithms of up to a million can lose, as a share of a value.
const ARITHMETIC: f64 = 1e-9;

/// The formula at one sample.
struct Draw {
    probability: Wide,
    value: Wide,
    /// The value with each input in turn moved by its rounding, down and up.
    moved: Vec<[Wide; 2]>,
}

/// Every sample's value. `None` unless each is exact, and has its probability.
pub(super) struct WideDraws(Vec<Draw>);

impl WideDraws {
    pub(super) fn of(formula: &Formula, inputs: &Inputs<'_>) -> Option<Self> {
        let ln_probabilities = inputs.observed.evidence.ln_probabilities()?;
        let named: Vec<&Input<'_>> = inputs.of(formula).collect();

        let draw = |&trial: &usize| {
            let point = |input: &&Input<'_>| {
                let Interval { low, high } = input.in_trial(trial, DistributionFree);
                (high - low <= WIDEST_POINT).then_some(low)
            };
            let values: Vec<f64> = named.iter().map(point).collect::<Option<_>>()?;
            let moved = |(place, input): (usize, &&Input<'_>)| {
                [-input.rounding, input.rounding].map(|step| {
                    let mut values = values.clone();
                    values[place] =
                        (values[place] + step).max(input.range.low).min(input.range.high);
                    formula.evaluate_widely(&values)
                })
            };
            let draw = Draw {
                probability: Wide::exp(ln_probabilities[trial]),
                value: formula.evaluate_widely(&values),
                moved: named.iter().enumerate().map(moved).collect(),
            };
            draw.value.is_finite().then_some(draw)
        };
        inputs.observed.trials.iter().map(draw).collect::<Option<_>>().map(Self)
    }

    /// `None` if it is too large for a float.
    pub(super) fn mean<'a>(&self) -> Option<Input<'a>> {
        self.expectation(|value| value, Interval::ANY)
    }

    /// The same.
    pub(super) fn variance<'a>(&self) -> Option<Input<'a>> {
        let mean = Wide::from(self.mean()?.at(DistributionFree).low);
        self.expectation(|value| (value - mean) * (value - mean), Interval::new(0.0, f64::INFINITY))
    }

    fn expectation<'a>(&self, of: impl Fn(Wide) -> Wide, range: Interval) -> Option<Input<'a>> {
        let mut total = 0.0;
        let mut rounding = 0.0;

        for Draw { probability, value, moved } in &self.0 {
            let weighed = |value: Wide| (*probability * of(value)).to_float();
            let term = weighed(*value);
            let change = |ends: &[Wide; 2]| {
                ends.iter().map(|&end| (weighed(end) - term).abs()).fold(0.0, f64::max)
            };
            total += term;
            rounding += ARITHMETIC * term.abs() + moved.iter().map(change).sum::<f64>();
        }

        let limits = [Interval::point(total); 3];
        total.is_finite().then_some(Input { role: Role::Derived, limits, range, rounding })
    }
}
