//! The parallel trial loop.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use stabilab_learner::FitError;

use crate::{Layout, Outcome, Status, Table};

/// Anything that runs numbered trials, each a pure function of its number.
pub trait Simulation: Sync {
    /// The passes of a trial.
    fn layouts(&self) -> Vec<Layout>;

    /// The buffers with which one thread runs trials.
    fn worker(&self) -> Box<dyn Worker + '_>;
}

/// One thread's share of a [`Simulation`].
pub trait Worker {
    /// Runs the wanted passes of one trial. Both slices have one entry for each layout, and a
    /// pass's outcome must not depend on which others are wanted.
    fn run(
        &mut self,
        trial: usize,
        wanted: &[bool],
        outcomes: &mut [Outcome],
    ) -> Result<(), FitError>;
}

/// Runs trials on the current rayon pool, and hands each to `finished` as it ends, in any order.
///
/// Passes for which `lacks(trial, pass)` is false are left [`Status::Missing`]. Once `stop` is
/// set, or anything fails, the trials under way are finished and no others begin.
pub fn run_trials<E: From<FitError> + Send>(
    simulation: &dyn Simulation,
    trials: impl Iterator<Item = usize> + Send,
    lacks: impl Fn(usize, usize) -> bool + Sync,
    stop: &AtomicBool,
    finished: impl FnMut(usize, &[Outcome]) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (queue, sink) = (Mutex::new(trials), Mutex::new(finished));
    let (passes, failed) = (simulation.layouts().len(), AtomicBool::new(false));
    let next = || {
        let halted = stop.load(Ordering::Relaxed) || failed.load(Ordering::Relaxed);
        if halted { None } else { queue.lock().ok()?.next() }
    };
    let work = || {
        let mut worker = simulation.worker();
        let (mut wanted, mut outcomes) = (vec![false; passes], vec![Outcome::default(); passes]);
        while let Some(trial) = next() {
            for pass in 0..passes {
                (wanted[pass], outcomes[pass].status) = (lacks(trial, pass), Status::Missing);
            }
            worker.run(trial, &wanted, &mut outcomes)?;
            // A poisoned lock means that another thread panicked, which rayon passes on.
            let Ok(mut finished) = sink.lock() else { break };
            finished(trial, &outcomes)?;
        }
        Ok(())
    };
    rayon::broadcast(|_| work().inspect_err(|_| failed.store(true, Ordering::Relaxed)))
        .into_iter()
        .collect()
}

/// Runs every pass of the first `trials` trials on this thread, and keeps them in memory.
pub fn tabulate(simulation: &dyn Simulation, trials: usize) -> Result<Vec<Table>, FitError> {
    let mut tables: Vec<Table> =
        simulation.layouts().into_iter().map(|layout| Table::new(layout, trials)).collect();
    let (wanted, mut outcomes) = (vec![true; tables.len()], vec![Outcome::default(); tables.len()]);
    let mut worker = simulation.worker();
    for trial in 0..trials {
        worker.run(trial, &wanted, &mut outcomes)?;
        tables.iter_mut().zip(&outcomes).for_each(|(table, outcome)| table.record(trial, outcome));
    }
    Ok(tables)
}
