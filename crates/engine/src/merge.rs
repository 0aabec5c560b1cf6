//! Joins the folders of shards into the folder that a single run would have made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use stabilab_findings::Findings;
use stabilab_store::RunFolder;
use stabilab_study::{Error, Extensions, Plan, Study};

use crate::backlog::Backlog;
use crate::capacity::{Capacity, pool};
use crate::prepare;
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
    let folders = open_each_once(shards, &options.out, observer)?;
    let Some(first) = folders.first() else {
        return Err(Error::Input(
            "none of the folders holds a run; name the --out of each shard".to_owned(),
        ));
    };
    let (mut study, plan) = first.stored_study()?;

    for other in &folders {
        study = study.limited_to(&other.stored_study()?.0);
        other.check_same_study(&study, &plan).map_err(|why| {
            let first = first.path().display();
            let other = other.path().display();
            Error::Input(format!(
                "{other} and {first} are shards of different studies: {why}; nothing was merged"
            ))
        })?;
    }

    // The trials can be joined without the data, which only the search for worst cases needs.
    let extensions = &Extensions::default();
    let mut all = Capacity::of(&study, extensions, options.threads, observer);
    let pool = pool(all.as_ref().map_or(options.threads, |(capacity, _)| capacity.threads))?;
    let ids = |plan: &Plan| plan.cells.iter().map(|cell| cell.id.clone()).collect::<Vec<_>>();

    if all.as_ref().is_ok_and(|(_, all)| ids(&all.plan) != ids(&plan)) {
        let changed =
            "the data has changed since the shards were run; put back the file that they read";
        let cause = first.why_data_may_differ().ok_or_else(|| Error::Input(changed.to_owned()))?;
        all = Err(Error::Input(cause.to_owned()));
    }

    let mut folder = prepare::open(&options.out, &study)?;
    folder.check_continues(&study, &plan)?;
    folders.iter().for_each(|shard| folder.manifest.absorb(&shard.manifest));
    prepare::begin(&mut folder, (&study, &plan), None, observer)?;
    let mut work = Work { study: &study, folder, options, observer };
    work.warn_of_mixed_cpus();

    for (index, cell) in plan.cells.iter().enumerate() {
        work.folder.absorb_cell(&folders, &study, cell)?;
        if let Ok((_, all)) = &mut all {
            let ready = all.take(index, &study, extensions)?;
            pool.install(|| work.last_stage(&ready, cell))?;
        }
    }

    let findings = pool.install(|| write(&mut work.folder))?;
    if !findings.is_complete() {
        name_missing(&folders, &work.folder, &study, &plan, observer)?;
        if let Err(error) = all {
            observer.notice(&format!(
                "The trials are merged, but worst cases cannot be sought from here. To finish, \
                 run the study with {} as its output. The cause: {error}",
                options.out.display()
            ));
        }
    }
    Ok(findings)
}

fn open_each_once(
    shards: &[PathBuf],
    out: &Path,
    observer: &dyn Observer,
) -> Result<Vec<RunFolder>, Error> {
    let mut seen = BTreeSet::new();
    let mut folders = Vec::<RunFolder>::new();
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
        let is_new_path = seen.insert(real);
        let Some(folder) = RunFolder::inspect(path)? else {
            observer.notice(&format!("{} holds no trials yet.", path.display()));
            continue;
        };
        let shard = folder.manifest.shard;
        if !is_new_path
            || (shard.is_some() && folders.iter().any(|old| old.manifest.shard == shard))
        {
            observer.notice(&format!("{} repeats a shard; its trials count once.", path.display()));
        }
        folders.extend(is_new_path.then_some(folder));
    }

    // Shards from several machines can differ in their data's path and in the last bits of a pilot.
    folders.sort_by_key(|folder| (folder.manifest.shard, folder.path().to_owned()));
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

    for cell in &plan.cells {
        let backlog = Backlog::of(merged, study, cell, None)?;
        for (count, indices) in &mut missing {
            indices.extend(backlog.lacking().map(|trial| trial % count));
        }
    }

    for (count, indices) in missing.into_iter().filter(|(_, indices)| !indices.is_empty()) {
        let names: Vec<String> = indices.iter().map(|index| format!("{index}/{count}")).collect();
        observer.notice(&format!(
            "Missing or unfinished shards: {}. Run them, and merge again.",
            names.join(", ")
        ));
    }
    Ok(())
}
