//! Several models on the same splits of one table.

use itertools::Itertools;
use sha2::{Digest, Sha256};
use stabilab_study::Error;

use crate::baseline::{self, Constant};
use crate::model::Outcomes;
use crate::schedule::{BLOCKS, HALVINGS};
use crate::{CONSTANT, DELTA, Fitted, LAST_VALUE, Metric, Model, Schedule, Task, cautions};

const LEAST_ROWS: usize = 20;
/// One of two classes must be able to stand on both sides of a split. Of many, each counts alike in
/// the balanced error, and a smaller one would be missing from most halves or most scores.
const LEAST_OF_TWO_CLASSES: usize = 2;
const LEAST_OF_MANY_CLASSES: usize = 5;
/// About what a model keeps of each row's stability, scores and predictions, and then writes of it.
const ROW_BYTES: f64 = 1000.0;
/// The same for each probability of a row.
const CHANCE_BYTES: f64 = 200.0;

/// The models that have been added so far.
#[derive(Debug)]
pub struct Assessment {
    /// The table.
    pub task: Task,
    /// The seed of its splits.
    pub seed: u64,
    /// The fits that each model needs.
    pub schedule: Schedule,
    /// The models, in the order in which they were added, and last the baselines.
    pub models: Vec<Model>,
    /// What a reader must know before trusting the numbers.
    pub cautions: Vec<String>,
    /// The metric that the user has chosen to rank by.
    ranking: Option<Metric>,
    /// Each model's share of [`DELTA`].
    pub delta: f64,
}

impl Assessment {
    /// An assessment of models with these names. They share δ, so they are known from the start.
    pub fn new(task: Task, seed: u64, names: &[String]) -> Result<Self, Error> {
        check(&task, names).map_err(Error::Input)?;
        Ok(Self {
            schedule: Schedule::new(&task, seed),
            cautions: cautions::of_table(&task),
            delta: DELTA / names.len() as f64,
            models: Vec::new(),
            ranking: None,
            task,
            seed,
        })
    }

    /// The SHA-256 of all that decides the fits of a model with this identity, in hexadecimal.
    pub fn digest(&self, identity: &str) -> String {
        let release = env!("CARGO_PKG_VERSION");
        let mut hasher = Sha256::new_with_prefix(format!("{release} {} {identity}\n", self.seed));
        let task = &self.task;
        for row in task.rows() {
            hasher.update(task.label(row).to_le_bytes());
            hasher.update((task.groups.of(row) as u64).to_le_bytes());
        }
        hasher.update(format!("{} {:?}", task.classes.len(), task.timeline));
        format!("{:x}", hasher.finalize())
    }

    /// The bytes that are held while the last of so many models is scored.
    pub fn bytes_held(&self, models: usize) -> f64 {
        let rows = self.task.labels.len() as f64;
        let chances = if self.task.has_classes() { self.task.chances_of_row() as f64 } else { 0.0 };
        let predictions = 8.0 * (1.0 + chances) * self.schedule.fits().len() as f64;

        // Every model keeps each group's loss in each halving, by each metric. So does the constant.
        let of_metric = 4.0 * HALVINGS as f64 * self.task.groups.count() as f64 / rows;
        let of_metrics = Metric::of(&self.task).len() as f64 * of_metric;
        let kept =
            (models + 1) as f64 * of_metrics + models as f64 * (ROW_BYTES + CHANCE_BYTES * chances);
        let schedule = 5.0 * HALVINGS as f64;
        rows * (predictions + kept + schedule)
    }

    fn add_baselines(&mut self) -> Result<(), Error> {
        let Self { task, schedule, .. } = &*self;
        let constant = Constant::new(task);
        let fitted = |fit| Ok(constant.fit(&schedule.training_rows(fit)));
        let mut baselines = vec![(CONSTANT, schedule.fits().iter().map(fitted).collect())];
        if let Some(timeline) = &task.timeline {
            let carried = Ok(baseline::last_value(task, timeline));
            baselines.push((LAST_VALUE, vec![carried; schedule.fits().len()]));
        }

        let scored =
            |(name, of_fits)| Outcomes { task, schedule, name, of_fits }.scored(&mut Vec::new());
        self.models = baselines.into_iter().map(scored).try_collect()?;
        Ok(())
    }

    /// Ranks the models by the metric of this name.
    pub fn rank_by(&mut self, name: &str) -> Result<(), Error> {
        let metrics = Metric::of(&self.task);
        let named = metrics.iter().copied().find(|metric| metric.name() == name);
        self.ranking = named.filter(|metric| metric.ranks());

        self.ranking.map(drop).ok_or_else(|| {
            let cause = match named {
                Some(_) => "a calibration slope is best at 1, so it ranks no models".to_owned(),
                None => format!("this target has no metric `{name}`"),
            };
            let names = metrics.iter().filter(|metric| metric.ranks()).map(|metric| metric.name());
            Error::Input(format!("{cause}; choose one of {}", names.format(", ")))
        })
    }

    /// Adds a model, from each fit of the schedule. If it is refused, the others stay as they are.
    pub fn add(&mut self, name: &str, fits: Vec<Fitted>) -> Result<(), Error> {
        let remarks = cautions::of_remarks(name, &fits);
        let Self { task, schedule, .. } = &*self;
        let of_fits = fits.into_iter().map(|fitted| fitted.outcome?.checked(task)).collect();
        let mut cautions = Vec::new();
        let model = Outcomes { task, schedule, name, of_fits }.judged(self.delta, &mut cautions)?;
        if self.models.is_empty() {
            self.add_baselines()?;
        }

        self.cautions.extend(cautions);
        self.cautions.extend(remarks);
        if let Some(metric) = self.ranking.filter(|&metric| model.final_score(metric).is_none()) {
            self.cautions.push(format!("{name} gives no {}, so it is not ranked.", metric.title()));
        }
        self.models.insert(self.assessed().count(), model);
        Ok(())
    }

    /// The models but for the baselines.
    pub fn assessed(&self) -> impl Iterator<Item = &Model> {
        self.models.iter().filter(|model| !model.is_baseline())
    }

    /// The metric by which models are ranked. Unless the user chooses, it is a proper score
    /// wherever all give one.
    pub fn metric(&self) -> Metric {
        let is_proper = self.models.iter().all(|model| model.has_probabilities);
        self.ranking.unwrap_or(if is_proper { Metric::Brier } else { Metric::of(&self.task)[0] })
    }
}

fn check(task: &Task, names: &[String]) -> Result<(), String> {
    let rows = task.labels.len();
    let groups = task.groups.count();
    if rows < LEAST_ROWS {
        Err(format!("the table has {rows} rows; an assessment needs at least {LEAST_ROWS}"))
    } else if groups < BLOCKS {
        Err(match task.timeline {
            Some(_) => {
                format!("the rows have {groups} times; an assessment needs at least {BLOCKS}")
            }
            None => format!(
                "the rows are in {groups} groups; an assessment needs at least {BLOCKS}. If new rows will \
                 come from these same groups, set {}",
                task.spelling.setting("group", "none")
            ),
        })
    } else if task.labels.iter().all_equal() {
        Err("every row has the same label; choose another target".to_owned())
    } else if let Some(name) = names.iter().find(|name| baseline::is_baseline(name)) {
        Err(format!("`{name}` is the name of a baseline; give your model another name"))
    } else if let Some(name) = names.iter().duplicates().next() {
        Err(format!("two models are called `{name}`; name each once"))
    } else if task.has_classes() {
        check_classes(task)
    } else {
        Ok(())
    }
}

/// Refuses a class that is too small to split.
fn check_classes(task: &Task) -> Result<(), String> {
    let least = if task.has_many_classes() { LEAST_OF_MANY_CLASSES } else { LEAST_OF_TWO_CLASSES };
    let counts = if task.has_groups() { task.groups_of_classes() } else { task.rows_of_classes() };
    let small = counts.iter().positions(|&count| count < least).collect_vec();
    let Some(&class) = small.first() else { return Ok(()) };

    let unit = if task.has_groups() { "group" } else { "row" };
    let others = match small.len() - 1 {
        0 => String::new(),
        1 => ", and one more class has too few".to_owned(),
        more => format!(", and {more} more classes have too few"),
    };
    let cause = format!(
        "the class {:?} of {} is in only {} {unit}{}{others}. To be split, each class needs {least}",
        task.classes[class],
        task.target,
        counts[class],
        if counts[class] == 1 { "" } else { "s" },
    );

    let say = task.spelling;
    let mut fixes = vec!["get more rows".to_owned()];
    if task.has_many_classes() {
        fixes.push("merge or remove the small classes".to_owned());
        fixes.push(format!("take one class against the rest with {}", say.key("positive")));
        if task.classes.iter().all(|name| name.parse::<f64>().is_ok()) {
            fixes.push(format!("predict an amount with {}", say.switch("classes", false)));
        }
    }
    Err(format!("{cause}; {}", fixes.join(", or ")))
}
