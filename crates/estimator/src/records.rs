//! What the trials of one pass gave.

use stabilab_learner::FitError;

/// One measured value of a trial.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name. A bracket's upper end is the column of the same name followed by `_upper`.
    pub name: String,
    /// The least that it can be.
    pub least: f64,
    /// The most that it can be.
    pub most: f64,
    /// The narrower range that the family's proofs leave it.
    pub proved: (f64, f64),
    /// The column that says how far below it the true value may be.
    pub slack: Option<&'static str>,
    /// The most that replacing one sample point is proved to move it.
    pub sensitivity: Option<f64>,
}

/// The name and columns of a pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// Tells the pass, with its parameters, from every other. Fit for a file name.
    pub name: String,
    /// What it measures.
    pub columns: Vec<Column>,
}

impl Layout {
    /// The bytes that each trial of these passes takes while its cell is summed up: its values and
    /// statuses, and the sorted and filtered copies that are made of a few columns.
    pub fn bytes_for_each_trial(layouts: &[Self]) -> f64 {
        layouts.iter().map(|layout| 8 * layout.columns.len() + 1).sum::<usize>() as f64 + 40.0
    }
}

/// How one pass of one trial ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It has not been run.
    #[default]
    Missing,
    /// It gave its values.
    Ok,
    /// One of its hypothesis sets was empty.
    EmptySet,
    /// A numerical method failed.
    NoConvergence,
}

impl Status {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Missing => "missing",
            Self::Ok => "ok",
            Self::EmptySet => "empty-set",
            Self::NoConvergence => "no-convergence",
        }
    }

    /// The status of a pass that has been run, from its word.
    pub fn parse(word: &str) -> Option<Self> {
        [Self::Ok, Self::EmptySet, Self::NoConvergence]
            .into_iter()
            .find(|status| status.name() == word)
    }

    /// The status that an error gives a trial, or the error itself if it must stop the run.
    pub fn of_error(error: FitError) -> Result<Self, FitError> {
        match error {
            FitError::EmptySet => Ok(Self::EmptySet),
            FitError::NoConvergence => Ok(Self::NoConvergence),
            fatal => Err(fatal),
        }
    }
}

/// One pass of one trial.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// One value for each column, if it ended well.
    pub values: Vec<f64>,
}

impl Outcome {
    /// Records what `measure` gives, and returns whether it ended well. An error that must stop the
    /// run is handed back.
    pub(crate) fn fill(
        &mut self,
        measure: impl FnOnce(&mut Vec<f64>) -> Result<(), FitError>,
    ) -> Result<bool, FitError> {
        self.values.clear();
        self.status =
            measure(&mut self.values).map_or_else(Status::of_error, |()| Ok(Status::Ok))?;
        Ok(self.status == Status::Ok)
    }
}

/// The outcomes of one pass, by trial number.
#[derive(Clone, Debug)]
pub struct Records {
    /// The pass.
    pub layout: Layout,
    statuses: Vec<Status>,
    /// NaN wherever the status is not `Ok`.
    columns: Vec<Vec<f64>>,
}

impl Records {
    /// Records in which all of `trials` trials are missing.
    pub fn new(layout: Layout, trials: usize) -> Self {
        let columns = vec![vec![f64::NAN; trials]; layout.columns.len()];
        Self { layout, statuses: vec![Status::Missing; trials], columns }
    }

    /// Records a trial. One beyond their length is passed over.
    pub fn record(&mut self, trial: usize, outcome: &Outcome) {
        if let Some(status) = self.statuses.get_mut(trial) {
            *status = outcome.status;
            self.columns
                .iter_mut()
                .zip(&outcome.values)
                .for_each(|(column, &value)| column[trial] = value);
        }
    }

    /// The status of each trial.
    pub fn statuses(&self) -> &[Status] {
        &self.statuses
    }

    /// The values of each column, with NaN for a trial that gave none.
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    /// The values of the column of this name.
    pub fn column(&self, name: &str) -> Option<&[f64]> {
        let index = self.layout.columns.iter().position(|column| column.name == name)?;
        Some(&self.columns[index])
    }
}
