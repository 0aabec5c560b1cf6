//! Our own learners as models.

mod any_learner;
mod linear;
mod names;
mod refit;

use std::sync::Arc;

use rand::Rng;
use stabilab_hypothesis_set::families::Bags;
use stabilab_learner::{Design, Extent, FitError, LEARNERS, Learner, SampleSize};
use stabilab_memory::Footprint;
use stabilab_sampler::{Purpose, Row, SampleList, stream};
use stabilab_settings::{Part, Read, Reader, Scope};
use stabilab_study::Error;

use self::names::{BAGGED, known_name, settings};
use self::refit::{Refit, in_order};
use crate::{Features, Fit, Fitted, Fitter, Outcome, Predictions, Task};

const BAGS: usize = 32;
/// Those that are linear in the labels. They may predict beyond them, and give no probabilities.
const LINEAR: [&str; 2] = ["ridge", "kernel-ridge"];
/// Those that need classes.
const CLASSIFIERS: [&str; 3] = ["logistic", "sgd", "langevin"];

/// A built-in learner on one table.
#[derive(Debug)]
pub struct BuiltIn<'a> {
    name: String,
    task: &'a Task,
    features: &'a Features,
    /// Its table, as in a study.
    settings: Part,
    is_bagged: bool,
    is_linear: bool,
}

impl<'a> BuiltIn<'a> {
    /// The names of those to assess unless others are asked for.
    pub fn usual(task: &Task) -> Vec<String> {
        vec![
            if task.has_classes() { "logistic" } else { "ridge" }.to_owned(),
            format!("{BAGGED}tree"),
        ]
    }

    /// The learner with a name such as `knn`, `bagged-tree` or `knn:k=1`.
    pub fn named(name: &str, task: &'a Task, features: &'a Features) -> Result<Self, Error> {
        let refuse = |cause: &str, fix: String| {
            Error::Input(format!("the learner `{name}`: {cause}; {fix}"))
        };
        let (asked, given) = name.split_once(':').unwrap_or((name, ""));
        let full = known_name(asked).map_err(|fix| refuse("there is no such kind", fix))?;

        let kind = full.strip_prefix(BAGGED).unwrap_or(&full);
        let is_linear = LINEAR.contains(&kind);
        let [positive, classes, threshold] =
            ["positive", "classes", "threshold"].map(|key| task.spelling.key(key));
        if CLASSIFIERS.contains(&kind) && !task.has_classes() {
            let fix = format!("set {classes} or {positive}, or choose another learner");
            return Err(refuse("it needs classes", fix));
        }
        if is_linear && task.threshold.is_some() {
            let fix = format!("remove {threshold}, or choose another learner");
            return Err(refuse("it gives no probabilities", fix));
        }

        let settings =
            settings(kind, &full, given).map_err(|fault| refuse(&fault.cause, fault.fix))?;
        let is_bagged = kind != full;
        let model = Self { name: name.to_owned(), task, features, settings, is_bagged, is_linear };

        // A setting that is out of range is refused now, and not by each fit.
        model
            .learner(model.most_rows(), features.width())
            .map_err(|fault| refuse(&fault.cause, fault.fix))?;
        Ok(model)
    }

    /// The size of the largest sample that its learner gets.
    fn most_rows(&self) -> usize {
        self.task.labels.len() * 9 / 10 / if self.is_bagged { 2 } else { 1 }
    }

    fn learner(&self, m: usize, d: usize) -> Read<Arc<dyn Learner>> {
        let scope = Scope::at(m.max(1), &[]);
        scope.variables.borrow_mut().push(("d", d.max(1) as f64));
        let table = Reader::new(&self.settings, &scope);
        table.kind(LEARNERS.iter().copied())?(
            &table,
            SampleSize { points: m, distinct: m, radius: None },
        )
    }

    /// Fits these rows and predicts at all. Of the other rows it uses nothing but to predict there.
    pub fn fit(&self, fitted: &[Row], seed: u64) -> Outcome {
        self.fit_by(fitted, seed, |refit| match refit.learner.objective() {
            Some(objective) => linear::values(refit, objective),
            None => any_learner::values(refit),
        })
    }

    /// The plain twin of [`Self::fit`], by the learner of a study. It takes each of many classes
    /// against the rest, even in logistic regression.
    pub fn fit_plainly(&self, fitted: &[Row], seed: u64) -> Outcome {
        self.fit_by(fitted, seed, any_learner::values)
    }

    fn fit_by(
        &self,
        fitted: &[Row],
        seed: u64,
        values: impl Fn(&Refit<'_>) -> Result<Vec<f64>, FitError>,
    ) -> Outcome {
        let Self { task, is_linear, .. } = *self;
        let features = self.features.prepared(&in_order(fitted, task.labels.len()));
        let (samples, seeds) = self.samples(fitted, seed);
        let learner =
            self.learner(samples.get(0).len(), features.varying()).map_err(|fault| fault.cause)?;

        let refit = Refit { task, features, fitted, samples, seeds, learner, is_linear };
        let values = values(&refit).map_err(|error| error.to_string())?;
        if !task.has_classes() {
            return Ok(Predictions { decisions: values, ..Predictions::default() });
        }

        let mut predictions = Predictions::of_chances(task, values);
        if is_linear {
            predictions.scores =
                predictions.probabilities.take().filter(|_| !task.has_many_classes());
        }
        Ok(predictions)
    }

    /// What its learner is fitted on, and a seed for each.
    fn samples(&self, fitted: &[Row], seed: u64) -> (SampleList, Vec<u64>) {
        let mut samples = SampleList::default();
        if self.is_bagged {
            let halves = Bags::Drawn { k: BAGS, p: fitted.len().div_ceil(2), replace: false };
            for bag in halves.positions(seed, fitted.len()) {
                samples.push(bag.iter().map(|&position| fitted[position]));
            }
        } else {
            samples.push(fitted.iter().copied());
        }

        let mut stream = stream(seed, Purpose::Bags, 0, 0);
        let seeds = (0..samples.count()).map(|_| stream.next_u64()).collect();
        (samples, seeds)
    }
}

impl Fitter for BuiltIn<'_> {
    fn name(&self) -> &str {
        &self.name
    }

    fn identity(&self) -> String {
        format!("{} {}", self.name, self.features.digest())
    }

    fn footprint(&self) -> Footprint {
        let rows = self.task.labels.len();
        let width = self.features.width() + 1;
        let outputs = self.task.chances_of_row();
        let samples = if self.is_bagged { BAGS } else { 1 };
        let extent = Extent {
            rows: rows as f64,
            dimension: width as f64,
            points: self.most_rows() as f64,
            neighbours: 0.0,
            mixed: 0.0,
            listed: samples as f64,
        };

        let numbers = match self.learner(self.most_rows(), width - 1) {
            Ok(learner) if learner.objective().is_none() => {
                // Each fit has a population of its own, which holds every feature by row and by column.
                let population = (rows * (2 * width + samples)) as f64;
                population + learner.numbers_held(extent) + learner.numbers_shared(extent)
            }
            _ => Design::numbers_held(self.most_rows(), width, outputs),
        };
        let each_thread = 8.0 * (numbers + (3 * rows * outputs) as f64);
        Footprint { shared: 8.0 * (rows * width) as f64, each_thread }
    }

    fn make(&self, fit: &Fit, rows: &[Row]) -> Result<Fitted, Error> {
        Ok(self.fit(rows, fit.seed).into())
    }
}
