//! The table of an assessment or a certification, as Python has read it.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use stabilab_assess::Task;
use stabilab_report::assessment::Subject;
use stabilab_study::Error;
use stabilab_table::{Reading, Spelling};

use crate::columns::GivenColumns;

/// The attributes of Python's `Task`.
#[derive(FromPyObject)]
pub(crate) struct GivenTask {
    target: String,
    classes: Vec<String>,
    labels: Vec<f64>,
    label_texts: Vec<String>,
    remark: Option<String>,
    threshold: Option<f64>,
    row_names: Vec<String>,
    columns: GivenColumns,
    /// The same for the same table.
    content: PyBackedBytes,
    notices: Vec<String>,
}

impl GivenTask {
    pub(crate) fn read(self) -> Result<(Task, Subject), Error> {
        let Self { classes, labels, remark, row_names, notices, .. } = self;
        let reading = Reading { classes, labels, texts: self.label_texts, remark };
        let task = Task::new("your table", &self.target, reading, self.columns.structure()?);
        let task = Task { row_names, notices, spelling: Spelling::Keyword, ..task };

        let subject = Subject::new(&task, None, &self.content);
        Ok((task.with_threshold(self.threshold)?, subject))
    }
}
