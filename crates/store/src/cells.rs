//! What a run folder stores of each cell: its trials and its witnesses.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stabilab_estimator::{Evidence, Layout, Mode, Setup, Status, Subject, Witness, names};
use stabilab_study::{CellPlan, Error, Pilot, Selection, Study};

use crate::atomic::read_json;
use crate::contents::{STORE, WITNESSES};
use crate::journal::check_room;
use crate::migration::{ROUNDED, keeps_rounded_trials, trials_folder};
use crate::{Flaw, Journal, Provenance, RunFolder, remove_file, write_atomically};

/// The witnesses of a cell, with what they were found from.
#[derive(Serialize, Deserialize)]
struct LastStage {
    basis: String,
    witnesses: Vec<Witness>,
}

/// The stored trials and witnesses of one cell.
pub struct CellStore<'a> {
    run: &'a RunFolder,
    folder: PathBuf,
    study: &'a Study,
    cell: &'a CellPlan,
    flaw: Option<Flaw>,
}

impl RunFolder {
    pub(crate) fn cell_folder(&self, cell: &CellPlan) -> PathBuf {
        self.path.join(STORE).join(&cell.id)
    }

    /// The trials that a run adds to.
    pub fn cell<'a>(&'a self, study: &'a Study, cell: &'a CellPlan) -> CellStore<'a> {
        let folder = trials_folder(self.cell_folder(cell), cell);
        CellStore { run: self, folder, study, cell, flaw: None }
    }

    /// The trials to report: those, or until a run has begun on them, any flawed ones.
    pub fn reported_cell<'a>(&'a self, study: &'a Study, cell: &'a CellPlan) -> CellStore<'a> {
        let sound = self.cell(study, cell);
        let flawed = self.flawed_cell(study, cell);
        flawed.filter(|flawed| flawed.exists() && !sound.exists()).unwrap_or(sound)
    }

    fn flawed_cell<'a>(&'a self, study: &'a Study, cell: &'a CellPlan) -> Option<CellStore<'a>> {
        let folder = self.cell_folder(cell);
        let has_them = keeps_rounded_trials(&folder, cell);
        has_them.then_some(CellStore { run: self, folder, study, cell, flaw: Some(ROUNDED) })
    }

    /// Adds the shards' trials of one cell, each trial once.
    pub fn absorb_cell(
        &self,
        shards: &[Self],
        study: &Study,
        cell: &CellPlan,
    ) -> Result<(), Error> {
        // Flawed trials go first, as they decide where the sound ones are kept. They are of no use
        // to a folder that has sound ones in their place.
        let own_folder = self.cell_folder(cell);
        if keeps_rounded_trials(&own_folder, cell) || !own_folder.exists() {
            let flawed = CellStore { folder: own_folder, ..self.cell(study, cell) };
            flawed.absorb(shards.iter().filter_map(|shard| shard.flawed_cell(study, cell)))?;
        }

        self.declare(study, cell)?;
        self.cell(study, cell).absorb(shards.iter().map(|shard| shard.cell(study, cell)))
    }
}

impl CellStore<'_> {
    /// The journal of one pass.
    pub fn journal(&self, layout: &Layout) -> Journal {
        Journal { path: self.folder.join(format!("{}.csv", layout.name)), layout: layout.clone() }
    }

    /// The journal of each pass that the study asks for.
    pub fn journals(&self) -> Vec<Journal> {
        self.study.selection(self.cell).layouts.iter().map(|layout| self.journal(layout)).collect()
    }

    /// Whether any of those has been begun.
    pub fn exists(&self) -> bool {
        self.journals().iter().any(|journal| journal.path.exists())
    }

    /// Whether a run would compute these trials anew.
    pub fn is_flawed(&self) -> bool {
        self.flaw.is_some()
    }

    fn absorb<'b>(&self, parts: impl Iterator<Item = CellStore<'b>>) -> Result<(), Error> {
        let parts: Vec<Vec<Journal>> =
            parts.filter(CellStore::exists).map(|part| part.journals()).collect();
        if parts.is_empty() {
            return Ok(());
        }

        for (pass, journal) in self.journals().iter().enumerate() {
            let of_pass: Vec<Journal> = parts.iter().map(|part| part[pass].clone()).collect();
            journal.absorb(&of_pass)?;
        }
        Ok(())
    }

    /// The pilot of a study with `precision`, once it is stored.
    pub fn pilot(&self) -> Result<Option<Pilot>, Error> {
        let size = Pilot::size(self.study, self.cell);
        if size == 0 {
            return Ok(None);
        }
        let gap =
            &Setup::passes(&[names::GAP_SUP], &self.cell.constants, Mode::MonteCarlo)[0].layout;
        let table = self.journal(gap).read(size)?;
        let pilot = Pilot::new(self.study, self.cell, &table.columns()[0]);
        Ok(pilot.filter(|_| !table.statuses().contains(&Status::Missing)))
    }

    /// The number of trials: what the pilot asks for, and until that is stored, the most.
    pub fn planned_trials(&self) -> Result<usize, Error> {
        Ok(self.pilot()?.map_or(usize::MAX, |pilot| pilot.needed_trials()).min(self.cell.trials))
    }

    /// All that is stored, and how it came about.
    pub fn evidence(&self, selection: &Selection<'_>) -> Result<(Evidence, Provenance), Error> {
        let trials = self.planned_trials()?;
        let witnesses = self.witnesses(selection)?;
        let journals: Vec<Journal> = selection.layouts.iter().map(|of| self.journal(of)).collect();
        // A last stage follows every trial. Otherwise one missing trial stands for those after it.
        let length = match witnesses {
            Some(_) => trials,
            None => trials.min(Journal::length_of(&journals)? + 1),
        };
        check_room(&selection.layouts, length)?;
        let tables = journals.par_iter().map(|journal| journal.read(length));
        let stopped_by = self.pilot()?.filter(|_| trials < self.cell.trials);
        let is_finished = witnesses.is_some();
        let tables = tables.collect::<Result<_, _>>()?;
        let evidence = selection.evidence(tables, witnesses.unwrap_or_default());

        let provenance = Provenance {
            is_finished,
            flaw: self.flaw.or_else(|| self.run.flaw_of_failures(&evidence)),
            may_be_biased: stopped_by.is_some_and(|pilot| pilot.may_bias()),
            ..Provenance::of(self.study)
        };
        Ok((Evidence { planned: trials, ..evidence }, provenance))
    }

    fn witness_basis(&self, selection: &Selection<'_>) -> Result<String, Error> {
        let names: Vec<&str> = selection.quantities.iter().map(|quantity| quantity.name).collect();
        let trials = self.planned_trials()?;
        let search = self.study.search;
        Ok(format!("{trials} trials, search = {search}, of {}", names.join(" ")))
    }

    /// The witnesses, if they were found from the trials and quantities that the cell now has.
    pub fn witnesses(&self, selection: &Selection<'_>) -> Result<Option<Vec<Witness>>, Error> {
        let basis = self.witness_basis(selection)?;
        let stored: Option<LastStage> = read_json(&self.folder.join(WITNESSES)).ok();
        let current = stored.filter(|stage| stage.basis == basis);
        Ok(current
            .map(|stage| stage.witnesses.into_iter().map(Witness::with_valid_limit).collect()))
    }

    /// Stores the result of the last stage.
    pub fn save_witnesses(
        &self,
        selection: &Selection<'_>,
        witnesses: Vec<Witness>,
    ) -> Result<(), Error> {
        let path = self.folder.join(WITNESSES);
        let basis = self.witness_basis(selection)?;
        let text = serde_json::to_string(&LastStage { basis, witnesses });
        write_atomically(&path, text.map_err(Error::writing(&path))?)
    }

    /// Drops the trials that did not converge, so that they are computed again. Returns whether
    /// there were any.
    pub(crate) fn forget_unconverged(&self) -> Result<bool, Error> {
        let mut any = false;
        for journal in self.journals() {
            if journal.has_unconverged()? {
                any = true;
                remove_file(&self.folder.join(WITNESSES))?;
                journal.forget_unconverged()?;
            }
        }
        Ok(any)
    }
}
