//! From the predictions of a model's fits to its scores.

use std::sync::Arc;

use itertools::{Itertools, izip};
use stabilab_linalg::vectorised;

use crate::halvings::{Collected, Halvings};
use crate::interval::mean;
use crate::losses::Losses;
use crate::schedule::{HALF, MOST, Split, Stage};
use crate::score::{opened, spread};
use crate::tenths::{Deviation, Tenths};
use crate::terms::{self, LEAST_PROBABILITY, Tallies, Tally};
use crate::{Fit, Metric, Schedule, Score, Task};

/// A far-out row that is fitted spoils the predictions of others, by more than the halves show.
/// Amounts with a long tail are taken to be this many times as unstable.
const LONG_TAIL_INSTABILITY: f64 = 3.0;
/// The same of a trade-off. All that the halves show counts, and not half of it, and somewhat more.
const TRADE_OFF_INSTABILITY: f64 = 2.5;

/// Scores the fits of one model by one metric.
pub(crate) struct Scorer<'a> {
    pub(crate) task: &'a Task,
    pub(crate) schedule: &'a Schedule,
    pub(crate) metric: Metric,
    /// The fits of each size that could be fitted, from the least. The last are the folds.
    pub(crate) stages: &'a [&'a Stage<'a>],
}

/// The sums over the fits of one size.
struct Sums {
    /// Of each unseen block of each fit.
    blocks: Vec<Tally>,
    fitted: Tally,
    /// Each group's mean over the fits that left it out, or NaN if none did.
    groups: Vec<Tally>,
    /// The mean of those, over every time that a group was left out.
    usual: Tally,
}

/// What the fits on halves show.
struct Halves {
    /// The pooled ratio of their sums.
    ratio: f64,
    halvings: Arc<Halvings>,
    has_long_tail: bool,
    lean: f64,
}

impl Scorer<'_> {
    /// At each size whose fits give the metric, from the least.
    pub(crate) fn scores(&self) -> Vec<Score> {
        let of_size = |size| self.stages.iter().copied().find(|fits| fits[0].0.size == size);
        let Some(of_folds) = of_size(MOST).and_then(|folds| self.sums(folds, |_, _| {})) else {
            return Vec::new();
        };
        let centre = of_folds.usual.ratio().unwrap_or(0.0);
        let (mut of_halves, halves) =
            of_size(HALF).and_then(|fits| self.halves(fits, centre)).unzip();

        let is_limitless = self.is_limitless();
        let mut of_folds = Some(of_folds);
        let score = |fits: &&Stage<'_>| {
            let sums = match fits[0].0.size {
                MOST => of_folds.take(),
                _ if !self.metric.ranks() => None,
                HALF => of_halves.take(),
                _ => self.sums(fits, |_, _| {}),
            };
            self.score(fits, &sums?, halves.as_ref(), is_limitless)
        };
        self.stages.iter().filter_map(score).collect()
    }

    fn score(
        &self,
        fits: &Stage<'_>,
        sums: &Sums,
        halves: Option<&Halves>,
        is_limitless: bool,
    ) -> Option<Score> {
        let Self { task, schedule, metric, .. } = *self;
        let size = fits[0].0.size;
        let (pooled, tenths) = self.tenths(fits, &sums.blocks)?;
        let losses = match halves {
            Some(halves) => Some(self.losses(sums, halves, self.scale(size, pooled, halves))?),
            None => None,
        };

        let spread = spread(size, &tenths, losses.as_ref());
        let estimate = spread.about(task, metric, pooled);
        Some(Score {
            metric,
            n_train: schedule.rows_at(size),
            estimate: opened(estimate, [false, is_limitless]),
            train: sums.fitted.ratio().map(|ratio| metric.value(ratio)),
            variance: spread.variance,
            size,
            tenths,
            losses,
            is_limitless,
        })
    }

    /// Shows `visit` the terms of each fit on the way. `None` if the fits do not give the metric.
    fn sums(&self, fits: &Stage<'_>, mut visit: impl FnMut(Split<'_>, &Tallies)) -> Option<Sums> {
        let Self { task, schedule, metric, stages } = *self;
        let mut terms = terms::of(metric, task, schedule, fits, stages.last()?)?;
        let mut tallies = Tallies::new(terms.out_of());
        let mut unseen = [(); 3].map(|()| vec![0.0; task.labels.len()]);
        let mut blocks = Vec::new();
        let mut fitted = Tally::default();

        for (fit, predictions) in fits {
            let split = schedule.split(fit);
            terms.tally(split, predictions, &mut tallies)?;
            blocks.extend(fit.unseen_blocks().map(|block| tallies.blocks[block]));
            fitted += tallies.fitted;
            add_unseen(split, &tallies, &mut unseen);
            visit(split, &tallies);
        }

        let [totals, out_of, times] = unseen;
        let times = self.of_each_group(&times);
        let totals = self.by_group(&totals);
        let out_of = self.by_group(&out_of);
        let all: f64 = times.iter().sum();
        let mean = |total: f64, out_of: f64, times: f64| Tally {
            total: total / times,
            out_of: out_of / times,
        };
        Some(Sums {
            blocks,
            fitted,
            usual: mean(totals.iter().sum(), out_of.iter().sum(), all),
            groups: izip!(totals, out_of, times).map(|(a, b, times)| mean(a, b, times)).collect(),
        })
    }

    /// The sum over each group of a value for each row.
    fn by_group(&self, values: &[f64]) -> Vec<f64> {
        let groups = &self.task.groups;
        if groups.are_single() {
            return values.to_vec();
        }
        let mut sums = vec![0.0; groups.count()];
        izip!(self.task.rows(), values).for_each(|(row, value)| sums[groups.of(row)] += value);
        sums
    }

    /// For each group, a value that all its rows share.
    fn of_each_group<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let groups = &self.task.groups;
        if groups.are_single() {
            return values.to_vec();
        }
        (0..groups.count()).map(|group| values[groups.members(group)[0].index()]).collect()
    }

    /// The ratio of all the blocks' sums, and how far each would move the metric if all were like it.
    fn tenths(&self, fits: &Stage<'_>, blocks: &[Tally]) -> Option<(f64, Tenths)> {
        let all: Tally = blocks.iter().copied().sum();
        let pooled = all.ratio()?;
        let factor = self.metric.slope(pooled) * blocks.len() as f64 / all.out_of;

        let mut moved = blocks.iter().map(|of| factor * (of.total - pooled * of.out_of));
        let of_fit = |(fit, _): &(&Fit, _)| {
            let blocks = fit.unseen_blocks().zip(&mut moved);
            blocks.map(|(block, value)| Deviation { repeat: fit.repeat, block, value }).collect()
        };
        Some((pooled, Tenths(fits.iter().map(of_fit).collect())))
    }

    /// The groups' pooled ratio, and what turns a group's excess over that into the metric's units.
    /// A pair of rows changes with either of them, so each moves the AUC by twice its share.
    fn tangent(&self, sums: &Sums) -> Option<(f64, f64)> {
        let pooled = sums.usual.ratio()?;
        Some((pooled, self.metric.rows_in_term() * self.metric.slope(pooled) / sums.usual.out_of))
    }

    /// How much the losses of fits of this size vary, against those of the halves.
    fn scale(&self, size: usize, pooled: f64, halves: &Halves) -> f64 {
        // More rows steady a fit, but a close decision flips as readily.
        let by_size = (HALF as f64 / size as f64).sqrt();
        let by_size = if self.metric.is_rate() { by_size.max(1.0) } else { by_size };

        if self.metric.is_trade_off(self.task) {
            return (by_size * TRADE_OFF_INSTABILITY).sqrt();
        }

        // Fits that lose less also vary less, as a count's variance falls with its mean.
        let [own, of_halves] = [pooled, halves.ratio].map(|ratio| self.metric.shortfall(ratio));
        let by_loss = if self.metric.ranks() && own < of_halves { own / of_halves } else { 1.0 };
        (by_size * by_loss.max(0.0)).sqrt()
    }

    fn losses(&self, sums: &Sums, halves: &Halves, scale: f64) -> Option<Losses> {
        let (pooled, factor) = self.tangent(sums)?;
        let has_long_tail = halves.has_long_tail || self.has_long_tail(sums);
        let is_spoilt = has_long_tail && !self.task.has_classes();
        let scale = if is_spoilt { scale * LONG_TAIL_INSTABILITY.sqrt() } else { scale };

        Some(Losses {
            means: sums.groups.iter().map(|of| factor * (of.total - pooled * of.out_of)).collect(),
            halvings: vec![(scale, halves.halvings.clone())],
            has_long_tail,
            lean: halves.lean,
        })
    }

    fn has_long_tail(&self, sums: &Sums) -> bool {
        let totals = sums.groups.iter().map(|of| of.total).filter(|total| !total.is_nan());
        let usual = mean(totals.clone());
        mean(totals.map(|total| (total / usual).powi(2))) > self.metric.long_tail()
    }

    /// Their own ratio is not yet known while they are passed over, so losses are measured from
    /// `centre`. That matters only where a row's `out_of` changes with the fit, and then little.
    fn halves(&self, fits: &Stage<'_>, centre: f64) -> Option<(Sums, Halves)> {
        let mut collected = Collected::default();
        let mut losses = vec![0.0; self.task.labels.len()];
        let mut is_second = false;

        // In the schedule's order, the two fits of a halving follow each other.
        let sums = self.sums(fits, |split, tallies| {
            keep_unseen(split, tallies, centre, &mut losses);
            if is_second {
                let of_first = split.are_unseen().map(|is_unseen| !is_unseen).collect_vec();
                collected.push(self.by_group(&losses), self.of_each_group(&of_first));
            }
            is_second = !is_second;
        })?;

        let (ratio, factor) = self.tangent(&sums)?;
        let halves = Halves {
            ratio,
            halvings: Arc::new(collected.finish(factor)),
            has_long_tail: self.has_long_tail(&sums),
            lean: if self.task.has_classes() { 0.0 } else { self.lean(fits) },
        };
        Some((sums, halves))
    }

    /// The size of the skewness of the rows' mean errors, less its standard error if they were normal.
    fn lean(&self, fits: &Stage<'_>) -> f64 {
        let task = self.task;
        // Each row is left out equally often, and skewness has no unit, so sums will do.
        let mut errors = vec![0.0; task.labels.len()];
        for (fit, predictions) in fits {
            let split = self.schedule.split(fit);
            let rows = izip!(&mut errors, &task.labels, split.are_unseen()).enumerate();
            for (row, (error, label, is_unseen)) in rows {
                *error += f64::from(is_unseen) * (label - predictions.decision(row));
            }
        }

        let groups = task.groups.count() as f64;
        let weights = task.rows().map(|row| task.weight(row)).collect_vec();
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

    /// Whether it is the log loss of a model that, at any size, gives some class no chance.
    fn is_limitless(&self) -> bool {
        let least = |chance: f64| match self.task.positive() {
            Some(_) => chance.min(1.0 - chance),
            None => chance,
        };
        let fits = self.stages.iter().copied().flatten();
        let mut chances = fits.flat_map(|(_, of)| of.probabilities.iter().flatten());
        self.metric == Metric::LogLoss && chances.any(|&chance| least(chance) < LEAST_PROBABILITY)
    }
}

/// Adds each unseen row's two terms, and counts it.
fn add_unseen(split: Split<'_>, of: &Tallies, [totals, out_of, times]: &mut [Vec<f64>; 3]) {
    vectorised(
        #[inline(always)]
        || {
            for (sums, terms) in [(totals, &of.totals), (out_of, &of.out_of)] {
                for (sum, &term, is_unseen) in izip!(sums, terms, split.are_unseen()) {
                    *sum += if is_unseen { term } else { 0.0 };
                }
            }
            for (count, is_unseen) in izip!(times, split.are_unseen()) {
                *count += f64::from(is_unseen);
            }
        },
    );
}

/// Sets the loss of each unseen row to its excess over the ratio `centre`.
fn keep_unseen(split: Split<'_>, of: &Tallies, centre: f64, losses: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || {
            for (loss, total, out_of, is_unseen) in
                izip!(losses, &of.totals, &of.out_of, split.are_unseen())
            {
                *loss = if is_unseen { total - centre * out_of } else { *loss };
            }
        },
    );
}
