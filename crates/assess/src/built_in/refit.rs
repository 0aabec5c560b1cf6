//! All that one fit of a built-in learner is made from.

use std::ops::Range;
use std::sync::Arc;

use stabilab_learner::Learner;
use stabilab_sampler::{Row, SampleList};

use crate::Task;
use crate::features::Prepared;
use crate::interval::mean;

/// So many rows are prepared at a time, where all are wanted.
pub(super) const ROWS_AT_ONCE: usize = 128;

/// Its values are the mean over its samples. For each row they hold an amount, or what stands for the
/// probability of the positive class, or of each of many classes.
pub(super) struct Refit<'a> {
    pub task: &'a Task,
    pub features: Prepared<'a>,
    pub fitted: &'a [Row],
    /// The fitted rows, or bags of them.
    pub samples: SampleList,
    pub seeds: Vec<u64>,
    pub learner: Arc<dyn Learner>,
    /// Whether it is linear in the labels.
    pub is_linear: bool,
}

impl Refit<'_> {
    /// What the value at this place among a row's is fitted to.
    pub fn target(&self, output: usize, row: Row) -> f64 {
        let label = self.task.label(row);
        if self.task.has_many_classes() { f64::from(label == output as f64) } else { label }
    }

    /// What the learner's 0 stands for.
    pub fn centre(&self, output: usize) -> f64 {
        if self.task.has_classes() && !self.is_linear {
            0.5
        } else {
            mean(self.fitted.iter().map(|&row| self.target(output, row)))
        }
    }
}

/// So many rows, in runs of [`ROWS_AT_ONCE`].
pub(super) fn runs_of(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(ROWS_AT_ONCE).map(move |start| start..rows.min(start + ROWS_AT_ONCE))
}

/// Some of a table's `count` rows, sorted.
pub(super) fn in_order(rows: &[Row], count: usize) -> Vec<Row> {
    let mut times = vec![0u32; count];
    rows.iter().for_each(|row| times[row.index()] += 1);

    // Each row is written whether or not it is drawn, since a branch would be mispredicted.
    let mut sorted = vec![Row::default(); rows.len() + 1];
    let mut end = 0;
    for (row, times) in times.into_iter().map(|times| times as usize).enumerate() {
        sorted[end] = Row::new(row);
        if times > 1 {
            sorted[end..end + times].fill(Row::new(row));
        }
        end += times;
    }
    sorted.truncate(end);
    sorted
}
