//! A formula of a figure, in one cell.

use stabilab_bounds::{Formula, Interval, Judgement};
use stabilab_estimator::Basis;
use stabilab_study::{Named, Study};

use crate::slope::standard_error;
use crate::{CellFindings, Ranged};

/// A value with all that is open about it.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub(crate) ranged: Ranged,
    /// The part of that which is sampling error. A witness has none to tell.
    sampling: Option<Interval>,
}

impl Value {
    fn certain(value: f64) -> Self {
        Self::sampled(Ranged { value, low: value, high: value })
    }

    fn sampled(ranged: Ranged) -> Self {
        Self { ranged, sampling: Some(Interval::new(ranged.low, ranged.high)) }
    }

    /// NaN if it has none.
    pub(crate) fn standard_error(self) -> f64 {
        let value = self.ranged.value;
        self.sampling.map_or(f64::NAN, |of| standard_error((value - of.low).max(of.high - value)))
    }
}

impl CellFindings {
    /// The formula at the values of its names. Its range holds every value that their ranges allow.
    pub(crate) fn value_of(&self, study: &Study, formula: &Formula) -> Option<Value> {
        let named = formula.names().iter().map(|name| self.value_of_name(study, name));
        let inputs: Vec<Value> = named.collect::<Option<_>>()?;
        let over = |part: fn(&Value) -> Option<Interval>| {
            let parts: Vec<Interval> = inputs.iter().map(part).collect::<Option<_>>()?;
            Some(formula.evaluate_at(&parts)).filter(|result| result.is_defined())
        };

        let value = over(|input| Some(Interval::point(input.ranged.value)))?.high;
        let Interval { low, high } =
            over(|input| Some(Interval::new(input.ranged.low, input.ranged.high)))?;
        Some(Value { ranged: Ranged { value, low, high }, sampling: over(|input| input.sampling) })
    }

    /// The verdict whose bound a figure draws: of a claim's two forms, the corrected one.
    pub fn drawn_judgement(&self, id: &str) -> Option<&Judgement> {
        self.judgements.iter().rfind(|row| row.claim == id)
    }

    fn value_of_name(&self, study: &Study, name: &str) -> Option<Value> {
        if let Some(number) = study.number_in(&self.plan, name) {
            return Some(Value::certain(number));
        } else if let Some(&moment) = self.moments.get(name) {
            return Some(Value::sampled(moment));
        }

        match study.named(name)? {
            Named::GapQuantile => self.tail.as_ref()?.quantile.map(Value::sampled),
            Named::Bound(id) => {
                let ranged = Ranged::of_bound(self.drawn_judgement(id)?)?;
                let is_certain = ranged.low == ranged.high;
                Some(Value {
                    ranged,
                    sampling: is_certain.then_some(Interval::point(ranged.value)),
                })
            }
            Named::Quantity(name) => {
                let row = self.estimate(name)?;
                let ranged = Ranged::of_estimate(row)?;
                Some(match row.interval {
                    _ if row.basis == Basis::Witness => Value { ranged, sampling: None },
                    Some((low, high)) => Value { ranged, sampling: Some(Interval::new(low, high)) },
                    // One trial says nothing of the spread.
                    None => Value::sampled(Ranged {
                        low: -f64::INFINITY,
                        high: f64::INFINITY,
                        ..ranged
                    }),
                })
            }
        }
    }
}
