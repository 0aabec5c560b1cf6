//! How each row's prediction varies between refits, and how much the row itself moves it.
//!
//! Both come from fits on halves of the table. A fit on a random half varies about as much as one on
//! a bootstrap sample, and repeats no row.

use itertools::{Itertools, izip};
use stabilab_estimator::statistics::{Moments, quantile};
use stabilab_findings::Ranged;

use crate::interval::mean;
use crate::{Fit, Predictions, Schedule, Task};

/// One row. Predictions are probabilities of class 1, or else decisions.
#[derive(Clone, Debug)]
pub struct RowStability {
    /// The mean over the refits that left it out.
    pub prediction: f64,
    /// The 2.5 % and 97.5 % points of those.
    pub range: [f64; 2],
    /// Their standard deviation.
    pub instability: f64,
    /// Their mean distance from `prediction`.
    pub mape: f64,
    /// The standard deviation that the learner's seed alone gives.
    pub seed_noise: f64,
    /// The share of those refits that give it the other class than most do.
    pub flip_rate: Option<f64>,
    /// How far its prediction moves towards its label when it is fitted, on average.
    pub influence: f64,
    /// The standard error of that over the splits.
    pub influence_error: f64,
}

/// Every row of one model. Intervals allow for the splits alone.
#[derive(Clone, Debug)]
pub struct Stability {
    /// The rows of a refit, on average.
    pub n_train: usize,
    /// How many refits left out each row.
    pub refits: usize,
    /// Each row.
    pub rows: Vec<RowStability>,
    /// The root mean square of the rows' instability.
    pub instability: Ranged,
    /// The mean of their flip rates.
    pub flip_rate: Option<Ranged>,
    /// The seed's share of their variance; `None` if they have none.
    pub seed_share: Option<Ranged>,
}

/// The two complementary fits of one halving.
struct Halving<'a> {
    fits: [&'a Predictions; 2],
    /// For each row, which of them left it out.
    unseen_by: Vec<bool>,
}

impl<'a> Halving<'a> {
    fn all(schedule: &Schedule, rows: usize, fits: &[(&Fit, &'a Predictions)]) -> Vec<Self> {
        let halving =
            |((first, one), (_, other)): (&(&Fit, &'a Predictions), &(&Fit, &'a Predictions))| {
                let mut unseen_by = vec![false; rows];
                schedule.training_rows(first).iter().for_each(|row| unseen_by[row.index()] = true);
                Self { fits: [one, other], unseen_by }
            };
        fits.iter().tuples().map(halving).collect()
    }

    fn without(&self, row: usize) -> &Predictions {
        self.fits[usize::from(self.unseen_by[row])]
    }

    fn unseen(&self, row: usize) -> f64 {
        self.without(row).values()[row]
    }

    fn fitted(&self, row: usize) -> f64 {
        self.fits[usize::from(!self.unseen_by[row])].values()[row]
    }
}

fn moments(values: impl Iterator<Item = f64> + Clone) -> Moments {
    Moments::of(values, None).expect("a schedule has halvings, and predictions are numbers")
}

/// The mean of one value for each halving, none of them negative.
fn ranged(values: impl Iterator<Item = f64> + Clone) -> Ranged {
    let moments = moments(values);
    let value = moments.mean;
    let margin = moments.margin(0.025);
    Ranged { value, low: (value - margin).max(0.0), high: value + margin }
}

/// The refits of one model on halves of the rows.
struct Refits<'a> {
    task: &'a Task,
    halvings: Vec<Halving<'a>>,
    /// The first of those again, with another seed for the learner.
    twins: Vec<Halving<'a>>,
}

impl Refits<'_> {
    /// The share of the refits without this row that give it the positive class.
    fn vote(&self, row: usize) -> f64 {
        mean(self.halvings.iter().map(|of| of.without(row).decisions[row]))
    }

    fn row(&self, row: usize, vote: f64) -> RowStability {
        let Self { task, halvings, twins } = self;
        let unseen = || halvings.iter().map(move |of| of.unseen(row));
        let Moments { mean: prediction, std_error, .. } = moments(unseen());

        // Influence counts as positive where fitting the row pulls the prediction towards its label.
        let away = if task.has_classes() { 0.5 } else { prediction };
        let direction = (task.labels[row] - away).signum();
        let pull = moments(halvings.iter().map(|of| direction * (of.fitted(row) - of.unseen(row))));
        let seed_variances =
            izip!(halvings, twins).map(|(one, twin)| seed_variance(row, one, twin));

        RowStability {
            prediction,
            range: [0.025, 0.975]
                .map(|level| quantile(unseen(), None, level).unwrap_or(prediction)),
            instability: std_error * (halvings.len() as f64).sqrt(),
            mape: mean(unseen().map(|value| (value - prediction).abs())),
            seed_noise: mean(seed_variances).sqrt(),
            flip_rate: task.has_classes().then(|| vote.min(1.0 - vote)),
            // Adding 0 turns −0 into 0.
            influence: pull.mean + 0.0,
            influence_error: pull.std_error,
        }
    }
}

/// Two fits that differ only in their seed differ by twice the seed's variance, on average.
fn seed_variance(row: usize, one: &Halving, twin: &Halving) -> f64 {
    (one.unseen(row) - twin.unseen(row)).powi(2) / 2.0
}

impl Stability {
    /// From the scored and the reseeded halves, each in the schedule's order.
    pub(crate) fn new(
        task: &Task,
        schedule: &Schedule,
        [scored, reseeded]: [&[(&Fit, &Predictions)]; 2],
    ) -> Self {
        let count = task.labels.len();
        let refits = Refits {
            task,
            halvings: Halving::all(schedule, count, scored),
            twins: Halving::all(schedule, count, reseeded),
        };
        let votes = (0..count).map(|row| refits.vote(row)).collect_vec();
        let rows = (0..count).map(|row| refits.row(row, votes[row])).collect_vec();

        // Each figure is a mean of one value for each halving, and those give it its interval.
        let Refits { halvings, twins, .. } = &refits;
        let over_rows = |term: &dyn Fn(usize) -> f64| mean((0..count).map(term));
        let unbiased = halvings.len() as f64 / (halvings.len() - 1) as f64;
        let squares = |of: &Halving| {
            unbiased * over_rows(&|row| (of.unseen(row) - rows[row].prediction).powi(2))
        };
        let variance = ranged(halvings.iter().map(squares));

        let flips = |of: &Halving| {
            over_rows(&|row| (of.without(row).decisions[row] - votes[row].round()).abs())
        };
        let share = |(one, twin)| over_rows(&|row| seed_variance(row, one, twin)) / variance.value;

        Self {
            n_train: schedule.rows_at(scored[0].0.size),
            refits: halvings.len(),
            instability: Ranged {
                value: variance.value.sqrt(),
                low: variance.low.sqrt(),
                high: variance.high.sqrt(),
            },
            flip_rate: task.has_classes().then(|| ranged(halvings.iter().map(flips))),
            seed_share: (variance.value > 0.0)
                .then(|| ranged(halvings.iter().zip(twins).map(share))),
            rows,
        }
    }

    /// The indices of the rows, from the most influential.
    pub fn by_influence(&self) -> impl Iterator<Item = usize> {
        (0..self.rows.len())
            .sorted_by(|&a, &b| self.rows[b].influence.total_cmp(&self.rows[a].influence))
    }
}
