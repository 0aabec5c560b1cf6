//! The folder of an assessment or a certification, which is held from before the first fit and
//! loses nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use stabilab_assess::{CERTIFICATES, PREDICTIONS, TABLES, Task};
use stabilab_store::{Output, RunFolder, lock, remove_file};
use stabilab_study::Error;

use super::charts::possible_names;
use crate::figure::possible_files;
use crate::figures_in;
use crate::report::FIGURES;

const RECORD: Output<'_> = Output::new("assessment.json", "\"table_sha256\"");

/// The table that is assessed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    /// Its file's name, if it is one.
    file: Option<String>,
    table_sha256: String,
    target: String,
    positive: Option<String>,
    /// The model whose predictions are certified, unless it is an assessment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    certified: Option<String>,
}

impl Subject {
    /// The task on a table with this content.
    pub fn new(task: &Task, file: Option<String>, content: &[u8]) -> Self {
        let target = task.target.clone();
        let positive = task.positive().map(str::to_owned);
        Self { file, table_sha256: digest(content), target, positive, certified: None }
    }

    /// The same, for a certification of this model.
    pub fn certifying(self, model: &str) -> Self {
        Self { certified: Some(model.to_owned()), ..self }
    }

    fn is_assessed(&self) -> bool {
        self.certified.is_none()
    }

    /// What its folder holds.
    fn in_words(&self) -> &'static str {
        if self.is_assessed() { "an assessment" } else { "a certificate" }
    }

    /// Its files, but for figures and the record.
    fn outputs(&self) -> Vec<Output<'static>> {
        let of_assessment = TABLES.iter().map(|(output, _)| *output).chain([Output::PAGE]);
        if self.is_assessed() { of_assessment.collect() } else { vec![CERTIFICATES] }
    }

    /// A few digits that tell it from any other table or target.
    pub fn tag(&self) -> String {
        let Self { table_sha256, target, positive, .. } = self;
        digest(format!("{table_sha256} {target:?} {positive:?}").as_bytes())[..8].to_owned()
    }
}

/// What an assessment wrote.
#[derive(Serialize, Deserialize)]
struct Record {
    #[serde(flatten)]
    subject: Subject,
    /// The SHA-256 of each file, by its path within the folder.
    files: BTreeMap<String, String>,
}

/// What a folder holds from before.
enum Earlier {
    /// These files of an unedited assessment of the same table and target, or none.
    Replaced(Vec<String>),
    /// These files, which may be of other rows or of another model.
    Kept(Vec<String>),
}

/// A folder that no other assessment or run can use while this lives.
#[derive(Debug)]
pub struct Folder {
    pub(super) path: PathBuf,
    subject: Subject,
    models: usize,
    _lock: Option<File>,
}

impl Folder {
    /// Takes the folder for an assessment of so many models, unless something in it would be lost.
    pub fn claim(path: &Path, subject: Subject, models: usize) -> Result<Self, Error> {
        // A folder that is refused does not even get a lock file.
        Self::check(path, &subject, models)?;
        fs::create_dir_all(path).map_err(Error::writing(path))?;
        Ok(Self { path: path.to_owned(), subject, models, _lock: lock(path)? })
    }

    /// Refuses what [`Self::claim`] would, and writes nothing.
    pub fn check(path: &Path, subject: &Subject, models: usize) -> Result<(), Error> {
        let unlocked =
            Self { path: path.to_owned(), subject: subject.clone(), models, _lock: None };
        unlocked.earlier().map(drop)
    }

    fn earlier(&self) -> Result<Earlier, Error> {
        let path = &self.path;
        if path.exists() && !path.is_dir() {
            return Err(self.refusal("is no folder"));
        } else if path.is_dir() && RunFolder::inspect(path).is_ok_and(|run| run.is_some()) {
            return Err(self.refusal("holds a run of a study"));
        }

        let is_assessed = self.subject.is_assessed();
        let is_there = |(output, _): &(Output<'_>, _)| {
            *output == PREDICTIONS || output.written(path).is_some()
        };
        let earlier = match RECORD.written(path) {
            Some(record) => self.recorded(&record)?,
            // Without a record, we cannot tell what an assessment was of, or whether it is edited.
            None if is_assessed && TABLES.iter().all(is_there) => Earlier::Kept(self.own_files()),
            None => Earlier::Replaced(Vec::new()),
        };

        let (Earlier::Replaced(files) | Earlier::Kept(files)) = &earlier;
        let outputs = self.subject.outputs().into_iter().chain([RECORD]);
        let figures = possible_files(&path.join(FIGURES), &possible_names(self.models));
        let figures = figures.into_iter().filter(|_| is_assessed);
        let mut needed = outputs.map(|output| path.join(output.name)).chain(figures);
        let is_foreign = |needed: &PathBuf| {
            needed.symlink_metadata().is_ok()
                && !files.iter().any(|file| path.join(file) == *needed)
        };
        let is_blocked = is_assessed && path.join(FIGURES).exists() && !path.join(FIGURES).is_dir();
        match needed.find(is_foreign).or(is_blocked.then(|| path.join(FIGURES))) {
            Some(foreign) => Err(Error::in_the_way(&foreign)),
            None => Ok(earlier),
        }
    }

    fn recorded(&self, record: &Path) -> Result<Earlier, Error> {
        let text = fs::read(record).map_err(Error::reading(record))?;
        let Record { subject, files } =
            serde_json::from_slice(&text).map_err(|_| Error::in_the_way(record))?;
        let own = &self.subject;
        let held = subject.in_words();
        if subject.is_assessed() != own.is_assessed() {
            return Err(self.refusal(&format!("holds {held}")));
        } else if (&subject.target, &subject.positive) != (&own.target, &own.positive) {
            return Err(self.refusal(&format!("holds {held} of another target")));
        }

        let is_same_table = subject.table_sha256 == own.table_sha256;
        if !is_same_table && (own.file.is_none() || subject.file != own.file) {
            return Err(self.refusal(&format!("holds {held} of another table")));
        }

        // Only names that we would write are taken from the record.
        let mut unedited = vec![RECORD.name.to_owned()];
        for (name, sha256) in files.into_iter().filter(|(name, _)| is_own_name(name)) {
            match fs::read(self.path.join(&name)) {
                Ok(content) if digest(&content) != sha256 => {
                    return Err(self.refusal(&format!("holds {held} whose {name} was edited")));
                }
                Ok(_) => unedited.push(name),
                Err(_) => {}
            }
        }
        let is_same = is_same_table && subject.certified == own.certified;
        Ok(if is_same { Earlier::Replaced(unedited) } else { Earlier::Kept(unedited) })
    }

    fn refusal(&self, cause: &str) -> Error {
        let place = self.path.display();
        Error::Input(format!("{place} {cause}, and is left as it is; choose another --out"))
    }

    /// The files that bear our marks or are listed as our figures.
    fn own_files(&self) -> Vec<String> {
        let outputs = self.subject.outputs().into_iter();
        let marked = outputs.filter(|output| output.written(&self.path).is_some());
        let is_own = |path: &PathBuf| self.subject.is_assessed() && path.is_file();
        let figures = figures_in(&self.path).into_iter().filter(is_own);
        let figures =
            figures.filter_map(|path| Some(format!("{FIGURES}/{}", path.file_name()?.to_str()?)));
        marked.map(|output| output.name.to_owned()).chain(figures).collect()
    }

    /// Makes room. Returns where an earlier assessment has been put, if it is kept.
    pub(super) fn clear(&self) -> Result<Option<PathBuf>, Error> {
        match self.earlier()? {
            Earlier::Replaced(files) => {
                // The record goes last, so that a stop leaves no file unaccounted for.
                files.iter().rev().try_for_each(|file| remove_file(&self.path.join(file)))?;
                Ok(None)
            }
            Earlier::Kept(files) => {
                let mut places = (1u64..).map(|number| self.path.join(format!("earlier-{number}")));
                let aside =
                    places.find(|place| place.symlink_metadata().is_err()).unwrap_or_default();
                for file in files.iter().rev() {
                    let moved = aside.join(file);
                    fs::create_dir_all(moved.parent().unwrap_or(&aside))
                        .and_then(|()| fs::rename(self.path.join(file), &moved))
                        .map_err(Error::writing(&aside))?;
                }
                Ok(Some(aside))
            }
        }
    }

    /// Records the files as they now are.
    pub(super) fn seal(&self) -> Result<(), Error> {
        let mut files = BTreeMap::new();
        for name in self.own_files() {
            let path = self.path.join(&name);
            files.insert(name, digest(&fs::read(&path).map_err(Error::reading(&path))?));
        }
        let record = Record { subject: self.subject.clone(), files };
        let text = serde_json::to_string_pretty(&record)
            .map_err(|error| Error::Failed(error.to_string()))?;
        RECORD.write(&self.path, text + "\n")
    }
}

fn is_own_name(name: &str) -> bool {
    let file = name.strip_prefix(FIGURES).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
    file.chars().all(|letter| letter.is_ascii_alphanumeric() || "-.".contains(letter))
}

fn digest(content: &[u8]) -> String {
    format!("{:x}", Sha256::digest(content))
}
