//! Several models on the same splits of one table.

use itertools::Itertools;
use sha2::{Digest, Sha256};
use stabilab_findings::Ranged;
use stabilab_study::Error;

use crate::schedule::{BLOCKS, HALF, MOST};
use crate::scorer::Scorer;
use crate::{
    CONSTANT, Certificate, Fit, Fitted, LAST_VALUE, Metric, Outcome, Predictions, Role, Schedule,
    Score, Stability, Task, baseline, cautions,
};

/// The chance that any certificate of an assessment is wrong.
pub const DELTA: f64 = 0.05;

const LEAST_ROWS: usize = 20;
/// About what a model keeps of each row's stability and scores, and then writes of it.
const ROW_BYTES: f64 = 500.0;
/// What scoring holds for each row that a half leaves out.
const TALLY_BYTES: f64 = 48.0;

/// What is known of one model.
#[derive(Clone, Debug)]
pub struct Model {
    /// Its name.
    pub name: String,
    /// Each metric at each size that could be fitted, from the least.
    pub scores: Vec<Score>,
    /// For each metric, its value at nine tenths of the rows less that at half of them.
    pub changes: Vec<(Metric, Ranged)>,
    /// Its guarantees, all about one fit. It has none in time order, or if that fit failed.
    pub certificates: Vec<Certificate>,
    /// Its rows. It has none in time order, or if a fit on a half failed.
    pub stability: Option<Stability>,
    /// Whether it gives probabilities.
    pub has_probabilities: bool,
}

impl Model {
    /// Whether it is one of ours that ignore the features.
    pub fn is_baseline(&self) -> bool {
        baseline::is_baseline(&self.name)
    }

    /// One metric at each size.
    pub fn curve(&self, metric: Metric) -> impl Iterator<Item = &Score> {
        self.scores.iter().filter(move |score| score.metric == metric)
    }

    /// One metric by tenfold cross-validation, or in time order by forward splits.
    pub fn final_score(&self, metric: Metric) -> Option<&Score> {
        self.curve(metric).find(|score| score.size == MOST)
    }

    /// One metric from the halves.
    pub fn half_score(&self, metric: Metric) -> Option<&Score> {
        self.curve(metric).find(|score| score.size == HALF)
    }
}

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
    delta: f64,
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
        self.task.labels.iter().for_each(|label| hasher.update(label.to_le_bytes()));
        self.schedule.all_rows().for_each(|row| hasher.update((row.index() as u32).to_le_bytes()));
        // The rows alone do not say where a block ends.
        hasher.update(format!("{} {}", self.task.groups.count(), self.schedule.fits().len()));
        format!("{:x}", hasher.finalize())
    }

    /// The bytes that are held while the last of so many models is scored.
    pub fn bytes_held(&self, models: usize) -> f64 {
        let rows = self.task.labels.len() as f64;
        let arrays = if self.task.has_classes() { 2.0 } else { 1.0 };
        let predictions = 8.0 * arrays * self.schedule.fits().len() as f64;

        // Every model keeps each group's loss in each halving, by each metric. So does the constant.
        let halvings =
            self.schedule.fits().iter().filter(|fit| fit.size == HALF).count() as f64 / 2.0;
        let of_metric = 9.0 * halvings * self.task.groups.count() as f64 / rows;
        let kept =
            (models + 1) as f64 * (Metric::of(&self.task).len() as f64 * of_metric + ROW_BYTES);
        rows * (predictions + kept + TALLY_BYTES * halvings)
    }

    fn add_baselines(&mut self) -> Result<(), Error> {
        let Self { task, schedule, .. } = &*self;
        let constant = |fit| Ok(baseline::constant(task, &schedule.training_rows(fit)));
        let mut baselines = vec![(CONSTANT, schedule.fits().iter().map(constant).collect())];
        if let Some(timeline) = &task.timeline {
            let carried = Ok(baseline::last_value(task, timeline));
            baselines.push((LAST_VALUE, vec![carried; schedule.fits().len()]));
        }
        for (name, outcomes) in baselines {
            let (model, _) = self.judge(name, outcomes)?;
            self.models.push(Model { certificates: Vec::new(), stability: None, ..model });
        }
        Ok(())
    }

    /// Ranks the models by the metric of this name.
    pub fn rank_by(&mut self, name: &str) -> Result<(), Error> {
        let metrics = Metric::of(&self.task);
        self.ranking = metrics.iter().copied().find(|metric| metric.name() == name);
        self.ranking.map(drop).ok_or_else(|| {
            let names = metrics.iter().map(|metric| metric.name()).join(", ");
            Error::Input(format!("this target has no metric `{name}`; choose one of {names}"))
        })
    }

    /// Adds a model, from each fit of the schedule. If it is refused, the others stay as they are.
    pub fn add(&mut self, name: &str, fits: Vec<Fitted>) -> Result<(), Error> {
        let remarks = cautions::of_remarks(name, &fits);
        let outcomes = fits.into_iter().map(|fitted| fitted.outcome).collect();
        let (model, cautions) = self.judge(name, outcomes)?;
        // Only now, so that their predictions and the model's are never held together.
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

    /// A model and its cautions. A size at which a fit failed is left out whole, since the fits
    /// that did not fail would flatter it.
    fn judge(&self, name: &str, outcomes: Vec<Outcome>) -> Result<(Model, Vec<String>), Error> {
        let Self { task, schedule, .. } = self;
        let outcomes =
            outcomes.into_iter().map(|outcome| outcome?.checked(task.labels.len())).collect_vec();

        let stage = |role: Role, size: usize| -> Result<Vec<(&Fit, &Predictions)>, String> {
            let all = schedule.fits().iter().zip(&outcomes);
            let own = all.filter(|(fit, _)| (fit.role, fit.size) == (role, size));
            let failure =
                |cause| format!("{name} failed on {} rows ({cause})", schedule.rows_at(size));
            own.map(|(fit, outcome)| Ok((fit, outcome.as_ref().map_err(failure)?))).collect()
        };

        // Without its largest fits a model has nothing to say. Any other stage it can do without.
        let folds = stage(Role::Scored, MOST).map_err(Error::Input)?;
        let mut cautions = Vec::new();
        let mut optional = |role, size, lost: &str| {
            let fits = stage(role, size)
                .map_err(|failure| cautions.push(format!("{failure}, so it has no {lost}.")));
            fits.ok().filter(|fits| !fits.is_empty())
        };

        let of_size = |size: usize| match size {
            HALF => {
                optional(Role::Scored, size, "scores at that size, and no stability or influence")
            }
            _ => optional(Role::Scored, size, "scores at that size"),
        };
        let scored = Schedule::sizes().filter_map(of_size).collect_vec();
        let halves = scored.iter().find(|fits| fits[0].0.size == HALF).map(Vec::as_slice);
        let twins = halves.and_then(|_| optional(Role::Reseeded, HALF, "stability or influence"));
        let certified = optional(Role::Certified, HALF, "certificate").map(|fits| fits[0]);

        let scorer = |&metric: &Metric| Scorer::new(task, schedule, metric, halves);
        let scorers = Metric::of(task).iter().map(scorer).collect_vec();
        let scores = scored.iter().cartesian_product(&scorers);
        let mut model = Model {
            name: name.to_owned(),
            scores: scores.filter_map(|(fits, scorer)| scorer.score(fits)).collect(),
            changes: Vec::new(),
            certificates: certified
                .map_or(Vec::new(), |fit| Certificate::all(task, schedule, fit, self.delta)),
            stability: (halves.zip(twins.as_deref()))
                .map(|(halves, twins)| Stability::new(task, schedule, [halves, twins])),
            has_probabilities: folds.iter().all(|(_, of)| of.probabilities.is_some()),
        };

        // What more rows would bring: the change from half of them to the most.
        let change = |&metric| {
            Some((metric, model.final_score(metric)?.change_from(model.half_score(metric)?, task)))
        };
        model.changes = Metric::of(task).iter().filter_map(change).collect();

        if certified.is_some() && model.certificates.is_empty() {
            cautions.push(format!(
                "{name} has no certificate, as the labels of its fit are all equal."
            ));
        }
        cautions.extend(model.certificates.iter().filter(|of| of.capped > 0).map(|of| {
            format!(
                "{} of the {} errors in the capped RMSE of {name} were larger than it counts them.",
                of.capped, of.n_test
            )
        }));
        cautions.extend(cautions::certain_mistakes(task, schedule, name, &folds));
        Ok((model, cautions))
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
    } else {
        Ok(())
    }
}
