//! The first lines: what is predicted, of which rows.

use itertools::Itertools;
use stabilab_assess::Task;

/// The table's name, and how its target is read.
pub fn headline(task: &Task) -> String {
    let Task { name, target, .. } = task;
    match task.classes.len() {
        0 => format!("{name}: {target}, as an amount"),
        count => format!("{name}: {target}, as {count} classes"),
    }
}

/// The rows, and what `who` predicts of them, as in "The models predict".
pub(super) fn rows_and_target(task: &Task, who_predicts: &str) -> String {
    let groups = match &task.timeline {
        Some(_) => " in time order".to_owned(),
        None if task.has_groups() => format!(" in {} groups", task.groups.count()),
        None => String::new(),
    };
    let target = match (task.positive(), task.classes.len()) {
        (Some(class), _) => {
            format!(
                "whether {} is “{class}”, as it is in {} rows",
                task.target,
                task.rows_of_classes()[1]
            )
        }
        (None, 0) => format!("{}, in its own units", task.target),
        (None, count) => format!("{}, as one of {count} classes", task.target),
    };
    let threshold = task.threshold.map_or(String::new(), |threshold| {
        format!(" A row is taken for that class from a probability of {threshold}.")
    });

    let found = task.leading_notices.iter().map(|notice| format!(" {notice}")).join("");
    format!("{} rows{groups}. {who_predicts} {target}.{threshold}{found}", task.labels.len())
}
