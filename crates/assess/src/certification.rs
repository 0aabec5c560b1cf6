//! Certificates for a model that is already fitted, from rows that it has never seen.

use itertools::Itertools;
use stabilab_sampler::{Purpose, stream};
use stabilab_study::Error;

use crate::baseline::Constant;
use crate::certificate::HeldOut;
use crate::{Certificate, DELTA, Predictions, Task, cautions, rows_for_most_errors};

/// What can be guaranteed of one model's predictions.
#[derive(Debug)]
pub struct Certification {
    /// The rows.
    pub task: Task,
    /// What the model is called.
    pub model: String,
    /// Its bounds, which share [`DELTA`].
    pub certificates: Vec<Certificate>,
    /// What a reader must know before trusting them.
    pub cautions: Vec<String>,
}

impl Certification {
    /// Of these predictions at every row of the task.
    pub fn new(task: Task, model: &str, predictions: Predictions) -> Result<Self, Error> {
        check(&task).map_err(Error::Input)?;
        let predictions = predictions
            .checked(&task)
            .map_err(|cause| Error::Input(format!("{model} cannot be certified, as {cause}")))?;

        // A table may be sorted by its labels or its errors, and bets must not see that order.
        let order = task.groups.shuffled(&mut stream(0, Purpose::Splits, 0, 0));
        let held_out = HeldOut {
            task: &task,
            groups: order.into_iter().map(|group| task.groups.members(group)).collect(),
            predictions: &predictions,
            of_constant: &Constant::new(&task).fit(&task.rows().collect_vec()),
            // The range of the fitted labels is not known, and that of these would not do.
            cap: None,
            seed: 0,
        };

        let certificates = held_out.certificates(DELTA);
        let cautions = cautions::of_copies(&task).into_iter().collect();
        Ok(Self { task, model: model.to_owned(), certificates, cautions })
    }
}

fn check(task: &Task) -> Result<(), String> {
    if task.timeline.is_some() {
        return Err(format!(
            "a certificate needs independent rows, and these are in time order. {}",
            task.leading_notices.last().map_or("", String::as_str)
        ));
    }

    let count = task.groups.count();
    let least = rows_for_most_errors(DELTA);
    if !task.has_classes() && count < least {
        let what = if task.has_groups() { "groups" } else { "rows" };
        return Err(format!(
            "the table has {count} {what}; a bound on amounts needs at least {least}"
        ));
    }
    Ok(())
}
