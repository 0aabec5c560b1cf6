//! What a reader must know before trusting the numbers.

use stabilab_sampler::Row;

use crate::metric::LEAST_PROBABILITY;
use crate::scorer::Stage;
use itertools::Itertools;

use crate::{Fitted, Schedule, Task};

/// With fewer groups than this, or fewer rows of a class, intervals get a caution.
const FEW: usize = 30;

pub(crate) fn of_table(task: &Task) -> Vec<String> {
    let rows = task.labels.len();
    let groups = task.groups.count();
    let scarce = match task.has_classes() && task.minority() < FEW {
        true => Some(format!("rows in the rarer class ({})", task.minority())),
        false if !task.has_groups() => (rows < FEW).then(|| format!("rows ({rows})")),
        false => (groups < FEW).then(|| format!("groups ({groups})")),
    };
    let scarce = scarce.map(|what| format!("With so few {what}, the intervals may be too narrow."));

    let repeated = (task.loose_copies > 0).then(|| format!(
        "{} of the {rows} rows repeat another exactly, and are kept apart as you asked. If they are copies, \
         scores flatter a model that memorises, and no certificate holds.",
        task.loose_copies
    ));
    repeated.into_iter().chain(scarce).collect()
}

/// Says so if a model gave a row's true class no chance, which makes its true log loss infinite.
pub(crate) fn certain_mistakes(
    task: &Task,
    schedule: &Schedule,
    name: &str,
    folds: &Stage<'_>,
) -> Option<String> {
    let mut mistakes = 0;
    let mut all = 0;
    for (fit, predictions) in folds {
        let probabilities = predictions.probabilities.as_ref()?;
        let rows = schedule.unseen_rows(fit);
        let chance = |&row: &Row| 1.0 - (task.label(row) - probabilities[row.index()]).abs();
        mistakes += rows.iter().filter(|row| chance(row) < LEAST_PROBABILITY).count();
        all += rows.len();
    }
    (mistakes > 0).then(|| format!(
        "{name} gave the true class a probability of 0 in {mistakes} of {all} predictions. Its log loss counts each as 36, not as infinite."
    ))
}

/// Each remark on a model's fits once, with how many had it.
pub(crate) fn of_remarks(name: &str, fits: &[Fitted]) -> Vec<String> {
    let remarks = fits.iter().flat_map(|fitted| &fitted.remarks).sorted().dedup_with_count();
    remarks
        .map(|(count, remark)| format!("In {count} of {} fits, {name} {remark}.", fits.len()))
        .collect()
}
