//! The rows of the summary.

use crate::evidence::SAME;
use crate::{Basis, Evidence, Grounds, Quantity, QuantityKind};

/// One quantity of one cell, with all that is uncertain about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The quantity.
    pub quantity: &'static Quantity,
    /// The estimate; `None` if no trial gave a value.
    pub estimate: Option<f64>,
    /// Its standard error, where sampling has one.
    pub std_error: Option<f64>,
    /// The 95 % sampling interval of the estimate.
    pub interval: Option<(f64, f64)>,
    /// What that interval rests on.
    pub grounds: Option<Grounds>,
    /// The upper end of what stays open apart from sampling. The lower end is the estimate.
    pub upper: Option<f64>,
    /// What the two ends mean.
    pub basis: Basis,
    /// The number of trials that gave a value.
    pub trials: usize,
}

impl Estimate {
    /// All that is open about a mean: its sampling interval, and any bracket above it.
    pub fn reach(&self) -> Option<(f64, f64)> {
        let (low, high) = self.interval?;
        let bracket =
            if self.quantity.is_information { 0.0 } else { self.upper? - self.estimate? };
        Some((low, high + bracket.max(0.0)))
    }

    /// How far the interval reaches from the estimate, on its longer side.
    pub fn margin(&self) -> Option<f64> {
        let value = self.estimate?;
        let (low, high) = self.interval?;
        Some((value - low).max(high - value))
    }
}

impl Evidence {
    /// An estimate of each quantity that the study asks for.
    pub fn estimates(&self) -> Vec<Estimate> {
        self.quantities.iter().map(|quantity| self.estimate(quantity)).collect()
    }

    fn estimate(&self, quantity: &'static Quantity) -> Estimate {
        let values = self.series(quantity.column, None).map_or(&[][..], |series| series.lower);
        let is_worst_case = quantity.kind.is_worst_case();
        let empty = Estimate {
            quantity,
            estimate: None,
            std_error: None,
            interval: None,
            grounds: None,
            upper: None,
            basis: if is_worst_case { Basis::Witness } else { Basis::Mean },
            trials: values.iter().filter(|value| !value.is_nan()).count(),
        };

        let filled = if is_worst_case {
            self.worst_case(quantity, empty.clone())
        } else {
            self.mean(quantity, empty.clone())
        };
        filled.unwrap_or(empty)
    }

    fn worst_case(&self, quantity: &Quantity, row: Estimate) -> Option<Estimate> {
        let found = self.supremum(quantity)?;
        let estimate = Some(found.witness);
        let upper = Some(found.upper);
        let basis = found.basis;
        let row = Estimate { estimate, upper, basis, ..row };
        Some(if basis == Basis::Witness { row } else { without_sampling(row) })
    }

    fn mean(&self, quantity: &Quantity, mut row: Estimate) -> Option<Estimate> {
        let is_exact = self.scheme.is_exact() || quantity.kind == QuantityKind::Constant;
        let series = self.series(quantity.column, None).filter(|_| row.trials > 0)?.as_proved();
        if series.lower.contains(&f64::INFINITY) && self.is_usable() {
            // A value that occurs is infinite, and so is the mean.
            let infinite = Some(f64::INFINITY);
            let row = Estimate { estimate: infinite, upper: infinite, basis: Basis::Exact, ..row };
            return Some(without_sampling(row));
        }

        let [lower, upper] = self.mean_of(series)?;
        let is_open = self.finished_trials().into_iter().any(|trial| {
            let (lower, upper) = series.ends(trial);
            upper - lower > SAME
        });
        let floored = |end: f64| if quantity.is_information { end.max(0.0) } else { end };
        row.estimate = Some(floored(lower.mean));
        row.upper = Some(floored(if is_open { upper.mean } else { lower.mean }));

        row.basis = match () {
            _ if self.is_of_best_found(quantity.name) => Basis::BestFound,
            _ if is_open => Basis::Bracket,
            _ if is_exact => Basis::Exact,
            _ => Basis::Mean,
        };

        if is_exact {
            return Some(without_sampling(row));
        }

        row.std_error = Some(lower.std_error).filter(|error| error.is_finite());
        let ((low, mut high), mut grounds) = self.scheme.interval(lower, series);
        if quantity.is_information {
            let ((_, of_upper), upper_grounds) = self.scheme.interval(upper, series);
            high = of_upper;
            grounds = grounds.max(upper_grounds);
        }

        if row.std_error.is_some() && (high - low).is_finite() {
            row.interval = Some((floored(low), floored(high)));
            row.grounds = Some(grounds);
        }
        Some(row)
    }
}

fn without_sampling(row: Estimate) -> Estimate {
    let interval = row.estimate.map(|value| (value, value));
    Estimate { std_error: Some(0.0), interval, grounds: Some(Grounds::Exact), ..row }
}
