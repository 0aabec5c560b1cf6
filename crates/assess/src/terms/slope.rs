//! The calibration slope: the b of a logistic regression a + b·x of the labels on the predicted log
//! odds x, over the unseen rows of all folds.
//!
//! A row's term is b plus how far it would move b if all rows were like it.

use itertools::{Itertools, izip};
use stabilab_linalg::{greater, ln, sigmoid, vectorised};

use super::row_losses::LEAST_PROBABILITY;
use super::tally::{Tallies, Tally, Terms};
use crate::schedule::{Split, Stage};
use crate::{Predictions, Schedule, Task};

const MOST_STEPS: usize = 100;
/// A step that moves no log odds by more than this is the last.
const LAST_MOVE: f64 = 1e-7;
/// No step moves the log odds by more than this at their standard deviation.
const LONGEST_MOVE: f64 = 2.0;

/// Whether a probability is clear of 0 and 1. Those have no log odds, and are left out.
#[inline(always)]
pub(crate) fn has_log_odds(chance: f64) -> bool {
    (chance >= LEAST_PROBABILITY) & (1.0 - chance >= LEAST_PROBABILITY)
}

#[inline(always)]
fn log_odds(chance: f64) -> f64 {
    ln(greater(chance, LEAST_PROBABILITY) / greater(1.0 - chance, LEAST_PROBABILITY))
}

pub(super) struct Slope<'a> {
    labels: &'a [f64],
    weights: Vec<f64>,
    line: Line,
}

/// The regression, on x less `centre`.
#[derive(Clone, Copy)]
struct Line {
    centre: f64,
    intercept: f64,
    slope: f64,
    /// A row moves the slope by its residual times `pull[0] + pull[1]·x`.
    pull: [f64; 2],
}

#[derive(Clone, Copy)]
struct Point {
    x: f64,
    label: f64,
    weight: f64,
}

impl<'a> Slope<'a> {
    /// `None` without probabilities, if no fit tells any rows apart, or if the slope is infinite.
    pub(super) fn new(task: &'a Task, schedule: &Schedule, folds: &Stage<'_>) -> Option<Self> {
        let weights = task.rows().map(|row| task.weight(row)).collect_vec();
        let mut points = Vec::new();
        let mut varies = false;

        for (fit, predictions) in folds {
            let start = points.len();
            for row in schedule.unseen_rows(fit).into_iter().map(|row| row.index()) {
                let chance = predictions.chances(task, row)?[0];
                let point =
                    Point { x: log_odds(chance), label: task.labels[row], weight: weights[row] };
                points.extend(has_log_odds(chance).then_some(point));
            }
            varies |= !points[start..].iter().map(|point| point.x).all_equal();
        }

        let line = (varies && overlap(&points)).then(|| Line::through(&points))??;
        Some(Self { labels: &task.labels, weights, line })
    }
}

/// Whether each class has a point above one of the other. Otherwise the best line is infinitely steep.
fn overlap(points: &[Point]) -> bool {
    let range = |class: f64| {
        let own = points.iter().filter(|point| point.label == class);
        own.map(|point| point.x).minmax().into_option()
    };
    range(0.0).zip(range(1.0)).is_some_and(|(one, other)| one.0 < other.1 && other.0 < one.1)
}

impl Line {
    /// By Newton's method, with steps of a limited length.
    fn through(points: &[Point]) -> Option<Self> {
        let all: f64 = points.iter().map(|point| point.weight).sum();
        let mean = |of: &dyn Fn(&Point) -> f64| {
            points.iter().map(|point| point.weight * of(point)).sum::<f64>() / all
        };
        let centre = mean(&|point| point.x);
        let deviation = mean(&|point| (point.x - centre).powi(2)).sqrt();

        let intercept = log_odds(mean(&|point| point.label));
        let mut line = Self { centre, intercept, slope: 0.0, pull: [0.0; 2] };
        for _ in 0..MOST_STEPS {
            let ([by_one, by_x], [ones, xs, squares]) = line.gradient_and_curvature(points);
            let determinant = ones * squares - xs * xs;
            let rise = (squares * by_one - xs * by_x) / determinant;
            let turn = (ones * by_x - xs * by_one) / determinant;

            let moved = rise.abs() + turn.abs() * deviation;
            let length = (LONGEST_MOVE / moved).min(1.0);
            line.intercept += length * rise;
            line.slope += length * turn;
            line.pull = [-xs, ones].map(|entry| all * entry / determinant);
            if moved <= LAST_MOVE {
                return Some(line);
            }
        }
        None
    }

    fn gradient_and_curvature(&self, points: &[Point]) -> ([f64; 2], [f64; 3]) {
        let mut gradient = [0.0; 2];
        let mut curvature = [0.0; 3];
        for &Point { x, label, weight } in points {
            let x = x - self.centre;
            let chance = sigmoid(self.intercept + self.slope * x);
            let residual = weight * (label - chance);
            let spread = weight * chance * (1.0 - chance);

            gradient = [gradient[0] + residual, gradient[1] + residual * x];
            curvature =
                [curvature[0] + spread, curvature[1] + spread * x, curvature[2] + spread * x * x];
        }
        (gradient, curvature)
    }
}

impl Terms for Slope<'_> {
    fn out_of(&self) -> Vec<f64> {
        self.weights.clone()
    }

    fn tally(&mut self, split: Split<'_>, of: &Predictions, out: &mut Tallies) -> Option<()> {
        let Line { centre, intercept, slope, pull } = self.line;
        let chances = of.probabilities.as_ref()?;
        let rows = izip!(&mut out.totals, &mut out.out_of, chances, self.labels, &self.weights);
        vectorised(
            #[inline(always)]
            || {
                for (total, out_of, &chance, label, &weight) in rows {
                    let x = log_odds(chance) - centre;
                    let residual = label - sigmoid(intercept + slope * x);
                    *out_of = if has_log_odds(chance) { weight } else { 0.0 };
                    *total = *out_of * (slope + residual * (pull[0] + pull[1] * x));
                }
            },
        );

        out.sum_rows(split);
        // The terms hold only near this line, and that of the fitted rows may be far from it.
        out.fitted = Tally::default();
        Some(())
    }
}
