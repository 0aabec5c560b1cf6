//! What an experiment is, and what it has found once it has been run.

use std::path::PathBuf;

use stabilab_findings::{CellFindings, Findings};
use stabilab_report::Figure;
use stabilab_study::Error;

/// One or more shipped studies that answer one question together.
pub(crate) struct Experiment {
    pub(crate) name: &'static str,
    /// What it asks, in a line. The answer is for its story to work out.
    pub(crate) question: &'static str,
    /// The name and the text of each study.
    pub(crate) studies: &'static [(&'static str, &'static str)],
    /// The figures of its studies that its page takes over, each as `STUDY/FIGURE`.
    pub(crate) figures: &'static [&'static str],
    /// The claims that are known to be false there. No corrected form is ever among them.
    pub(crate) refutes: &'static [&'static str],
    /// What `falsify` is set on, each as a study, a claim and a number of candidates.
    pub(crate) searches: &'static [(&'static str, &'static str, usize)],
    /// `--quick` takes a tenth of each study's trials, but no fewer than this.
    pub(crate) quick_trials: usize,
    /// Works out its finding.
    pub(crate) story: fn(&Outcomes) -> Result<Story, Error>,
}

/// A study that has been run.
pub(crate) struct Outcome {
    pub(crate) findings: Findings,
    pub(crate) folder: PathBuf,
}

impl Outcome {
    /// Its last cell, which has its largest m.
    pub(crate) fn last(&self) -> &CellFindings {
        &self.findings.cells[self.findings.cells.len() - 1]
    }
}

/// An experiment whose studies have been run.
pub(crate) struct Outcomes {
    pub(crate) experiment: &'static Experiment,
    pub(crate) all: Vec<Outcome>,
}

impl Outcomes {
    pub(crate) fn of(&self, study: &str) -> Result<&Outcome, Error> {
        needed(self.all.iter().find(|outcome| outcome.findings.study.name == study), study)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &CellFindings> {
        self.all.iter().flat_map(|outcome| &outcome.findings.cells)
    }
}

/// What an experiment found.
#[derive(Default)]
pub(crate) struct Story {
    /// In sentences. The first stands for the experiment in a list.
    pub(crate) findings: Vec<String>,
    /// The numbers behind them.
    pub(crate) tables: Vec<Table>,
    /// Its rows in the table that compares the paper's families.
    pub(crate) families: Vec<Vec<String>>,
    /// The figures that none of its studies draws.
    pub(crate) figures: Vec<Figure>,
}

/// A small table of plain text.
pub(crate) struct Table {
    pub(crate) caption: String,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

/// A header of fixed words.
pub(crate) fn header<const COUNT: usize>(words: [&str; COUNT]) -> Vec<String> {
    words.map(str::to_owned).into()
}

/// A story needs what its studies are written to measure; a test runs every one.
pub(crate) fn needed<T>(value: Option<T>, what: &str) -> Result<T, Error> {
    value.ok_or_else(|| Error::Failed(format!("the experiment's studies gave no {what}")))
}
