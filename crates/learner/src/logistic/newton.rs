//! Newton's method for the logistic objective, keeping a Hessian for as long as it serves.

use stabilab_linalg::{Matrix, add_scaled, combine_rows, dot, max_abs, norm, sigmoid, vectorised};
use stabilab_sampler::{Population, Row};

use super::hessian::Hessian;
use crate::FitError;
use crate::conditioning::is_tiny;
use crate::linear::gather_columns;

/// The error allowed in a score w·x.
const TOLERANCE: f64 = 1e-12;
const MOST_STEPS: usize = 200;
/// While no margin moves by more than this, no curvature doubles, so a Newton step descends.
const SAFE_MOVE: f64 = 0.5;
/// A Hessian is kept while each step shrinks the gradient to this share.
const GOOD_PROGRESS: f64 = 0.1;

/// Weights, and a Hessian from near them.
#[derive(Default)]
pub(super) struct Iterate {
    pub weights: Vec<f64>,
    hessian: Hessian,
    has_hessian: bool,
}

impl Iterate {
    pub fn reset(&mut self, dimension: usize) {
        self.weights.clear();
        self.weights.resize(dimension, 0.0);
        self.has_hessian = false;
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.weights.clone_from(&other.weights);
        self.hessian.copy_from(&other.hessian);
        self.has_hessian = other.has_hessian;
    }
}

/// One sample, and room to minimise over it.
#[derive(Default)]
pub(super) struct Newton {
    sample: Vec<Row>,
    /// y·x, one column for each position.
    signed: Matrix,
    margins: Vec<f64>,
    /// The size of the loss's slope at each margin.
    slopes: Vec<f64>,
    gradient: Vec<f64>,
    /// What a full step takes from the weights, and from the margins.
    step: Vec<f64>,
    moves: Vec<f64>,
}

impl Newton {
    /// Takes a sample. If the last one was of the `same_population`, what is unchanged is kept.
    pub fn load(&mut self, population: &Population, sample: &[Row], same_population: bool) {
        let changes = || (0..sample.len()).filter(|&i| self.sample[i] != sample[i]);
        if same_population && self.sample.len() == sample.len() && changes().nth(2).is_none() {
            for i in changes() {
                for (k, x) in population.x(sample[i]).iter().enumerate() {
                    self.signed[(k, i)] = x * population.y(sample[i]);
                }
            }
        } else {
            gather_columns(population, sample, &mut self.signed);
            let labels = &mut self.slopes;
            labels.clear();
            labels.extend(sample.iter().map(|&row| population.y(row)));
            for k in 0..self.signed.rows() {
                self.signed.row_mut(k).iter_mut().zip(&*labels).for_each(|(x, y)| *x *= y);
            }
        }

        sample.clone_into(&mut self.sample);
    }

    /// Moves `iterate` to the minimiser.
    pub fn minimise(
        &mut self,
        population: &Population,
        lambda: f64,
        iterate: &mut Iterate,
    ) -> Result<(), FitError> {
        let r = population.radius();
        combine_rows(&iterate.weights, &self.signed, &mut self.margins);
        let mut last_steepness = f64::INFINITY;

        for _ in 0..MOST_STEPS {
            self.find_gradient(lambda, &iterate.weights);
            // Strong convexity puts the minimiser within ‖gradient‖/2λ.
            let steepness = norm(&self.gradient);
            let error_bound = r * steepness / (2.0 * lambda);
            if error_bound <= TOLERANCE && !is_tiny(lambda, r) {
                return Ok(());
            }
            let fresh = !iterate.has_hessian || steepness >= GOOD_PROGRESS * last_steepness;
            if fresh {
                iterate.hessian.find(population, &self.sample, &self.slopes, lambda)?;
            }
            self.step.clone_from(&self.gradient);
            iterate.hessian.solve(&mut self.step);
            combine_rows(&self.step, &self.signed, &mut self.moves);
            let longest_move = max_abs(&self.moves);
            if !longest_move.is_finite() {
                break;
            }
            let length = self.step_length(lambda, &iterate.weights, longest_move);
            add_scaled(&mut iterate.weights, -length, &self.step);
            add_scaled(&mut self.margins, -length, &self.moves);
            // Under a small penalty rounding defeats that bound, but a true Newton step still
            // measures the error.
            if fresh && r * norm(&self.step) <= TOLERANCE * (r * norm(&iterate.weights)).max(1.0) {
                iterate.has_hessian = true;
                return if is_tiny(lambda, r) { iterate.hessian.check_condition() } else { Ok(()) };
            }
            iterate.has_hessian = longest_move <= SAFE_MOVE;
            last_steepness = steepness;
        }

        Err(FitError::NoConvergence)
    }

    fn find_gradient(&mut self, lambda: f64, weights: &[f64]) {
        self.find_slopes(0.0);
        let n = self.sample.len() as f64;
        let partial = |(k, w)| 2.0 * lambda * w - dot(self.signed.row(k), &self.slopes) / n;
        self.gradient.clear();
        self.gradient.extend(weights.iter().enumerate().map(partial));
    }

    /// Finds the slopes after a step of this length.
    fn find_slopes(&mut self, length: f64) {
        self.slopes.clone_from(&self.margins);
        if length > 0.0 {
            add_scaled(&mut self.slopes, -length, &self.moves);
        }

        let slopes = self.slopes.as_mut_slice();
        vectorised(
            #[inline(always)]
            || {
                for slope in slopes {
                    *slope = sigmoid(-*slope);
                }
            },
        );
    }

    /// Halves the step until it is safe or the objective still falls at its end.
    fn step_length(&mut self, lambda: f64, weights: &[f64], longest_move: f64) -> f64 {
        let mut length = 1.0;
        while length * longest_move > SAFE_MOVE {
            self.find_slopes(length);
            let loss_rise = dot(&self.slopes, &self.moves) / self.sample.len() as f64;
            let along = dot(weights, &self.step) - length * dot(&self.step, &self.step);
            if loss_rise <= 2.0 * lambda * along {
                break;
            }
            length /= 2.0;
        }
        length
    }
}
