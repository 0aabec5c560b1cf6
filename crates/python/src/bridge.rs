//! The engine's side of the conversation with Python.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use stabilab_assess::{Fit, Fitted};
use stabilab_engine::Observer;
use stabilab_hypothesis_set::{Body, Family, Loss, Proved, Sets, Visitor};
use stabilab_learner::{FitError, Fits, Learner, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::Population;
use stabilab_study::{ClipCounter, Custom};

use crate::convert::row_bytes;
use crate::forecast::{Forecast, failure};

/// The kind of Python's family.
pub(crate) const CUSTOM: &str = "custom";

/// What the engine tells or asks the thread that called it.
pub(crate) enum Message {
    Notice(String),
    Warning(String),
    Stage(String),
    Searching(bool),
    Expect(u64),
    Forecast(Forecast),
    /// Comes before the first batch that names this population.
    Population {
        hash: String,
        features: Vec<f64>,
        labels: Vec<f64>,
    },
    Sensitivity {
        kind: String,
        size: usize,
        reply: Sender<Option<f64>>,
    },
    Fit(Batch),
    Refit(Refit),
    /// The reply has, for each sample, one row of floats for each member, at every row.
    Sets {
        population: String,
        samples: Vec<Vec<u8>>,
        reply: Sender<Vec<Vec<u8>>>,
    },
}

/// Samples to fit. Rows are 32-bit numbers, and the reply is one row of floats for each sample, or
/// nothing if the search is to pass them over.
pub(crate) struct Batch {
    pub(crate) kind: String,
    pub(crate) population: String,
    pub(crate) samples: Vec<(Vec<u8>, u64)>,
    pub(crate) at: Vec<u8>,
    /// Whether the loss counts wrong classes.
    pub(crate) counts_errors: bool,
    pub(crate) reply: Sender<Option<Vec<u8>>>,
}

/// One fit of an assessment.
pub(crate) struct Refit {
    pub(crate) model: String,
    pub(crate) fit: Fit,
    /// As 32-bit numbers.
    pub(crate) rows: Vec<u8>,
    pub(crate) reply: Sender<Fitted>,
}

#[derive(Clone)]
pub(crate) struct Line {
    pub(crate) sender: Sender<Message>,
    pub(crate) trials_done: Arc<AtomicU64>,
}

impl Line {
    /// Nobody listens once the run is being stopped, and then nothing needs telling.
    pub(crate) fn tell(&self, message: Message) {
        let _ = self.sender.send(message);
    }

    pub(crate) fn ask<T>(&self, question: impl FnOnce(Sender<T>) -> Message) -> Option<T> {
        let (reply, answer) = channel();
        self.tell(question(reply));
        answer.recv().ok()
    }

    /// Hands a population over, and returns the name that it has from then on.
    fn introduce(&self, population: &Population) -> String {
        let features = population.features().iter().copied().collect();
        let labels = population.labels().to_vec();
        let hash = population.content_hash();
        self.tell(Message::Population { hash: hash.clone(), features, labels });
        hash
    }

    pub(crate) fn family(&self, identity: String) -> Custom<dyn Family> {
        let line = self.clone();
        Custom::new(identity, move |_, count| {
            Arc::new(RemoteFamily { line: line.clone(), population: OnceLock::new(), count }) as _
        })
    }

    /// The learner that Python knows by this kind.
    pub(crate) fn learner(&self, kind: &str, identity: &str) -> Custom<dyn Learner> {
        let shared = Arc::new(Shared {
            line: self.clone(),
            kind: kind.to_owned(),
            sensitivities: Mutex::default(),
        });

        Custom::new(identity.to_owned(), move |place, count| {
            let counts_errors = place.loss == Loss::ZeroOne;
            Arc::new(Remote {
                shared: shared.clone(),
                population: OnceLock::new(),
                counts_errors,
                count,
            }) as _
        })
    }
}

impl Observer for Line {
    fn notice(&self, text: &str) {
        self.tell(Message::Notice(text.to_owned()));
    }

    fn warning(&self, text: &str) {
        self.tell(Message::Warning(text.to_owned()));
    }

    fn expect(&self, trials: u64) {
        self.tell(Message::Expect(trials));
    }

    fn stage(&self, text: &str) {
        self.tell(Message::Stage(text.to_owned()));
    }

    fn searching(&self, is_on: bool) {
        self.tell(Message::Searching(is_on));
    }

    fn advance(&self) {
        self.trials_done.fetch_add(1, Ordering::Relaxed);
    }
}

struct Shared {
    line: Line,
    kind: String,
    sensitivities: Mutex<HashMap<usize, Option<f64>>>,
}

/// A Python learner in one cell, and so on one population.
struct Remote {
    shared: Arc<Shared>,
    population: OnceLock<String>,
    counts_errors: bool,
    count: ClipCounter,
}

impl Learner for Remote {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        _: &mut Scratch,
    ) -> Result<(), FitError> {
        let Shared { line, kind, .. } = &*self.shared;
        let population = self.population.get_or_init(|| line.introduce(fits.population.original()));
        let mut rows = Vec::new();
        let sample = |index| (row_bytes(fits.batch.sample(index, &mut rows)), fits.seed(index));
        let samples = (0..fits.batch.count()).map(sample).collect();
        let kind = kind.clone();
        let population = population.clone();
        let at = row_bytes(fits.at.rows());
        let counts_errors = self.counts_errors;
        let answer = line.ask(|reply| {
            Message::Fit(Batch { kind, population, samples, at, counts_errors, reply })
        });
        let answer =
            answer.ok_or_else(|| failure("the run was stopped"))?.ok_or(FitError::NoConvergence)?;
        let (values, _) = answer.as_chunks::<8>();
        if values.len() != fits.batch.count() * fits.at.count() {
            return Err(failure("the number of predictions is wrong"));
        }

        for (index, values) in values.chunks(fits.at.count().max(1)).enumerate() {
            let out = predictions.row_mut(index);
            out.iter_mut().zip(values).for_each(|(out, &bytes)| *out = f64::from_ne_bytes(bytes));
            (self.count)(out);
        }
        Ok(())
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn sensitivity(&self, size: usize, _: f64) -> Option<f64> {
        let Shared { line, kind, sensitivities } = &*self.shared;
        let ask = || line.ask(|reply| Message::Sensitivity { kind: kind.clone(), size, reply })?;
        *sensitivities
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(size)
            .or_insert_with(ask)
    }
}

/// Python's family in one cell.
struct RemoteFamily {
    line: Line,
    population: OnceLock<String>,
    count: ClipCounter,
}

impl Family for RemoteFamily {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        _: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let population =
            self.population.get_or_init(|| self.line.introduce(sets.population)).clone();
        let mut buffer = Vec::new();
        let rows = sets.population.size();
        let at = sets.at.rows();
        let samples = (0..sets.batch.count())
            .map(|index| row_bytes(sets.batch.sample(index, &mut buffer)))
            .collect();
        let answers = self.line.ask(|reply| Message::Sets { population, samples, reply });

        for (index, answer) in
            answers.ok_or_else(|| failure("the run was stopped"))?.iter().enumerate()
        {
            let (values, _) = answer.as_chunks::<8>();
            if values.is_empty() {
                return Err(FitError::EmptySet);
            }
            let value = |member, point: usize| {
                f64::from_ne_bytes(values[member * rows + at[point].index()])
            };
            let mut members = Matrix::from_fn(values.len() / rows, at.len(), value);
            for member in 0..members.rows() {
                (self.count)(members.row(member));
                members
                    .row_mut(member)
                    .iter_mut()
                    .for_each(|value| *value = value.clamp(-1.0, 1.0));
            }
            visit(index, Body::Finite(&members))?;
        }
        Ok(())
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn proved(&self, _m: usize, _r: f64) -> Proved {
        let mut proved = Proved::default();
        proved.reach = Some(1.0);
        proved
    }
}
