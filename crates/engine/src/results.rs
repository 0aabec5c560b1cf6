//! Turns a folder's stored trials into its result files.

use std::path::Path;

use stabilab_study::{Error, Findings, RunFolder, write_results};

/// Writes a folder's results again from its stored trials.
pub fn report(path: &Path) -> Result<Findings, Error> {
    write(&mut RunFolder::open(path)?)
}

pub(crate) fn write(folder: &mut RunFolder) -> Result<Findings, Error> {
    write_results(folder, |_, _| {})
}
