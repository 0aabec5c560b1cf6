//! An assessment, whose fits Python makes.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use stabilab_assess::{Fit, Fitted, Fitter, Task};
use stabilab_engine::{AssessmentJob, RunOptions};
use stabilab_report::assessment::Subject;
use stabilab_sampler::Row;
use stabilab_study::Error;

use crate::bridge::{Line, Message, Refit};
use crate::convert::{raise, row_bytes};
use crate::server::serve_work;
use crate::task::GivenTask;

/// A model that Python fits.
struct RemoteModel<'a> {
    name: String,
    identity: String,
    line: &'a Line,
}

impl Fitter for RemoteModel<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> String {
        format!("{} {}", self.name, self.identity)
    }

    fn keeps_certified_fit(&self) -> bool {
        true
    }

    fn make(&self, &fit: &Fit, rows: &[Row]) -> Result<Fitted, Error> {
        let refit = |reply| {
            Message::Refit(Refit { model: self.name.clone(), fit, rows: row_bytes(rows), reply })
        };
        self.line.ask(refit).ok_or_else(|| Error::Failed("the assessment was stopped".to_owned()))
    }
}

/// What an assessment found, beside its files.
#[pyclass(frozen, get_all)]
pub(crate) struct Assessed {
    /// Empty if every model failed.
    screen: String,
    /// Those about the table, then those of each model, and last one for each failure.
    cautions: Vec<String>,
    /// Each model that failed, and why.
    failures: Vec<(String, String)>,
    /// The models that have a certificate.
    certified: Vec<String>,
    /// Where an earlier assessment is kept.
    earlier: Option<PathBuf>,
}

#[pyclass]
pub(crate) struct Assessment {
    /// Until it is run.
    inner: Option<stabilab_assess::Assessment>,
    subject: Subject,
    /// How the target was read, and how the rows were grouped or ordered.
    #[pyo3(get)]
    leading_notices: Vec<String>,
    /// Those about the table.
    #[pyo3(get)]
    cautions: Vec<String>,
    /// The group of each row.
    #[pyo3(get)]
    groups: Vec<usize>,
    /// For each row, whether `predictions.csv` has it.
    #[pyo3(get)]
    are_scored: Vec<bool>,
    /// How many fits each model needs.
    #[pyo3(get)]
    fits: usize,
}

#[pymethods]
impl Assessment {
    #[new]
    fn new(
        given: GivenTask,
        seed: u64,
        names: Vec<String>,
        metric: Option<&str>,
        average: &str,
    ) -> PyResult<Self> {
        let (task, subject) = given.read().map_err(raise)?;
        let task = Task { average: average.parse().map_err(raise)?, ..task };
        let mut inner = stabilab_assess::Assessment::new(task, seed, &names).map_err(raise)?;
        if let Some(metric) = metric {
            inner.rank_by(metric).map_err(raise)?;
        }

        let groups = &inner.task.groups;
        Ok(Self {
            subject,
            leading_notices: inner.task.leading_notices.clone(),
            cautions: inner.cautions.clone(),
            groups: (0..groups.rows()).map(|row| groups.of(Row::new(row))).collect(),
            are_scored: inner.schedule.are_scored(),
            fits: inner.schedule.fits().len(),
            inner: Some(inner),
        })
    }

    /// Runs it into `out`. Each model comes with its identity, and `host` makes the fits.
    fn run(
        &mut self,
        models: Vec<(String, String)>,
        out: PathBuf,
        threads: usize,
        fresh: bool,
        host: &Bound<'_, PyAny>,
    ) -> PyResult<Assessed> {
        let mut assessment =
            self.inner.take().ok_or_else(|| PyValueError::new_err("it has been run"))?;
        let subject = self.subject.clone();
        let mut options = RunOptions::new(out);
        options.threads = Some(threads);
        options.fresh = fresh;

        serve_work(host, options.stop.clone(), move |line| {
            let remote = |(name, identity)| RemoteModel { name, identity, line };
            let remotes: Vec<RemoteModel<'_>> = models.into_iter().map(remote).collect();
            let models: Vec<&dyn Fitter> = remotes.iter().map(|model| model as _).collect();

            let job = AssessmentJob { assessment: &mut assessment, subject, models: &models };
            let ended = job.run(&options, line)?;
            Ok(Assessed::of(assessment, ended))
        })
    }
}

impl Assessed {
    fn of(assessment: stabilab_assess::Assessment, ended: stabilab_engine::Assessed) -> Self {
        let has_results = !ended.is_stopped && assessment.assessed().next().is_some();
        let certified = assessment.models.iter().filter(|model| !model.certificates.is_empty());
        Self {
            screen: if has_results {
                stabilab_cli::terminal::plain_assessment(&assessment)
            } else {
                String::new()
            },
            certified: certified.map(|model| model.name.clone()).collect(),
            cautions: assessment.cautions,
            failures: ended
                .failures
                .into_iter()
                .map(|(name, failure)| (name, failure.to_string()))
                .collect(),
            earlier: ended.earlier,
        }
    }
}
