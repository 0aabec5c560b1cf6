//! The five questions of an assessment, answered in words for the terminal and the page alike.

use std::iter::once;

use itertools::Itertools;
use stabilab_assess::{Assessment, Model, Stability};

use super::answer::Answer;
use super::numbers::{difference, gain, interval, percent};
use super::{guarantees, quality};
use crate::brief;
use crate::words::with_margin;

/// How many of the most influential rows are named on the screen, and on the page.
const NAMED_ROWS: [usize; 2] = [4, 10];

const NOT_IN_TIME: &str =
    "Not measured: that takes random halves, which would mix earlier and later rows.";

/// What was assessed, in a sentence.
pub fn opening(Assessment { task, .. }: &Assessment) -> String {
    let groups = match &task.timeline {
        Some(_) => " in time order".to_owned(),
        None if task.has_groups() => format!(" in {} groups", task.groups.count()),
        None => String::new(),
    };
    let target = match &task.positive {
        Some(class) => format!("whether {} is “{class}”", task.target),
        None => format!("{}, in its own units", task.target),
    };
    let found = task.structure_notices.iter().map(|notice| format!(" {notice}")).join("");
    format!(
        "{} rows{groups}.{found} The models predict {target}. Brackets hold approximate 95 % intervals.",
        task.labels.len()
    )
}

/// The answers, in order.
pub fn answers(assessment: &Assessment) -> [Answer; 5] {
    let all = [quality::answer, guarantees::answer, stability, influence, more_data];
    let mut answers = all.map(|answer| answer(assessment));
    for answer in answers[2..].iter_mut().filter(|_| assessment.task.timeline.is_some()) {
        *answer =
            Answer { question: answer.question, lead: NOT_IN_TIME.to_owned(), ..Answer::default() };
    }
    answers
}

pub(super) fn refitted(assessment: &Assessment) -> Vec<(&Model, &Stability)> {
    assessment.models.iter().filter_map(|model| Some((model, model.stability.as_ref()?))).collect()
}

/// What a model's predictions in rows.csv are.
pub(super) fn predicted(assessment: &Assessment, model: &Model) -> String {
    match (&assessment.task.positive, model.has_probabilities) {
        (Some(class), true) => format!("probability of {class}"),
        (Some(class), false) => format!("vote for {class}"),
        (None, _) => assessment.task.target.clone(),
    }
}

fn stability(assessment: &Assessment) -> Answer {
    let refitted = refitted(assessment);
    let has_classes = assessment.task.has_classes();
    let header = ["model", "standard deviation"]
        .into_iter()
        .chain(has_classes.then_some("class flips"))
        .chain(["share due to its seed"]);

    let rows = refitted.iter().map(|(model, of)| {
        let of_what = if has_classes && !model.has_probabilities { " of a 0/1 vote" } else { "" };
        let share = of.seed_share.map_or("nothing varies".to_owned(), percent);
        [model.name.clone(), interval(of.instability, 1.0, "") + of_what]
            .into_iter()
            .chain(of.flip_rate.map(percent))
            .chain([share])
            .collect()
    });

    let what = if has_classes { "probability" } else { "prediction" };
    Answer {
        question: "3. How stable is each row's prediction?",
        lead: refitted.first().map_or("Unknown: see the cautions.".to_owned(), |(_, of)| {
            format!("A typical row's {what}, over {} refits on {} other rows.", of.refits, of.n_train)
        }),
        table: once(header.map(str::to_owned).collect()).filter(|_| !refitted.is_empty()).chain(rows).collect(),
        method: "The plots follow Riley and Collins, with random halves of the table in place of bootstrap samples: \
                 these vary about as much, and repeat no row. A class flips in a refit that disagrees with most. The \
                 seed's share is of the variance, from fitting the same rows again with another seed. These intervals \
                 allow for the splits alone."
            .to_owned(),
        ..Answer::default()
    }
}

fn influence(assessment: &Assessment) -> Answer {
    let task = &assessment.task;
    let refitted = refitted(assessment);
    let findings = refitted.iter().map(|(model, of)| {
        let named = |row: usize| {
            let name = &task.row_names[row];
            let row = &of.rows[row];
            format!("{name} ({})", within_error(row.influence, row.influence_error))
        };
        format!(
            "{}: {}s {}.",
            model.name,
            task.row_noun,
            of.by_influence().take(NAMED_ROWS[0]).map(named).join(", ")
        )
    });

    let listed = refitted.iter().flat_map(|(model, of)| {
        of.by_influence().take(NAMED_ROWS[1]).map(|index| {
            let row = &of.rows[index];
            let influence = within_error(row.influence, row.influence_error);
            let prediction = format!("{}: {}", predicted(assessment, model), brief(row.prediction));
            vec![
                model.name.clone(),
                task.row_names[index].clone(),
                task.label_texts[index].clone(),
                prediction,
                influence,
            ]
        })
    });

    let header =
        ["model", task.row_noun, "label", "prediction without it", "influence"].map(str::to_owned);
    let whose = if task.groups.are_single() { "a row" } else { "its group" };

    Answer {
        question: "4. Which rows move the model most?",
        lead: if refitted.is_empty() { "Unknown: see the cautions.".to_owned() } else { format!("How far fitting {whose} pulls the row's prediction towards its label. Check these labels first.") },
        findings: findings.collect(),
        full_table: once(header.into()).filter(|_| !refitted.is_empty()).chain(listed).collect(),
        is_all_in_table: true,
        method: "Influence is the mean prediction of the halves that have the row, less that of the halves that lack \
                 it. Unusual rows and wrong labels come first. ± is two standard errors over the splits, and the \
                 largest of many such estimates tend to be too large."
            .to_owned(),
        ..Answer::default()
    }
}

/// In the label's own units, however small those are.
fn within_error(value: f64, std_error: f64) -> String {
    if std_error > 0.0 { with_margin(value, 2.0 * std_error) } else { brief(value) }
}

fn more_data(assessment: &Assessment) -> Answer {
    let metric = assessment.metric();
    let findings = assessment.assessed().filter_map(|model| {
        let fall = gain(metric, model.changes.iter().find(|(of, _)| *of == metric)?.1);
        let verdict = match () {
            _ if fall.low > 0.0 => "was still gaining",
            _ if fall.high < 0.0 => "got worse",
            _ => "shows no clear gain",
        };
        Some(format!(
            "{} {verdict}: its {} {} by {}.",
            model.name,
            metric.title(),
            if metric.is_gain() { "rose" } else { "fell" },
            difference(metric, fall)
        ))
    });

    let constant = &assessment.models[assessment.assessed().count()];
    let sizes = [constant.half_score(metric), constant.final_score(metric)].into_iter().flatten();
    Answer {
        question: "5. Would more data help?",
        lead: format!("From {} rows. Nothing is extrapolated beyond that.", sizes.map(|of| of.n_train).join(" to ")),
        findings: findings.collect(),
        method: "Each point of the curve comes from at least ten fits, scored on the rows that they left out. The \
                 change is paired on the same rows, so it is more precise than the bands suggest."
            .to_owned(),
        ..Answer::default()
    }
}
