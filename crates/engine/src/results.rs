//! Turns a folder's stored trials into its result files.

use std::path::Path;

use stabilab_findings::{Findings, write_results};
use stabilab_store::RunFolder;
use stabilab_study::Error;

/// Writes a folder's results again from its stored trials, and `paper/` if that is asked for.
pub fn report(path: &Path, with_paper: bool) -> Result<Findings, Error> {
    let mut folder = RunFolder::open(path)?;
    if with_paper && folder.manifest.is_one_shard() {
        let advice = "so it has no figures or tables for a paper; join the shards with `stabilab merge` first";
        return Err(Error::Input(format!("{} holds one shard, {advice}", path.display())));
    }
    write_with(&mut folder, with_paper)
}

pub(crate) fn write(folder: &mut RunFolder) -> Result<Findings, Error> {
    write_with(folder, false)
}

fn write_with(folder: &mut RunFolder, with_paper: bool) -> Result<Findings, Error> {
    let findings = write_results(folder)?;
    if folder.manifest.is_one_shard() {
        stabilab_report::remove(folder.path())?
    } else {
        stabilab_report::write(folder.path(), &findings, with_paper)?
    }
    Ok(findings)
}
