//! What a run folder stores of each cell: its trials and its witnesses.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stabilab_estimator::statistics::Moments;
use stabilab_estimator::{Evidence, Layout, Pass, Status, Witness};

use super::{Journal, RunFolder, STORE, read_json, write_atomically};
use crate::{CellPlan, Error, Selection, Study};

/// With `precision`, this many trials decide how many more are run.
const PILOT_TRIALS: usize = 200;

/// The witnesses of a cell, with what they were found from.
#[derive(Serialize, Deserialize)]
struct LastStage {
    basis: String,
    witnesses: Vec<Witness>,
}

impl RunFolder {
    pub(super) fn cell_file(&self, cell: &CellPlan, name: &str) -> PathBuf {
        self.path.join(STORE).join(&cell.id).join(name)
    }

    /// The journal of one pass of a cell.
    pub fn journal(&self, cell: &CellPlan, layout: &Layout) -> Journal {
        Journal {
            path: self.cell_file(cell, &format!("{}.csv", layout.name)),
            layout: layout.clone(),
        }
    }

    /// How many trials decide the number of a cell's trials: none without `precision`.
    pub fn pilot_trials(study: &Study, cell: &CellPlan) -> usize {
        study.precision.map_or(0, |_| PILOT_TRIALS.min(cell.trials))
    }

    /// How many trials the study's `precision` takes, once the cell's pilot is stored.
    pub fn needed_trials(&self, study: &Study, cell: &CellPlan) -> Result<Option<usize>, Error> {
        let (pilot, Some(precision)) = (Self::pilot_trials(study, cell), study.precision) else {
            return Ok(None);
        };
        let table = self.journal(cell, &Pass::Gap.layout(cell.m)).read(pilot)?;
        let moments = Moments::of(table.columns()[0].iter().copied(), None)
            .filter(|_| !table.statuses().contains(&Status::Missing));
        Ok(moments.map(|Moments { mean, std_error, .. }| {
            let excess = if std_error == 0.0 { 0.0 } else { std_error / (precision * mean) };
            ((pilot as f64 * excess.powi(2)).ceil() as usize).max(pilot)
        }))
    }

    /// The number of a cell's trials: what its pilot asks for, and until that is stored, the most.
    pub fn planned_trials(&self, study: &Study, cell: &CellPlan) -> Result<usize, Error> {
        Ok(self.needed_trials(study, cell)?.map_or(cell.trials, |needed| needed.min(cell.trials)))
    }

    /// All that is stored of a cell, and whether that includes its last stage.
    pub fn evidence(
        &self,
        study: &Study,
        cell: &CellPlan,
        selection: &Selection<'_>,
    ) -> Result<(Evidence, bool), Error> {
        let trials = self.planned_trials(study, cell)?;
        let tables = selection
            .layouts
            .iter()
            .map(|layout| self.journal(cell, layout).read(trials))
            .collect::<Result<_, _>>()?;
        let witnesses = self.witnesses(study, cell, selection)?;
        let (quantities, constants, finished) =
            (selection.quantities.clone(), cell.constants.clone(), witnesses.is_some());
        Ok((
            Evidence { quantities, tables, witnesses: witnesses.unwrap_or_default(), constants },
            finished,
        ))
    }

    fn witness_basis(
        &self,
        study: &Study,
        cell: &CellPlan,
        selection: &Selection<'_>,
    ) -> Result<String, Error> {
        let names: Vec<&str> = selection.quantities.iter().map(|quantity| quantity.name).collect();
        Ok(format!(
            "{} trials, search = {}, of {}",
            self.planned_trials(study, cell)?,
            study.search,
            names.join(" ")
        ))
    }

    /// The cell's witnesses, if they were found from the trials and quantities that it now has.
    pub fn witnesses(
        &self,
        study: &Study,
        cell: &CellPlan,
        selection: &Selection<'_>,
    ) -> Result<Option<Vec<Witness>>, Error> {
        let basis = self.witness_basis(study, cell, selection)?;
        let stored: Option<LastStage> = read_json(&self.cell_file(cell, "witnesses.json")).ok();
        Ok(stored.filter(|stage| stage.basis == basis).map(|stage| stage.witnesses))
    }

    /// Stores the result of a cell's last stage.
    pub fn save_witnesses(
        &self,
        study: &Study,
        cell: &CellPlan,
        selection: &Selection<'_>,
        witnesses: Vec<Witness>,
    ) -> Result<(), Error> {
        let (path, basis) =
            (self.cell_file(cell, "witnesses.json"), self.witness_basis(study, cell, selection)?);
        write_atomically(
            &path,
            serde_json::to_string(&LastStage { basis, witnesses })
                .map_err(Error::writing(&path))?,
        )
    }
}
