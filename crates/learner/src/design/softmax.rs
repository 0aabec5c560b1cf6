//! The objective of logistic regression, for any number of classes.
//!
//! Each class has a score w·x, and a probability in proportion to e^score. Of two classes, the first
//! has the score 0 and no weights. The objective is the mean of −ln P(the point's class), plus λ
//! times the squares of all weights.

use stabilab_linalg::{
    Matrix, add_scaled, combine_rows, dot, exp_of_negative, greater, ln, products_with, sum,
    vectorised,
};

use super::curvature::Curvature;
use super::parts::Design;
use crate::FitError;

pub(super) struct Softmax<'a> {
    pub design: &'a Design,
    /// The class of each point, counted from 0.
    pub labels: &'a [f64],
    /// How many classes have weights.
    pub outputs: usize,
    pub lambda: f64,
}

/// Some weights, class after class, and the objective there.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub weights: Vec<f64>,
    pub value: f64,
    pub gradient: Vec<f64>,
    /// For each class with weights, its probability at each point.
    chances: Matrix,
}

impl Softmax<'_> {
    /// Fills in the rest of a place from its weights, in one pass over the design.
    pub fn evaluate(&self, place: &mut Place) {
        let Self { design, outputs, lambda, .. } = *self;
        let Place { weights, gradient, chances, .. } = place;
        let share = 1.0 / design.points as f64;
        let first_class = usize::from(outputs == 1);

        chances.reshape(outputs, design.points);
        gradient.clear();
        gradient.extend(weights.iter().map(|weight| 2.0 * lambda * weight));
        let mut losses = 0.0;
        let mut scores = Matrix::default();
        let mut buffer = Vec::new();
        let mut slopes = vec![0.0; design.features];

        for (points, part) in design.parts() {
            let labels = &self.labels[points.clone()];
            scores.reshape(outputs, labels.len());
            for (output, own) in weights.chunks(design.features).enumerate() {
                combine_rows(own, part, &mut buffer);
                scores.row_mut(output).copy_from_slice(&buffer);
                keep_class(&mut buffer, labels, first_class + output);
                losses -= sum(&buffer);
            }
            losses += to_probabilities(&mut scores);

            for (output, own) in gradient.chunks_mut(design.features).enumerate() {
                chances.row_mut(output)[points.clone()].copy_from_slice(scores.row(output));
                buffer.fill(-1.0);
                keep_class(&mut buffer, labels, first_class + output);
                add_scaled(&mut buffer, 1.0, scores.row(output));
                products_with(&buffer, |feature| part.row(feature), &mut slopes);
                add_scaled(own, share, &slopes);
            }
        }
        place.value = share * losses + lambda * dot(weights, weights);
    }

    /// The Hessian's block for each class with weights. Of two classes, that is all of it.
    pub fn curvatures(&self, place: &Place) -> Result<Vec<Curvature>, FitError> {
        let share = 1.0 / self.design.points as f64;
        let block = |output: usize| {
            let mut roots = place.chances.row(output).to_vec();
            vectorised(
                #[inline(always)]
                || roots.iter_mut().for_each(|p| *p = (share * *p * (1.0 - *p)).sqrt()),
            );
            Curvature::new(self.design, &roots, 2.0 * self.lambda)
        };
        (0..self.outputs).map(block).collect()
    }

    /// For each feature, the most that the Hessian's diagonal can be.
    pub fn largest_diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![2.0 * self.lambda; self.design.features];
        for (_, part) in self.design.parts() {
            for (feature, entry) in diagonal.iter_mut().enumerate() {
                *entry +=
                    dot(part.row(feature), part.row(feature)) / (4 * self.labels.len()) as f64;
            }
        }
        diagonal
    }
}

/// Sets to 0 the values of the points that are of another class.
fn keep_class(values: &mut [f64], labels: &[f64], class: usize) {
    let class = class as f64;
    vectorised(
        #[inline(always)]
        || {
            for (value, &label) in values.iter_mut().zip(labels) {
                *value = if label == class { *value } else { 0.0 };
            }
        },
    );
}

/// Turns scores, with a row for each class and a column for each point, into probabilities. A single
/// row is that of the second of two classes. Returns the sum over the points of ln Σ e^score.
pub fn to_probabilities(scores: &mut Matrix) -> f64 {
    if scores.rows() == 1 {
        return against_zero(scores.row_mut(0));
    }
    let mut tops = vec![f64::NEG_INFINITY; scores.columns()];
    let mut totals = vec![0.0; scores.columns()];

    vectorised(
        #[inline(always)]
        || {
            // Measured from the top score, no power overflows.
            for class in 0..scores.rows() {
                let pairs = tops.iter_mut().zip(scores.row(class));
                pairs.for_each(|(top, &score)| *top = greater(*top, score));
            }
            for class in 0..scores.rows() {
                for ((score, top), total) in
                    scores.row_mut(class).iter_mut().zip(&tops).zip(&mut totals)
                {
                    *score = exp_of_negative(*score - top);
                    *total += *score;
                }
            }
            for class in 0..scores.rows() {
                let pairs = scores.row_mut(class).iter_mut().zip(&totals);
                pairs.for_each(|(power, total)| *power /= total);
            }
            for (top, &total) in tops.iter_mut().zip(&totals) {
                *top += ln(total);
            }
        },
    );
    sum(&tops)
}

/// The same of two classes, which need only one power.
fn against_zero(scores: &mut [f64]) -> f64 {
    let mut logarithms = vec![0.0; scores.len()];
    vectorised(
        #[inline(always)]
        || {
            for (score, logarithm) in scores.iter_mut().zip(&mut logarithms) {
                let odds = exp_of_negative(-score.abs());
                *logarithm = greater(*score, 0.0) + ln(1.0 + odds);
                *score = if *score < 0.0 { odds } else { 1.0 } / (1.0 + odds);
            }
        },
    );
    sum(&logarithms)
}
