//! Our own learners as models, with settings that suit a real table.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array1;
use rand::Rng;
use stabilab_hypothesis_set::families::Bags;
use stabilab_learner::{
    Extent, FitError, Fits, LEARNERS, Learner, SampleSize, Scratch, learner_keys, predict,
};
use stabilab_linalg::Matrix;
use stabilab_memory::Footprint;
use stabilab_sampler::{Batch, Population, Purpose, Row, SampleList, in_rows, stream};
use stabilab_settings::{Node, Part, Read, Reader, Scope, Section, canonical, nearest};
use stabilab_study::Error;

use crate::interval::mean;
use crate::{Features, Fit, Fitted, Fitter, Outcome, Predictions, Task};

/// Before a learner's kind, this names the mean of its fits on so many random halves of the rows.
const BAGGED: &str = "bagged-";
const BAGS: usize = 32;

/// The settings that differ from a study's defaults. The penalties of the two linear learners are
/// scikit-learn's on standardised features.
const DEFAULTS: [(&str, &str); 6] = [
    ("ridge", "lambda=1/(m*d)"),
    ("logistic", "lambda=0.5/(m*d)"),
    ("kernel-ridge", "lambda=1/m"),
    ("sgd", "step=0.05,epochs=20,radius=100"),
    ("knn", "k=ceil(sqrt(m))"),
    ("bagged-tree", "max_depth=10"),
];
/// Those that are linear in the labels. They may predict beyond them, and give no probabilities.
const LINEAR: [&str; 2] = ["ridge", "kernel-ridge"];
/// A learner clips its predictions to [−1, 1]. A linear one gets labels that are so much smaller
/// that it never does; a power of two changes no digit.
const HEADROOM: f64 = (1u128 << 64) as f64;
/// Those that need two classes.
const CLASSIFIERS: [&str; 3] = ["logistic", "sgd", "langevin"];

/// The name of a learner as we spell it, or else advice.
fn known_name(asked: &str) -> Result<String, String> {
    let plain = LEARNERS.iter().map(|kind| kind.name.to_owned());
    let bagged = LEARNERS.iter().map(|kind| format!("{BAGGED}{}", kind.name));
    let known = plain.chain(bagged).collect_vec();

    let found = known.iter().find(|known| canonical(known) == canonical(asked.trim()));
    found.cloned().ok_or_else(|| nearest(asked, known.iter().map(String::as_str)))
}

/// The table of a learner of this `kind` and `full` name, with the `given` settings over ours.
fn settings(kind: &str, full: &str, given: &str) -> Read<Part> {
    let defaults = DEFAULTS.iter().filter(|(of, _)| [kind, full].contains(of));
    let named = format!("kind={kind}");
    let mut table = Node::table();

    for pair in defaults.map(|(_, keys)| *keys).chain([given, &named]).flat_map(pairs) {
        let unreadable =
            || Node::table().fault(format!("`{pair}` is no setting"), "write it like knn:k=1");
        let (key, value) = pair.split_once('=').ok_or_else(unreadable)?;
        table.set(key.trim(), &(0..0), value.trim().into()).map_err(|_| unreadable())?;
    }

    // Our own number of epochs gives way to a length in steps.
    if table.get("steps").is_some() && !given.contains("epochs") {
        table.remove("epochs");
    }
    Part::parse_kind(&Section::top(&table, &[]), learner_keys)
}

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
        let refuse = |cause: String, fix: String| {
            Error::Input(format!("the learner `{name}`: {cause}; {fix}"))
        };
        let (asked, given) = name.split_once(':').unwrap_or((name, ""));
        let full = known_name(asked).map_err(|fix| refuse("there is no such kind".into(), fix))?;

        let kind = full.strip_prefix(BAGGED).unwrap_or(&full);
        if CLASSIFIERS.contains(&kind) && !task.has_classes() {
            return Err(refuse(
                "it needs two classes".into(),
                format!("set {}, or choose another learner", task.spelling.key("positive")),
            ));
        }

        let settings =
            settings(kind, &full, given).map_err(|fault| refuse(fault.cause, fault.fix))?;
        let model = Self {
            name: name.to_owned(),
            task,
            features,
            settings,
            is_bagged: kind != full,
            is_linear: LINEAR.contains(&kind),
        };

        // A setting that is out of range is refused now, and not by each fit.
        model
            .learner(model.most_rows(), features.width())
            .map_err(|fault| refuse(fault.cause, fault.fix))?;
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
        let task = self.task;
        let (features, d) = self.features.prepared(fitted);
        let centre = if task.has_classes() && !self.is_linear {
            0.5
        } else {
            mean(fitted.iter().map(|&row| task.label(row)))
        };
        let distances = fitted.iter().map(|&row| (task.label(row) - centre).abs());
        let farthest = distances.fold(f64::MIN_POSITIVE, f64::max);
        let reach = if self.is_linear { farthest * HEADROOM } else { farthest };
        let mut labels = vec![0.0; task.labels.len()];
        fitted.iter().for_each(|&row| labels[row.index()] = (task.label(row) - centre) / reach);
        let population = Population::new(in_rows(features, d + 1), Array1::from_vec(labels), None)
            .map_err(|error| error.to_string())?;

        let (samples, seeds) = self.samples(fitted, seed);
        let learner = self.learner(samples.get(0).len(), d).map_err(|fault| fault.cause)?;
        let fits = Fits::new(&population, Batch::Listed(&samples), population.points(), &seeds);
        let mut each = Matrix::default();
        predict(&*learner, &fits, &mut each, &mut Scratch::default())
            .map_err(|error: FitError| error.to_string())?;
        let mean = |row: usize| {
            (0..each.rows()).map(|fit| each.row(fit)[row]).sum::<f64>() / each.rows() as f64
        };
        let values = (0..task.labels.len()).map(|row| centre + reach * mean(row)).collect_vec();
        if !task.has_classes() {
            return Ok(Predictions { decisions: values, ..Predictions::default() });
        }
        let decisions = values.iter().map(|&value| f64::from(value > 0.5)).collect();
        Ok(if self.is_linear {
            Predictions { decisions, probabilities: None, scores: Some(values) }
        } else {
            Predictions { decisions, probabilities: Some(values), scores: None }
        })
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
        let samples = if self.is_bagged { BAGS } else { 1 };
        let extent = Extent {
            rows: rows as f64,
            dimension: width as f64,
            points: self.most_rows() as f64,
            neighbours: 0.0,
            mixed: 0.0,
            listed: samples as f64,
        };
        let learner = self.learner(self.most_rows(), width - 1);
        let of_learner = learner
            .map_or(0.0, |learner| learner.numbers_held(extent) + learner.numbers_shared(extent));

        // Each fit has a population of its own, which holds every feature by row and by column.
        let numbers = (rows * (2 * width + samples)) as f64 + of_learner;
        Footprint { shared: 8.0 * (rows * width) as f64, each_thread: 8.0 * numbers }
    }

    fn make(&self, fit: &Fit, rows: &[Row]) -> Result<Fitted, Error> {
        Ok(self.fit(rows, fit.seed).into())
    }
}

/// The parts of a list of settings. A comma within brackets belongs to a formula.
fn pairs(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_between = move |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    list.split(is_between).filter(|pair| !pair.trim().is_empty())
}
