//! The second answer: what can be guaranteed.

use itertools::Itertools;
use stabilab_assess::{Assessment, Certificate, Certified, DELTA, Metric, Task};

use super::answer::Answer;
use super::numbers::plain;
use crate::{at_most, brief};

const METHOD: &str = "The seed fixes the split before any value is seen, and the bounds need no approximation. They \
    are about that one fit, whose rows are marked in rows.csv, and not about a fit on all rows. The models share the \
    chance of failing, so you may quote the best; trying other seeds or models on the same rows voids that.";
const OF_AMOUNTS: &str = " The RMSE itself has no bound, as one error may be of any size. The capped one counts no \
    error as more than the range of the fitted labels.";

pub(super) fn answer(assessment: &Assessment) -> Answer {
    let task = &assessment.task;
    let question = "2. What can be guaranteed?";
    let certified =
        assessment.assessed().filter(|model| !model.certificates.is_empty()).collect_vec();

    let Some(first) = certified.first().map(|model| &model.certificates[0]) else {
        let lead = match task.timeline {
            Some(_) => {
                "Nothing: a certificate needs independent rows, and these are in time order."
            }
            None => "Nothing: see the cautions.",
        };
        return Answer { question, lead: lead.to_owned(), ..Answer::default() };
    };

    let count = certified.iter().map(|model| model.certificates.len()).sum::<usize>();
    let lead = format!(
        "With {} % confidence{}, for one fit on {} rows, scored on the other {}, if {}.",
        brief(100.0 * (1.0 - DELTA)),
        if count > 1 { ", all at once" } else { "" },
        first.fitted.len(),
        first.n_test,
        if task.has_groups() {
            "groups are independent. Each group counts alike"
        } else {
            "rows are independent"
        },
    );

    // The bound that needs no cap comes first.
    let findings = certified.iter().flat_map(|model| {
        model.certificates.iter().rev().map(|of| sentence(task, &model.name, of))
    });

    Answer {
        question,
        lead,
        findings: findings.collect(),
        method: format!("{METHOD}{}", if task.has_classes() { "" } else { OF_AMOUNTS }),
        ..Answer::default()
    }
}

fn sentence(task: &Task, name: &str, of: &Certificate) -> String {
    let new =
        if task.has_groups() { "a new group's rows, in the mean over groups" } else { "new rows" };
    let claim = match of.certified {
        Certified::ErrorRate => format!("errs on at most {} % of {new}", at_most(100.0 * of.bound)),
        Certified::MostErrors => {
            format!("has 90 % of errors within {} on {new}", at_most(of.bound))
        }
        Certified::CappedRmse { cap } => {
            format!(
                "has a capped RMSE of at most {}, with errors capped at {}",
                at_most(of.bound),
                brief(cap)
            )
        }
    };

    let shown = |value: f64| match of.certified {
        Certified::ErrorRate => plain(Metric::ErrorRate, value),
        _ => brief(value),
    };

    let against = if of.beats_constant() {
        String::new()
    } else {
        format!(" The bound does not beat the constant, which had {}.", shown(of.of_constant))
    };
    format!("That fit of {name} {claim}. It had {}.{against}", shown(of.observed))
}
