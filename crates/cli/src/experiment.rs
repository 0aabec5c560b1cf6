//! What `reproduce` is told of an experiment.

use std::path::PathBuf;

use stabilab_report::Figure;
use stabilab_study::{Error, Findings, Study};

/// One or more shipped studies that answer one question together.
#[derive(Debug)]
pub struct Experiment {
    /// What `reproduce` calls it.
    pub name: &'static str,
    /// What it shows, in a line.
    pub shows: &'static str,
    /// The figures of its studies that its page takes over, each as `STUDY/FIGURE`.
    pub figures: &'static [&'static str],
    /// The claims that are known to be false there. No corrected form is ever among them.
    pub refutes: &'static [&'static str],
    /// What `falsify` is set on, each as a study, a claim and a number of candidates.
    pub hunts: &'static [(&'static str, &'static str, usize)],
    /// `--quick` takes a tenth of each study's trials, but no fewer than this.
    pub quick_trials: usize,
    /// Works out its finding from the outcomes of its studies.
    pub tell: fn(&[Outcome]) -> Result<Story, Error>,
}

/// A study that has been run.
#[derive(Debug)]
pub struct Outcome {
    /// The study.
    pub study: Study,
    /// What it found.
    pub findings: Findings,
    /// Its run folder.
    pub folder: PathBuf,
}

/// What an experiment found.
#[derive(Debug, Default)]
pub struct Story {
    /// In sentences. The first stands for the experiment in a list.
    pub findings: Vec<String>,
    /// The figures that none of its studies draws.
    pub figures: Vec<Figure>,
}
