//! The models that ignore the features, which any other should beat.

use itertools::Itertools;
use stabilab_sampler::Row;

use crate::task::likeliest;
use crate::{Predictions, Task};

/// The name of the model that predicts the mean label, or the commonest class.
pub const CONSTANT: &str = "constant";
/// The name of the model that carries the latest label forward, in time order.
pub const LAST_VALUE: &str = "last-value";

pub(crate) fn is_baseline(name: &str) -> bool {
    [CONSTANT, LAST_VALUE].contains(&name)
}

/// The model that predicts the same at every row. It ignores any threshold, at which it could pick
/// the rarer class, and be too easy to beat.
pub(crate) struct Constant<'a> {
    task: &'a Task,
    /// The class that it picks, unless that is left to each fit.
    class: Option<f64>,
}

impl<'a> Constant<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        // Of two classes that are about as common, the commoner among the fitted rows is the rarer
        // among the others. That would make the constant worse than a coin, and too easy to beat.
        let is_by_table = task.has_classes() && task.timeline.is_none();
        let of_table = || likeliest(&task.mean_prediction(&task.rows().collect_vec()));
        Self { task, class: is_by_table.then(of_table) }
    }

    pub(crate) fn fit(&self, fitted: &[Row]) -> Predictions {
        let mut predictions = of_means(self.task, self.task.mean_prediction(fitted));
        if let Some(chances) = &predictions.probabilities {
            predictions.decisions[0] = self.class.unwrap_or_else(|| likeliest(chances));
        }
        predictions
    }
}

/// Each row gets the mean label of the time before its own. The first time is never scored, and
/// gets its own.
pub(crate) fn last_value(task: &Task, timeline: &[usize]) -> Predictions {
    let width = task.chances_of_row();
    let mut means = vec![0.0; task.labels.len() * width];
    for (place, &time) in timeline.iter().enumerate() {
        let before = task.mean_prediction(task.groups.members(timeline[place.saturating_sub(1)]));
        for row in task.groups.members(time) {
            means[row.index() * width..][..width].copy_from_slice(&before);
        }
    }
    of_means(task, means)
}

fn of_means(task: &Task, means: Vec<f64>) -> Predictions {
    if task.has_classes() {
        Predictions::of_chances(task, means)
    } else {
        Predictions { decisions: means, ..Predictions::default() }
    }
}
