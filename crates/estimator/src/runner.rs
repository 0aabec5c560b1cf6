//! The trials of a subject, and their passes.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use stabilab_learner::{FitError, Scratch};

use crate::{Layout, Outcome, Pass, Records, Status, Subject, run_jobs};

/// [`Trials`] of any subject.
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

    /// The buffers of its fits, if it has any.
    fn scratch(&mut self) -> Option<&mut Scratch> {
        None
    }
}

/// The trials of a subject, each made of these passes.
pub struct Trials<'a, S: Subject> {
    /// The subject.
    pub subject: &'a S,
    /// The passes.
    pub passes: Vec<Pass<S>>,
}

impl<S: Subject> Simulation for Trials<'_, S> {
    fn layouts(&self) -> Vec<Layout> {
        self.passes.iter().map(|pass| pass.layout.clone()).collect()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        Box::new((&self.passes[..], self.subject.buffers()))
    }
}

impl<S: Subject> Worker for (&[Pass<S>], S::Trial<'_>) {
    fn run(
        &mut self,
        number: usize,
        wanted: &[bool],
        outcomes: &mut [Outcome],
    ) -> Result<(), FitError> {
        let (passes, buffers) = self;
        S::with_buffers_of(buffers, number, |trial| {
            run_passes(passes, trial, number, wanted, outcomes)
        })
    }

    fn scratch(&mut self) -> Option<&mut Scratch> {
        S::scratch(&mut self.1)
    }
}

fn run_passes<S: Subject>(
    passes: &[Pass<S>],
    trial: &mut S::Trial<'_>,
    number: usize,
    wanted: &[bool],
    outcomes: &mut [Outcome],
) -> Result<(), FitError> {
    let passes = || passes.iter().zip(wanted);
    S::begin(trial, number);
    passes().filter(|(_, wanted)| **wanted).for_each(|(pass, _)| (pass.announce)(trial));
    let mut is_shared = true;

    for ((pass, _), outcome) in passes().zip(outcomes).filter(|((_, wanted), _)| **wanted) {
        is_shared = is_shared && outcome.fill(|values| (pass.fill)(trial, values))?;
        if !is_shared {
            // A failure may belong to another pass that shared the work, so now each goes alone.
            S::begin(trial, number);
            (pass.announce)(trial);
            outcome.fill(|values| (pass.fill)(trial, values))?;
        }
    }
    Ok(())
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
    let passes = simulation.layouts().len();
    let finished = &Mutex::new(finished);
    let lacks = &lacks;

    run_jobs(trials, stop, || {
        let mut worker = simulation.worker();
        let mut wanted = vec![false; passes];
        let mut outcomes = vec![Outcome::default(); passes];
        move |trial| {
            for pass in 0..passes {
                wanted[pass] = lacks(trial, pass);
                outcomes[pass].status = Status::Missing;
            }
            worker.run(trial, &wanted, &mut outcomes)?;

            // A poisoned lock means that another thread panicked, which rayon passes on.
            finished.lock().map_or(Ok(()), |mut finished| finished(trial, &outcomes))
        }
    })
}

/// Runs every pass of the first `trials` trials on this thread, and keeps them in memory.
pub fn tabulate(simulation: &dyn Simulation, trials: usize) -> Result<Vec<Records>, FitError> {
    let mut tables: Vec<Records> =
        simulation.layouts().into_iter().map(|layout| Records::new(layout, trials)).collect();
    let wanted = vec![true; tables.len()];
    let mut outcomes = vec![Outcome::default(); tables.len()];
    let mut worker = simulation.worker();
    for trial in 0..trials {
        worker.run(trial, &wanted, &mut outcomes)?;
        tables.iter_mut().zip(&outcomes).for_each(|(table, outcome)| table.record(trial, outcome));
    }
    Ok(tables)
}
