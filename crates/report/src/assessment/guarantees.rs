//! The second answer: what can be guaranteed.

use itertools::Itertools;
use stabilab_assess::{Assessment, Certificate, Certified, Model, Task, rows_for_most_errors};

use super::answer::Answer;
use super::bounds::{confidence, is_no_better_than_guessing, limit, shown};
use crate::brief;

const METHOD: &str = "The seed fixes the split before any value is seen, and the bounds need no approximation. They \
    are about that one fit, whose rows are marked in rows.csv, and not about a fit on all rows. The models share the \
    chance of failing, so you may quote the best; trying other seeds, thresholds or models on the same rows voids that.";
const OF_AMOUNTS: &str = " The RMSE itself has no bound, as one error may be of any size. The capped one counts no \
    error as more than the range of the fitted labels.";

pub(super) fn answer(assessment: &Assessment) -> Answer {
    let task = &assessment.task;
    let question = "2. What can be guaranteed?";
    let certified =
        assessment.assessed().filter(|model| !model.certificates.is_empty()).collect_vec();

    let Some(first) = certified.first() else {
        let lead = match task.timeline {
            Some(_) => {
                "Nothing: a certificate needs independent rows, and these are in time order."
            }
            None => "Nothing: see the cautions.",
        };
        return Answer { question, lead: lead.to_owned(), ..Answer::default() };
    };

    let count = certified.iter().map(|model| model.certificates.len()).sum::<usize>();
    let fit = format!(
        ", for one fit on {} rows, scored on the other {}",
        first.certified_rows.len(),
        first.certificates[0].n_test
    );

    let mut findings = certified.iter().flat_map(|model| sentences(task, model)).collect_vec();
    if matches!(first.certificates[0].certified, Certified::CappedRmse { .. }) {
        findings.push(format!(
            "A bound without a cap needs {} scored {}.",
            rows_for_most_errors(assessment.delta / 2.0),
            if task.has_groups() { "groups" } else { "rows" }
        ));
    }

    Answer {
        question,
        lead: confidence(task, count, &fit),
        findings,
        method: format!("{METHOD}{}", if task.has_classes() { "" } else { OF_AMOUNTS }),
        ..Answer::default()
    }
}

fn sentences(task: &Task, model: &Model) -> Vec<String> {
    let (of_classes, overall): (Vec<_>, Vec<_>) =
        model.certificates.iter().partition(|of| of.certified.class().is_some());
    let mut all = overall.into_iter().map(|of| sentence(task, &model.name, of)).collect_vec();

    let found = |of: &Certificate| {
        let class = &task.classes[of.certified.class().unwrap_or_default()];
        match of.n_test {
            0 => format!("“{class}”, of which no row was scored"),
            rows => format!("“{class}” (it had {} of {rows})", shown(of.certified, of.observed)),
        }
    };
    if let [positive, negative] = of_classes[..] {
        let guess = is_no_better_than_guessing(&model.certificates);
        all.push(format!(
            "It finds {} of {}, and {} of {}.{}",
            limit(positive),
            found(positive),
            limit(negative),
            found(negative),
            if guess { " A guess does as well as these bounds." } else { "" }
        ));
    } else if let Some(weakest) = of_classes.into_iter().min_by(|a, b| a.bound.total_cmp(&b.bound))
    {
        all.push(format!(
            "It finds {} of each class. The least bound is for {}.",
            limit(weakest),
            found(weakest)
        ));
    }
    all
}

fn sentence(task: &Task, name: &str, of: &Certificate) -> String {
    let new =
        if task.has_groups() { "a new group's rows, in the mean over groups" } else { "new rows" };
    let limit = limit(of);
    let claim = match of.certified {
        Certified::MostErrors => format!("has 90 % of errors {limit} on {new}"),
        Certified::CappedRmse { cap } => {
            format!("has a capped RMSE of {limit}, with errors capped at {}", brief(cap))
        }
        _ => format!("errs on {limit} of {new}"),
    };

    let against = if of.beats_constant() {
        String::new()
    } else {
        let had = shown(of.certified, of.of_constant);
        format!(" The bound does not beat the constant, which had {had}.")
    };
    format!("That fit of {name} {claim}. It had {}.{against}", shown(of.certified, of.observed))
}
