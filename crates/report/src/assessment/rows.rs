//! The third and fourth answers: how stable each row's prediction is, and which rows move it most.

use itertools::Itertools;
use stabilab_assess::{Assessment, Model, Stability, Task};

use super::answer::{Answer, table};
use super::numbers::{interval, percent};
use crate::brief;
use crate::words::with_margin;

/// How many of the most influential rows are named on the screen, and on the page.
const ROWS_ON_SCREEN: usize = 4;
const ROWS_ON_PAGE: usize = 10;

const UNKNOWN: &str = "Unknown: see the cautions.";
const OF_STABILITY: &str = "The plots follow Riley and Collins, with random halves of the table in place of \
    bootstrap samples: these vary about as much, and repeat no row. A class flips in a refit that disagrees with \
    most. The seed's share is of the variance, from fitting the same rows again with another seed. These intervals \
    allow for the splits alone.";
const OF_INFLUENCE: &str = "Influence is the mean prediction of the halves that have the row, less that of the \
    halves that lack it. Unusual rows and wrong labels come first. ± is two standard errors over the splits, and the \
    largest of many such estimates tend to be too large.";
const WITHIN_CLASSES: &str =
    " Rows are ranked within each class, since every row of a rare class has much influence.";

pub(super) fn refitted(assessment: &Assessment) -> Vec<(&Model, &Stability)> {
    assessment.models.iter().filter_map(|model| Some((model, model.stability.as_ref()?))).collect()
}

/// What a model's predictions in rows.csv are.
pub(super) fn predicted(task: &Task, model: &Model) -> String {
    let class = task.positive().unwrap_or("its own class");
    match (task.has_classes(), model.has_probabilities) {
        (true, true) => format!("probability of {class}"),
        (true, false) => format!("vote for {class}"),
        (false, _) => task.target.clone(),
    }
}

pub(super) fn stability(assessment: &Assessment) -> Answer {
    let task = &assessment.task;
    let refitted = refitted(assessment);
    let mut header = vec!["model", "standard deviation"];
    header.extend(task.has_classes().then_some("class flips"));
    header.push("share due to its seed");

    let rows = refitted.iter().map(|(model, of)| {
        let is_vote = task.has_classes() && !model.has_probabilities;
        let of_what = if is_vote { " of a 0/1 vote" } else { "" };
        let mut row = vec![model.name.clone(), interval(of.instability, 1.0, "") + of_what];
        row.extend(of.flip_rate.map(percent));
        row.push(of.seed_share.map_or("nothing varies".to_owned(), percent));
        row
    });

    let what = match task.classes.len() {
        0 => "prediction",
        2 => "probability",
        _ => "probability of its own class",
    };
    Answer {
        question: "3. How stable is each row's prediction?",
        lead: refitted.first().map_or(UNKNOWN.to_owned(), |(_, of)| {
            format!(
                "A typical row's {what}, over {} refits on {} other rows.",
                of.refits, of.n_train
            )
        }),
        tables: table(&header, rows),
        method: OF_STABILITY.to_owned(),
        ..Answer::default()
    }
}

pub(super) fn influence(assessment: &Assessment) -> Answer {
    let task = &assessment.task;
    let refitted = refitted(assessment);
    let mut findings = Vec::new();
    let mut listed = Vec::new();

    for &(model, of) in &refitted {
        let influence =
            |row: usize| within_error(of.rows[row].influence, of.rows[row].influence_error);
        let ranked = leading_first(task, of);

        let named = |rows: &[usize]| {
            let plural = if rows.len() == 1 { "" } else { "s" };
            let each =
                rows.iter().map(|&row| format!("{} ({})", task.row_names[row], influence(row)));
            format!("{}{}{plural} {}", of_class(task, rows[0]), task.row_noun, each.format(", "))
        };
        let on_screen = tops(&ranked, ROWS_ON_SCREEN).take(ROWS_ON_SCREEN);
        findings.push(format!("{}: {}.", model.name, on_screen.map(named).join("; ")));

        listed.extend(tops(&ranked, ROWS_ON_PAGE).flatten().map(|&row| {
            vec![
                model.name.clone(),
                task.row_names[row].clone(),
                task.label_texts[row].clone(),
                format!("{}: {}", predicted(task, model), brief(of.rows[row].prediction)),
                influence(row),
            ]
        }));
    }

    let whose = if task.groups.are_single() { "a row" } else { "its group" };
    let lead = format!(
        "How far fitting {whose} pulls the row's prediction towards its label. Check these labels first."
    );
    let header = ["model", task.row_noun, "label", "prediction without it", "influence"];
    Answer {
        question: "4. Which rows move the model most?",
        lead: if refitted.is_empty() { UNKNOWN.to_owned() } else { lead },
        findings,
        full_tables: table(&header, listed.into_iter()),
        is_all_in_table: true,
        method: format!("{OF_INFLUENCE}{}", if task.has_classes() { WITHIN_CLASSES } else { "" }),
        ..Answer::default()
    }
}

/// The ranked rows of each class, from the class that has the most influential row.
fn leading_first(task: &Task, of: &Stability) -> Vec<Vec<usize>> {
    let top = |rows: &Vec<usize>| of.rows[rows[0]].influence;
    of.by_influence(task).into_iter().sorted_by(|a, b| top(b).total_cmp(&top(a))).collect()
}

/// The first rows of each list: about `count` in all, but at least one of each.
fn tops(lists: &[Vec<usize>], count: usize) -> impl Iterator<Item = &[usize]> {
    let each = (count / lists.len()).max(1);
    lists.iter().map(move |rows| &rows[..each.min(rows.len())])
}

fn of_class(task: &Task, row: usize) -> String {
    if task.has_classes() {
        format!("of “{}”, ", task.classes[task.labels[row] as usize])
    } else {
        String::new()
    }
}

/// In the label's own units, however small those are.
fn within_error(value: f64, std_error: f64) -> String {
    if std_error > 0.0 { with_margin(value, 2.0 * std_error) } else { brief(value) }
}
