//! What a reader must know before trusting the numbers.

use itertools::Itertools;

use crate::schedule::Stage;
use crate::terms::{LEAST_PROBABILITY, has_log_odds};
use crate::{Fitted, Schedule, Task};

/// With fewer groups than this, or fewer rows of a class, intervals get a caution.
const FEW: usize = 30;

pub(crate) fn of_table(task: &Task) -> Vec<String> {
    let rows = task.labels.len();
    let groups = task.groups.count();
    let rarest = task.has_classes().then(|| task.rows_of_classes().into_iter().min()).flatten();
    let scarce = match rarest.filter(|&rarest| rarest < FEW) {
        Some(count) if task.has_many_classes() => {
            Some(format!("rows in the rarest class ({count})"))
        }
        Some(count) => Some(format!("rows in the rarer class ({count})")),
        None if !task.has_groups() => (rows < FEW).then(|| format!("rows ({rows})")),
        None => (groups < FEW).then(|| format!("groups ({groups})")),
    };
    let scarce = scarce.map(|what| format!("With so few {what}, the intervals may be too narrow."));
    of_copies(task).into_iter().chain(scarce).collect()
}

pub(crate) fn of_copies(task: &Task) -> Option<String> {
    (task.loose_copies > 0).then(|| format!(
        "{} of the {} rows repeat another exactly, and are kept apart as you asked. If they are copies, \
         scores flatter a model that memorises, and no certificate holds.",
        task.loose_copies,
        task.labels.len()
    ))
}

/// Says what became of a model's probabilities of 0 and 1, which have no finite logarithm.
pub(crate) fn of_certainty(
    task: &Task,
    schedule: &Schedule,
    name: &str,
    folds: &Stage<'_>,
    has_slope: bool,
) -> Option<String> {
    let mut mistakes = 0;
    let mut certain = 0;
    let mut all = 0;
    for (fit, predictions) in folds {
        for row in schedule.unseen_rows(fit) {
            let own = predictions.own_chance(task, row.index())?;
            mistakes += usize::from(own < LEAST_PROBABILITY);
            certain += usize::from(!has_log_odds(predictions.value(task, row.index())));
            all += 1;
        }
    }

    let of_log_loss = (mistakes > 0).then(|| format!(
        "{name} gave the true class a probability of 0 in {mistakes} of {all} predictions. Its log loss counts each as 36, not as infinite."
    ));
    let of_slope = (has_slope && certain > 0).then(|| {
        format!("The calibration slope of {name} leaves out the {certain} of its {all} probabilities that are 0 or 1.")
    });
    Some(of_log_loss.into_iter().chain(of_slope).join(" ")).filter(|both| !both.is_empty())
}

/// Each remark on a model's fits once, with how many had it.
pub(crate) fn of_remarks(name: &str, fits: &[Fitted]) -> Vec<String> {
    let remarks = fits.iter().flat_map(|fitted| &fitted.remarks).sorted().dedup_with_count();
    remarks
        .map(|(count, remark)| format!("In {count} of {} fits, {name} {remark}.", fits.len()))
        .collect()
}
