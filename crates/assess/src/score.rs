//! A metric on unseen rows, with an interval that allows for the one table.

use stabilab_findings::Ranged;

use crate::interval::{Spread, margins_from_ends};
use crate::losses::Losses;
use crate::schedule::{HALF, MOST};
use crate::tenths::Tenths;
use crate::{Metric, Task};

/// One metric of one model at one training size.
#[derive(Clone, Debug)]
pub struct Score {
    /// The metric.
    pub metric: Metric,
    /// The rows of a fit, on average.
    pub n_train: usize,
    /// Its value on unseen rows, with an approximate 95 % interval. An open end is infinite.
    pub estimate: Ranged,
    /// Its value on the rows that were fitted.
    pub train: Option<f64>,
    /// That of the estimate.
    pub(crate) variance: f64,
    pub(crate) size: usize,
    pub(crate) tenths: Tenths,
    /// `None` without fits on halves.
    pub(crate) losses: Option<Losses>,
    /// Whether it is the log loss of a model that is sometimes certain, which one row can make infinite.
    pub(crate) is_limitless: bool,
}

impl Score {
    /// This less another model's on the same splits.
    pub fn less(&self, other: &Self, task: &Task) -> Ranged {
        let losses = self.losses.as_ref().zip(other.losses.as_ref()).map(|(a, b)| a.less(b));
        let spread = spread(self.size, &self.tenths.less(&other.tenths), losses.as_ref());
        self.difference(other, spread, task)
    }

    /// This, from cross-validation, less the same model's from the halves.
    pub(crate) fn change_from(&self, halves: &Self, task: &Task) -> Ranged {
        let spread = match self.losses.as_ref().zip(halves.losses.as_ref()) {
            Some((own, before)) => own.change_from(before).spread(Spread::plain(0.0, 1)),
            None => self.tenths.change_from(&halves.tenths),
        };
        self.difference(halves, spread, task)
    }

    fn difference(&self, other: &Self, spread: Spread, task: &Task) -> Ranged {
        let value = self.estimate.value - other.estimate.value;
        let mut interval = spread.about_difference(task, self.metric, value);
        if self.metric.is_trade_off(task) {
            let correlation = self.correlation(other, spread.variance);
            let [down, up] = margins_from_ends(self.estimate, other.estimate, correlation);
            interval.low = interval.low.min(value - down);
            interval.high = interval.high.max(value + up);
        }
        if self.metric.is_rate() {
            interval.low = interval.low.max(-1.0);
            interval.high = interval.high.min(1.0);
        }
        opened(interval, [other.is_limitless, self.is_limitless])
    }

    /// That of the two estimates, if their difference has this variance.
    fn correlation(&self, other: &Self, of_difference: f64) -> f64 {
        let covariance = (self.variance + other.variance - of_difference) / 2.0;
        let scale = (self.variance * other.variance).sqrt();
        if scale > 0.0 { (covariance / scale).clamp(-1.0, 1.0) } else { 0.0 }
    }
}

pub(crate) fn spread(size: usize, tenths: &Tenths, losses: Option<&Losses>) -> Spread {
    // Cross-validation scores every group five times, so other splits would change next to nothing.
    let of_splits = if size == MOST { 0.0 } else { tenths.split_variance() };
    let of_splits = Spread::plain(of_splits, tenths.0.len() - 1);
    let Some(losses) = losses else { return tenths.spread() };
    let mut spread = losses.spread(of_splits);
    // Smaller fits are less stable than the halves show.
    if size < HALF {
        spread.variance = spread.variance.max(tenths.spread().variance);
    }
    spread
}

/// The interval with its lower end open, or its upper one.
pub(crate) fn opened(Ranged { value, low, high }: Ranged, [below, above]: [bool; 2]) -> Ranged {
    Ranged {
        value,
        low: if below { f64::NEG_INFINITY } else { low },
        high: if above { f64::INFINITY } else { high },
    }
}
