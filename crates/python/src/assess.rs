//! An assessment, whose fits Python makes.

use std::path::PathBuf;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use stabilab_assess::{Predictions, Role, Task};
use stabilab_report::assessment::{Folder, Subject, write};
use stabilab_sampler::Row;

use crate::columns::GivenColumns;
use crate::convert::{floats, raise, row_bytes};

/// The attributes of Python's `Task`.
#[derive(FromPyObject)]
pub(crate) struct GivenTask {
    target: String,
    positive: Option<String>,
    labels: Vec<f64>,
    label_texts: Vec<String>,
    row_names: Vec<String>,
    columns: GivenColumns,
    /// The same for the same table.
    content: PyBackedBytes,
    notices: Vec<String>,
}

/// Why a fit failed, or its decisions, probabilities and scores.
#[derive(FromPyObject)]
enum GivenOutcome {
    Failure(String),
    Predictions(PyBackedBytes, Option<PyBackedBytes>, Option<PyBackedBytes>),
}

#[pyclass]
pub(crate) struct Assessment {
    inner: stabilab_assess::Assessment,
    /// Until it is closed.
    folder: Option<Folder>,
}

#[pymethods]
impl Assessment {
    #[new]
    fn new(
        given: GivenTask,
        seed: u64,
        names: Vec<String>,
        out: PathBuf,
        metric: Option<&str>,
        average: &str,
    ) -> PyResult<Self> {
        let structure = given.columns.structure().map_err(raise)?;
        let task = Task {
            name: "your table".to_owned(),
            target: given.target,
            positive: given.positive,
            labels: given.labels,
            label_texts: given.label_texts,
            row_noun: "row",
            row_names: given.row_names,
            groups: structure.groups,
            timeline: structure.timeline,
            average: average.parse().map_err(raise)?,
            loose_copies: structure.loose_copies,
            structure_notices: structure.notices,
            notices: given.notices,
        };
        let subject = Subject::new(&task, None, &given.content);
        let mut inner = stabilab_assess::Assessment::new(task, seed, &names).map_err(raise)?;
        if let Some(metric) = metric {
            inner.rank_by(metric).map_err(raise)?;
        }
        let folder = Folder::claim(&out, subject, names.len()).map_err(raise)?;
        Ok(Self { inner, folder: Some(folder) })
    }

    /// How the rows were grouped or ordered.
    #[getter]
    fn structure_notices(&self) -> Vec<String> {
        self.inner.task.structure_notices.clone()
    }

    /// The group of each row.
    #[getter]
    fn groups(&self) -> Vec<usize> {
        let groups = &self.inner.task.groups;
        (0..groups.rows()).map(|row| groups.of(Row::new(row))).collect()
    }

    /// For each fit: its rows, its seed, and whether it is essential, reseeded and certified.
    #[getter]
    fn fits<'py>(&self, py: Python<'py>) -> Vec<(Bound<'py, PyBytes>, u64, bool, bool, bool)> {
        let schedule = &self.inner.schedule;
        let fits = schedule.fits().iter().map(|fit| {
            let rows = PyBytes::new(py, &row_bytes(&schedule.training_rows(fit)));
            (
                rows,
                fit.seed,
                fit.is_essential(),
                fit.role == Role::Reseeded,
                fit.role == Role::Certified,
            )
        });
        fits.collect()
    }

    /// Adds a model, and says whether it has a certificate.
    fn add(
        &mut self,
        name: &str,
        outcomes: Vec<GivenOutcome>,
        cautions: Vec<String>,
    ) -> PyResult<bool> {
        let outcomes = outcomes.into_iter().map(|outcome| match outcome {
            GivenOutcome::Failure(cause) => Err(cause),
            GivenOutcome::Predictions(decisions, probabilities, scores) => Ok(Predictions {
                decisions: floats(&decisions),
                probabilities: probabilities.as_deref().map(floats),
                scores: scores.as_deref().map(floats),
            }),
        });
        self.inner.add(name, outcomes.collect()).map_err(raise)?;
        self.inner.cautions.extend(cautions);
        Ok(self
            .inner
            .models
            .iter()
            .any(|model| model.name == name && !model.certificates.is_empty()))
    }

    /// Those about the table, then those of each model so far.
    #[getter]
    fn cautions(&self) -> Vec<String> {
        self.inner.cautions.clone()
    }

    /// Says that a model has failed.
    fn caution(&mut self, caution: String) {
        self.inner.cautions.push(caution);
    }

    /// Writes its folder, and returns its screen and where an earlier assessment is kept.
    fn finish(&self, py: Python<'_>) -> PyResult<(String, Option<PathBuf>)> {
        let folder = self.folder.as_ref().ok_or_else(|| PyValueError::new_err("it is closed"))?;
        // The global pool's threads would not survive a later fork of the interpreter.
        let written = || stabilab_engine::pool(None)?.install(|| write(folder, &self.inner));
        let aside = py.detach(written).map_err(raise)?;
        Ok((stabilab_cli::terminal::plain_assessment(&self.inner), aside))
    }

    /// Frees the folder, which a traceback could otherwise hold for long.
    fn close(&mut self) {
        self.folder = None;
    }
}
