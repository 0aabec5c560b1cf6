//! One model, judged by the predictions of its fits.

use itertools::Itertools;
use rayon::prelude::*;
use stabilab_findings::Ranged;
use stabilab_sampler::Row;
use stabilab_study::Error;

use crate::baseline::{self, Constant};
use crate::certificate::HeldOut;
use crate::schedule::{HALF, MOST, Stage};
use crate::scorer::Scorer;
use crate::tenfold::out_of_fold;
use crate::{
    Certificate, Fit, Metric, Outcome, Predictions, Reliability, Role, Schedule, Score, Stability,
    Task, cautions,
};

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
    /// The rows of that fit.
    pub certified_rows: Vec<Row>,
    /// Its rows. It has none in time order, or if a fit on a half failed.
    pub stability: Option<Stability>,
    /// Its calibration curves, if it gives the probability of one of two classes and has halves.
    pub reliability: Option<Reliability>,
    /// For each repeat, what the fit that left each row out predicts there.
    pub(crate) tenfold: Vec<Predictions>,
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

/// What came of each fit of a schedule for one model.
pub(crate) struct Outcomes<'a> {
    pub(crate) task: &'a Task,
    pub(crate) schedule: &'a Schedule,
    pub(crate) name: &'a str,
    pub(crate) of_fits: Vec<Outcome>,
}

type Fits<'a> = Vec<(&'a Fit, &'a Predictions)>;

impl Outcomes<'_> {
    /// The model with its scores alone, which is all that a baseline gets. A size at which a fit
    /// failed is left out whole, since the fits that did not fail would flatter it.
    pub(crate) fn scored(&self, cautions: &mut Vec<String>) -> Result<Model, Error> {
        let Self { task, schedule, .. } = *self;
        // Without its largest fits a model has nothing to say. Any other stage it can do without.
        let folds = self.stage(Role::Scored, MOST).map_err(Error::Input)?;
        let of_size = |size: usize| {
            let more = if size == HALF { ", and no stability or influence" } else { "" };
            self.optional(Role::Scored, size, &format!("scores at that size{more}"), cautions)
        };
        let stages = Schedule::sizes().filter_map(of_size).collect_vec();
        let stages: Vec<&Stage<'_>> = stages.iter().map(Vec::as_slice).collect();

        let scores = |&metric: &Metric| Scorer { task, schedule, metric, stages: &stages }.scores();
        let mut scores: Vec<Score> = Metric::of(task).par_iter().flat_map_iter(scores).collect();
        scores.sort_by_key(|score| score.size);
        let mut model = Model {
            name: self.name.to_owned(),
            scores,
            changes: Vec::new(),
            certificates: Vec::new(),
            certified_rows: Vec::new(),
            stability: None,
            reliability: None,
            tenfold: Vec::new(),
            has_probabilities: folds.iter().all(|(_, of)| of.probabilities.is_some()),
        };

        // What more rows would bring: the change from half of them to the most.
        let change = |&metric| {
            Some((metric, model.final_score(metric)?.change_from(model.half_score(metric)?, task)))
        };
        model.changes = Metric::of(task).iter().filter_map(change).collect();
        Ok(model)
    }

    /// The model with all five answers. Its certificates share `delta`.
    pub(crate) fn judged(&self, delta: f64, cautions: &mut Vec<String>) -> Result<Model, Error> {
        let Self { task, schedule, name, .. } = *self;
        let mut model = self.scored(cautions)?;
        let folds = self.stage(Role::Scored, MOST).map_err(Error::Input)?;
        model.tenfold = out_of_fold(task, schedule, &folds);

        if let Some(halves) = self.stage(Role::Scored, HALF).ok().filter(|fits| !fits.is_empty()) {
            let twins = self.optional(Role::Reseeded, HALF, "stability or influence", cautions);
            model.stability = twins.map(|twins| Stability::new(task, schedule, [&halves, &twins]));
            model.reliability = Reliability::new(task, schedule, &folds, &halves);
        }

        if let Some(certified) = self.optional(Role::Certified, HALF, "certificate", cautions) {
            self.certify(&mut model, certified[0], delta, cautions);
        }

        let has_slope = model.final_score(Metric::CalibrationSlope).is_some();
        cautions.extend(cautions::of_certainty(task, schedule, name, &folds, has_slope));
        Ok(model)
    }

    fn certify(
        &self,
        model: &mut Model,
        (fit, predictions): (&Fit, &Predictions),
        delta: f64,
        cautions: &mut Vec<String>,
    ) {
        let Self { task, schedule, name, .. } = *self;
        let fitted = schedule.training_rows(fit);
        let scored = schedule.unseen_rows(fit);
        let labels = fitted.iter().map(|&row| task.label(row));
        let range = labels.minmax().into_option().map_or(0.0, |(least, most)| most - least);

        let held_out = HeldOut {
            task,
            groups: scored.chunk_by(|&a, &b| task.groups.of(a) == task.groups.of(b)).collect(),
            predictions,
            of_constant: &Constant::new(task).fit(&fitted),
            cap: Some(range).filter(|&range| range > 0.0),
            seed: fit.seed,
        };
        model.certificates = held_out.certificates(delta);

        if model.certificates.is_empty() {
            cautions.push(format!(
                "{name} has no certificate, as the labels of its fit are all equal."
            ));
        } else {
            model.certified_rows = fitted;
        }
        cautions.extend(model.certificates.iter().filter(|of| of.capped > 0).map(|of| {
            format!(
                "{} of the {} errors in the capped RMSE of {name} were larger than it counts them.",
                of.capped, of.n_test
            )
        }));
    }

    /// The fits of one role and size, or why one of them failed.
    fn stage(&self, role: Role, size: usize) -> Result<Fits<'_>, String> {
        let all = self.schedule.fits().iter().zip(&self.of_fits);
        let own = all.filter(|(fit, _)| (fit.role, fit.size) == (role, size));
        let failure = |cause| {
            format!("{} failed on {} rows ({cause})", self.name, self.schedule.rows_at(size))
        };
        own.map(|(fit, outcome)| Ok((fit, outcome.as_ref().map_err(failure)?))).collect()
    }

    /// The same if there are any, with a caution about what is `lost` if one failed.
    fn optional(
        &self,
        role: Role,
        size: usize,
        lost: &str,
        cautions: &mut Vec<String>,
    ) -> Option<Fits<'_>> {
        let warn = |failure| cautions.push(format!("{failure}, so it has no {lost}."));
        self.stage(role, size).map_err(warn).ok().filter(|fits| !fits.is_empty())
    }
}
