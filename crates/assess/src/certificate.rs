//! A bound on the risk of one fit, from rows that played no part in it. `docs/assess.md` has the proofs.

use itertools::Itertools;
use stabilab_estimator::statistics::rate_limits;
use stabilab_sampler::{Groups, Purpose, Row, stream};

use crate::interval::mean;
use crate::{Fit, Metric, Predictions, Schedule, Task, baseline};

/// No bet stakes more than this share of the wealth.
const MOST_STAKED: f64 = 0.9;
/// The share of the errors that [`Certified::MostErrors`] is about.
const MOST_ERRORS: f64 = 0.9;

/// What a certificate bounds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certified {
    /// The error rate.
    ErrorRate,
    /// The RMSE, if no error counts as more than the range of the fitted labels.
    CappedRmse {
        /// That range.
        cap: f64,
    },
    /// The size that 90 % of the errors stay within.
    MostErrors,
}

impl Certified {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::ErrorRate => Metric::ErrorRate.name(),
            Self::CappedRmse { .. } => Metric::Rmse.name(),
            Self::MostErrors => "error_q90",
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
/// value, with each group counting alike, is at most `bound`.
#[derive(Clone, Debug)]
pub struct Certificate {
    /// What it bounds.
    pub certified: Certified,
    /// The rows of the fit.
    pub fitted: Vec<Row>,
    /// How many rows it was scored on.
    pub n_test: usize,
    /// Its value there.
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

impl Certificate {
    /// Those of one fit, which share `delta`. There are none if the fitted amounts are all equal.
    pub(crate) fn all(
        task: &Task,
        schedule: &Schedule,
        (fit, predictions): (&Fit, &Predictions),
        delta: f64,
    ) -> Vec<Self> {
        let fitted = schedule.training_rows(fit);
        let scored = schedule.unseen_rows(fit);
        let groups = scored.chunk_by(|&a, &b| task.groups.of(a) == task.groups.of(b)).collect_vec();
        let labels = fitted.iter().map(|&row| task.label(row));
        let cap = labels.minmax().into_option().map_or(0.0, |(least, most)| most - least);
        let kinds = match () {
            _ if task.has_classes() => vec![Certified::ErrorRate],
            _ if cap == 0.0 => Vec::new(),
            _ if bounding_rank(groups.len(), delta / 2.0).is_none() => {
                vec![Certified::CappedRmse { cap }]
            }
            _ => vec![Certified::CappedRmse { cap }, Certified::MostErrors],
        };
        let delta = delta / kinds.len() as f64;

        let constant = baseline::constant(task, &fitted);
        let errors_of = |predictions: &Predictions| {
            let error = |&row: &Row| (predictions.decisions[row.index()] - task.label(row)).abs();
            groups.iter().map(|rows| rows.iter().map(error).collect_vec()).collect_vec()
        };
        let errors = errors_of(predictions);
        let errors_of_constant = errors_of(&constant);
        let certificate = |certified: Certified| {
            let (observed, bound) = measure(task, certified, &errors, fit.seed, delta);
            let is_capped = |&&error: &&f64| certified.cap().is_some_and(|cap| error > cap);
            Self {
                certified,
                fitted: fitted.clone(),
                n_test: scored.len(),
                observed,
                of_constant: measure(task, certified, &errors_of_constant, fit.seed, delta).0,
                bound,
                delta,
                capped: errors.iter().flatten().filter(is_capped).count(),
            }
        };
        kinds.into_iter().map(certificate).collect()
    }

    /// Whether it guarantees less error than the constant had.
    pub fn beats_constant(&self) -> bool {
        self.bound < self.of_constant
    }
}

/// The observed value and its bound, from the errors of each group.
fn measure(
    task: &Task,
    certified: Certified,
    errors: &[Vec<f64>],
    seed: u64,
    delta: f64,
) -> (f64, f64) {
    let count = errors.len();
    if certified == Certified::MostErrors {
        // One row of each group, drawn at random, gives independent errors.
        let mut stream = stream(seed, Purpose::Sample, 0, 0);
        let drawn =
            errors.iter().map(|own| own[Groups::singles(own.len()).shuffled(&mut stream)[0]]);
        let sorted = drawn.sorted_by(f64::total_cmp).collect_vec();
        let observed = sorted[(MOST_ERRORS * count as f64).ceil() as usize - 1];
        return (
            observed,
            bounding_rank(count, delta).map_or(f64::INFINITY, |rank| sorted[rank - 1]),
        );
    }

    let scale = certified.cap().unwrap_or(1.0);
    let loss = |own: &Vec<f64>| mean(own.iter().map(|error| (error / scale).min(1.0).powi(2)));
    let losses = errors.iter().map(loss).collect_vec();
    let total: f64 = losses.iter().sum();
    let are_coins = certified == Certified::ErrorRate && !task.has_groups();

    let limit = if are_coins {
        rate_limits(total as usize, count, delta).1
    } else {
        betting_limit(&losses, delta)
    };
    let in_units =
        |loss: f64| if certified == Certified::ErrorRate { loss } else { scale * loss.sqrt() };
    (in_units(total / count as f64), in_units(limit))
}

/// The least k for which the k-th smallest of `count` errors is below their 90 % point with
/// probability at most `delta`. That takes k hits in as many draws that each hit with 90 %.
fn bounding_rank(count: usize, delta: f64) -> Option<usize> {
    let least = (MOST_ERRORS * count as f64) as usize;
    (least.max(1)..=count).find(|&rank| rate_limits(rank, count, delta).0 >= MOST_ERRORS)
}

/// An upper limit, wrong with probability at most `delta`, for the mean of independent losses in
/// [0, 1] (Waudby-Smith and Ramdas). Each stake depends on earlier losses only.
fn betting_limit(losses: &[f64], delta: f64) -> f64 {
    let goal = -delta.ln();
    let n = losses.len() as f64;
    let mut total = 0.5;
    let mut squares = 0.25;
    let mut stakes = Vec::new();

    for (seen, loss) in (1..).map(f64::from).zip(losses) {
        let mean = total / seen;
        let variance = squares / seen;
        stakes.push(((1.0 - mean) * (2.0 * goal / (n * variance)).sqrt()).min(MOST_STAKED));
        total += loss;
        squares += (loss - total / (seen + 1.0)).powi(2);
    }

    let log_wealth = |risk: f64| {
        let gain =
            |(stake, loss): (&f64, &f64)| (stake * ((1.0 - loss) / (1.0 - risk) - 1.0)).ln_1p();
        stakes.iter().zip(losses).map(gain).sum::<f64>()
    };
    let mut low = 0.0;
    let mut high = 1.0;
    for _ in 0..50 {
        let middle = (low + high) / 2.0;
        *(if log_wealth(middle) >= goal { &mut high } else { &mut low }) = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both values are from a separate program.
    #[test]
    fn the_limits_have_their_known_values() {
        let losses = (0..200).map(|t| f64::from(t % 10) / 20.0).collect_vec();
        assert!((betting_limit(&losses, 0.05) - 0.25249).abs() < 5e-6);
        assert!((rate_limits(30, 150, 0.05).1 - 0.261347).abs() < 5e-7);
        assert_eq!(betting_limit(&[1.0; 20], 0.05), 1.0);
    }

    /// 0.9²⁹ is the first power below 0.05. Of 100 draws, 96 or more hit with 0.0237, and 95 with 0.0576.
    #[test]
    fn the_ranks_are_those_of_the_binomial_tail() {
        assert_eq!(
            [28, 29, 100].map(|count| bounding_rank(count, 0.05)),
            [None, Some(29), Some(96)]
        );
    }

    #[test]
    fn betting_fails_no_more_often_than_it_may_over_every_sequence() {
        for risk in [0.1f64, 0.3, 0.5, 0.8] {
            let failures = (0..1u32 << 12).filter_map(|bits| {
                let losses = (0..12).map(|place| f64::from(bits >> place & 1)).collect_vec();
                let ones = bits.count_ones() as i32;
                (betting_limit(&losses, 0.2) < risk)
                    .then(|| risk.powi(ones) * (1.0 - risk).powi(12 - ones))
            });
            let chance: f64 = failures.sum();
            assert!(chance <= 0.2 && (chance > 0.0 || risk < 0.2), "{risk}: {chance}");
        }
    }
}
