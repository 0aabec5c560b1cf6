//! Times a little of a cell's work, and scales that up to the whole.

use std::hint::black_box;
use std::time::Instant;

use stabilab_estimator::{
    Budget, Draws, Outcome, Setup, Simulation, Trials, find_witnesses, tabulate,
};
use stabilab_study::{Error, ReadyCell, Selection};

/// A rehearsed trial begins with this many swaps or sign vectors at most.
const FIRST_DRAWS: f64 = 16.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub(crate) seconds: f64,
    pub(crate) sets: f64,
    pub(crate) fits: f64,
}

impl Work {
    fn metered(setup: &Setup, seconds: f64) -> Self {
        Self { seconds, sets: setup.meter.sets() as f64, fits: setup.meter.fits() as f64 }
    }

    pub(crate) fn times(self, factor: f64) -> Self {
        Self { seconds: factor * self.seconds, sets: factor * self.sets, fits: factor * self.fits }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            seconds: self.seconds + other.seconds,
            sets: self.sets + other.sets,
            fits: self.fits + other.fits,
        }
    }
}

pub(crate) struct Rehearsal<'a> {
    pub(crate) cell: &'a ReadyCell,
    pub(crate) selection: &'a Selection<'a>,
    /// The seconds after which a timing is good enough.
    pub(crate) patience: f64,
}

impl Rehearsal<'_> {
    /// The seconds that only the first of `count` trials spends, and the work of each.
    pub(crate) fn trials(&self, count: usize) -> Result<(f64, Work), Error> {
        let Some(setup) = self.cell.setup() else {
            let (first, seconds, _) = self.time(&*self.cell.simulation(self.selection), count)?;
            return Ok((first, Work { seconds, ..Work::default() }));
        };
        let least = match setup.draws {
            Draws::Random { swaps, sigmas, .. } => FIRST_DRAWS / swaps.max(sigmas) as f64,
            Draws::Listed => 1.0,
        };
        let mut preparation = None;

        let each = self.scaled_up(least, |share| {
            let subject = &setup.reduced(share);
            let passes = self.selection.set_passes();
            let (first, seconds, done) = self.time(&Trials { subject, passes }, count)?;
            preparation.get_or_insert(first);
            Ok(Work { seconds, ..Work::metered(subject, 0.0).times(1.0 / done as f64) })
        })?;
        Ok((preparation.unwrap_or(0.0), each))
    }

    /// What the first trial takes beyond the others, what each takes, and how many were run.
    fn time(&self, simulation: &dyn Simulation, count: usize) -> Result<(f64, f64, usize), Error> {
        let began = Instant::now();
        let mut worker = simulation.worker();
        let passes = self.selection.layouts.len();
        let wanted = vec![true; passes];
        let mut outcomes = vec![Outcome::default(); passes];
        worker.run(0, &wanted, &mut outcomes)?;
        let first = began.elapsed().as_secs_f64();
        let began = Instant::now();
        let mut done = 0;

        while done == 0 || (done < count / 4 && began.elapsed().as_secs_f64() < self.patience) {
            // An enumeration's first samples are its simplest, so the trials are taken from all over.
            worker.run(
                ((done + 1) as u64 * 2_654_435_761 % count as u64) as usize,
                &wanted,
                &mut outcomes,
            )?;
            done += 1;
        }

        let each = began.elapsed().as_secs_f64() / done as f64;
        Ok(((first - each).max(0.0), each, done + 1))
    }

    /// The work of finding the witnesses of so many trials, on the current pool.
    pub(crate) fn last_stage(&self, trials: usize, search: bool) -> Result<Work, Error> {
        let Some(setup) = self.cell.setup() else { return Ok(Work::default()) };
        let passes = self.selection.set_passes()[..self.selection.main_passes].to_vec();
        let tables = tabulate(&Trials { subject: &setup.reduced(1e-9), passes }, trials.min(2))?;
        let budget = Budget::new(setup, &tables, trials, search);
        self.scaled_up(1.0 / 64.0, |share| {
            let reduced = setup.reduced(share);
            let began = Instant::now();
            find_witnesses(&reduced, &self.selection.quantities, &tables, budget.reduced(share))?;
            Ok(Work::metered(&reduced, began.elapsed().as_secs_f64()))
        })
    }

    /// Measures growing shares of some work until one is slow, and continues their line to the whole.
    fn scaled_up(
        &self,
        least: f64,
        mut measure: impl FnMut(f64) -> Result<Work, Error>,
    ) -> Result<Work, Error> {
        let mut share = least.min(1.0);
        let mut work = measure(least.min(1.0))?;
        while share < 1.0 {
            let before = share;
            let earlier = work;
            share = (4.0 * share).min(1.0);
            work = measure(share)?;
            // A step that hardly adds to the time says little about the slope.
            if work.seconds > self.patience && work.seconds > 1.5 * earlier.seconds {
                let step = work.plus(earlier.times(-1.0));
                return Ok(work.plus(step.times((1.0 - share) / (share - before))));
            }
        }
        Ok(work)
    }
}

/// A value is written as text about three times on its way to the results, and read about eight.
pub(crate) fn seconds_to_store_a_value() -> f64 {
    const VALUES: u32 = 2000;
    let began = Instant::now();
    for value in (0..VALUES).map(|number| f64::from(number).sqrt()) {
        let texts = [value; 3].map(|value| format!("{:?}", black_box(value)));
        (0..8).for_each(|_| drop(black_box(black_box(&texts[0]).parse::<f64>())));
    }
    began.elapsed().as_secs_f64() / f64::from(VALUES)
}
