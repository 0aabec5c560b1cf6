//! A loss that is given as a formula of the prediction u and the label y.
//!
//! What is stated of it is proved by interval arithmetic, on ever smaller parts of [-1, 1].

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;
use stabilab_formula::{Enclosure, Formula, Interval};
use stabilab_learner::FitError;

/// Values and slopes may pass their limits by this much rounding.
const ROOM: f64 = 1e-10;
/// No part is split below this width.
const FINEST: f64 = 1e-13;
/// The parts that all the labels may take to certify, and that one maximum may take to find.
const MOST_PARTS_TO_CERTIFY: usize = 5_000_000;
const MOST_PARTS_TO_MAXIMISE: usize = 20_000;

/// A formula that has values in [0, 1], and is μ-Lipschitz, for u in [-1, 1].
#[derive(Debug, PartialEq)]
pub struct FormulaLoss {
    formula: Formula,
    /// The place of u among its names.
    along: usize,
    pub(crate) mu: f64,
    /// Whether it only rises or only falls on each side of the label.
    pub(crate) bends_only_at_the_label: bool,
}

/// Why a formula is not taken as a loss.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Flaw {
    /// Its value is outside [0, 1], or is NaN if it has none.
    Value { u: f64, y: f64, value: f64 },
    /// Its slope is above μ.
    Slope { u: f64, y: f64, slope: f64 },
    /// Neither was shown, nor was it ruled out.
    Unsettled { u: f64, y: f64 },
}

impl FormulaLoss {
    /// The loss of a formula that names nothing but u and y, once it is certified at these labels.
    /// That is done once for each set of labels.
    pub fn certified(formula: Formula, mu: f64, labels: &[f64]) -> Result<&'static Self, Flaw> {
        type Proof = Arc<OnceLock<Result<&'static FormulaLoss, Flaw>>>;
        static PROOFS: Mutex<BTreeMap<(String, Vec<u64>), Proof>> = Mutex::new(BTreeMap::new());

        let labels = labels.iter().copied().sorted_by(f64::total_cmp).dedup().collect_vec();
        let numbers = labels.iter().chain([&mu]).map(|number| number.to_bits());
        let key = (formula.to_string(), numbers.collect());
        let proof =
            PROOFS.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default().clone();
        *proof.get_or_init(|| Self::proved(formula, mu, &labels).map(Self::kept))
    }

    fn proved(formula: Formula, mu: f64, labels: &[f64]) -> Result<Self, Flaw> {
        let along = formula.names().iter().take_while(|name| *name != "u").count();
        let mut loss = FormulaLoss { formula, along, mu, bends_only_at_the_label: true };
        let mut budget = MOST_PARTS_TO_CERTIFY + 100 * labels.len();
        for &y in labels {
            loss.certify(Interval::new(-1.0, y), y, &mut budget)?;
            loss.certify(Interval::new(y, 1.0), y, &mut budget)?;
        }
        Ok(loss)
    }

    /// Each is kept for good, so that a loss stays as cheap to copy as the built-in ones are.
    fn kept(self) -> &'static Self {
        static KNOWN: Mutex<Vec<&FormulaLoss>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let place = known.iter().position(|&other| *other == self).unwrap_or_else(|| {
            known.push(Box::leak(Box::new(self)));
            known.len() - 1
        });
        known[place]
    }

    fn inputs(&self, u: Interval, y: f64) -> [Interval; 2] {
        std::array::from_fn(|place| if place == self.along { u } else { Interval::point(y) })
    }

    fn unclipped(&self, u: f64, y: f64) -> f64 {
        self.formula.evaluate_at(&self.inputs(Interval::point(u), y)).low
    }

    /// Only rounding is clipped.
    #[inline(never)]
    pub(crate) fn value(&self, u: f64, y: f64) -> f64 {
        self.unclipped(u.clamp(-1.0, 1.0), y).clamp(0.0, 1.0)
    }

    fn enclose(&self, u: Interval, y: f64) -> Enclosure {
        self.formula.enclose(&self.inputs(u, y), self.along)
    }

    /// Certifies one side of a label.
    fn certify(&mut self, side: Interval, y: f64, budget: &mut usize) -> Result<(), Flaw> {
        let is_within = |value: Interval| value.low >= -ROOM && value.high <= 1.0 + ROOM;
        let direction = (self.unclipped(side.high, y) - self.unclipped(side.low, y)).signum();
        let mut parts = vec![side];

        while let Some(part) = parts.pop() {
            let width = part.high - part.low;
            let middle = part.low.midpoint(part.high);
            let [first, last] = [part.low, part.high].map(|u| match self.unclipped(u, y) {
                value if is_within(Interval::point(value)) => Ok(value),
                value => Err(Flaw::Value { u, y, value }),
            });
            let first = first?;
            let last = last?;
            if width == 0.0 {
                continue;
            } else if (last - first).abs() > self.mu * width * (1.0 + ROOM) + 1e-14 {
                return Err(Flaw::Slope { u: middle, y, slope: (last - first).abs() / width });
            }
            let Enclosure { value, slope } = self.enclose(part, y);
            let along = Interval::point(direction) * slope;
            let from_the_first = Interval::point(first) + slope * Interval::new(0.0, width);
            let is_one_way = slope.low >= -ROOM || slope.high <= ROOM;
            let is_sound = value.is_defined()
                && (is_one_way || is_within(value) || is_within(from_the_first))
                && slope.abs().high <= self.mu * (1.0 + ROOM);
            let is_last = width <= FINEST || *budget == 0;
            if along.low < -ROOM && (is_last || along.high < 0.0) {
                self.bends_only_at_the_label = false;
            }
            if is_sound && (along.low >= -ROOM || !self.bends_only_at_the_label) {
                continue;
            } else if is_last {
                return Err(Flaw::Unsettled { u: middle, y });
            }
            *budget -= 1;
            parts.extend([Interval::new(middle, part.high), Interval::new(part.low, middle)]);
        }
        Ok(())
    }

    /// Adds each place within `range` at which Σ c·ℓ(u, y) over the terms (c, y) may peak. Of a
    /// level stretch, it adds the place nearest `centre`.
    pub(crate) fn peaks(
        &self,
        terms: impl Iterator<Item = (f64, f64)> + Clone,
        range: Interval,
        centre: f64,
        out: &mut Vec<f64>,
    ) -> Result<(), FitError> {
        let level = 1e-12 * self.mu * terms.clone().map(|(c, _)| c.abs()).sum::<f64>();
        let mut parts = vec![range];
        let mut was_rising = false;

        for _ in 0..MOST_PARTS_TO_MAXIMISE {
            let Some(part) = parts.pop() else { return Ok(()) };
            let slopes =
                terms.clone().map(|(c, y)| Interval::point(c) * self.enclose(part, y).slope);
            let slope = slopes.fold(Interval::point(0.0), |sum, slope| sum + slope);
            if slope.abs().high <= level || part.high - part.low <= FINEST {
                out.push(centre.clamp(part.low, part.high));
                was_rising = false;
            } else if slope.low > level || slope.high < -level {
                out.extend((was_rising && slope.high < 0.0).then_some(part.low));
                was_rising = slope.low > 0.0;
            } else {
                let middle = part.low.midpoint(part.high);
                parts.extend([Interval::new(middle, part.high), Interval::new(part.low, middle)]);
            }
        }

        Err(FitError::NoConvergence)
    }

    /// The least of Σ weight·ℓ(u, label) over one u; NaN if that is not found.
    pub(crate) fn least_sum(&self, weights: &[f64], labels: &[f64]) -> f64 {
        let rows = weights.iter().zip(labels).sorted_by(|a, b| a.1.total_cmp(b.1));
        let terms = rows.map(|(&weight, &y)| (-weight, y));
        let terms = terms
            .coalesce(|a, b| if a.1 == b.1 { Ok((a.0 + b.0, a.1)) } else { Err((a, b)) })
            .collect_vec();
        let mut places = vec![-1.0, 1.0];
        let sum = |u: f64| -terms.iter().map(|&(c, y)| c * self.value(u, y)).sum::<f64>();
        let found = self.peaks(terms.iter().copied(), Interval::new(-1.0, 1.0), 0.0, &mut places);
        found.map_or(f64::NAN, |()| places.into_iter().map(sum).fold(1.0, f64::min))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proof_that_is_kept_serves_only_its_own_labels_and_slope() {
        let certified = |mu, labels| {
            FormulaLoss::certified(Formula::parse("abs(u - y)/1.6").unwrap(), mu, labels).is_ok()
        };
        assert!(certified(0.7, &[0.5, -0.5]) && certified(0.7, &[-0.5, 0.5, 0.5]));
        assert!(!certified(0.7, &[0.5, -1.0]) && !certified(0.6, &[0.5, -0.5]));
    }
}
