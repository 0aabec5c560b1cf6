//! Minimises the logistic objective by L-BFGS, which is helped by a Hessian where one pays.
//!
//! A step costs one pass over the design. Once the steps have cost as much as a Hessian would, one
//! is found, unless the end is nearer than that. With few features that makes it Newton's method,
//! and with many it may never need one.

use std::collections::VecDeque;
use std::mem::swap;

use stabilab_linalg::{Matrix, add_scaled, dot, norm};

use super::curvature::Curvature;
use super::parts::Design;
use super::softmax::{Place, Softmax};
use crate::FitError;

/// A score w·x is proved to be within this of the minimiser's. It is then some hundred times nearer.
const TOLERANCE: f64 = 1e-2;
/// With a Hessian, a step that promises less than this share of the objective is the last.
const LEAST_GAIN: f64 = 1e-10;
const MOST_STEPS: usize = 5000;
const MOST_HALVINGS: usize = 60;
/// How many of the latest steps correct the curvature.
const MEMORY: usize = 30;
/// A Hessian is kept while each step shrinks the gradient to this share.
const GOOD_PROGRESS: f64 = 0.1;
/// Of many classes only the Hessian's blocks are found, and the rest takes some steps to learn.
const LEAST_STEPS_ON_BLOCKS: f64 = 10.0;

impl Design {
    /// The weights of logistic regression on these `labels`, which count so many `classes` from 0.
    ///
    /// Two classes get one row, as [`Logistic`](crate::Logistic) finds it. More get a row each.
    /// [`to_probabilities`](crate::to_probabilities) takes their scores.
    pub fn logistic(
        &self,
        labels: &[f64],
        classes: usize,
        lambda: f64,
    ) -> Result<Matrix, FitError> {
        let outputs = if classes == 2 { 1 } else { classes };
        let weights = minimise(&Softmax { design: self, labels, outputs, lambda })?;
        Ok(Matrix::from_fn(outputs, self.features, |i, j| weights[i * self.features + j]))
    }

    /// About how many passes a Hessian costs. Its products run four times as fast as those of a pass.
    fn passes_for_hessian(&self) -> f64 {
        let points = self.points as f64;
        let features = self.features as f64;
        let side = points.min(features);
        let hessian = side * points * features / 2.0 + side.powi(3) / 6.0;
        hessian / (4.0 * points * (2.0 * features + 40.0))
    }
}

fn minimise(objective: &Softmax<'_>) -> Result<Vec<f64>, FitError> {
    let Softmax { design, outputs, lambda, .. } = *objective;
    let radius = design.radius();
    let least_wait = if outputs > 1 { LEAST_STEPS_ON_BLOCKS } else { 0.0 };
    let wait = design.passes_for_hessian().max(least_wait);

    let mut here = Place::default();
    let mut next = Place::default();
    here.weights = vec![0.0; outputs * design.features];
    objective.evaluate(&mut here);
    let mut guess = InverseHessian::new(objective.largest_diagonal());
    let mut last_steepness = 0.0;
    let mut steps_on_guess = 0.0;

    // Strong convexity puts the minimiser within ‖gradient‖/2λ.
    let goal = 2.0 * lambda * TOLERANCE / radius;
    let first_steepness = norm(&here.gradient);

    for steps in 0..MOST_STEPS {
        let steepness = norm(&here.gradient);
        if steepness <= goal {
            add_scaled(&mut here.weights, -1.0, &guess.times(&here.gradient));
            return Ok(here.weights);
        }
        steps_on_guess += 1.0;
        // The goal would be reached sooner at the pace so far.
        let pace = (first_steepness / steepness).ln() / steps.max(1) as f64;
        let is_near = (steepness / goal).ln() < pace * design.passes_for_hessian();
        if steps_on_guess >= wait && !is_near && steepness > GOOD_PROGRESS * last_steepness {
            guess.start_from(objective.curvatures(&here)?);
            steps_on_guess = 0.0;
        }
        last_steepness = steepness;

        // Under a small penalty or on wild scales rounding defeats that bound, but not this one.
        let step = guess.times(&here.gradient);
        let gain = dot(&step, &here.gradient);
        if !guess.blocks.is_empty() && gain <= LEAST_GAIN * here.value {
            add_scaled(&mut here.weights, -1.0, &step);
            return Ok(here.weights);
        }

        descend(objective, &here, &step, &mut next)?;
        guess.learn(&here, &next);
        swap(&mut here, &mut next);
    }
    Err(FitError::NoConvergence)
}

/// Takes `step` from the weights, and halves it until the objective has fallen.
fn descend(
    objective: &Softmax<'_>,
    here: &Place,
    step: &[f64],
    next: &mut Place,
) -> Result<(), FitError> {
    let slope = dot(step, &here.gradient);
    let rounding = 1e-14 * (1.0 + here.value);
    let mut length = 1.0;

    for _ in 0..MOST_HALVINGS {
        next.weights.clone_from(&here.weights);
        add_scaled(&mut next.weights, -length, step);
        objective.evaluate(next);

        // The objective is convex, so it has fallen if it is still falling.
        let is_falling = dot(step, &next.gradient) >= 0.0;
        if is_falling || next.value <= here.value - 1e-4 * length * slope + rounding {
            return Ok(());
        }
        length /= 2.0;
    }
    Err(FitError::NoConvergence)
}

/// One step, and what it did to the gradient.
struct Lesson {
    moved: Vec<f64>,
    change: Vec<f64>,
    /// Their inner product.
    curvature: f64,
}

/// What is known of the inverse of the Hessian.
struct InverseHessian {
    diagonal: Vec<f64>,
    /// Once they are found, these stand in place of the diagonal.
    blocks: Vec<Curvature>,
    lessons: VecDeque<Lesson>,
}

impl InverseHessian {
    fn new(diagonal: Vec<f64>) -> Self {
        Self { diagonal, blocks: Vec::new(), lessons: VecDeque::new() }
    }

    fn start_from(&mut self, blocks: Vec<Curvature>) {
        self.blocks = blocks;
        self.lessons.clear();
    }

    fn learn(&mut self, before: &Place, after: &Place) {
        let less = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>();
        let moved = less(&after.weights, &before.weights);
        let change = less(&after.gradient, &before.gradient);
        let curvature = dot(&moved, &change);

        // Only rounding can make it negative.
        if curvature > 0.0 {
            self.lessons.push_front(Lesson { moved, change, curvature });
            self.lessons.truncate(MEMORY);
        }
    }

    /// By the two loops of L-BFGS.
    fn times(&self, gradient: &[f64]) -> Vec<f64> {
        let mut step = gradient.to_vec();
        let mut shares = Vec::new();
        for Lesson { moved, change, curvature } in &self.lessons {
            let share = dot(moved, &step) / curvature;
            add_scaled(&mut step, -share, change);
            shares.push(share);
        }

        self.divide(&mut step);
        // The diagonal is only a bound, so the latest step sets its scale.
        if let Some(latest) = self.lessons.front().filter(|_| self.blocks.is_empty()) {
            let mut expected = latest.change.clone();
            self.divide(&mut expected);
            let scale = latest.curvature / dot(&expected, &latest.change);
            step.iter_mut().for_each(|entry| *entry *= scale);
        }

        for (Lesson { moved, change, curvature }, share) in self.lessons.iter().zip(shares).rev() {
            let excess = dot(change, &step) / curvature;
            add_scaled(&mut step, share - excess, moved);
        }
        step
    }

    /// By the blocks, or else by the diagonal.
    fn divide(&self, vector: &mut [f64]) {
        let features = self.diagonal.len();
        for (output, own) in vector.chunks_mut(features).enumerate() {
            match self.blocks.get(output) {
                Some(block) => block.solve(own),
                None => own.iter_mut().zip(&self.diagonal).for_each(|(entry, by)| *entry /= by),
            }
        }

        // What all classes share changes no probability, and is 0 at the minimiser.
        let outputs = vector.len() / features;
        if outputs > 1 {
            let mut shared = vec![0.0; features];
            vector
                .chunks(features)
                .for_each(|own| add_scaled(&mut shared, 1.0 / outputs as f64, own));
            vector.chunks_mut(features).for_each(|own| add_scaled(own, -1.0, &shared));
        }
    }
}
