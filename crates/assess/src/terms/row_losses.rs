//! The metrics that are a weighted mean of each row's own loss.

use itertools::{Itertools, izip};
use stabilab_linalg::{greater, ln};

use super::tally::{Tallies, Tally, Terms, zip_with};
use crate::predictions::chance_of;
use crate::schedule::{BLOCKS, Split};
use crate::{Metric, Predictions, Schedule, Task};

/// The log loss takes a probability below this for this, as scikit-learn's does.
pub(crate) const LEAST_PROBABILITY: f64 = f64::EPSILON;

pub(super) struct RowLosses<'a> {
    metric: Metric,
    task: &'a Task,
    weights: Vec<f64>,
    out_of: Vec<f64>,
}

impl<'a> RowLosses<'a> {
    pub(super) fn new(metric: Metric, task: &'a Task, schedule: &Schedule) -> Self {
        let of_class = |class: f64| {
            let weights = izip!(task.weights_within_class(), &task.labels);
            weights.map(|(weight, &label)| if label == class { weight } else { 0.0 }).collect()
        };
        let weights = match metric {
            Metric::Sensitivity => of_class(1.0),
            Metric::Specificity => of_class(0.0),
            _ => task.rows().map(|row| task.weight(row)).collect_vec(),
        };

        let out_of = match metric {
            Metric::R2 => squares_about_mean(task, schedule, &weights),
            _ => weights.clone(),
        };
        Self { metric, task, weights, out_of }
    }

    fn find_totals(&self, of: &Predictions, totals: &mut [f64]) -> Option<()> {
        let task = self.task;
        let rows = Rows { labels: &task.labels, weights: &self.weights, totals };
        let square = |value: f64, label: f64| (value - label) * (value - label);

        match self.metric {
            Metric::Rmse | Metric::R2 => rows.fill(&of.decisions, square),
            Metric::Mae => rows.fill(&of.decisions, |value, label| (value - label).abs()),
            Metric::Brier | Metric::LogLoss if task.has_many_classes() => {
                for (row, (total, weight)) in izip!(rows.totals, rows.weights).enumerate() {
                    let own = of.own_chance(task, row)?;
                    let squares = of.chances(task, row)?.iter().map(|chance| chance * chance);
                    *total = weight
                        * match self.metric {
                            Metric::Brier => squares.sum::<f64>() - own * own + square(own, 1.0),
                            _ => surprise(own),
                        };
                }
            }
            Metric::Brier => rows.fill(of.probabilities.as_ref()?, square),
            Metric::LogLoss => rows.fill(
                of.probabilities.as_ref()?,
                #[inline(always)]
                |chance, label| surprise(chance_of(label, chance)),
            ),
            metric => {
                let counts_hits = metric.is_gain();
                rows.fill(&of.decisions, |class, label| f64::from((class == label) == counts_hits));
            }
        }
        Some(())
    }
}

impl Terms for RowLosses<'_> {
    fn out_of(&self) -> Vec<f64> {
        self.out_of.clone()
    }

    fn tally(&mut self, split: Split<'_>, of: &Predictions, out: &mut Tallies) -> Option<()> {
        self.find_totals(of, &mut out.totals)?;
        out.sum_rows(split);
        Some(())
    }
}

struct Rows<'a> {
    labels: &'a [f64],
    weights: &'a [f64],
    totals: &'a mut [f64],
}

impl Rows<'_> {
    #[inline(always)]
    fn fill(self, values: &[f64], loss: impl Fn(f64, f64) -> f64) {
        zip_with(
            values,
            izip!(self.totals, self.weights, self.labels),
            #[inline(always)]
            |(total, weight, &label), value| *total = weight * loss(value, label),
        );
    }
}

#[inline(always)]
fn surprise(chance: f64) -> f64 {
    -ln(greater(chance, LEAST_PROBABILITY))
}

/// The weighted square of each label's distance from their mean.
fn squares_about_mean(task: &Task, schedule: &Schedule, weights: &[f64]) -> Vec<f64> {
    // A level that drifts would make any model's R² look good, so each period has its own mean.
    let periods = schedule.blocks_in(0).iter();
    let periods = periods.map(|&block| if task.timeline.is_some() { block.into() } else { 0 });

    let mut sums = [Tally::default(); BLOCKS];
    for (period, label, &weight) in izip!(periods.clone(), &task.labels, weights) {
        sums[period] += Tally { total: weight * label, out_of: weight };
    }
    let square = |(period, label, weight): (usize, &f64, &f64)| {
        weight * (label - sums[period].total / sums[period].out_of).powi(2)
    };
    izip!(periods, &task.labels, weights).map(square).collect()
}
