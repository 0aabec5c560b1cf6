//! Stores trials as they finish.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use stabilab_estimator::{Outcome, Status};
use stabilab_store::{Appender, Journal};
use stabilab_study::Error;

/// A kill loses at most the trials that finished within this long.
const FLUSH_INTERVAL: Duration = Duration::from_secs(1);

/// One appender for each pass.
pub(crate) struct Recorder<'a>(Mutex<Vec<Appender<'a>>>);

impl<'a> Recorder<'a> {
    fn appenders(&self) -> MutexGuard<'_, Vec<Appender<'a>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn add(&self, trial: usize, outcomes: &[Outcome]) -> Result<(), Error> {
        (self.appenders().iter_mut().zip(outcomes))
            .filter(|(_, outcome)| outcome.status != Status::Missing)
            .try_for_each(|(appender, outcome)| appender.append(trial, outcome))
    }

    fn flush(&self) -> Result<(), Error> {
        self.appenders().iter_mut().try_for_each(Appender::flush)
    }
}

/// Lets `work` add trials to tidy journals, and leaves them tidy. Meanwhile it calls `tick` each second.
pub(crate) fn record(
    journals: &[&Journal],
    tick: impl Fn() + Send,
    work: impl FnOnce(&Recorder<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let appenders = journals.iter().map(|journal| journal.appender()).collect::<Result<_, _>>()?;
    let recorder = Recorder(Mutex::new(appenders));
    let worked = thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        let recorder = &recorder;
        // By the clock, since the next trial may be hours from its end.
        scope.spawn(move || {
            while ended.recv_timeout(FLUSH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                // What cannot be written stays in the buffer, and a later write reports it.
                let _ = recorder.flush();
                tick();
            }
        });
        work(recorder)
    });

    worked.and(recorder.flush())?;
    drop(recorder);
    journals.iter().try_for_each(|journal| journal.tidy().map(drop))
}
