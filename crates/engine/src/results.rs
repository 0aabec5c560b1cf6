//! Turns a folder's stored trials into its result files.

use std::path::Path;

use stabilab_findings::{Findings, write_results};
use stabilab_store::RunFolder;
use stabilab_study::{Error, FigureRequest};

use crate::pool;

/// Writes a folder's results again from its stored trials, and `paper/` if that is asked for.
pub fn report(path: &Path, with_paper: bool) -> Result<Findings, Error> {
    let mut folder = RunFolder::open(path)?;
    if with_paper {
        check_whole(&folder)?;
    }
    pool(None)?.install(|| write_with(&mut folder, with_paper))
}

/// Adds a figure to a stored run, in place of any that was added under its name, and writes the
/// results again. No trial is run.
pub fn plot(path: &Path, request: FigureRequest) -> Result<Findings, Error> {
    let mut folder = RunFolder::open(path)?;
    check_whole(&folder)?;
    let (mut study, plan) = folder.stored_study()?;
    study.add_plot(&request, &plan.cells).map_err(Error::Input)?;

    let earlier = folder.plots()?;
    let others = earlier.iter().filter(|other| !other.name.eq_ignore_ascii_case(&request.name));
    let mut all: Vec<FigureRequest> = others.cloned().collect();
    all.push(request);
    folder.save_plots(all)?;

    // A figure that cannot be written must not stand in the way of every later run.
    let written = pool(None)?.install(|| write(&mut folder));
    written.or_else(|error| folder.save_plots(earlier).and(Err(error)))
}

fn check_whole(folder: &RunFolder) -> Result<(), Error> {
    if folder.manifest.is_one_shard() {
        let advice = "so it has no figures or tables for a paper; join the shards with `stabilab merge` first";
        return Err(Error::Input(format!("{} holds one shard, {advice}", folder.path().display())));
    }
    Ok(())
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
