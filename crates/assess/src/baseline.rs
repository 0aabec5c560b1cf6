//! The models that ignore the features, which any other should beat.

use stabilab_sampler::Row;

use crate::{Predictions, Task};

/// The name of the model that predicts the mean label, or the commoner class.
pub const CONSTANT: &str = "constant";
/// The name of the model that carries the latest label forward, in time order.
pub const LAST_VALUE: &str = "last-value";

pub(crate) fn is_baseline(name: &str) -> bool {
    [CONSTANT, LAST_VALUE].contains(&name)
}

pub(crate) fn constant(task: &Task, fitted: &[Row]) -> Predictions {
    let mean = task.mean_label(fitted);
    let rows = task.labels.len();
    if !task.has_classes() {
        return Predictions { decisions: vec![mean; rows], ..Predictions::default() };
    }

    // Of two classes that are about as common, the commoner among the fitted rows is the rarer
    // among the others. That would make the constant worse than a coin, and too easy to beat.
    let share = match task.timeline {
        None => task.mean_of_all_labels(),
        Some(_) => mean,
    };

    Predictions {
        decisions: vec![f64::from(share > 0.5); rows],
        probabilities: Some(vec![mean; rows]),
        scores: None,
    }
}

/// Each row gets the mean label of the time before its own. The first time is never scored, and
/// gets its own.
pub(crate) fn last_value(task: &Task, timeline: &[usize]) -> Predictions {
    let mut values = vec![0.0; task.labels.len()];
    for (place, &time) in timeline.iter().enumerate() {
        let before = task.mean_label(task.groups.members(timeline[place.saturating_sub(1)]));
        task.groups.members(time).iter().for_each(|row| values[row.index()] = before);
    }
    if !task.has_classes() {
        return Predictions { decisions: values, ..Predictions::default() };
    }
    let decisions = values.iter().map(|&share| f64::from(share > 0.5)).collect();
    Predictions { decisions, probabilities: Some(values), scores: None }
}
