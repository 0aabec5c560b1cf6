//! Joins the folders of shards into the folder that a single run would have made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use stabilab_study::{CellPlan, Error, Extensions, Findings, Journal, Plan, RunFolder, Study};

use crate::results::write;
use crate::run::Work;
use crate::{Observer, RunOptions};

/// Adds the shards' trials to `options.out`, in any order, each trial once. If some are missing,
/// the results are partial, and the observer hears which.
pub fn merge(
    shards: &[PathBuf],
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Findings, Error> {
    let pool = options.pool()?;
    let folders = open_each_once(shards, &options.out, observer)?;
    let Some(first) = folders.first() else {
        return Err(Error::Input(
            "none of the folders holds a run; name the --out of each shard".to_owned(),
        ));
    };
    let (study, plan) = first.stored_study()?;
    for other in &folders {
        other.check_same_study(&study, &plan).map_err(|why| {
            let (first, other) = (first.path().display(), other.path().display());
            Error::Input(format!(
                "{other} and {first} are shards of different studies: {why}; nothing was merged"
            ))
        })?;
    }
    // The search for worst cases needs the data again.
    let all = study.cells(&Extensions::default())?;
    if all.plan.cells.iter().zip(&plan.cells).any(|(now, then)| now.id != then.id) {
        return Err(Error::Input(
            "the data has changed since the shards were run; put back the file that they read"
                .to_owned(),
        ));
    }
    let mut folder = RunFolder::create(&options.out)?;
    folder.check_continues(&study, &all.plan)?;
    folder
        .manifest
        .cpu_kinds
        .extend(folders.iter().flat_map(|shard| shard.manifest.cpu_kinds.iter().cloned()));
    folder.begin(&study, &all.plan, None)?;
    let mut work = Work { study: &study, all: &all, folder, options, observer };
    work.warn_of_mixed_cpus();
    for (cell, plan) in all.cells.iter().zip(&all.plan.cells) {
        work.folder.declare(plan)?;
        for layout in &study.selection(plan).layouts {
            let parts: Vec<Journal> =
                folders.iter().map(|shard| shard.journal(plan, layout)).collect();
            work.folder.journal(plan, layout).absorb(&parts)?;
        }
        pool.install(|| work.last_stage(cell, plan))?;
    }
    let findings = write(&mut work.folder)?;
    if !findings.is_complete() {
        name_missing(&folders, &work.folder, &study, &all.plan, observer)?;
    }
    Ok(findings)
}

fn open_each_once(
    shards: &[PathBuf],
    out: &Path,
    observer: &dyn Observer,
) -> Result<Vec<RunFolder>, Error> {
    let (mut seen, mut folders) = (BTreeSet::new(), Vec::<RunFolder>::new());
    for path in shards {
        let Ok(real) = path.canonicalize() else {
            observer.notice(&format!("{} does not exist.", path.display()));
            continue;
        };
        if out.canonicalize().is_ok_and(|out| out == real) {
            return Err(Error::Input(format!(
                "{} is both a shard and the output; choose another --out",
                path.display()
            )));
        }
        let folder = seen.insert(real).then(|| RunFolder::inspect(path)).transpose()?;
        if folder.as_ref().is_some_and(Option::is_none) {
            observer.notice(&format!("{} holds no trials yet.", path.display()));
            continue;
        }
        let folder = folder.flatten();
        let repeats = |new: &RunFolder| {
            new.manifest.shard.is_some()
                && folders.iter().any(|old| old.manifest.shard == new.manifest.shard)
        };
        if folder.as_ref().is_none_or(repeats) {
            observer.notice(&format!("{} repeats a shard; its trials count once.", path.display()));
        }
        folders.extend(folder);
    }
    Ok(folders)
}

/// Tells which shards the missing trials belong to.
fn name_missing(
    shards: &[RunFolder],
    merged: &RunFolder,
    study: &Study,
    plan: &Plan,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let counts = shards.iter().filter_map(|shard| Some(shard.manifest.shard?.count));
    let mut missing: BTreeMap<usize, BTreeSet<usize>> =
        counts.map(|count| (count, BTreeSet::new())).collect();
    let mut add = |cell: &CellPlan| {
        for layout in &study.selection(cell).layouts {
            let stored =
                merged.journal(cell, layout).stored(merged.planned_trials(study, cell)?)?;
            for (count, indices) in &mut missing {
                indices.extend(
                    (0..stored.len()).filter(|&trial| !stored[trial]).map(|trial| trial % count),
                );
            }
        }
        Ok::<(), Error>(())
    };
    plan.cells.iter().try_for_each(&mut add)?;
    for (count, indices) in missing.into_iter().filter(|(_, indices)| !indices.is_empty()) {
        let names: Vec<String> = indices.iter().map(|index| format!("{index}/{count}")).collect();
        observer.notice(&format!(
            "Missing or unfinished shards: {}. Run them, and merge again.",
            names.join(", ")
        ));
    }
    Ok(())
}
