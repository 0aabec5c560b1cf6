//! The engine's side of the conversation with Python.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use stabilab_assess::{Fit, Fitted};
use stabilab_engine::Observer;
use stabilab_hypothesis_set::{Body, Family, Loss, Proved, Sets, Visitor};
use stabilab_learner::{FitError, Fits, Learner, Probe, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::Population;
use stabilab_settings::{Content, Node, OwnQuantity};
use stabilab_study::{ClipCounter, Custom, Place, to_toml};

use crate::convert::{floats, row_bytes};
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
        learner: Chosen,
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

/// One of Python's learners, with the parameters that the study gives it.
#[derive(Clone)]
pub(crate) struct Chosen {
    pub(crate) kind: String,
    /// A table.
    pub(crate) parameters: Node,
}

/// What is wanted of each fit.
pub(crate) enum Wanted {
    /// Its predictions at these rows.
    Predictions(Vec<u8>),
    /// The one number that it reports under this name.
    Quantity(&'static str),
}

/// Samples to fit. Rows are 32-bit numbers, and the reply is one row of floats for each sample, or
/// nothing if the learner fails where it may.
pub(crate) struct Batch {
    pub(crate) learner: Chosen,
    pub(crate) population: String,
    pub(crate) samples: Vec<(Vec<u8>, u64)>,
    pub(crate) wanted: Wanted,
    /// Whether the loss counts wrong classes.
    pub(crate) counts_errors: bool,
    /// Whether the run goes on if the learner fails, as it does anyway in a search.
    pub(crate) may_be_refused: bool,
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
        let line = self.clone();
        let kind = kind.to_owned();
        let sensitivities = Arc::<Sensitivities>::default();

        let build = move |place: Place<'_>, count| {
            let parameters = Content::Table(place.parameters.to_vec()).into();
            Arc::new(Remote {
                line: line.clone(),
                learner: Chosen { kind: kind.clone(), parameters },
                sensitivities: sensitivities.clone(),
                population: OnceLock::new(),
                counts_errors: place.loss == Loss::ZeroOne,
                count,
            }) as _
        };
        Custom::new(identity.to_owned(), build).taking_parameters()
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

/// What Python has stated of one learner, by its parameters and the sample size.
type Sensitivities = Mutex<HashMap<(String, usize), Option<f64>>>;

/// A Python learner in one cell, and so on one population.
struct Remote {
    line: Line,
    learner: Chosen,
    sensitivities: Arc<Sensitivities>,
    population: OnceLock<String>,
    counts_errors: bool,
    count: ClipCounter,
}

impl Remote {
    /// Has Python make the fits, and give `each` floats for each.
    fn ask(&self, fits: &Fits<'_>, wanted: Wanted, each: usize) -> Result<Vec<f64>, FitError> {
        let population =
            self.population.get_or_init(|| self.line.introduce(fits.population.original()));
        let mut rows = Vec::new();
        let sample = |index| (row_bytes(fits.batch.sample(index, &mut rows)), fits.seed(index));
        let samples = (0..fits.batch.count()).map(sample).collect();

        let answer = self.line.ask(|reply| {
            Message::Fit(Batch {
                learner: self.learner.clone(),
                population: population.clone(),
                samples,
                wanted,
                counts_errors: self.counts_errors,
                may_be_refused: fits.may_be_refused,
                reply,
            })
        });

        match answer.ok_or_else(|| failure("the run was stopped"))?.as_deref().map(floats) {
            None if fits.may_be_refused => Err(failure("the learner refused the sample")),
            None => Err(FitError::NoConvergence),
            Some(values) if values.len() == fits.batch.count() * each => Ok(values),
            Some(_) => Err(failure("the number of predictions is wrong")),
        }
    }
}

impl Learner for Remote {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        _: &mut Scratch,
    ) -> Result<(), FitError> {
        let points = fits.at.count();
        let values = self.ask(fits, Wanted::Predictions(row_bytes(fits.at.rows())), points)?;
        for (index, values) in values.chunks(points.max(1)).enumerate() {
            predictions.row_mut(index).copy_from_slice(values);
            (self.count)(values);
        }
        Ok(())
    }

    fn measure(
        &self,
        quantity: &OwnQuantity,
        &Probe { population, sample, seed, .. }: &Probe<'_>,
        _: &mut Scratch,
    ) -> Result<f64, FitError> {
        let seeds = [seed];
        let batch = stabilab_sampler::Batch::single(sample);
        let fits = Fits::new(population, batch, population.points(), &seeds);
        Ok(self.ask(&fits, Wanted::Quantity(quantity.name), 1)?[0])
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn sensitivity(&self, size: usize, _: f64) -> Option<f64> {
        let learner = self.learner.clone();
        let key = (to_toml(&learner.parameters).to_string(), size);
        let ask = || self.line.ask(|reply| Message::Sensitivity { learner, size, reply })?;
        let mut known = self.sensitivities.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(key).or_insert_with(ask)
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
