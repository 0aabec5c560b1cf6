//! Turns any learner into a compression scheme, by fitting it on the points that it gets wrong.

use stabilab_formula::{kl_inverse, ln_choose};
use stabilab_hypothesis_set::Loss;
use stabilab_learner::{FitError, Fits, Scratch, predict};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Points, Row};

use crate::{Constants, Pass, Setup, Subject, Trial, names};

const REFUSAL: [&str; 2] = [
    "`compression` counts errors, and these labels are amounts",
    "name a class with `positive` under [data], or do not verify it",
];

/// The fit on some positions of the sample.
#[derive(Clone, Default)]
struct Round {
    /// Those positions, in rising order.
    kept: Vec<usize>,
    /// Its errors at the others.
    errors: usize,
    bound: f64,
    /// The constant that stands for the fit, if one does.
    constant: Option<f64>,
}

struct Compressed {
    best: Round,
    risk: f64,
    refusals: usize,
}

/// The pass. It keeps at most `most` points, and picks the round with the least bound at `delta`.
pub fn compression(given: &Constants) -> Pass<Setup> {
    let most = given.count("most");
    let delta = given.get(names::DELTA).unwrap_or(0.05);
    let m = given.count(names::M) as f64;
    let most_kept = (most as f64).min(m - 1.0);

    let pass = Setup::pass(format!("compression-{most}-{delta:?}"), move |trial| {
        compress(trial, most, delta)
    })
    .value("compressed_risk", 0.0..=1.0, |found| found.risk.min(1.0))
    .value("kept", 0.0..=most_kept, |found| found.best.kept.len() as f64)
    .value("errors", 0.0..=m, |found| found.best.errors as f64)
    .value("refusals", 0.0..=most_kept, |found| found.refusals as f64)
    .finish()
    .building(move |size| most.min(size.m) as f64);

    let refusal = |setup: &Setup| (!setup.population.is_binary()).then_some(REFUSAL);
    Pass { refusal, further_sets: most, fits_fewer_points: true, needs_every_order: true, ..pass }
}

fn compress(trial: &mut Trial<'_>, most: usize, delta: f64) -> Result<Compressed, FitError> {
    let Trial { setup, sample, workspace, .. } = trial;
    let m = sample.len();
    let mut at = Points::default();
    let mut point_at = Vec::new();
    setup.population.gather(sample, &mut at, &mut point_at);

    let mut fitter = Fitter::new(setup, sample, &mut workspace.scratch);
    let mut best = Round { bound: f64::INFINITY, ..Round::default() };
    let mut kept = Vec::new();

    loop {
        let constant = fitter.fit_or_constant(&kept, &at)?;
        let predictions = fitter.predictions.row(0);
        let is_wrong = |position: &usize| {
            let point = point_at[*position];
            Loss::ZeroOne.value(predictions[point], at.labels()[point]) > 0.0
        };
        let wrong: Vec<usize> =
            (0..m).filter(is_wrong).filter(|position| !kept.contains(position)).collect();

        let bound = risk_bound(m, kept.len(), wrong.len(), delta);
        if bound < best.bound {
            best = Round { kept: kept.clone(), errors: wrong.len(), bound, constant };
        }
        match wrong.first().filter(|_| kept.len() < most.min(m - 1)) {
            Some(&next) => kept.insert(kept.partition_point(|&position| position < next), next),
            None => break,
        }
    }

    if fitter.refusals > 0 && !fitter.has_fitted {
        // It may have wanted more points than this sample needed, but it must take the whole sample.
        fitter.fit(sample, &at)?;
    }
    let risk = fitter.true_risk(&best)?;
    Ok(Compressed { best, risk, refusals: fitter.refusals })
}

/// Chernoff's bound on the other points, over all subsets of this size and all m sizes.
fn risk_bound(m: usize, kept: usize, errors: usize, delta: f64) -> f64 {
    let others = (m - kept) as f64;
    let budget = (m as f64 / delta).ln() + ln_choose(m as f64, kept as f64);
    kl_inverse(errors as f64 / others, budget / others)
}

/// Fits the family's learner on some positions of one sample.
struct Fitter<'a> {
    setup: &'a Setup,
    sample: &'a [Row],
    scratch: &'a mut Scratch,
    /// Of the last fit, in one row.
    predictions: Matrix,
    has_fitted: bool,
    /// How often the learner has refused its points before its first fit.
    refusals: usize,
}

impl<'a> Fitter<'a> {
    fn new(setup: &'a Setup, sample: &'a [Row], scratch: &'a mut Scratch) -> Self {
        let predictions = Matrix::default();
        Self { setup, sample, scratch, predictions, has_fitted: false, refusals: 0 }
    }

    fn rows(&self, kept: &[usize]) -> Vec<Row> {
        kept.iter().map(|&position| self.sample[position]).collect()
    }

    fn fit(&mut self, rows: &[Row], at: &Points) -> Result<(), FitError> {
        let (learner, seed) =
            self.setup.family.sole_learner().expect("the claim is about one learner");
        let seeds = [seed];
        let mut fits = Fits::new(&self.setup.population, Batch::single(rows), at, &seeds);
        fits.may_be_refused = !self.has_fitted && rows.len() < self.sample.len();
        predict(learner, &fits, &mut self.predictions, self.scratch)
    }

    fn predict_constant(&mut self, constant: f64, at: &Points) {
        self.predictions.reshape(1, at.count());
        self.predictions.row_mut(0).fill(constant);
    }

    /// Predicts by the learner or, where that cannot be fitted, by the commoner class, which it returns.
    /// That is so for one class or none, and while a user's learner refuses so few points.
    fn fit_or_constant(&mut self, kept: &[usize], at: &Points) -> Result<Option<f64>, FitError> {
        let rows = self.rows(kept);
        let lead: f64 = rows.iter().map(|&row| self.setup.population.y(row)).sum();

        if lead.abs() < rows.len() as f64 {
            match self.fit(&rows, at) {
                Err(FitError::Other(_)) if !self.has_fitted => self.refusals += 1,
                fitted => {
                    self.has_fitted = true;
                    return fitted.map(|()| None);
                }
            }
        }

        let commoner = if lead < 0.0 { -1.0 } else { 1.0 };
        self.predict_constant(commoner, at);
        Ok(Some(commoner))
    }

    fn true_risk(&mut self, round: &Round) -> Result<f64, FitError> {
        let population = &self.setup.population;
        match round.constant {
            Some(constant) => self.predict_constant(constant, population.points()),
            None => self.fit(&self.rows(&round.kept), population.points())?,
        }
        Ok(Loss::ZeroOne.weighted_sum(
            population.weights(),
            self.predictions.row(0),
            population.labels(),
        ))
    }
}
