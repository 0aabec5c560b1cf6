//! How each row's prediction varies between refits, and how much the row itself moves it.
//!
//! Both come from fits on halves of the table. A fit on a random half varies about as much as one on
//! a bootstrap sample, and repeats no row.

use itertools::{Itertools, izip};
use stabilab_estimator::statistics::Moments;
use stabilab_findings::Ranged;
use stabilab_linalg::{greater, lesser};

use crate::interval::mean;
use crate::schedule::{Split, Stage};
use crate::{Fit, Predictions, Schedule, Task};

/// One row. For classes its predictions are the probability of the positive one, or of many classes
/// that of its own. A model without probabilities gives its 0/1 vote instead.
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
    /// The share of those refits that give it another class than the commonest.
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
    /// That of the second.
    split: Split<'a>,
}

impl<'a> Halving<'a> {
    fn all(schedule: &'a Schedule, fits: &Stage<'a>) -> Vec<Self> {
        let halving = |(&(_, one), &(second, other)): (&(&Fit, _), &(&Fit, _))| Self {
            fits: [one, other],
            split: schedule.split(second),
        };
        fits.iter().tuples().map(halving).collect()
    }

    /// The fit that left this row out, and the one that had it.
    fn without_and_with(&self, row: usize) -> [&Predictions; 2] {
        let without = usize::from(self.split.scores(self.split.block_of[row]));
        [self.fits[without], self.fits[1 - without]]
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

/// What each halving says of one row.
#[derive(Default)]
struct Refits {
    unseen: Vec<f64>,
    fitted: Vec<f64>,
    /// The decision of the fit that left it out.
    decisions: Vec<f64>,
    /// Two fits that differ only in their seed differ by twice the seed's variance, on average.
    seed_variances: Vec<f64>,
}

impl Refits {
    /// `twins` are the first of the `halvings` again, with another seed for the learner.
    fn load(&mut self, task: &Task, row: usize, halvings: &[Halving], twins: &[Halving]) {
        let Self { unseen, fitted, decisions, seed_variances } = self;
        [&mut *unseen, fitted, decisions, seed_variances].into_iter().for_each(Vec::clear);

        for [without, with] in halvings.iter().map(|of| of.without_and_with(row)) {
            unseen.push(without.value(task, row));
            fitted.push(with.value(task, row));
            decisions.extend(task.has_classes().then(|| without.decision(row)));
        }
        for (twin, own) in izip!(twins, unseen) {
            let [without, _] = twin.without_and_with(row);
            seed_variances.push((*own - without.value(task, row)).powi(2) / 2.0);
        }
    }

    /// The class that most refits give.
    fn commonest(&self, task: &Task) -> Option<f64> {
        let mut votes = vec![0; task.classes.len()];
        self.decisions.iter().for_each(|&class| votes[class as usize] += 1);
        votes.iter().position_max().map(|class| class as f64)
    }

    fn flips(&self, commonest: f64) -> impl Iterator<Item = f64> {
        self.decisions.iter().map(move |&class| f64::from(class != commonest))
    }

    fn summary(&self, task: &Task, row: usize, commonest: Option<f64>) -> RowStability {
        let unseen = || self.unseen.iter().copied();
        let Moments { mean: prediction, std_error, .. } = moments(unseen());

        // Influence counts as positive where fitting the row pulls the prediction towards its label.
        let direction = match task.classes.len() {
            0 => (task.labels[row] - prediction).signum(),
            2 => 2.0 * task.labels[row] - 1.0,
            _ => 1.0,
        };
        let pull =
            moments(izip!(&self.fitted, unseen()).map(|(with, own)| direction * (with - own)));

        RowStability {
            prediction,
            range: second_from_each_end(&self.unseen),
            instability: std_error * (self.unseen.len() as f64).sqrt(),
            mape: mean(unseen().map(|value| (value - prediction).abs())),
            seed_noise: mean(self.seed_variances.iter().copied()).sqrt(),
            flip_rate: commonest.map(|class| mean(self.flips(class))),
            // Adding 0 turns −0 into 0.
            influence: pull.mean + 0.0,
            influence_error: pull.std_error,
        }
    }
}

/// The 2.5 % and 97.5 % points of 41 to 79 values, such as those of the halvings.
fn second_from_each_end(values: &[f64]) -> [f64; 2] {
    let mut least = [f64::INFINITY; 2];
    let mut most = [f64::NEG_INFINITY; 2];
    for &value in values {
        least = [lesser(least[0], value), lesser(least[1], greater(least[0], value))];
        most = [greater(most[0], value), greater(most[1], lesser(most[0], value))];
    }
    [least[1], most[1]]
}

impl Stability {
    /// From the scored and the reseeded halves, each in the schedule's order.
    pub(crate) fn new(
        task: &Task,
        schedule: &Schedule,
        [scored, reseeded]: [&Stage<'_>; 2],
    ) -> Self {
        let halvings = Halving::all(schedule, scored);
        let twins = Halving::all(schedule, reseeded);

        // Each figure is a mean of one sum for each halving, and those give it its interval.
        let mut squares = vec![0.0; halvings.len()];
        let mut flips = vec![0.0; halvings.len()];
        let mut of_seeds = vec![0.0; twins.len()];
        let mut refits = Refits::default();
        let mut rows = Vec::with_capacity(task.labels.len());

        for row in 0..task.labels.len() {
            refits.load(task, row, &halvings, &twins);
            let commonest = refits.commonest(task);
            let found = refits.summary(task, row, commonest);

            add(&mut squares, refits.unseen.iter().map(|own| (own - found.prediction).powi(2)));
            add(&mut flips, refits.flips(commonest.unwrap_or_default()));
            add(&mut of_seeds, refits.seed_variances.iter().copied());
            rows.push(found);
        }

        let over_rows = |sums: &[f64], factor: f64| {
            ranged(sums.iter().map(|sum| factor * sum / task.labels.len() as f64))
        };
        let variance = over_rows(&squares, halvings.len() as f64 / (halvings.len() - 1) as f64);
        Self {
            n_train: schedule.rows_at(scored[0].0.size),
            refits: halvings.len(),
            instability: Ranged {
                value: variance.value.sqrt(),
                low: variance.low.sqrt(),
                high: variance.high.sqrt(),
            },
            flip_rate: task.has_classes().then(|| over_rows(&flips, 1.0)),
            seed_share: (variance.value > 0.0).then(|| over_rows(&of_seeds, 1.0 / variance.value)),
            rows,
        }
    }

    /// The indices of the rows of each class, from the most influential. Amounts make one list.
    ///
    /// Each row of a rare class weighs more than any of a common one, so one list would hold only those.
    pub fn by_influence(&self, task: &Task) -> Vec<Vec<usize>> {
        let mut lists = vec![Vec::new(); task.classes.len().max(1)];
        let influence = |row: &usize| self.rows[*row].influence;
        for row in (0..self.rows.len()).sorted_by(|a, b| influence(b).total_cmp(&influence(a))) {
            lists[if task.has_classes() { task.labels[row] as usize } else { 0 }].push(row);
        }
        lists
    }
}

fn add(sums: &mut [f64], terms: impl Iterator<Item = f64>) {
    izip!(sums, terms).for_each(|(sum, term)| *sum += term);
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use stabilab_estimator::statistics::quantile;
    use stabilab_sampler::{Purpose, stream};

    use super::*;
    use crate::schedule::HALVINGS;

    #[test]
    fn the_range_is_that_of_the_quantiles() {
        let stream = &mut stream(0, Purpose::Sample, 0, 0);
        for levels in 1..100 {
            let values = (0..HALVINGS).map(|_| stream.random_range(0..levels).into()).collect_vec();
            let plain = [0.025, 0.975].map(|level| quantile(values.iter().copied(), None, level));
            assert_eq!(second_from_each_end(&values).map(Some), plain);
        }
    }
}
