//! A study, with what a program adds to it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

use stabilab_engine::{Observer, RunOptions};
use stabilab_study::Extensions;

use crate::statements::Statements;
use crate::{Data, Error, Family, Learner, Results, family, learner};

/// Each run builds its own adapters, so that two runs share no count of clips.
type Addition = Arc<dyn Fn(&mut Extensions, Statements) + Send + Sync>;

/// A study file, with the data, learners and families that a program adds.
#[derive(Clone)]
#[must_use]
pub struct Study {
    file: stabilab_study::Study,
    data: Option<Data>,
    additions: Vec<Addition>,
    folder: Option<PathBuf>,
    threads: Option<usize>,
    stop: Arc<AtomicBool>,
}

impl Study {
    /// Reads a study from TOML. A path in it is relative to the working directory.
    ///
    /// # Errors
    ///
    /// If the text is no study. Its data and family are checked by [`Study::run`].
    pub fn parse(text: &str) -> Result<Self, Error> {
        stabilab_study::Study::parse(text, Path::new("study.toml")).map(Self::new).map_err(Error)
    }

    /// Reads a study file. A path in it is relative to the file.
    ///
    /// # Errors
    ///
    /// As [`Study::parse`], and if the file cannot be read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        stabilab_study::Study::open(path.as_ref()).map(Self::new).map_err(Error)
    }

    fn new(file: stabilab_study::Study) -> Self {
        let (additions, stop) = Default::default();
        Self { file, data: None, additions, folder: None, threads: None, stop }
    }

    /// Supplies the data of a study that has no `[data]`.
    pub fn with_data(self, data: Data) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Adds a learner, which the study names by `kind`. It hides a built-in one of that name.
    pub fn with_learner(mut self, kind: &str, learner: impl Learner) -> Self {
        let kind = kind.to_owned();
        let learner = Arc::new(learner);
        self.additions.push(Arc::new(move |extensions, statements| {
            extensions.learners.insert(kind.clone(), learner::adapt(learner.clone(), statements));
        }));
        self
    }

    /// Adds a family, which the study names by `kind`. It hides a built-in one of that name.
    pub fn with_family(mut self, kind: &str, family: impl Family) -> Self {
        let kind = kind.to_owned();
        let family = Arc::new(family);
        self.additions.push(Arc::new(move |extensions, statements| {
            extensions.families.insert(kind.clone(), family::adapt(family.clone(), statements));
        }));
        self
    }

    /// Keeps the run in this folder, with its CSV files and report, and continues one that is
    /// already there. By default the run has a temporary folder.
    pub fn with_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }

    /// Uses this many threads, not one for each core. The results are the same.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Ends the run early, with cells that are not [complete](crate::Cell::complete), once `stop`
    /// is set.
    pub fn with_stop(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop, ..self }
    }

    /// Runs every cell.
    ///
    /// # Errors
    ///
    /// If the study or its data is at fault, the folder holds another study, a fit fails, or the
    /// folder cannot be written.
    pub fn run(&self) -> Result<Results, Error> {
        if let Some(folder) = &self.folder {
            return self.run_in(folder);
        }
        let folder =
            tempfile::tempdir().map_err(stabilab_study::Error::writing(&std::env::temp_dir()));
        self.run_in(folder.map_err(Error)?.path())
    }

    fn run_in(&self, folder: &Path) -> Result<Results, Error> {
        let extensions = self.extensions()?;
        let mut options = RunOptions::new(folder);
        let notices = Notices::default();
        options.threads = self.threads;
        options.stop = self.stop.clone();
        let findings = stabilab_engine::run(&self.file, &extensions, &options, &notices);
        // A failed run keeps its finished trials, so it keeps their clips too.
        let clips = stabilab_engine::settle_clips(&extensions, folder, false);
        let findings = findings.map_err(Error)?;
        let clips = clips.map_err(Error)?;
        let notices = notices.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Results::new(&findings, [notices, clips].concat()))
    }

    fn extensions(&self) -> Result<Extensions, Error> {
        let mut extensions = Extensions::default();
        let statements = Statements::default();
        extensions.data = self.data.as_ref().map(|data| (data.0.clone(), None));
        self.additions.iter().for_each(|add| add(&mut extensions, statements.clone()));
        if !self.additions.is_empty() {
            // Building the cells asks for every stated bound, before anything is written.
            self.file.cells(&extensions).map_err(Error)?;
        }
        statements.0.get().map_or(Ok(extensions), |fault| Err(Error::input(fault)))
    }
}

impl fmt::Debug for Study {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Study").field("name", &self.file.name).finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Notices(Mutex<Vec<String>>);

impl Observer for Notices {
    fn notice(&self, text: &str) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(text.to_owned());
    }
}
