//! What a run will take, from a short rehearsal of each cell. Nothing is stored.

use std::collections::BTreeSet;
use std::time::Instant;

use stabilab_estimator::{Mode, Setup, Subject, Trials, names};
use stabilab_memory::cores;
use stabilab_store::RunFolder;
use stabilab_study::{CellPlan, Error, Extensions, Pilot, ReadyCell, Study};

use crate::backlog::Backlog;
use crate::capacity::{Capacity, pool};
use crate::paths::run_together;
use crate::rehearsal::{Rehearsal, Work, seconds_to_store_a_value};
use crate::{Observer, RunOptions, prepare};

/// All cells share about this many seconds for each timing, though a trial is never cut short.
const REHEARSAL: f64 = 1.0;
/// What it takes to find out a column's kind. The allocator tends to keep it.
const BYTES_TO_READ_A_COLUMN: f64 = 3e3;

/// What is left to do of a study, or of an assessment.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Forecast {
    /// Its cells.
    pub cells: usize,
    /// The trials to compute.
    pub trials: usize,
    /// Those that are stored already, or an assessment's stored fits.
    pub stored: usize,
    /// The hypothesis sets to build, with those of the search for worst cases.
    pub sets: f64,
    /// The fits of a learner that they take.
    pub fits: f64,
    /// The time on the clock.
    pub seconds: f64,
    /// The threads.
    pub threads: usize,
    /// The peak memory.
    pub bytes: f64,
}

/// Forecasts [`run`](crate::run) with these arguments, and refuses what it would refuse.
pub fn forecast(
    study: &Study,
    extensions: &Extensions,
    options: &RunOptions,
    observer: &dyn Observer,
) -> Result<Forecast, Error> {
    let folder = if options.fresh { None } else { RunFolder::inspect(&options.out).ok().flatten() };
    let began = Instant::now();
    let (capacity, mut all) = Capacity::of(study, extensions, options.threads, observer)?;
    let plan = all.plan.clone();
    let threads = capacity.thread_count();
    let seconds = began.elapsed().as_secs_f64();
    prepare::tell_of_tables(&plan, observer);
    folder.iter().try_for_each(|folder| folder.check_continues(study, &plan))?;
    let mut found = Forecast { cells: plan.cells.len(), threads, seconds, ..Forecast::default() };
    let pool = pool(capacity.threads)?;
    let patience = (REHEARSAL / found.cells as f64).min(0.2);
    let storing = seconds_to_store_a_value();
    // The trials of cells that share a path cost about as much as those of the longest.
    let together = run_together(study, &plan.cells);
    let longest: BTreeSet<usize> =
        together.iter().filter_map(|cells| cells.last().copied()).collect();

    for (index, plan) in plan.cells.iter().enumerate() {
        observer.stage(&format!("timing cell {} of {}", index + 1, found.cells));
        let began = Instant::now();
        let cell = all.take(index, study, extensions)?;
        let selection = study.selection(plan);
        found.seconds += began.elapsed().as_secs_f64();
        let store = folder.as_ref().map(|folder| folder.cell(study, plan));
        let needed = match store.as_ref().map(|store| store.pilot()).transpose()?.flatten() {
            Some(pilot) => pilot.needed_trials(),
            None => likely_trials(study, plan, &cell, patience)?,
        };
        let trials = capacity.most_trials(index, needed.min(plan.trials));
        let all_of_them = Backlog::untouched(study, plan, options.shard).up_to(trials);
        let backlog = folder.as_ref().map(|folder| Backlog::of(folder, study, plan, options.shard));
        let ours = all_of_them.lacking().count();
        let backlog = backlog.transpose()?;
        let lacking = backlog.map_or(ours, |backlog| backlog.up_to(trials).lacking().count());
        let witnesses = store.map(|store| store.witnesses(&selection)).transpose()?.flatten();

        let rehearsal = Rehearsal { cell: &cell, selection: &selection, patience };
        let mut work = Work::default();
        if lacking > 0 {
            let (first, each) = rehearsal.trials(lacking)?;
            let rounds = if longest.contains(&index) {
                lacking.div_ceil(threads.min(cores())) as f64
            } else {
                0.0
            };
            work = Work { seconds: first + rounds * each.seconds, ..each.times(lacking as f64) };
        }
        if witnesses.is_none() && options.shard.is_none_or(|shard| shard.count == 1) {
            work = work.plus(pool.install(|| rehearsal.last_stage(trials, study.search))?);
        }
        let values: usize = selection.layouts.iter().map(|layout| layout.columns.len() + 1).sum();
        found.seconds += work.seconds + storing * (values * ours) as f64;
        found.trials += lacking;
        found.stored = found.stored + ours - lacking;
        found.sets += work.sets;
        found.fits += work.fits;
        let table = plan.data.and_then(|data| all.plan.data[data].table.as_ref());
        let reading =
            table.map_or(0.0, |table| BYTES_TO_READ_A_COLUMN * table.columns.len() as f64);
        found.bytes = found.bytes.max(capacity.bytes(index, trials) + reading);
    }
    Ok(found)
}

/// What the cell's pilot is likely to ask for, from as many of its gaps as are quick to find.
fn likely_trials(
    study: &Study,
    plan: &CellPlan,
    cell: &ReadyCell,
    patience: f64,
) -> Result<usize, Error> {
    let size = Pilot::size(study, plan);
    let Some(subject) = cell.setup().filter(|_| size > 0) else { return Ok(plan.trials) };
    let passes = Setup::passes(&[names::GAP_SUP], &plan.constants, Mode::MonteCarlo);
    let began = Instant::now();
    let mut count = size.min(25);

    loop {
        let tables =
            stabilab_estimator::tabulate(&Trials { subject, passes: passes.clone() }, count)?;
        if count == size || began.elapsed().as_secs_f64() > patience {
            let pilot = Pilot::new(study, plan, &tables[0].columns()[0]);
            return Ok(pilot.map_or(plan.trials, |pilot| {
                (pilot.needed_trials().saturating_mul(count) / size).max(size)
            }));
        }
        count = size.min(2 * count);
    }
}
