//! Runs the engine on other threads, and serves it from the calling one.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use stabilab_assess::{Fitted, Outcome, Predictions, Role};
use stabilab_study::{Error, Extensions};

use crate::bridge::{Batch, CUSTOM, Line, Message, Refit, Wanted};
use crate::convert::{document, float_bytes, floats, raise};
use crate::study::Study;

/// How often Ctrl-C is looked for and progress is shown.
const TICK: Duration = Duration::from_millis(50);
/// How long a batch waits for those of the engine's other threads.
const GATHERING: Duration = Duration::from_millis(2);

/// The identities of what Python supplies: of each learner by its kind, and of the family.
pub(crate) type Identities = (BTreeMap<String, String>, Option<String>);

/// Does `work` on the study with what Python supplies, until it ends or Python raises and sets `stop`.
pub(crate) fn serve<T: Send + 'static>(
    study: &Study,
    (learners, family): Identities,
    host: &Bound<'_, PyAny>,
    stop: Arc<AtomicBool>,
    work: impl FnOnce(&stabilab_study::Study, &Extensions, &Line) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let file = study.file.clone();
    let mut extensions = study.extensions.clone();
    serve_work(host, stop, move |line| {
        for (kind, identity) in &learners {
            extensions.learners.insert(kind.clone(), line.learner(kind, identity));
        }
        extensions
            .families
            .extend(family.map(|identity| (CUSTOM.to_owned(), line.family(identity))));
        work(&file, &extensions, line)
    })
}

/// Does `work` on another thread and answers what it asks, until it ends or Python raises and sets `stop`.
pub(crate) fn serve_work<T: Send + 'static>(
    host: &Bound<'_, PyAny>,
    stop: Arc<AtomicBool>,
    work: impl FnOnce(&Line) -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let py = host.py();
    let (sender, receiver) = channel();
    let line = Line { sender, trials_done: Arc::default() };
    let server = Server {
        host,
        receiver: Mutex::new(receiver),
        trials_done: line.trials_done.clone(),
        gathers: host.getattr("workers")?.extract::<usize>()? > 1,
    };

    let engine = std::thread::Builder::new().spawn(move || work(&line))?;
    let served = server.serve();
    if served.is_err() {
        stop.store(true, Ordering::Relaxed);
        // This fails every fit that waits for an answer.
        drop(server);
        // The finished trials are being stored. A second Ctrl-C does not wait for that.
        while !engine.is_finished() {
            py.detach(|| std::thread::sleep(TICK / 5));
            py.check_signals()?;
        }
    }
    served?;
    let computed = py.detach(|| engine.join());
    computed.map_err(|_| PyRuntimeError::new_err("the engine panicked"))?.map_err(raise)
}

/// The fits that are gathered, so that Python's workers get them together.
#[derive(Default)]
struct Waiting {
    batches: Vec<Batch>,
    refits: Vec<Refit>,
}

/// Why a fit failed, or its decisions, probabilities and scores.
#[derive(FromPyObject)]
enum GivenOutcome {
    Failure(String),
    Predictions(PyBackedBytes, Option<PyBackedBytes>, Option<PyBackedBytes>),
}

impl From<GivenOutcome> for Outcome {
    fn from(given: GivenOutcome) -> Self {
        match given {
            GivenOutcome::Failure(cause) => Err(cause),
            GivenOutcome::Predictions(decisions, probabilities, scores) => Ok(Predictions {
                decisions: floats(&decisions),
                probabilities: probabilities.as_deref().map(floats),
                scores: scores.as_deref().map(floats),
            }),
        }
    }
}

struct Server<'a, 'py> {
    host: &'a Bound<'py, PyAny>,
    /// The lock only lets it be used while the GIL is released.
    receiver: Mutex<Receiver<Message>>,
    trials_done: Arc<AtomicU64>,
    /// Whether there are several workers to keep busy.
    gathers: bool,
}

impl Server<'_, '_> {
    /// Answers messages until the engine hangs up.
    fn serve(&self) -> PyResult<()> {
        let py = self.host.py();
        let receiver = &self.receiver;
        let mut waiting = Waiting::default();

        loop {
            let wait = match (waiting.batches.is_empty() && waiting.refits.is_empty(), self.gathers)
            {
                (true, _) => TICK,
                (false, true) => GATHERING,
                (false, false) => Duration::ZERO,
            };
            let next =
                || receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(wait);
            match py.detach(next) {
                Ok(message) => self.pass_on(message, &mut waiting)?,
                Err(RecvTimeoutError::Timeout) => {
                    let Waiting { batches, refits } = std::mem::take(&mut waiting);
                    self.fit(batches)?;
                    self.refit(refits)?;
                    self.host
                        .call_method1("advance", (self.trials_done.load(Ordering::Relaxed),))?;
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            py.check_signals()?;
        }
    }

    fn pass_on(&self, message: Message, waiting: &mut Waiting) -> PyResult<()> {
        let host = self.host;
        let py = self.host.py();
        match message {
            Message::Notice(text) => drop(host.call_method1("notice", (text,))?),
            Message::Warning(text) => drop(host.call_method1("warning", (text,))?),
            Message::Stage(text) => drop(host.call_method1("stage", (text,))?),
            Message::Searching(is_on) => host.setattr("is_searching", is_on)?,
            Message::Expect(trials) => drop(host.call_method1("expect", (trials,))?),
            Message::Forecast(fits) => {
                host.call_method1("forecast", (fits.trials, fits.in_trials, fits.in_last_stage))?;
            }
            Message::Population { hash, features, labels } => {
                let arrays = (hash, float_bytes(py, &features), float_bytes(py, &labels));
                host.call_method1("population", arrays)?;
            }
            Message::Sensitivity { learner, size, reply } => {
                let question = (learner.kind, document(py, &learner.parameters)?, size);
                let _ = reply.send(host.call_method1("sensitivity", question)?.extract()?);
            }
            Message::Sets { population, samples, reply } => {
                let samples: Vec<_> = samples.iter().map(|rows| PyBytes::new(py, rows)).collect();
                let sets: Vec<PyBackedBytes> =
                    host.call_method1("sets", (population, samples))?.extract()?;
                let _ = reply.send(sets.iter().map(|set| set.to_vec()).collect());
            }
            Message::Fit(batch) => waiting.batches.push(batch),
            Message::Refit(refit) => waiting.refits.push(refit),
        }
        Ok(())
    }

    fn refit(&self, refits: Vec<Refit>) -> PyResult<()> {
        if refits.is_empty() {
            return Ok(());
        }
        let requests = refits.iter().map(|Refit { model, fit, rows, .. }| {
            let roles =
                (fit.is_essential(), fit.role == Role::Reseeded, fit.role == Role::Certified);
            (model, PyBytes::new(self.host.py(), rows), fit.seed, roles)
        });

        let answers: Vec<(GivenOutcome, Vec<String>)> =
            self.host.call_method1("refit", (requests.collect::<Vec<_>>(),))?.extract()?;
        for (refit, (outcome, remarks)) in refits.iter().zip(answers) {
            let _ = refit.reply.send(Fitted { outcome: outcome.into(), remarks });
        }
        Ok(())
    }

    fn fit(&self, batches: Vec<Batch>) -> PyResult<()> {
        if batches.is_empty() {
            return Ok(());
        }

        let py = self.host.py();
        let request = |batch: &Batch| {
            let samples = batch.samples.iter().map(|(rows, seed)| (PyBytes::new(py, rows), *seed));
            let (at, quantity) = match &batch.wanted {
                Wanted::Predictions(at) => (&at[..], None),
                Wanted::Quantity(name) => (&[][..], Some(*name)),
            };
            Ok((
                batch.learner.kind.clone(),
                document(py, &batch.learner.parameters)?,
                batch.population.clone(),
                samples.collect::<Vec<_>>(),
                PyBytes::new(py, at),
                quantity,
                batch.counts_errors,
                batch.may_be_refused,
            ))
        };

        let requests: Vec<_> = batches.iter().map(request).collect::<PyResult<_>>()?;
        let answers: Vec<Option<PyBackedBytes>> =
            self.host.call_method1("fit", (requests,))?.extract()?;
        for (batch, answer) in batches.iter().zip(answers) {
            // The asking thread waits for this, unless it has panicked, which is reported.
            let _ = batch.reply.send(answer.map(|answer| answer.to_vec()));
        }
        Ok(())
    }
}
