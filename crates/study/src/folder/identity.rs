//! Which study a run folder belongs to.

use serde::{Deserialize, Serialize};

use super::changes::{StoredCell, changes};
use super::manifest::NUMERICS;
use super::{
    Manifest, PLAN, RunFolder, STORE, Shard, atomic, entries, read_json, write_atomically,
    write_json,
};
use crate::{CellPlan, Error, Plan, Study};

const CELL: &str = "cell.json";

#[derive(Serialize, Deserialize)]
struct StoredPlan {
    study: String,
    plan: Plan,
}

impl RunFolder {
    /// Refuses a study whose trials cannot stand beside the stored ones.
    pub fn check_continues(&self, study: &Study, plan: &Plan) -> Result<(), Error> {
        let mut stored: Vec<StoredCell> = Vec::new();
        for cell in entries(&self.path.join(STORE))? {
            let path = cell.join(CELL);
            stored.extend(path.exists().then(|| read_json(&path)).transpose()?);
        }
        let mut changed = changes(&stored, &plan.cells, &study.swept_keys());
        if self.manifest.numerics != NUMERICS && !stored.is_empty() {
            changed.push(format!(
                "the version of the numerics ({} → {NUMERICS})",
                self.manifest.numerics
            ));
        }
        if changed.is_empty() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{} holds trials of another study, and is left as it is. What changed: {}. \
             Choose another --out, or pass --fresh to delete those trials and start over",
            self.path.display(),
            changed.join(", "),
        )))
    }

    /// Whether this folder's last run was of the same cells and measurements; if not, why not.
    pub fn check_same_study(&self, study: &Study, plan: &Plan) -> Result<(), String> {
        let (own_study, own) = self.stored_study().map_err(|error| error.to_string())?;
        if self.manifest.numerics != NUMERICS {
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
            if (&a.id, a.trials, own_study.selection(a).layouts)
                != (&b.id, b.trials, study.selection(b).layouts)
            {
                return Err(
                    "they differ in m, in the number of trials or in what they measure".to_owned()
                );
            }
        }
        let judged = |study: &Study| {
            study
                .claims
                .iter()
                .map(|(claim, _)| format!("{} {claim}", claim.id))
                .collect::<Vec<_>>()
        };
        let how = |study: &Study, plan: &Plan| {
            let settings: Vec<_> = plan
                .cells
                .iter()
                .map(|cell| (cell.settings.get("delta"), cell.parameters.clone()))
                .collect();
            (study.name.clone(), study.precision, study.search, judged(study), settings)
        };
        match how(&own_study, &own) == how(study, plan) {
            true => Ok(()),
            false => Err("they differ in name, delta, precision, search or claims".to_owned()),
        }
    }

    /// Makes this the folder of `study`, and marks it as running.
    pub fn begin(&mut self, study: &Study, plan: &Plan, shard: Option<Shard>) -> Result<(), Error> {
        let cpu_kinds = std::mem::take(&mut self.manifest.cpu_kinds);
        let data_hashes = plan.data.iter().map(|data| data.hash.clone()).collect();
        self.manifest = Manifest { data_hashes, shard, cpu_kinds, ..Manifest::default() };
        self.save_manifest()?;
        self.remove_unfinished()?;
        let (study, path) = (study.resolved(), self.path.join(PLAN));
        // The plan holds its own copy of the study, so that the two always agree.
        let text = serde_json::to_string(&StoredPlan { study: study.clone(), plan: plan.clone() });
        atomic::replace(&path, text.map_err(Error::writing(&path))?.as_bytes(), true)?;
        write_atomically(&self.path.join("study.toml"), study)
    }

    /// The study and the plan of the last run.
    pub fn stored_study(&self) -> Result<(Study, Plan), Error> {
        if !self.has_begun() {
            return Err(Error::Input(format!(
                "{} holds no trials yet; run its study, or wait for its jobs to end",
                self.path.display()
            )));
        }
        let StoredPlan { study, plan } = read_json(&self.path.join(PLAN))?;
        let study = Study::parse(&study, &self.path.join("study.toml"))?;
        let is_sound = |cell: &CellPlan| {
            cell.id.chars().all(|c| c.is_ascii_alphanumeric())
                && cell.line < plan.outlooks.len()
                && cell.data.is_none_or(|data| data < plan.data.len())
                && cell.swept.len() == study.swept_keys().len()
                && cell.trials <= crate::MOST_TRIALS
        };
        match plan.cells.iter().all(is_sound) {
            true => Ok((study, plan)),
            false => Err(Error::Input(format!(
                "{}: store/plan.json is damaged; run the study again to write it anew",
                self.path.display()
            ))),
        }
    }

    /// Records what a cell's trials come from. Call it before storing any.
    pub fn declare(&self, study: &Study, cell: &CellPlan) -> Result<(), Error> {
        write_json(&self.cell_file(cell, CELL), &StoredCell::new(cell, &study.swept_keys()))
    }
}
