//! Which study a run folder belongs to.

use serde::{Deserialize, Serialize};
use stabilab_estimator::names;
use stabilab_study::{CellPlan, Error, MOST_TRIALS, Plan, Study};

use crate::atomic::{self, read_json, write_json};
use crate::changes::{OTHER_CONTENT, StoredCell, changes, restoring};
use crate::contents::{CELL, PLAN, STORE, STUDY, cell_folders};
use crate::manifest::NUMERICS;
use crate::migration::{keeps_rounded_trials, update_plan};
use crate::{Manifest, Progress, RunFolder, Shard, remove_file, write_atomically};

#[derive(Serialize, Deserialize)]
struct StoredPlan {
    study: String,
    plan: Plan,
    /// What its run measured by default, so that a later default does not make it unfinished.
    defaults: Option<Vec<String>>,
}

impl RunFolder {
    /// Refuses a study whose trials cannot stand beside the stored ones.
    pub fn check_continues(&self, study: &Study, plan: &Plan) -> Result<(), Error> {
        // A cell whose record is lost is still known by its id, and gets a new one when it runs.
        let cells = cell_folders(&self.path.join(STORE))?;
        let stored: Vec<StoredCell> =
            cells.iter().filter_map(|cell| read_json(&cell.join(CELL)).ok()).collect();
        let mut changed = changes(&stored, &plan.cells, &study.swept_keys());
        if changed == [OTHER_CONTENT] && self.why_data_may_differ().is_some() {
            changed.clear();
        }

        if !self.manifest.has_known_numerics() && !stored.is_empty() {
            changed.push(format!(
                "the version of the numerics ({} → {NUMERICS})",
                self.manifest.numerics
            ));
        }

        if changed.is_empty() {
            return Ok(());
        }

        let restoring = self.stored_study().ok().and_then(|(_, stored)| restoring(&stored, plan));
        Err(Error::Input(format!(
            "{} holds trials of another study, and is left as it is. What changed: {}. \
             Choose another --out, or pass --fresh to delete those trials and start over{}",
            self.path.display(),
            changed.join(", "),
            restoring.map_or_else(String::new, |advice| format!(". {advice}")),
        )))
    }

    /// Whether this folder's last run was of the same cells and measurements; if not, why not.
    pub fn check_same_study(&self, study: &Study, plan: &Plan) -> Result<(), String> {
        let (own_study, own) = self.stored_study().map_err(|error| error.to_string())?;
        let own_study = own_study.limited_to(study);
        let study = &study.limited_to(&own_study);
        if !self.manifest.has_known_numerics() {
            return Err("its trials come from another version of the numerics".to_owned());
        }

        if own.cells.len() != plan.cells.len() {
            return Err(format!("they have {} and {} cells", own.cells.len(), plan.cells.len()));
        }

        for (a, b) in own.cells.iter().zip(&plan.cells) {
            if let Some((key, _)) = a
                .resolved
                .iter()
                .find(|(key, value)| a.id != b.id && b.resolved.get(*key) != Some(value))
            {
                return Err(format!("they differ in {key}"));
            }
            let passes = |study: &Study, cell| {
                study
                    .selection(cell)
                    .layouts
                    .into_iter()
                    .map(|layout| layout.name)
                    .collect::<Vec<_>>()
            };
            if (&a.id, a.trials, passes(&own_study, a)) != (&b.id, b.trials, passes(study, b)) {
                return Err(
                    "they differ in m, in the number of trials or in what they measure".to_owned()
                );
            }
        }

        let judged = |study: &Study| {
            study.own_claims().map(|claim| format!("{} {claim}", claim.id)).collect::<Vec<_>>()
        };

        let how = |study: &Study, plan: &Plan| {
            let settings: Vec<_> = plan
                .cells
                .iter()
                .map(|cell| (cell.settings.get(names::DELTA), cell.parameters.clone()))
                .collect();
            (study.name.clone(), study.precision, study.search, judged(study), settings)
        };

        if how(&own_study, &own) == how(study, plan) {
            Ok(())
        } else {
            Err("they differ in name, delta, precision, search or claims".to_owned())
        }
    }

    /// Makes this the folder of `study`, and marks it as running. Returns whether `study.toml`
    /// holds the study, which it does not if the user has put something else there.
    pub fn begin(
        &mut self,
        study: &Study,
        plan: &Plan,
        shard: Option<Shard>,
    ) -> Result<bool, Error> {
        let manifest = std::mem::take(&mut self.manifest);
        self.manifest = Manifest {
            status: Progress::Running,
            data_hashes: plan.data.iter().map(|data| data.hash.clone()).collect(),
            shard,
            numerics: if manifest.has_known_numerics() { manifest.numerics } else { NUMERICS },
            cpu_kinds: manifest.cpu_kinds,
            ..Manifest::default()
        };
        self.save_manifest()?;
        self.remove_unfinished()?;

        let defaults = Some(study.default_names());
        let study = study.resolved();
        let path = self.path.join(PLAN);
        let copy = self.path.join(STUDY);
        // It goes first, since only the old plan can show that it is ours.
        if self.own_study_file().is_some_and(|text| text != study) {
            remove_file(&copy)?;
        }
        // The plan holds its own copy of the study, so that the two always agree.
        let text = serde_json::to_string(&StoredPlan {
            study: study.clone(),
            plan: plan.clone(),
            defaults,
        });
        atomic::replace(&path, text.map_err(Error::writing(&path))?.as_bytes(), true)?;
        if copy.symlink_metadata().is_err() {
            write_atomically(&copy, &study)?;
        }
        Ok(self.own_study_file().is_some())
    }

    /// The text of `study.toml`, if it is as the last run wrote it.
    pub(crate) fn own_study_file(&self) -> Option<String> {
        let text = std::fs::read_to_string(self.path.join(STUDY)).ok()?;
        let is_ours = match read_json::<StoredPlan>(&self.path.join(PLAN)) {
            Ok(stored) => stored.study == text || text.is_empty(),
            Err(_) => Study::is_as_resolved(&text),
        };
        is_ours.then_some(text)
    }

    /// The study and the plan of the last run.
    pub fn stored_study(&self) -> Result<(Study, Plan), Error> {
        if !self.has_begun() {
            return Err(Error::Input(format!(
                "{} holds no trials yet; run its study, or wait for its jobs to end",
                self.path.display()
            )));
        }
        let damaged = || {
            let folder = self.path.display();
            Error::Input(format!(
                "{folder}: {PLAN} is missing or damaged, and the trials are intact. Repeat the \
                 command that made the folder, without --fresh, to write it anew: no stored trial is \
                 computed again. Its study is in {}",
                self.path.join(STUDY).display()
            ))
        };
        let StoredPlan { study, mut plan, defaults } =
            read_json(&self.path.join(PLAN)).map_err(|_| damaged())?;
        plan.name_cells();
        let mut study = Study::parse(&study, &self.path.join(STUDY))?;
        study.defaults = defaults;
        update_plan(&self.path, &mut study, &mut plan);

        let is_sound = |cell: &CellPlan| {
            cell.id.chars().all(|c| c.is_ascii_alphanumeric())
                && cell.line < plan.outlooks.len()
                && cell.data.is_none_or(|data| data < plan.data.len())
                && cell.swept.len() == study.swept_keys().len()
                && cell.trials <= MOST_TRIALS
        };
        if plan.cells.iter().all(is_sound) { Ok((study, plan)) } else { Err(damaged()) }
    }

    /// Records what a cell's trials come from. Call it before storing any.
    pub fn declare(&self, study: &Study, cell: &CellPlan) -> Result<(), Error> {
        let folder = self.cell_folder(cell);
        let mut record = StoredCell::new(cell, &study.swept_keys());
        record.numerics = (!keeps_rounded_trials(&folder, cell)).then_some(NUMERICS);
        write_json(&folder.join(CELL), &record)
    }
}
