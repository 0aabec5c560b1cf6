//! From the predictions of a model's fits to its scores.

use std::sync::Arc;

use itertools::Itertools;
use stabilab_sampler::Row;

use crate::interval::mean;
use crate::losses::{Halving, Losses};
use crate::metric::{LEAST_PROBABILITY, Tally};
use crate::schedule::HALF;
use crate::score::{opened, spread};
use crate::tenths::{Deviation, Tenths};
use crate::{Fit, Metric, Predictions, Schedule, Score, Task};

/// A far-out row that is fitted spoils the predictions of others, by more than the halves show.
/// Amounts with a long tail are taken to be this many times as unstable.
const LONG_TAIL_INSTABILITY: f64 = 3.0;

/// The fits of one size, each with its predictions.
pub(crate) type Stage<'a> = [(&'a Fit, &'a Predictions)];

/// Scores the fits of one model by one metric.
pub(crate) struct Scorer<'a> {
    task: &'a Task,
    schedule: &'a Schedule,
    metric: Metric,
    /// The table's mean label.
    centre: f64,
    halves: Option<Halves>,
    is_limitless: bool,
}

/// What the fits on halves show.
struct Halves {
    /// The pooled ratio of their sums.
    ratio: f64,
    halvings: Arc<Vec<Halving>>,
    has_long_tail: bool,
    lean: f64,
}

impl<'a> Scorer<'a> {
    pub(crate) fn new(
        task: &'a Task,
        schedule: &'a Schedule,
        metric: Metric,
        halves: Option<&Stage<'_>>,
    ) -> Self {
        let centre = task.mean_of_all_labels();
        let is_limitless = halves.is_some_and(|halves| is_limitless(metric, halves));
        let mut scorer = Self { task, schedule, metric, centre, halves: None, is_limitless };
        scorer.halves = halves.and_then(|halves| scorer.halves(halves));
        scorer
    }

    /// `None` if these fits do not give the metric.
    pub(crate) fn score(&self, fits: &Stage<'_>) -> Option<Score> {
        let Self { task, schedule, metric, .. } = *self;
        let size = fits.first()?.0.size;
        let (pooled, tenths) = self.tenths(fits)?;
        let fitted = fits.iter().map(|(fit, of)| self.tally(of, &schedule.training_rows(fit)));
        let fitted = fitted.collect::<Option<Vec<_>>>()?;

        let losses = match &self.halves {
            Some(halves) => {
                Some(self.losses(fits, halves, self.scale(size, pooled, halves.ratio))?)
            }
            None => None,
        };

        let is_limitless = self.is_limitless || is_limitless(metric, fits);
        let estimate = spread(size, &tenths, losses.as_ref()).about(task, metric, pooled);
        Some(Score {
            metric,
            n_train: schedule.rows_at(size),
            estimate: opened(estimate, [false, is_limitless]),
            train: ratio(&fitted).map(|ratio| metric.value(ratio)),
            size,
            tenths,
            losses,
            is_limitless,
        })
    }

    fn tally(&self, predictions: &Predictions, rows: &[Row]) -> Option<Tally> {
        // A level that drifts would make any model's R² look good, so each period has its own.
        let centre =
            if self.task.timeline.is_some() { self.task.mean_label(rows) } else { self.centre };
        self.metric.tally(self.task, centre, predictions, rows)
    }

    /// The ratio of all these sums, and how far each would move the metric if all were like it.
    fn linearised(&self, tallies: &[Tally]) -> Option<(f64, Vec<f64>)> {
        let pooled = ratio(tallies)?;
        let usual = mean(tallies.iter().map(|tally| tally.out_of));
        let slope = self.metric.slope(pooled);
        let moved = tallies.iter().map(|of| slope * (of.total - pooled * of.out_of) / usual);
        Some((pooled, moved.collect()))
    }

    fn tenths(&self, fits: &Stage<'_>) -> Option<(f64, Tenths)> {
        let mut tallies = Vec::new();
        for (fit, predictions) in fits {
            for block in fit.unseen_blocks() {
                tallies.push(self.tally(predictions, self.schedule.block(fit, block))?);
            }
        }

        let (pooled, moved) = self.linearised(&tallies)?;
        let mut moved = moved.into_iter();
        let of_fit = |(fit, _): &(&Fit, _)| {
            let blocks = fit.unseen_blocks().zip(&mut moved);
            blocks.map(|(block, value)| Deviation { repeat: fit.repeat, block, value }).collect()
        };
        Some((pooled, Tenths(fits.iter().map(of_fit).collect())))
    }

    /// The fit's place and the group, and the sums, for each group that each fit leaves out.
    fn group_tallies(&self, fits: &Stage<'_>) -> Option<(Vec<[usize; 2]>, Vec<Tally>)> {
        let mut places = Vec::new();
        let mut tallies = Vec::new();
        for (place, (fit, predictions)) in fits.iter().enumerate() {
            let unseen = self.schedule.unseen_rows(fit);
            let groups = unseen.iter().map(|&row| self.task.groups.of(row)).dedup();
            places.extend(groups.map(|group| [place, group]));
            tallies.extend(self.metric.tally_groups(
                self.task,
                self.centre,
                predictions,
                &unseen,
            )?);
        }
        Some((places, tallies))
    }

    /// A pair of rows changes with either of them, so each moves the AUC by twice its share.
    fn group_losses(&self, tallies: &[Tally]) -> Option<impl Iterator<Item = f64>> {
        let moved = self.linearised(tallies)?.1;
        let factor = self.metric.rows_in_term();
        Some(moved.into_iter().map(move |moved| factor * moved))
    }

    /// How much the losses of fits of this size vary, against those of the halves.
    fn scale(&self, size: usize, pooled: f64, of_halves: f64) -> f64 {
        // More rows steady a fit, but a close decision flips as readily.
        let by_size = (HALF as f64 / size as f64).sqrt();
        let by_size = if self.metric == Metric::ErrorRate { by_size.max(1.0) } else { by_size };
        // Fits that lose less also vary less, as a count's variance falls with its mean.
        let lost = |ratio: f64| if self.metric == Metric::Auc { 1.0 - ratio } else { ratio };
        let by_loss =
            if lost(pooled) < lost(of_halves) { lost(pooled) / lost(of_halves) } else { 1.0 };
        (by_size * by_loss).sqrt()
    }

    fn losses(&self, fits: &Stage<'_>, halves: &Halves, scale: f64) -> Option<Losses> {
        let (places, tallies) = self.group_tallies(fits)?;
        let has_long_tail = halves.has_long_tail || self.has_long_tail(&places, &tallies);
        let is_spoilt = has_long_tail && !self.task.has_classes();
        Some(Losses {
            means: self.by_group(&places, self.group_losses(&tallies)?),
            halvings: halves.halvings.clone(),
            scale: if is_spoilt { scale * LONG_TAIL_INSTABILITY.sqrt() } else { scale },
            has_long_tail,
            lean: halves.lean,
        })
    }

    /// The mean of each group's values, or NaN if it has none.
    fn by_group(&self, places: &[[usize; 2]], values: impl Iterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.task.groups.count()];
        for (&[_, group], value) in places.iter().zip(values) {
            sums[group] = (sums[group].0 + value, sums[group].1 + 1.0);
        }
        sums.into_iter().map(|(total, count)| total / count).collect()
    }

    fn has_long_tail(&self, places: &[[usize; 2]], tallies: &[Tally]) -> bool {
        let totals = self.by_group(places, tallies.iter().map(|tally| tally.total));
        let totals = totals.into_iter().filter(|total| !total.is_nan());
        let usual = mean(totals.clone());
        mean(totals.map(|total| (total / usual).powi(2))) > self.metric.long_tail()
    }

    /// In the schedule's order, the two fits of a halving follow each other.
    fn halves(&self, fits: &Stage<'_>) -> Option<Halves> {
        let count = self.task.groups.count();
        let empty = Halving { losses: vec![0.0; count], is_first: vec![false; count] };
        let mut halvings = vec![empty; fits.len() / 2];
        let (places, tallies) = self.group_tallies(fits)?;
        for (&[place, group], loss) in places.iter().zip(self.group_losses(&tallies)?) {
            halvings[place / 2].losses[group] = loss;
            halvings[place / 2].is_first[group] = place % 2 == 0;
        }
        let has_long_tail = self.has_long_tail(&places, &tallies);
        let lean = if self.task.has_classes() { 0.0 } else { self.lean(fits) };
        Some(Halves { ratio: ratio(&tallies)?, halvings: Arc::new(halvings), has_long_tail, lean })
    }

    /// The size of the skewness of the rows' mean errors, less its standard error if they were normal.
    fn lean(&self, fits: &Stage<'_>) -> f64 {
        let task = self.task;
        // Each row is left out equally often, and skewness has no unit, so sums will do.
        let mut errors = vec![0.0; task.labels.len()];
        for (fit, predictions) in fits {
            for row in self.schedule.unseen_rows(fit) {
                errors[row.index()] += task.label(row) - predictions.decisions[row.index()];
            }
        }

        let groups = task.groups.count() as f64;
        let weights = (0..errors.len()).map(|row| task.weight(Row::new(row))).collect_vec();
        let total: f64 = weights.iter().sum();
        let moment = |centre: f64, power: i32| {
            let terms = errors.iter().zip(&weights);
            terms.map(|(error, weight)| weight * (error - centre).powi(power)).sum::<f64>() / total
        };
        let centre = moment(0.0, 1);
        let skewness = moment(centre, 3) / moment(centre, 2).powf(1.5);
        // Errors that are all equal have no skewness, and `max` passes over that NaN.
        (skewness.abs() - (6.0 / groups).sqrt()).max(0.0)
    }
}

fn is_limitless(metric: Metric, fits: &Stage<'_>) -> bool {
    let mut chances = fits.iter().flat_map(|(_, of)| of.probabilities.iter().flatten());
    metric == Metric::LogLoss && chances.any(|chance| chance.min(1.0 - chance) < LEAST_PROBABILITY)
}

fn ratio(tallies: &[Tally]) -> Option<f64> {
    let Tally { total, out_of } = tallies.iter().copied().sum();
    (out_of > 0.0).then(|| total / out_of)
}
