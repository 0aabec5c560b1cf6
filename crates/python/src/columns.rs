//! The columns of a user's X, judged by the same rules as a file's.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use stabilab_study::Error;
use stabilab_table::{
    Cells, Evidence, Meaning, NumericTarget, Spelling, Stated, Structure, TableError, Target,
    find_identifier,
};

use crate::convert::{floats, raise};

/// The attributes of Python's `Cells`.
#[derive(FromPyObject)]
pub(crate) struct GivenCells {
    name: String,
    is_level: bool,
    is_date: bool,
    values: PyBackedBytes,
}

impl GivenCells {
    fn cells(&self) -> Cells {
        let meaning = match (self.is_level, self.is_date) {
            (true, _) => Meaning::Level,
            (_, true) => Meaning::Date,
            _ => Meaning::Amount,
        };
        Cells { name: self.name.clone(), meaning, values: floats(&self.values) }
    }
}

/// A column, or else whether to look for one.
#[derive(FromPyObject)]
enum GivenStatement {
    Is(GivenCells),
    IsSought(bool),
}

impl GivenStatement {
    fn stated(&self) -> Stated<Cells> {
        match self {
            Self::Is(column) => Stated::Is(column.cells()),
            Self::IsSought(true) => Stated::Nothing,
            Self::IsSought(false) => Stated::None,
        }
    }
}

/// The attributes of Python's `Columns`.
#[derive(FromPyObject)]
pub(crate) struct GivenColumns {
    features: Vec<GivenCells>,
    /// Those that may be an identifier or give the time.
    candidates: Vec<GivenCells>,
    predictions: Option<GivenCells>,
    target: GivenCells,
    group: GivenStatement,
    order: GivenStatement,
}

impl GivenColumns {
    pub(crate) fn structure(&self) -> Result<Structure, Error> {
        let group = self.group.stated();
        let order = self.order.stated();
        let spelling = Spelling::Keyword;
        let mut features: Vec<Cells> = self.features.iter().map(GivenCells::cells).collect();
        let candidates: Vec<Cells> = self.candidates.iter().map(GivenCells::cells).collect();

        let identifier = match (&group, order.named()) {
            (Stated::Nothing, None) => {
                let places = find_identifier(&candidates, spelling).map_err(refusal)?;
                places.first().map(|&place| candidates[place].clone())
            }
            _ => None,
        };

        // A row's own number or name is no part of what a copy repeats.
        features.retain(|column| !column.names_rows());
        let all = features.iter().chain(&candidates);
        let dates = all.filter(|column| column.meaning == Meaning::Date).cloned().collect();
        let target = self.target.cells();
        let predictions = self.predictions.as_ref().map(GivenCells::cells);
        let evidence =
            Evidence { features, predictions, target, dates, group, identifier, order, spelling };
        Structure::find(&evidence).map_err(refusal)
    }
}

/// The places of the columns that are a repeating identifier.
#[pyfunction]
pub(crate) fn identifiers(columns: Vec<GivenCells>) -> PyResult<Vec<usize>> {
    let columns: Vec<Cells> = columns.iter().map(GivenCells::cells).collect();
    find_identifier(&columns, Spelling::Keyword).map_err(|error| raise(refusal(error)))
}

fn refusal(error: TableError) -> Error {
    Error::Input(error.to_string())
}

/// Whether the target can be read off this column.
#[pyfunction]
pub(crate) fn copies(column: GivenCells, target: GivenCells) -> bool {
    column.cells().copies(&target.cells())
}

/// A number in this column that may mean a missing value.
#[pyfunction]
pub(crate) fn far_out_code(column: GivenCells) -> Option<f64> {
    column.cells().far_out_code()
}

/// How a target is read.
#[pyclass(frozen, get_all)]
pub(crate) struct TargetReading {
    /// The name of each class, or none for amounts.
    classes: Vec<String>,
    /// The place of each value's class among those.
    labels: Vec<f64>,
    remark: Option<String>,
}

/// Of a target whose different values have these `names`, and are these `numbers` if they are any.
#[pyfunction]
pub(crate) fn read_target(
    heading: &str,
    names: Vec<String>,
    numbers: Option<Vec<f64>>,
    rows: usize,
    stated: Option<bool>,
    positive: Option<usize>,
) -> PyResult<TargetReading> {
    let numeric = numbers.as_deref().map(|values| NumericTarget { heading, values, rows, stated });
    let are_amounts = numeric.is_some_and(|of| !of.has_classes());
    let target = Target::of(names.len(), are_amounts, positive).ok_or_else(|| {
        PyValueError::new_err(
            "y has fewer than two different values, so there is nothing to predict",
        )
    })?;

    Ok(TargetReading {
        classes: target.class_names(names.len(), |place| names[place].clone()),
        labels: (0..names.len()).filter_map(|place| target.label(place)).collect(),
        remark: numeric.filter(|_| positive.is_none()).and_then(|of| of.remark(Spelling::Keyword)),
    })
}
