//! Projected stochastic gradient descent on the logistic loss.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use stabilab_linalg::{Matrix, add_scaled, dot, norm, product, sigmoid};
use stabilab_sampler::{Population, Row};
use stabilab_settings::{About, Key, OwnQuantity, POSITIVE};

use crate::LearnerKind;
use crate::conditioning::check_finite;
use crate::linear::{fit_and_score, to_expected_labels};
use crate::own_quantities::{WEIGHT_SHIFT, weight_shift};
use crate::{Checkpoints, FitError, Fits, Learner, Probe, Scratch};

const STEP: Key = Key::real("step", "0.1", POSITIVE, "the step size");
const EPOCHS: Key = Key::count("epochs", "1", [1, 100_000], "the number of passes");
const RADIUS: Key = Key::real("radius", "10", POSITIVE, "the largest norm of the weights");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "sgd",
    about: About {
        words: "Stochastic gradient descent on the logistic loss, from w = 0, in an order that the \
            seed fixes.",
        formula: "h(x) = tanh(w·x/2) at the last w; each step is projected on ‖w‖₂ ≤ radius",
        source: "Hardt, Recht and Singer 2016, for its stability",
        assumes: "If step ≤ 8/r², its sensitivity is s = r²·step·epochs.",
    },
    keys: &[STEP, EPOCHS, RADIUS],
    quantities: &[WEIGHT_SHIFT],
    build: |table, _| {
        let step = table.real(STEP)?;
        let epochs = table.count(EPOCHS)?;
        let radius = table.real(RADIUS)?;
        Ok(Arc::new(Sgd { step, epochs, radius }))
    },
};

/// From w = 0, takes a gradient step on ln(1 + e^(−y·w·x)) for each point in turn, projects on
/// ‖w‖₂ ≤ `radius` after each, and predicts tanh(w·x/2) with the last w.
///
/// Each epoch visits every position once, in an order that only the seed and n decide.
///
/// If `step` ≤ 8/r², one replaced point moves a prediction by at most r²·step·epochs.
/// `docs/learners.md` has the proof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sgd {
    /// The step size, above 0.
    pub step: f64,
    /// The number of passes over the sample.
    pub epochs: usize,
    /// The largest ‖w‖₂, above 0.
    pub radius: f64,
}

#[derive(Default)]
struct Order(Vec<Row>);

impl Learner for Sgd {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        fit_and_score(fits, predictions, scratch, product, |weights, scratch| {
            self.fit(fits, weights, scratch)
        })?;
        to_expected_labels(predictions);
        Ok(())
    }

    fn fit_path(
        &self,
        path: &Checkpoints<'_>,
        weights: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        let dimension = path.population.dimension();
        // A checkpoint before the first step keeps these zeros.
        weights.reset(path.steps.len(), dimension);

        let mut keep = |taken: usize, current: &[f64]| {
            for (checkpoint, _) in path.steps.iter().enumerate().filter(|(_, at)| **at == taken) {
                weights.row_mut(checkpoint).copy_from_slice(current);
            }
        };
        let steps = path.steps.iter().copied().max().unwrap_or(0);

        scratch.with(|Order(order), _| {
            path.sample.clone_into(order);
            let current = &mut vec![0.0; dimension];
            self.descend(path.population, order, path.seed, steps, current, &mut keep)
        })?;
        check_finite(weights).map(|()| true)
    }

    fn measure(
        &self,
        _: &OwnQuantity,
        probe: &Probe<'_>,
        scratch: &mut Scratch,
    ) -> Result<f64, FitError> {
        weight_shift(|fits, weights, scratch| self.fit(fits, weights, scratch), probe, scratch)
    }

    fn sensitivity(&self, _n: usize, r: f64) -> Option<f64> {
        let per_epoch = r * r * self.step;
        (per_epoch <= 8.0).then(|| (per_epoch * self.epochs as f64).min(2.0))
    }
}

impl Sgd {
    /// Writes the last weights of each sample's fit.
    fn fit(
        &self,
        fits: &Fits<'_>,
        weights: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        scratch.with(|Order(order), scratch| {
            fits.for_each(weights, scratch, |sample, seed, weights| {
                sample.clone_into(order);
                let steps = self.epochs * sample.len();
                self.descend(fits.population, order, seed, steps, weights, |_, _| {})
            })
        })
    }

    /// Takes so many steps, and shows `after_step` their count and the weights after each.
    fn descend(
        &self,
        population: &Population,
        order: &mut [Row],
        seed: u64,
        steps: usize,
        weights: &mut [f64],
        mut after_step: impl FnMut(usize, &[f64]),
    ) -> Result<(), FitError> {
        let mut stream = ChaCha8Rng::seed_from_u64(seed);
        weights.fill(0.0);

        // The norm is measured only when the steps since it last was could have left the ball.
        let mut norm_bound = 0.0;
        for before in (0..steps).step_by(order.len().max(1)) {
            // Fisher–Yates, spelt out because stored runs depend on it and rand's may change.
            for last in (1..order.len()).rev() {
                order.swap(last, stream.random_range(0..=last as u32) as usize);
            }

            for (&row, taken) in order.iter().zip(before + 1..steps + 1) {
                let x = population.x(row);
                let y = population.y(row);
                let push = self.step * y * sigmoid(-y * dot(weights, x));
                add_scaled(weights, push, x);
                norm_bound += push.abs() * population.radius();
                if norm_bound > self.radius {
                    norm_bound = self.project(weights)?;
                }
                after_step(taken, weights);
            }
        }
        Ok(())
    }

    /// Projects on the ball, and returns the norm that is left.
    fn project(&self, weights: &mut [f64]) -> Result<f64, FitError> {
        let length = norm(weights);
        if !length.is_finite() {
            return Err(FitError::NoConvergence);
        }
        if length > self.radius {
            let shrink = self.radius / length;
            weights.iter_mut().for_each(|weight| *weight *= shrink);
        }
        Ok(length.min(self.radius))
    }
}
