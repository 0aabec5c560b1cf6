//! Certificates for predictions that Python has made.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use stabilab_assess::{Certification, Predictions};
use stabilab_report::assessment::{Folder, certification};

use crate::convert::{floats, raise};
use crate::task::GivenTask;

/// What a certification found, beside its file.
#[pyclass(frozen, get_all)]
pub(crate) struct Certified {
    screen: String,
    leading_notices: Vec<String>,
    cautions: Vec<String>,
    /// Where an earlier certificate is kept.
    earlier: Option<PathBuf>,
}

/// Writes the certificates of this model into `out`.
#[pyfunction]
pub(crate) fn certify(
    given: GivenTask,
    model: &str,
    decisions: PyBackedBytes,
    probabilities: Option<PyBackedBytes>,
    out: PathBuf,
) -> PyResult<Certified> {
    let (task, subject) = given.read().map_err(raise)?;
    let probabilities = probabilities.as_deref().map(floats);
    let predictions = Predictions { decisions: floats(&decisions), probabilities, scores: None };
    let found = Certification::new(task, model, predictions).map_err(raise)?;

    let folder = Folder::claim(&out, subject.certifying(model), 0).map_err(raise)?;
    Ok(Certified {
        earlier: certification::write(&folder, &found).map_err(raise)?,
        screen: stabilab_cli::terminal::plain_certification(&found),
        leading_notices: found.task.leading_notices,
        cautions: found.cautions,
    })
}
