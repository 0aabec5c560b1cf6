//! What can be guaranteed of a model that is already fitted.

use std::path::PathBuf;

use itertools::Itertools;
use stabilab_assess::{CERTIFICATES, Certificate, Certification, Certified, Task};
use stabilab_study::Error;

use super::answer::{Answer, table};
use super::bounds::{confidence, is_no_better_than_guessing, limit, shown};
use super::folder::Folder;
use super::subject::rows_and_target;

/// Of more classes than this, the screen has those with the least bounds.
const MOST_CLASSES: usize = 12;

const UNCHECKED: &str = "This cannot be checked, and all rests on it: these rows must never have been used to \
    fit, tune or choose the model, its features or its threshold. They must also be drawn as new rows will be.";

/// What was certified, in a sentence.
pub fn opening(Certification { task, model, .. }: &Certification) -> String {
    rows_and_target(task, &format!("“{model}” predicts"))
}

/// The bounds, beside what the model and the constant had.
pub fn answer(Certification { task, certificates, .. }: &Certification) -> Answer {
    let (overall, of_classes) = certificates.split_at(1);
    let mut listed = of_classes.iter().collect_vec();
    let mut findings = Vec::new();
    if listed.len() > MOST_CLASSES {
        listed.sort_by(|a, b| a.bound.total_cmp(&b.bound));
        listed.truncate(MOST_CLASSES);
        findings.push(format!(
            "These are the {MOST_CLASSES} least bounds of {} classes.",
            of_classes.len()
        ));
    }

    let constant = if task.has_classes() {
        "gives every row one class"
    } else {
        "predicts the mean of these rows"
    };
    let verdict = if overall[0].beats_constant() { "beats" } else { "does not beat" };
    findings.push(format!(
        "The bound on {} {verdict} the constant, which {constant}.",
        errors(&overall[0])
    ));
    if is_no_better_than_guessing(certificates) {
        findings.push("A guess does as well as the bounds for the classes.".to_owned());
    }
    findings.push(UNCHECKED.to_owned());

    let row = |of: &Certificate| {
        let [own, constant] = [of.observed, of.of_constant].map(|had| shown(of.certified, had));
        vec![title(task, of.certified), limit(of), of.n_test.to_string(), own, constant]
    };
    let header = ["on new rows", "bound", "rows here", "it had", "the constant had"];
    Answer {
        question: "What can be guaranteed?",
        lead: confidence(task, certificates.len(), ""),
        tables: table(&header, overall.iter().chain(listed).map(row)),
        findings,
        ..Answer::default()
    }
}

fn errors(of: &Certificate) -> &'static str {
    if of.certified == Certified::ErrorRate { "the error rate" } else { "the errors" }
}

fn title(task: &Task, certified: Certified) -> String {
    let title = certified.metric(task).map_or("90 % of errors", |metric| metric.title());
    match certified.class() {
        Some(class) => format!("{title}: finds “{}”", task.classes[class]),
        None => title.to_owned(),
    }
}

/// Writes its file. Returns where an earlier one has been put, unless that was replaced.
pub fn write(folder: &Folder, certification: &Certification) -> Result<Option<PathBuf>, Error> {
    let content = certification.table().map_err(Error::writing(&folder.path))?;
    let aside = folder.clear()?;
    CERTIFICATES.write(&folder.path, content)?;
    folder.seal()?;
    Ok(aside)
}
