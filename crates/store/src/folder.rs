//! The run folder. `docs/run-folder.md` describes its format.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use stabilab_study::Error;

use crate::atomic::{TEMPORARY, write_json};
use crate::contents::{PLAN, STORE, STUDY, remove_store, stored_files};
use crate::manifest::{MANIFEST, read_manifest};
use crate::results::{MAIN, outputs};
use crate::{Manifest, Progress, remove_file};

const LOCK: &str = ".lock";

/// A run folder, locked against other runs for as long as this lives.
pub struct RunFolder {
    pub(crate) path: PathBuf,
    /// Its manifest, which [`save_manifest`](Self::save_manifest) writes back.
    pub manifest: Manifest,
    _lock: Option<File>,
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
        Ok(folder.has_begun().then_some(folder))
    }

    pub(crate) fn has_begun(&self) -> bool {
        self.path.join(PLAN).exists() || self.stored_files().is_ok_and(|files| !files.is_empty())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the manifest.
    pub fn save_manifest(&self) -> Result<(), Error> {
        write_json(&self.path.join(MANIFEST), &self.manifest)
    }

    /// The files of its store that we wrote.
    pub fn stored_files(&self) -> Result<Vec<PathBuf>, Error> {
        stored_files(&self.path.join(STORE))
    }

    /// The result files that we wrote, but for the figures.
    pub fn result_files(&self) -> Vec<PathBuf> {
        outputs().filter_map(|output| output.written(&self.path)).collect()
    }

    /// Refuses if a file of the user's stands where every run writes a result.
    pub fn check_results(&self) -> Result<(), Error> {
        MAIN.iter().try_for_each(|output| output.check(&self.path).map(drop))
    }

    /// Deletes the stored trials and those results. Other files are left alone.
    pub fn clear(&mut self) -> Result<(), Error> {
        self.manifest.status = Progress::Running;
        self.save_manifest()?;
        // They go first, or a kill would leave them beside the next study.
        self.result_files().iter().try_for_each(|path| remove_file(path))?;
        _ = fs::remove_dir(self.path.join("extras"));
        if self.own_study_file().is_some() {
            remove_file(&self.path.join(STUDY))?;
        }
        remove_store(&self.path.join(STORE))?;
        self.manifest = Manifest::default();
        self.save_manifest()
    }

    /// Deletes the temporary files of a run that was killed.
    pub(crate) fn remove_unfinished(&self) -> Result<(), Error> {
        // An earlier release set a store aside under this name, and then deleted it.
        remove_store(&self.path.join(format!("{STORE}{TEMPORARY}")))?;
        let mut stored = self.stored_files()?;
        stored.retain(|path| path.to_string_lossy().ends_with(TEMPORARY));
        let named = outputs().map(|output| output.name).chain([STUDY]);
        let beside = named
            .map(|name| self.path.join(format!("{name}{TEMPORARY}")))
            .filter(|path| path.is_file());
        beside.chain(stored).try_for_each(|path| remove_file(&path))
    }
}

/// Whether the folder holds nothing but what a run that was killed at once leaves, or a file manager.
fn is_unused(path: &Path) -> io::Result<bool> {
    let is_leftover = |name: &str| {
        [LOCK, ".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name)
            || name == format!("{MANIFEST}{TEMPORARY}")
    };
    Ok(fs::read_dir(path)?.flatten().all(|entry| is_leftover(&entry.file_name().to_string_lossy())))
}

/// Windows cannot lock a file that is open only to append, nor NFS one that is not open to write.
fn open_to_lock(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// Lets whoever may write in the folder open its lock to write. Only the file's owner can do that.
fn share(file: &File, folder: &Path) {
    #[cfg(unix)]
    if let (Ok(metadata), false) = (folder.metadata(), folder.join(LOCK).is_symlink()) {
        use std::os::unix::fs::PermissionsExt;
        _ = file.set_permissions(fs::Permissions::from_mode(metadata.permissions().mode() & 0o666));
    }
    #[cfg(not(unix))]
    let _ = (file, folder);
}

/// Locks a folder. The operating system frees the lock when the process ends, however it ends.
pub fn lock(folder: &Path) -> Result<Option<File>, Error> {
    let path = folder.join(LOCK);
    let file = match open_to_lock(&path).inspect(|file| share(file, folder)) {
        // In a shared folder the lock may be another user's file. Except on NFS, it can still be locked.
        Err(error)
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem
            ) =>
        {
            // Where it can be neither made nor read, we cannot write anything else either.
            let Ok(file) = File::open(&path) else { return Ok(None) };
            file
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
            "cannot lock {}: {error}; make that file writable, or choose an --out on a file system that has locks",
            path.display()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Seek, Write};

    use super::*;

    #[test]
    fn the_lock_is_open_to_read_and_write_and_not_to_append() {
        let folder = tempfile::tempdir().unwrap();
        let mut file = lock(folder.path()).unwrap().unwrap();
        for text in ["first", "2"] {
            file.write_all(text.as_bytes()).and_then(|()| file.rewind()).unwrap();
        }
        let mut text = String::new();
        file.read_to_string(&mut text).unwrap();
        assert_eq!(text, "2irst");
        assert!(lock(folder.path()).unwrap_err().to_string().contains("another run"));
    }

    #[cfg(unix)]
    #[test]
    fn a_group_that_shares_a_folder_shares_its_lock() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(folder.path(), fs::Permissions::from_mode(0o770)).unwrap();
        let file = lock(folder.path()).unwrap().unwrap();
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o660);
    }
}
