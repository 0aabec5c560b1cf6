//! Bounds on the risk of one fit, from rows that played no part in it.

use itertools::Itertools;
use rand::RngExt;
use stabilab_estimator::statistics::rate_limits;
use stabilab_sampler::{Purpose, Row, stream};

use crate::interval::mean;
use crate::limits::{MOST_ERRORS, betting_limit, bounding_rank};
use crate::{Metric, Predictions, Task};

/// The chance that any certificate of an assessment, or of a certification, is wrong.
pub const DELTA: f64 = 0.05;

/// What a certificate bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certified {
    /// The error rate.
    ErrorRate,
    /// From below, the share of one class's rows that get that class.
    Found {
        /// Its place among the classes.
        class: usize,
    },
    /// The size that 90 % of the errors stay within.
    MostErrors,
    /// The RMSE, if no error counts as more than the range of the fitted labels.
    CappedRmse {
        /// That range.
        cap: f64,
    },
}

impl Certified {
    /// The metric that it is, if it is one.
    pub fn metric(self, task: &Task) -> Option<Metric> {
        match self {
            Self::ErrorRate => Some(Metric::ErrorRate),
            Self::Found { class: 0 } if task.positive().is_some() => Some(Metric::Specificity),
            Self::Found { .. } => Some(Metric::Sensitivity),
            Self::MostErrors | Self::CappedRmse { .. } => None,
        }
    }

    /// The word that files use.
    pub fn name(self, task: &Task) -> &'static str {
        match self {
            Self::MostErrors => "error_q90",
            _ => self.metric(task).unwrap_or(Metric::Rmse).name(),
        }
    }

    /// The class that it is about, if any.
    pub fn class(self) -> Option<usize> {
        match self {
            Self::Found { class } => Some(class),
            _ => None,
        }
    }

    /// The most that one error counts as, if there is a limit.
    pub fn cap(self) -> Option<f64> {
        match self {
            Self::CappedRmse { cap } => Some(cap),
            _ => None,
        }
    }
}

/// If the groups are independent draws, then with probability at least 1 − `delta` the fit's true
/// value, with each group counting alike, is no worse than `bound`.
#[derive(Clone, Debug)]
pub struct Certificate {
    /// What it bounds.
    pub certified: Certified,
    /// How many rows it was scored on: for one class, the rows of that class.
    pub n_test: usize,
    /// Its value there. It is NaN if there are none.
    pub observed: f64,
    /// The constant's value there.
    pub of_constant: f64,
    /// The bound.
    pub bound: f64,
    /// Its own chance of failing.
    pub delta: f64,
    /// How many of the scored errors were above the cap.
    pub capped: usize,
}

/// A fit's predictions, and the rows that it has not seen.
pub(crate) struct HeldOut<'a> {
    pub(crate) task: &'a Task,
    /// The rows of each group. The order of the groups must not depend on their values.
    pub(crate) groups: Vec<&'a [Row]>,
    pub(crate) predictions: &'a Predictions,
    pub(crate) of_constant: &'a Predictions,
    /// For amounts, a limit on an error that those rows had no part in.
    pub(crate) cap: Option<f64>,
    pub(crate) seed: u64,
}

impl HeldOut<'_> {
    /// All its certificates, which share `delta`.
    pub(crate) fn certificates(&self, delta: f64) -> Vec<Certificate> {
        let shares = self.shares(delta).into_iter();
        shares.map(|(certified, delta)| self.certificate(certified, delta)).collect()
    }

    /// What is bounded, each with its δ. That depends on no label and no prediction of these rows.
    fn shares(&self, delta: f64) -> Vec<(Certified, f64)> {
        let classes = self.task.classes.len();
        if classes > 0 {
            // Of two classes, the positive one comes first.
            let order = (0..classes).map(|place| if classes == 2 { 1 - place } else { place });
            let each = delta / 2.0 / classes as f64;
            let of_classes = order.map(|class| (Certified::Found { class }, each));
            return [(Certified::ErrorRate, delta / 2.0)].into_iter().chain(of_classes).collect();
        }

        let capped = self.cap.map(|cap| Certified::CappedRmse { cap });
        let shared = if capped.is_some() { delta / 2.0 } else { delta };
        match bounding_rank(self.groups.len(), shared) {
            Some(_) => {
                [Certified::MostErrors].into_iter().chain(capped).map(|of| (of, shared)).collect()
            }
            None => capped.map(|of| (of, delta)).into_iter().collect(),
        }
    }

    fn certificate(&self, certified: Certified, delta: f64) -> Certificate {
        let errors = self.errors(certified, self.predictions);
        let errors_of_constant = self.errors(certified, self.of_constant);
        let (observed, bound) = self.measure(certified, &errors, delta);
        let is_capped = |&&error: &&f64| certified.cap().is_some_and(|cap| error > cap);

        Certificate {
            certified,
            n_test: errors.iter().map(Vec::len).sum(),
            observed,
            of_constant: self.measure(certified, &errors_of_constant, delta).0,
            bound,
            delta,
            capped: errors.iter().flatten().filter(is_capped).count(),
        }
    }

    /// The sizes of the errors in each group that has any of the rows which the bound is about.
    fn errors(&self, certified: Certified, predictions: &Predictions) -> Vec<Vec<f64>> {
        let task = self.task;
        let counts = |row: &&Row| certified.class().is_none_or(|of| task.label(**row) == of as f64);
        let error = |&row: &Row| {
            let distance = (predictions.decision(row.index()) - task.label(row)).abs();
            if task.has_classes() { f64::from(distance > 0.0) } else { distance }
        };

        let of_group = |rows: &&[Row]| rows.iter().filter(counts).map(error).collect_vec();
        self.groups.iter().map(of_group).filter(|errors| !errors.is_empty()).collect()
    }

    /// The observed value and its bound.
    fn measure(&self, certified: Certified, errors: &[Vec<f64>], delta: f64) -> (f64, f64) {
        match certified {
            Certified::ErrorRate => self.rate(errors, delta),
            Certified::Found { .. } => {
                let (missed, at_most) = self.rate(errors, delta);
                (1.0 - missed, 1.0 - at_most)
            }
            Certified::MostErrors => self.most_errors(errors, delta),
            Certified::CappedRmse { cap } => {
                let loss = |own: &Vec<f64>| mean(own.iter().map(|of| (of / cap).min(1.0).powi(2)));
                let losses = errors.iter().map(loss).collect_vec();
                let observed = mean(losses.iter().copied());
                (cap * observed.sqrt(), cap * betting_limit(&losses, delta).sqrt())
            }
        }
    }

    /// The mean over groups of the share of mistakes, and its upper limit.
    fn rate(&self, mistakes: &[Vec<f64>], delta: f64) -> (f64, f64) {
        let shares = mistakes.iter().map(|own| mean(own.iter().copied())).collect_vec();
        let total: f64 = shares.iter().sum();
        let limit = if self.task.has_groups() {
            betting_limit(&shares, delta)
        } else {
            rate_limits(total as usize, shares.len(), delta).1
        };
        (total / shares.len() as f64, limit)
    }

    fn most_errors(&self, errors: &[Vec<f64>], delta: f64) -> (f64, f64) {
        // One row of each group, drawn at random, gives independent errors.
        let mut stream = stream(self.seed, Purpose::Sample, 0, 0);
        let drawn = errors.iter().map(|own| own[stream.random_range(0..own.len() as u32) as usize]);
        let sorted = drawn.sorted_by(f64::total_cmp).collect_vec();

        let observed = sorted[(MOST_ERRORS * sorted.len() as f64).ceil() as usize - 1];
        let rank = bounding_rank(sorted.len(), delta);
        (observed, rank.map_or(f64::INFINITY, |rank| sorted[rank - 1]))
    }
}

impl Certificate {
    /// Whether it guarantees better than the constant had.
    pub fn beats_constant(&self) -> bool {
        match self.certified {
            Certified::Found { .. } => self.bound > self.of_constant,
            _ => self.bound < self.of_constant,
        }
    }
}
