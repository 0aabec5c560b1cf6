//! The run folder. `docs/run-folder.md` describes its format.

pub(crate) mod atomic;
mod changes;
mod journal;
mod manifest;

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use stabilab_estimator::statistics::Moments;
use stabilab_estimator::{Evidence, Layout, Pass, Status, Witness};

pub use self::atomic::write_atomically;
use self::changes::{StoredCell, changes};
pub use self::journal::{Appender, Journal};
use self::manifest::{FORMAT, NUMERICS, PRODUCT};
pub use self::manifest::{Manifest, Progress, Shard};
use crate::{CellPlan, Error, Plan, Selection, Study};

const MANIFEST: &str = "manifest.json";
const PLAN: &str = "store/plan.json";
const LOCK: &str = ".lock";
/// With `precision`, this many trials decide how many more are run.
const PILOT_TRIALS: usize = 200;

/// A run folder, locked against other runs for as long as this lives.
pub struct RunFolder {
    path: PathBuf,
    /// Its manifest, which [`save_manifest`](Self::save_manifest) writes back.
    pub manifest: Manifest,
    _lock: Option<File>,
}

/// The witnesses of a cell, with what they were found from.
#[derive(Serialize, Deserialize)]
struct LastStage {
    basis: String,
    witnesses: Vec<Witness>,
}

impl RunFolder {
    /// Opens a run folder, or makes one where there is nothing or an empty folder.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let unusable = |error| {
            Error::Input(format!(
                "cannot use {} as the output folder: {error}; choose another --out",
                path.display()
            ))
        };
        fs::create_dir_all(path).map_err(unusable)?;
        if !is_unused(path).map_err(unusable)? {
            return Self::open(path);
        }
        let _lock = lock(path)?;
        // Another run may have come and gone since the folder was seen empty.
        let manifest =
            if path.join(MANIFEST).exists() { read_manifest(path)? } else { Manifest::default() };
        let folder = Self { path: path.to_owned(), manifest, _lock };
        folder.save_manifest()?;
        Ok(folder)
    }

    /// Opens a folder that a run has made.
    pub fn open(path: &Path) -> Result<Self, Error> {
        // Read before locking too, so that no lock file is left in a folder that is not ours.
        read_manifest(path)?;
        let _lock = lock(path)?;
        Ok(Self { path: path.to_owned(), manifest: read_manifest(path)?, _lock })
    }

    /// Opens a folder only to read its trials, which is safe even while a run adds to them.
    /// `None` if a run has made the folder but stored nothing yet.
    pub fn inspect(path: &Path) -> Result<Option<Self>, Error> {
        if is_unused(path).map_err(Error::reading(path))? {
            return Ok(None);
        }
        let folder = Self { path: path.to_owned(), manifest: read_manifest(path)?, _lock: None };
        Ok(path.join(PLAN).exists().then_some(folder))
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the manifest.
    pub fn save_manifest(&self) -> Result<(), Error> {
        write_json(&self.path.join(MANIFEST), &self.manifest)
    }

    /// Deletes the stored trials. Results are replaced as the run ends; other files are left alone.
    pub fn clear(&mut self) -> Result<(), Error> {
        // Renamed first, so that a kill cannot leave half of the old study in place.
        let (store, discarded) =
            (self.path.join("store"), self.path.join(format!("store{}", atomic::TEMPORARY)));
        remove_folder(&discarded)?;
        if store.exists() {
            fs::rename(&store, &discarded).map_err(Error::writing(&store))?;
        }
        self.manifest = Manifest::default();
        self.save_manifest()?;
        remove_folder(&discarded)
    }

    /// Refuses a study whose trials cannot stand beside the stored ones.
    pub fn check_continues(&self, study: &Study, plan: &Plan) -> Result<(), Error> {
        let mut stored: Vec<StoredCell> = Vec::new();
        for entry in fs::read_dir(self.path.join("store")).into_iter().flatten().flatten() {
            let path = entry.path().join("cell.json");
            stored.extend(path.exists().then(|| read_json(&path)).transpose()?);
        }
        stored.sort_by(|a, b| a.id.cmp(&b.id));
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
        let (study, path) = (study.resolved(), self.path.join(PLAN));
        // The plan holds its own copy of the study, so that the two always agree.
        let text = serde_json::to_string(&StoredPlan { study: study.clone(), plan: plan.clone() });
        atomic::replace(&path, text.map_err(Error::writing(&path))?.as_bytes(), true)?;
        write_atomically(&self.path.join("study.toml"), study)
    }

    /// The study and the plan of the last run.
    pub fn stored_study(&self) -> Result<(Study, Plan), Error> {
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

    fn cell_file(&self, cell: &CellPlan, name: &str) -> PathBuf {
        self.path.join("store").join(&cell.id).join(name)
    }

    /// Records what a cell's trials come from. Call it before storing any.
    pub fn declare(&self, cell: &CellPlan) -> Result<(), Error> {
        write_json(
            &self.cell_file(cell, "cell.json"),
            &StoredCell { id: cell.id.clone(), m: cell.m, settings: cell.written.clone() },
        )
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

    /// The number of a cell's trials: what its pilot asks for, and until that is stored, the most.
    pub fn planned_trials(&self, study: &Study, cell: &CellPlan) -> Result<usize, Error> {
        let (pilot, Some(precision)) = (Self::pilot_trials(study, cell), study.precision) else {
            return Ok(cell.trials);
        };
        let table = self.journal(cell, &Pass::Gap.layout(cell.m)).read(pilot)?;
        let moments = Moments::of(table.columns()[0].iter().copied(), None)
            .filter(|_| !table.statuses().contains(&Status::Missing));
        Ok(moments.map_or(cell.trials, |Moments { mean, std_error, .. }| {
            let needed = if std_error == 0.0 {
                0.0
            } else {
                pilot as f64 * (std_error / (precision * mean)).powi(2)
            };
            (needed.ceil() as usize).clamp(pilot, cell.trials)
        }))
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

#[derive(Serialize, Deserialize)]
struct StoredPlan {
    study: String,
    plan: Plan,
}

/// Whether the folder holds nothing but what a run that was killed at once leaves.
fn is_unused(path: &Path) -> std::io::Result<bool> {
    let is_leftover =
        |name: &str| name == LOCK || name == format!("{MANIFEST}{}", atomic::TEMPORARY);
    Ok(fs::read_dir(path)?.flatten().all(|entry| is_leftover(&entry.file_name().to_string_lossy())))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_slice(&fs::read(path).map_err(Error::reading(path))?)
        .map_err(Error::reading(path))
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<(), Error> {
    let text = serde_json::to_string_pretty(value).map_err(Error::writing(path))?;
    atomic::replace(path, (text + "\n").as_bytes(), true)
}

pub(crate) fn remove_folder(path: &Path) -> Result<(), Error> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::writing(path)(error)),
        _ => Ok(()),
    }
}

fn read_manifest(folder: &Path) -> Result<Manifest, Error> {
    let path = folder.join(MANIFEST);
    let found: serde_json::Value = read_json(&path).unwrap_or_default();
    if found["product"] != PRODUCT {
        let state = if folder.exists() {
            "is not a run folder of stabilab, and is left as it is"
        } else {
            "does not exist"
        };
        return Err(Error::Input(format!(
            "{} {state}; name a run's folder, or for a new run an empty or new one",
            folder.display()
        )));
    }
    if found["format"].as_u64().is_some_and(|format| format > u64::from(FORMAT)) {
        return Err(Error::Input(format!(
            "{} has format {}, from stabilab {}, and this release reads formats up to {FORMAT}; upgrade stabilab",
            folder.display(),
            found["format"],
            found["version"].as_str().unwrap_or("of a later date"),
        )));
    }
    serde_json::from_value(found).map_err(Error::reading(&path))
}

/// The operating system frees the lock when the process ends, however it ends.
fn lock(folder: &Path) -> Result<Option<File>, Error> {
    let path = folder.join(LOCK);
    let file = match File::options().create(true).append(true).open(&path) {
        // Nobody writes where we cannot, so a read-only folder needs no lock.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
            ) =>
        {
            return Ok(None);
        }
        file => file.map_err(Error::writing(&path))?,
    };
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Err(Error::Input(format!(
            "another run is using {}; wait for it to end, or choose another --out",
            folder.display()
        ))),
        Err(TryLockError::Error(error)) => Err(Error::Failed(format!(
            "cannot lock {}: {error}; choose an --out on a file system that has locks",
            path.display()
        ))),
    }
}
