//! The page of each experiment, and the index of them all.

use stabilab_report::{Field, Page, headlines, tally};

use super::finished::Finished;
use super::summary::{KEY, QUICK, overall};

pub(super) const INDEX: &str = "index.html";
pub(super) const INDEX_TITLE: &str = "Hypothesis set stability, measured";
pub(super) const REPORT: &str = "report.html";

fn link(name: &str) -> Field {
    Field::link(name, &format!("{name}/{REPORT}"))
}

pub(super) fn index(finished: &[Finished], earlier: &[&str], quick: bool) -> String {
    let mut page = Page::new(INDEX_TITLE);
    page.paragraph(overall(finished));
    page.paragraph(KEY);
    if quick {
        page.paragraph(QUICK);
    }

    for done in finished {
        page.subheading(link(done.experiment.name));
        let verdicts = Some(tally(done.judgements())).filter(|tally| !tally.is_empty());
        let verdicts = verdicts.map_or(String::new(), |tally| format!(" Verdicts: {tally}."));
        page.paragraph(
            Field::from(format!("{} {}", done.experiment.question, done.answer())).above(&verdicts),
        );
    }

    if !earlier.is_empty() {
        page.heading("From earlier runs");
        page.list(earlier.iter().map(|name| link(name)));
    }
    page.finish()
}

pub(super) fn experiment(done: &Finished, quick: bool) -> String {
    let mut page = Page::new(done.experiment.name);
    let question = Field::from(format!("{} ", done.experiment.question));
    page.paragraph(question.then(Field::link("All experiments", &format!("../{INDEX}"))));
    if quick {
        page.paragraph(QUICK);
    }

    page.heading("Findings");
    page.list(&done.story.findings);
    for table in &done.story.tables {
        page.paragraph(&table.caption);
        page.table(
            &table.header,
            table.rows.iter().map(|row| row.iter().map(Field::from).collect()),
        );
    }

    page.paragraph(Field::from("").above(KEY));
    page.heading("Figures");
    page.figures(&done.figures);
    page.heading("Studies");
    page.paragraph(
        "Each has a report of its own, with every verdict, the data and the study file.",
    );
    for outcome in &done.outcomes.all {
        page.subheading(link(&outcome.findings.study.name));
        page.list(headlines(&outcome.findings));
    }

    page.heading("Tables");
    page.list(done.tables.iter().map(|(file, _)| Field::link(file.name, file.name)));
    page.paragraph(
        "The folder paper has the figures at column width, and tables for LaTeX and Markdown.",
    );
    page.heading("To repeat it");

    page.code(&format!(
        "stabilab reproduce {}{}",
        done.experiment.name,
        if quick { " --quick" } else { "" }
    ));
    page.finish()
}
