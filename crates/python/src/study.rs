//! Studies and tables, read by the same code as the command line's.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use stabilab_estimator::designs;
use stabilab_hypothesis_set::families::Fixed;
use stabilab_learner::Mean;
use stabilab_sampler::Population;
use stabilab_study::{Custom, Error, Extensions};
use stabilab_table::{
    Frame, FrameCells, Given, Handover, Spelling, Table, TableError, TableReport,
};

use crate::bridge::CUSTOM;
use crate::convert::{document, float_bytes, floats, raise};

/// The attributes of Python's `Handover`.
#[derive(FromPyObject)]
pub(crate) struct HandedOver {
    is_alone: bool,
    named: Vec<String>,
}

impl From<HandedOver> for Handover {
    fn from(HandedOver { is_alone, named }: HandedOver) -> Self {
        Self { is_alone, named, ..Self::default() }
    }
}

/// Whether a table's reader takes this text for a missing cell.
#[pyfunction]
pub(crate) fn is_missing(text: &str) -> bool {
    stabilab_table::is_missing(text)
}

/// Whether the design of this name takes its risk on the rows that a sample leaves out.
#[pyfunction]
pub(crate) fn leaves_rows_out(sampling: &str) -> bool {
    designs::named(sampling).and_then(stabilab_study::search_of).is_some()
}

/// A study that has been read, with the table that stands in for its `[data]`, if any.
#[pyclass(frozen)]
pub(crate) struct Study {
    pub(crate) file: stabilab_study::Study,
    pub(crate) extensions: Extensions,
}

#[pymethods]
impl Study {
    /// Reads `text` as if it were the file at `path`, or without `text`, that file.
    #[new]
    fn new(
        path: PathBuf,
        text: Option<&str>,
        table: Option<&GivenTable>,
        handover: Option<HandedOver>,
    ) -> PyResult<Self> {
        let file = match text {
            Some(text) => stabilab_study::Study::parse(text, &path),
            None => stabilab_study::Study::open(&path),
        };
        let mut extensions = Extensions::default();
        extensions.data = table.map(|table| (table.population.clone(), Some(table.report.clone())));
        extensions.handover = handover.map(Handover::from);
        Ok(Self { file: file.map_err(raise)?, extensions })
    }

    /// All that the file at `path` says. Only its syntax is checked.
    #[staticmethod]
    fn keys_at(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
        document(py, &stabilab_study::Study::document_at(&path).map_err(raise)?)
    }

    /// Checks every cell as if learners of these kinds and a family existed, and reads the tables it names.
    fn tables(
        &self,
        py: Python<'_>,
        kinds: Vec<String>,
        family: bool,
    ) -> PyResult<Vec<GivenTable>> {
        let mut extensions = self.extensions.clone();
        let stand_in = Custom::new(String::new(), |_, _| Arc::new(Mean) as _).taking_parameters();
        extensions.learners.extend(kinds.into_iter().map(|kind| (kind, stand_in.clone())));
        let stand_in = Custom::new(String::new(), |_, _| Arc::new(Fixed::Stumps) as _);
        extensions.families.extend(family.then(|| (CUSTOM.to_owned(), stand_in)));

        let read = || -> Result<Vec<GivenTable>, Error> {
            self.file.cells(&extensions)?;
            self.file
                .tables()?
                .into_iter()
                .map(|(bytes, mut options)| {
                    options.handover.clone_from(&extensions.handover);
                    GivenTable::of(Table::read_with_given(&bytes, &options))
                })
                .collect()
        };

        py.detach(read).map_err(raise)
    }
}

/// A table's population, and the rows that it was made from.
#[pyclass(frozen, name = "Table")]
pub(crate) struct GivenTable {
    population: Arc<Population>,
    report: TableReport,
    features: Vec<f64>,
    targets: Vec<f64>,
    #[pyo3(get)]
    texts: Vec<String>,
    #[pyo3(get)]
    rows: Vec<usize>,
    #[pyo3(get)]
    columns: Vec<usize>,
    #[pyo3(get)]
    codes: Vec<Vec<f64>>,
}

/// A column's heading, and its numbers or else its texts and each row's place among them.
#[derive(FromPyObject)]
enum GivenColumn {
    Numbers(String, PyBackedBytes),
    Texts(String, Vec<String>, PyBackedBytes),
}

impl From<GivenColumn> for (String, FrameCells) {
    fn from(column: GivenColumn) -> Self {
        match column {
            GivenColumn::Numbers(name, numbers) => (name, FrameCells::Numbers(floats(&numbers))),
            GivenColumn::Texts(name, texts, places) => {
                let places = places.as_chunks().0.iter().map(|&place| u32::from_ne_bytes(place));
                (name, FrameCells::Texts(texts, places.collect()))
            }
        }
    }
}

impl GivenTable {
    fn of(read: Result<(Table, Given), TableError>) -> Result<Self, Error> {
        let (table, given) = read.map_err(|error| Error::Input(format!("the data: {error}")))?;
        Ok(Self {
            population: Arc::new(table.population),
            report: table.report,
            features: given.features,
            targets: given.targets,
            texts: given.texts,
            rows: given.rows,
            columns: given.columns,
            codes: given.codes,
        })
    }
}

#[pymethods]
impl GivenTable {
    /// Reads a frame's `columns` as a study would whose `[data]` held `keys`, which is TOML.
    #[new]
    fn new(
        py: Python<'_>,
        columns: Vec<GivenColumn>,
        keys: &str,
        row_names: Vec<String>,
        handover: Option<HandedOver>,
        is_holdout: bool,
    ) -> PyResult<Self> {
        let frame =
            Frame { columns: columns.into_iter().map(Into::into).collect(), rows: row_names.len() };
        let read = || {
            let mut options = stabilab_study::table_options(keys)?;
            options.row_names = Some(row_names);
            options.spelling = Spelling::Keyword;
            options.search = stabilab_study::search_of(&designs::HOLDOUT).filter(|_| is_holdout);
            options.handover = handover.map(Handover::from);
            Self::of(Table::of_frame(&frame, &options))
        };
        py.detach(read).map_err(raise)
    }

    #[getter]
    fn hash(&self) -> String {
        self.population.content_hash()
    }

    /// The target's place among the columns.
    #[getter]
    fn target(&self) -> Option<usize> {
        self.report.columns.iter().position(|column| column.role == "target")
    }

    /// For each of `columns`, its place among the encoded features, unless it is one-hot.
    #[getter]
    fn places(&self) -> Vec<Option<usize>> {
        let place = |name| self.report.encoded.iter().position(|encoded| encoded == name);
        self.report.features.iter().map(place).collect()
    }

    #[getter]
    fn features<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        float_bytes(py, &self.features)
    }

    #[getter]
    fn targets<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        float_bytes(py, &self.targets)
    }

    #[getter]
    fn labels<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        float_bytes(py, self.population.labels())
    }
}
