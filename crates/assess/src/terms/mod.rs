//! What each row adds to a metric.
//!
//! Each metric is a function of a ratio of two sums, so rows and fits can be pooled. One that is not
//! so by nature gets terms whose ratio is its value, and whose spread is that of its tangent there.

mod balanced;
mod pairs;
mod row_losses;
mod slope;
mod tally;

use self::balanced::Balanced;
use self::pairs::Pairs;
pub(crate) use self::row_losses::LEAST_PROBABILITY;
use self::row_losses::RowLosses;
use self::slope::Slope;
pub(crate) use self::slope::has_log_odds;
pub(crate) use self::tally::{Tallies, Tally, Terms};
use crate::schedule::Stage;
use crate::{Metric, Schedule, Task};

/// The terms for the `fits` of one size. `None` if those or the `folds` do not give the metric.
pub(crate) fn of<'a>(
    metric: Metric,
    task: &'a Task,
    schedule: &Schedule,
    fits: &Stage<'_>,
    folds: &Stage<'_>,
) -> Option<Box<dyn Terms + 'a>> {
    Some(match metric {
        Metric::Auc => Box::new(Pairs::new(task)),
        Metric::BalancedError => Box::new(Balanced::new(task, schedule, fits)),
        Metric::CalibrationSlope => Box::new(Slope::new(task, schedule, folds)?),
        _ => Box::new(RowLosses::new(metric, task, schedule)),
    })
}
