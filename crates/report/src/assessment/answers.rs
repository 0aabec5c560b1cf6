//! The five questions of an assessment, answered in words for the terminal and the page alike.

use itertools::Itertools;
use stabilab_assess::Assessment;

use super::answer::Answer;
use super::numbers::{difference, gain, negated};
use super::subject::rows_and_target;
use super::{guarantees, quality, rows};

const NOT_IN_TIME: &str =
    "Not measured: that takes random halves, which would mix earlier and later rows.";

/// What was assessed, in a sentence.
pub fn opening(Assessment { task, .. }: &Assessment) -> String {
    let subject = rows_and_target(task, "The models predict");
    format!("{subject} Brackets hold approximate 95 % intervals.")
}

/// The answers, in order.
pub fn answers(assessment: &Assessment) -> [Answer; 5] {
    let all = [quality::answer, guarantees::answer, rows::stability, rows::influence, more_data];
    let mut answers = all.map(|answer| answer(assessment));
    for answer in answers[2..].iter_mut().filter(|_| assessment.task.timeline.is_some()) {
        *answer =
            Answer { question: answer.question, lead: NOT_IN_TIME.to_owned(), ..Answer::default() };
    }
    answers
}

fn more_data(assessment: &Assessment) -> Answer {
    let metric = assessment.metric();
    let findings = assessment.assessed().filter_map(|model| {
        let change = model.changes.iter().find(|(of, _)| *of == metric)?.1;
        let gained = gain(metric, change);
        let verdict = match () {
            _ if gained.low > 0.0 => "was still gaining",
            _ if gained.high < 0.0 => "got worse",
            _ => "shows no clear gain",
        };
        let (way, size) =
            if change.value > 0.0 { ("rose", change) } else { ("fell", negated(change)) };
        let size = difference(metric, size);
        Some(format!("{} {verdict}: its {} {way} by {size}.", model.name, metric.title()))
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
