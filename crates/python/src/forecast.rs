//! Counts the fits that a study will ask for, by a rehearsal with a learner that does nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use stabilab_estimator::{Outcome, Records};
use stabilab_learner::{FitError, Fits, Learner, Probe, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_study::{Custom, Error, Extensions, OwnQuantity, Study};

/// Trials differ in their fits only by the bags that their swaps touch, so a few are enough.
const REHEARSED_TRIALS: usize = 4;
/// The budget of the last stage no longer grows beyond this many trials.
const MOST_TABULATED_TRIALS: usize = 20_000;

/// The fits of a whole study, repeats included.
#[derive(Default)]
pub(crate) struct Forecast {
    pub(crate) trials: u64,
    pub(crate) in_trials: u64,
    /// In the search for worst cases and the second look at them.
    pub(crate) in_last_stage: u64,
}

pub(crate) fn failure(text: &str) -> FitError {
    FitError::Other(Arc::new(std::io::Error::other(text)))
}

struct Counter {
    fits: AtomicU64,
    stop: Arc<AtomicBool>,
}

impl Learner for Counter {
    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        _: &mut Scratch,
    ) -> Result<(), FitError> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(failure("the run was stopped"));
        }
        self.fits.fetch_add(fits.batch.count() as u64, Ordering::Relaxed);
        predictions.reset(fits.batch.count(), fits.at.count());
        Ok(())
    }

    fn measure(
        &self,
        quantity: &OwnQuantity,
        _: &Probe<'_>,
        _: &mut Scratch,
    ) -> Result<f64, FitError> {
        self.fits.fetch_add(1, Ordering::Relaxed);
        let [least, most] = quantity.range;
        Ok(0f64.clamp(least, most))
    }
}

pub(crate) fn forecast(
    study: &Study,
    extensions: &Extensions,
    stop: &Arc<AtomicBool>,
) -> Result<Forecast, Error> {
    let counter = Arc::new(Counter { fits: AtomicU64::new(0), stop: stop.clone() });
    let mut extensions = extensions.clone();
    let shared = counter.clone();
    let stand_in = Custom::new(String::new(), move |_, _| shared.clone() as _).taking_parameters();
    extensions.learners.values_mut().for_each(|learner| *learner = stand_in.clone());

    let mut all = study.cells(&extensions)?;
    let mut forecast = Forecast::default();
    for (index, plan) in all.plan.cells.clone().iter().enumerate() {
        let cell = all.take(index, study, &extensions)?;
        let selection = study.selection(plan);
        let simulation = cell.simulation(&selection);
        let table = |layout| Records::new(layout, plan.trials.min(MOST_TABULATED_TRIALS));
        let mut tables: Vec<Records> = simulation.layouts().into_iter().map(table).collect();
        let wanted = vec![true; tables.len()];
        let mut outcomes = vec![Outcome::default(); tables.len()];
        let mut worker = simulation.worker();
        let rehearsed = plan.trials.min(REHEARSED_TRIALS);
        for trial in 0..rehearsed {
            worker.run(trial, &wanted, &mut outcomes)?;
            tables.iter_mut().zip(&outcomes).for_each(|(table, found)| table.record(trial, found));
        }
        let fits = counter.fits.swap(0, Ordering::Relaxed);
        forecast.trials += plan.trials as u64;
        forecast.in_trials += fits * plan.trials as u64 / rehearsed as u64;
        cell.witnesses(&selection, &tables, study.search)?;
        forecast.in_last_stage += counter.fits.swap(0, Ordering::Relaxed);
    }
    Ok(forecast)
}
