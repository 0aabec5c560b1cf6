//! Linear bodies: picks the strongest method that the loss allows on the body's intervals.

use stabilab_learner::FitError;
use stabilab_linalg::{Matrix, dot, product, sum};
use stabilab_sampler::Points;

use super::concave::Concave;
use super::expansion::Expander;
use super::factored::are_few;
use super::lagrangian::{Lagrangian, Relaxed, secants};
use super::oracle::Oracle;
use super::problem::{Goal, Problem};
use super::quadratic;
use crate::basis::list_weighted;
use crate::{Basis, Bracket, Linear, Loss, Ranges, Shape};

/// A problem less its points of weight zero.
#[derive(Debug, Default)]
struct Weighted {
    points: Vec<usize>,
    basis: Matrix,
    c: Vec<f64>,
    labels: Vec<f64>,
}

impl Weighted {
    fn select<'a>(
        &'a mut self,
        basis: Basis<'a>,
        shape: Shape<'a>,
        c: &'a [f64],
        labels: &'a [f64],
    ) -> Problem<'a> {
        list_weighted(c, &mut self.points);
        if self.points.len() == c.len() {
            return Problem {
                basis: basis.dense(&mut self.basis),
                factors: None,
                shape,
                c,
                labels,
            };
        }

        basis.gather(&self.points, &mut self.basis);
        for (kept, source) in [(&mut self.c, c), (&mut self.labels, labels)] {
            kept.clear();
            kept.extend(self.points.iter().map(|&j| source[j]));
        }
        Problem { basis: &self.basis, factors: None, shape, c: &self.c, labels: &self.labels }
    }
}

#[derive(Debug, Default)]
pub(super) struct LinearSolver {
    oracle: Oracle,
    concave: Concave,
    expander: Expander,
    lagrangian: Lagrangian,
    weighted: Weighted,
    /// The points at which the loss is not a straight line.
    bent: Weighted,
    bent_weights: Vec<f64>,
    bent_intervals: Ranges,
    intervals: Ranges,
    slopes: Vec<f64>,
    direction: Vec<f64>,
    /// The member that the last call to `maximise` found.
    w: Vec<f64>,
}

impl LinearSolver {
    pub(super) fn intervals<'a>(&'a mut self, body: &Linear<'a>) -> Result<&'a Ranges, FitError> {
        if let Some(given) = body.intervals {
            return Ok(given);
        }
        self.oracle.simplex.restart();
        self.oracle.intervals(&body.shape, body.basis, &mut self.intervals)?;
        Ok(&self.intervals)
    }

    pub(super) fn support(&mut self, body: &Linear<'_>, c: &[f64]) -> Result<f64, FitError> {
        self.oracle.simplex.restart();
        body.basis.pull_back(c, &mut self.direction);
        self.oracle.maximise(&body.shape, &self.direction, &mut self.w)
    }

    pub(super) fn maximise(
        &mut self,
        body: &Linear<'_>,
        at: &Points,
        loss: Loss,
        c: &[f64],
        goal: Goal,
    ) -> Result<Bracket, FitError> {
        self.oracle.simplex.restart();
        if loss.is_affine_over(body, at) {
            self.slopes.clear();
            self.slopes.extend(c.iter().zip(at.labels()).map(|(c, y)| -c * y / 2.0));
            match goal {
                Goal::Value => body.basis.pull_back(&self.slopes, &mut self.direction),
                Goal::Minimiser => body.basis.pull_back_sparse(
                    &self.slopes,
                    &mut self.weighted.points,
                    &mut self.direction,
                ),
            }
            return self.maximise_affine(&body.shape, sum(c) / 2.0, goal);
        }

        let shape = body.shape;
        let labels = at.labels();
        let problem = match (body.basis, body.factors) {
            // Through few factors, points of weight zero cost less than a copy without them.
            (Basis::Dense(basis), Some(weights))
                if (loss, goal) == (Loss::Squared, Goal::Value) && are_few(weights, c.len()) =>
            {
                Problem { basis, factors: Some([weights, at.features()]), shape, c, labels }
            }
            _ => self.weighted.select(body.basis, shape, c, labels),
        };

        let oracle = &mut self.oracle;
        let w = &mut self.w;
        let intervals = match body.intervals {
            // The cap of the squared loss is out of reach, so none are needed.
            _ if loss == Loss::Squared && body.is_within_unit() => None,
            Some(given) if problem.c.len() == c.len() => Some(given),
            Some(given) => {
                self.intervals.select(given, c);
                Some(&self.intervals)
            }
            None => {
                oracle.intervals(&body.shape, Basis::Dense(problem.basis), &mut self.intervals)?;
                Some(&self.intervals)
            }
        };

        let uncapped = |low: f64, high: f64, y: f64| (y - low).max(high - y) <= 2.0 + 1e-13;
        let is_quadratic = |of| loss == Loss::Squared && everywhere(of, problem.labels, uncapped);
        let Some(intervals) = intervals.filter(|&intervals| !is_quadratic(intervals)) else {
            let expander = &mut self.expander;
            let concave = &mut self.concave;
            return quadratic::maximise(&problem, goal, expander, oracle, concave, w);
        };

        // Where the loss is a straight line on a point's interval, the point is one linear term.
        secants(&problem, intervals, loss, &intervals.low, 1.0, &mut self.slopes);
        self.bent_weights.clear();
        let mut constant = 0.0;

        for (j, (&weight, &y)) in problem.c.iter().zip(problem.labels).enumerate() {
            let low = intervals.low[j];
            let slope = &mut self.slopes[j];
            if loss.is_affine_on(low, intervals.high[j], y) {
                constant += weight * loss.value(low, y) - *slope * low;
                self.bent_weights.push(0.0);
            } else {
                *slope = 0.0;
                self.bent_weights.push(weight);
            }
        }

        Basis::Dense(problem.basis).pull_back(&self.slopes, &mut self.direction);
        if self.bent_weights.iter().all(|&weight| weight == 0.0) {
            return self.maximise_affine(&body.shape, constant, goal);
        }

        self.bent_intervals.select(intervals, &self.bent_weights);
        let bent = self.bent.select(
            Basis::Dense(problem.basis),
            body.shape,
            &self.bent_weights,
            problem.labels,
        );

        let relaxed = Relaxed {
            bent: &bent,
            intervals: &self.bent_intervals,
            loss,
            straight: &self.direction,
        };

        let found = self.lagrangian.maximise(&relaxed, goal, oracle, w)?;
        Ok(Bracket::new(constant + found.lower, constant + found.upper))
    }

    /// Maximises constant + direction·w.
    fn maximise_affine(
        &mut self,
        shape: &Shape<'_>,
        constant: f64,
        goal: Goal,
    ) -> Result<Bracket, FitError> {
        let most = match goal {
            Goal::Value => self.oracle.maximise(shape, &self.direction, &mut self.w)?,
            Goal::Minimiser => self.oracle.maximise_centrally(
                shape,
                &self.direction,
                &mut self.concave,
                &mut self.w,
            )?,
        };
        Ok(Bracket::new(constant + dot(&self.direction, &self.w), constant + most))
    }

    /// The predictions of the member last found.
    pub(super) fn predictions(&self, body: &Linear<'_>, out: &mut Vec<f64>) {
        body.basis.combine(&self.w, out);
    }

    /// The predictions of each vertex, if they are few and the loss is affine on the body.
    pub(super) fn affine_vertices(
        &mut self,
        body: &Linear<'_>,
        at: &Points,
        loss: Loss,
    ) -> Result<Option<Matrix>, FitError> {
        if !everywhere(self.intervals(body)?, at.labels(), |low, high, y| {
            loss.is_affine_on(low, high, y)
        }) {
            return Ok(None);
        }
        Ok(self.oracle.vertices(&body.shape, body.basis.rows()).map(|vertices| {
            let mut predictions = Matrix::default();
            product(&vertices, body.basis.dense(&mut self.weighted.basis), &mut predictions);
            predictions
        }))
    }
}

fn everywhere(intervals: &Ranges, labels: &[f64], holds: impl Fn(f64, f64, f64) -> bool) -> bool {
    labels.iter().enumerate().all(|(j, &y)| holds(intervals.low[j], intervals.high[j], y))
}
