//! Turns a folder's stored trials into its result files.

use std::path::Path;

use stabilab_report::Report;
use stabilab_study::{Error, Findings, RunFolder, write_results};

/// Writes a folder's results again from its stored trials.
pub fn report(path: &Path) -> Result<Findings, Error> {
    write(&mut RunFolder::open(path)?)
}

pub(crate) fn write(folder: &mut RunFolder) -> Result<Findings, Error> {
    let mut report = Report::default();
    let findings = write_results(folder, |cell, evidence| report.add(cell, evidence))?;
    if folder.manifest.shard.is_some_and(|shard| shard.count > 1) && !findings.is_complete() {
        // The merge draws the whole study.
        Report::remove(folder.path())?;
    } else {
        report.write(folder.path(), &folder.stored_study()?.0, &findings)?;
    }
    Ok(findings)
}
