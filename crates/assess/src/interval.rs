//! From the spread of an estimate to its approximate 95 % interval.

use stabilab_estimator::statistics::student_quantile;
use stabilab_findings::Ranged;

use crate::{Metric, Task};

/// The error of each end of an interval.
const SIDE: f64 = 0.025;
/// With fewer groups than this carrying the spread of losses that have a long tail, larger ones may
/// not have been drawn. Squares lengthen a tail, so they need more.
const FEWEST_CARRIERS: f64 = 3.0;
const FEWEST_CARRIERS_OF_SQUARES: f64 = 20.0;
const LEAST_FREEDOM_OF_COUNT: usize = 19;
/// How fast an interval widens with the errors' lean, up to the full one. They are fitted to the grid.
const LEAN_RATE: f64 = 5.0;
const LEAN_RATE_OF_SQUARES: f64 = 25.0;
const FULL_LEAN: f64 = 0.5;

/// How an estimate varies from table to table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    pub(crate) variance: f64,
    /// The degrees of freedom of that variance.
    pub(crate) freedom: usize,
    /// That of the estimate.
    pub(crate) skewness: f64,
    /// Whether the losses have a longer tail than normal errors give.
    pub(crate) has_long_tail: bool,
    /// How many groups in effect carry the variance.
    pub(crate) carriers: f64,
    /// How far the errors' skewness exceeds what chance gives.
    pub(crate) lean: f64,
}

impl Spread {
    /// With nothing known of its shape.
    pub(crate) fn plain(variance: f64, freedom: usize) -> Self {
        Self {
            variance,
            freedom,
            skewness: 0.0,
            has_long_tail: false,
            carriers: f64::INFINITY,
            lean: 0.0,
        }
    }

    fn factor(self) -> f64 {
        student_quantile(self.freedom.max(1), SIDE)
    }

    /// Few mistakes make few degrees of freedom, but Wilson's interval allows for that by itself.
    fn for_share(self, task: &Task, metric: Metric) -> Self {
        let is_count = metric.is_rate() && task.timeline.is_none();
        let least = if is_count { LEAST_FREEDOM_OF_COUNT.min(metric.draws(task) - 1) } else { 0 };
        Self { freedom: self.freedom.max(least), ..self }
    }

    /// Whether a few large losses carry it, so that larger ones may not have been drawn.
    fn rests_on_few(self, metric: Metric) -> bool {
        let fewest =
            if metric.is_of_squares() { FEWEST_CARRIERS_OF_SQUARES } else { FEWEST_CARRIERS };
        self.has_long_tail && self.carriers < fewest
    }

    /// The standard errors from the estimate to its lower and upper end. The side of a long tail
    /// gets twice Johnson's correction, since a sample shows less skewness than there is.
    fn reaches(self) -> [f64; 2] {
        let factor = self.factor();
        let shift = self.skewness * (2.0 * factor * factor + 1.0) / 3.0;
        [factor + (-shift).max(0.0), factor + shift.max(0.0)]
    }

    /// What a reach is multiplied by where the errors lean to one side. A small table often lacks
    /// the far errors of a long tail, but still leans towards them.
    fn allowance(self, task: &Task, metric: Metric) -> f64 {
        let rate = if metric.is_of_squares() { LEAN_RATE_OF_SQUARES } else { LEAN_RATE };
        1.0 + rate * self.lean.min(FULL_LEAN) / (task.groups.count() as f64).sqrt()
    }

    /// The interval of a metric at a ratio of its sums: Wilson's for a share, a plain one for a slope,
    /// and otherwise one in the logarithm.
    pub(crate) fn about(self, task: &Task, metric: Metric, ratio: f64) -> Ranged {
        let slope = metric.slope(ratio);
        let std_error = self.variance.sqrt() / slope.abs();
        let ends = if let Some(most) = metric.most(task) {
            let factor = self.for_share(task, metric).factor();
            of_share(task, metric, ratio / most, std_error / most, factor).map(|end| most * end)
        } else if metric == Metric::CalibrationSlope {
            let [down, up] = self.reaches();
            [ratio - down * std_error, ratio + up * std_error]
        } else if ratio > 0.0 {
            // The ratio's long tail is its upper one, whichever way the metric runs.
            let [down, up] = Self { skewness: self.skewness * slope.signum(), ..self }.reaches();
            let stretch = |reach: f64| (reach * std_error / ratio).exp();
            let up = up * self.allowance(task, metric);
            let high = if self.rests_on_few(metric) { f64::INFINITY } else { ratio * stretch(up) };
            [ratio / stretch(down), high]
        } else {
            [ratio; 2]
        };

        let [one, other] = ends.map(|end| metric.value(end));
        Ranged { value: metric.value(ratio), low: one.min(other), high: one.max(other) }
    }

    /// The interval of a difference in a metric.
    pub(crate) fn about_difference(self, task: &Task, metric: Metric, value: f64) -> Ranged {
        // Two models that agree on every row may still differ on rows too rare to have been drawn.
        let least = if metric.is_rate() { unseen_share(task, metric) } else { 0.0 };
        let unit = self.allowance(task, metric) * self.variance.sqrt();
        let mut margins = self.reaches().map(|reach| (reach * unit).max(least));
        if metric.most(task).is_none() && self.rests_on_few(metric) {
            margins[usize::from(self.skewness > 0.0)] = f64::INFINITY;
        }
        Ranged { value, low: value - margins[0], high: value + margins[1] }
    }
}

/// Newcombe's margins, down and up, of one share less another. Unlike a standard error, their own
/// intervals know that a share near 0 or 1 is more likely off towards the middle.
pub(crate) fn margins_from_ends(one: Ranged, other: Ranged, correlation: f64) -> [f64; 2] {
    let margin = |a: f64, b: f64| (a * a + b * b - 2.0 * correlation * a * b).max(0.0).sqrt();
    [
        margin(one.value - one.low, other.high - other.value),
        margin(one.high - one.value, other.value - other.low),
    ]
}

/// How far rows that are too rare to have been drawn may move a rate.
fn unseen_share(task: &Task, metric: Metric) -> f64 {
    -SIDE.ln() / metric.draws(task) as f64
}

fn of_share(task: &Task, metric: Metric, share: f64, std_error: f64, factor: f64) -> [f64; 2] {
    // The independent draws that would be as precise. With no mistake to go by, they are counted.
    let draws = match share * (1.0 - share) {
        spread if spread > 0.0 => spread / (std_error * std_error),
        _ => metric.draws(task) as f64,
    };

    let reaching = |[low, high]: [f64; 2], least: f64| {
        [low.min(share - least).max(0.0), high.max(share + least).min(1.0)]
    };
    match metric {
        // A rare class's few rows may all be alike by chance, so they count for no more than they are.
        // And where all are alike, the halves may still show that other fits would differ.
        Metric::Sensitivity | Metric::Specificity => {
            let rows = task.rows_of_classes()[usize::from(metric == Metric::Sensitivity)];
            let least = if share * (1.0 - share) > 0.0 { 0.0 } else { factor * std_error };
            reaching(wilson(share, draws.min(rows as f64), factor), least)
        }
        // A class in which every row is right, or every row wrong, adds nothing to the spread.
        Metric::BalancedError => reaching(wilson(share, draws, factor), unseen_share(task, metric)),
        _ => wilson(share, draws, factor),
    }
}

fn wilson(share: f64, draws: f64, factor: f64) -> [f64; 2] {
    let pull = factor.powi(2) / draws;
    let margin = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt();
    [-margin, margin].map(|side| ((share + pull / 2.0 + side) / (1.0 + pull)).clamp(0.0, 1.0))
}

pub(crate) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (total, count) =
        values.fold((0.0, 0.0), |(total, count), value| (total + value, count + 1.0));
    total / count
}

pub(crate) fn variance(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    covariance(&values, &values)
}

pub(crate) fn covariance(one: &[f64], other: &[f64]) -> f64 {
    let [a, b] = [one, other].map(|values| mean(values.iter().copied()));
    let products = one.iter().zip(other).map(|(one, other)| (one - a) * (other - b));
    products.sum::<f64>() / (one.len() - 1) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// SciPy's Wilson limits give 0.0524 to 0.3339 for 56 of 70 less 48 of 80.
    #[test]
    fn a_difference_of_independent_shares_has_newcombes_interval() {
        let [one, other] = [(0.8, 70.0), (0.6, 80.0)].map(|(value, draws)| {
            let [low, high] = wilson(value, draws, 1.959964);
            Ranged { value, low, high }
        });
        let [down, up] = margins_from_ends(one, other, 0.0);
        assert!((0.2 - down - 0.0524).abs() < 5e-5 && (0.2 + up - 0.3339).abs() < 5e-5);
    }
}
