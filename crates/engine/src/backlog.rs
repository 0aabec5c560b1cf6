//! Which trials of a cell are stored, and which a run has still to compute.

use stabilab_store::{Journal, RunFolder, Shard};
use stabilab_study::{CellPlan, Error, Pilot, Study};

use crate::Observer;

/// Whether the folder holds all of a shard's trials of these cells.
pub(crate) fn holds_all<'a>(
    folder: &RunFolder,
    study: &Study,
    cells: impl IntoIterator<Item = &'a CellPlan>,
    shard: Option<Shard>,
) -> Result<bool, Error> {
    for cell in cells {
        if Backlog::of(folder, study, cell, shard)?.lacking().next().is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(crate) struct Backlog {
    pub(crate) journals: Vec<Journal>,
    /// By pass, and then by trial up to the last that is stored.
    stored: Vec<Vec<bool>>,
    trials: usize,
    pilot: usize,
    shard: Option<Shard>,
}

impl Backlog {
    pub(crate) fn of(
        folder: &RunFolder,
        study: &Study,
        cell: &CellPlan,
        shard: Option<Shard>,
    ) -> Result<Self, Error> {
        let store = folder.cell(study, cell);
        let trials = store.planned_trials()?;
        let journals = store.journals();
        let stored = journals.iter().map(Journal::stored).collect::<Result<_, _>>()?;
        Ok(Self { journals, stored, trials, pilot: Pilot::size(study, cell), shard })
    }

    /// That of a cell of which nothing is stored.
    pub(crate) fn untouched(study: &Study, cell: &CellPlan, shard: Option<Shard>) -> Self {
        let trials = cell.trials;
        let pilot = Pilot::size(study, cell);
        Self { journals: Vec::new(), stored: vec![Vec::new()], trials, pilot, shard }
    }

    /// Its first trials alone.
    pub(crate) fn up_to(self, trials: usize) -> Self {
        Self { trials: self.trials.min(trials), ..self }
    }

    /// Readies the journals for more trials, whatever a crash has left of them.
    pub(crate) fn repair(&self, cell: &CellPlan, observer: &dyn Observer) -> Result<(), Error> {
        let damaged: usize = self.journals.iter().map(Journal::tidy).sum::<Result<_, _>>()?;
        if damaged > 0 {
            observer.notice(&format!(
                "{damaged} stored lines of cell {} were cut short or damaged, and are computed again.",
                cell.id
            ));
        }
        Ok(())
    }

    pub(crate) fn lacks(&self, trial: usize, pass: usize) -> bool {
        trial < self.trials && self.stored[pass].get(trial) != Some(&true)
    }

    pub(crate) fn lacks_any(&self, trial: usize) -> bool {
        (0..self.stored.len()).any(|pass| self.lacks(trial, pass))
    }

    pub(crate) fn lacking(&self) -> impl Iterator<Item = usize> + Send {
        // Every shard computes the pilot, so that all agree on the number of trials.
        let is_ours =
            |trial: usize| trial < self.pilot || self.shard.is_none_or(|shard| shard.holds(trial));
        (0..self.trials).filter(move |&trial| is_ours(trial) && self.lacks_any(trial))
    }
}
