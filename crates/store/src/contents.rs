//! Which files of a run folder's store are ours. All others are the user's, and are never touched.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use stabilab_estimator::measurements::Reported;
use stabilab_study::{Error, known_passes};

use crate::atomic::TEMPORARY;
use crate::remove_file;

pub(crate) const STORE: &str = "store";
pub(crate) const PLAN: &str = "store/plan.json";
pub(crate) const STUDY: &str = "study.toml";
pub(crate) const CELL: &str = "cell.json";
pub(crate) const WITNESSES: &str = "witnesses.json";
/// Only in the cells of an earlier release: see `migration.rs`.
pub(crate) const REVISED: &str = "numerics-2";

/// Our files in a store, with their temporary forms. Deleted in this order, they never leave a
/// cell's trials without the file that says which study they belong to.
pub(crate) fn stored_files(store: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut files: Vec<PathBuf> = entries(store)?;
    files.retain(|path| final_name(path) == "plan.json");
    for cell in cell_folders(store)? {
        let mut own = [entries(&cell.join(REVISED))?, entries(&cell)?].concat();
        own.retain(|path| {
            let name = final_name(path);
            name == CELL || name == WITNESSES || name.strip_suffix(".csv").is_some_and(is_pass)
        });
        own.sort_by_key(|path| path.ends_with(CELL));
        files.extend(own);
    }
    Ok(files.into_iter().filter(|path| path.is_file()).collect())
}

/// Deletes our files in a store, and the folders that this leaves empty.
pub(crate) fn remove_store(store: &Path) -> Result<(), Error> {
    stored_files(store)?.iter().try_for_each(|path| remove_file(path))?;
    let folders = cell_folders(store)?.into_iter().flat_map(|cell| [cell.join(REVISED), cell]);
    // One that holds a file of the user's stays.
    folders.chain([store.to_owned()]).for_each(|folder| _ = fs::remove_dir(folder));
    Ok(())
}

/// The folders that are named like a cell.
pub(crate) fn cell_folders(store: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_cell = |path: &PathBuf| {
        let digits = path.file_name().and_then(|name| name.to_str()?.strip_prefix('c'));
        digits.is_some_and(|digits| {
            digits.len() == 15 && digits.chars().all(|c| c.is_ascii_hexdigit())
        })
    };
    Ok(entries(store)?.into_iter().filter(is_cell).collect())
}

/// A file's name, once it is finished.
fn final_name(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or("");
    name.strip_suffix(TEMPORARY).unwrap_or(name)
}

/// Whether some pass has this name, with any parameters.
fn is_pass(name: &str) -> bool {
    let shape = |name: &str| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit() || "-.e".contains(c));
        if name.contains(|c: char| c.is_ascii_digit()) {
            format!("{stem}-#")
        } else {
            name.to_owned()
        }
    };
    static KNOWN: LazyLock<Vec<String>> =
        LazyLock::new(|| known_passes().map(|(layout, _)| layout.name).collect());
    name.starts_with(Reported::PASS_PREFIX) || KNOWN.iter().any(|known| shape(known) == shape(name))
}

/// What is in a folder, in order; nothing if there is no such folder.
fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let listed = match fs::read_dir(folder) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        listed => listed.and_then(|listed| listed.map(|entry| Ok(entry?.path())).collect()),
    };
    let mut paths: Vec<PathBuf> = listed.map_err(Error::reading(folder))?;
    paths.sort();
    Ok(paths)
}
