//! The distance of Definition 1 between two polytopes of loss vectors.

use microlp::{ComparisonOp, OptimizationDirection, Problem};
use stabilab_learner::FitError;
use stabilab_linalg::Matrix;

use crate::Loss;

/// The vectors (L(h, z))_z of a hypothesis set, as a few of them or their hull.
#[derive(Clone, Debug)]
pub struct LossPolytope {
    vertices: Matrix,
    is_hull: bool,
}

impl LossPolytope {
    pub(super) fn new(predictions: &Matrix, is_hull: bool, labels: &[f64], loss: Loss) -> Self {
        let value = |i, j| loss.value(predictions[(i, j)], labels[j]);
        Self { vertices: Matrix::from_fn(predictions.rows(), labels.len(), value), is_hull }
    }

    /// Whether the distance to `other` is solved. From a hull to separate points it is not.
    pub fn is_comparable(&self, other: &Self) -> bool {
        self.is_hull == other.is_hull || [self, other].iter().any(|set| set.vertices.rows() == 1)
    }

    /// The larger of `known` and the Hausdorff distance in the maximum norm.
    ///
    /// The distance to a convex set is convex, so it is greatest at a vertex.
    pub fn distance_or(&self, other: &Self, known: f64) -> Result<f64, FitError> {
        let mut largest = known;
        for (from, to) in [(self, other), (other, self)] {
            for index in 0..from.vertices.rows() {
                let vertex = from.vertices.row(index);
                let to_a_vertex = to.nearest_vertex(vertex);
                if to_a_vertex > largest + 1e-12 {
                    largest = largest.max(if to.is_hull {
                        to.nearest_member(vertex)?
                    } else {
                        to_a_vertex
                    });
                }
            }
        }
        Ok(largest)
    }

    fn nearest_vertex(&self, target: &[f64]) -> f64 {
        let distances = (0..self.vertices.rows()).map(|i| {
            self.vertices.row(i).iter().zip(target).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        });
        distances.fold(f64::INFINITY, f64::min)
    }

    /// The least t for which some mixture of the vertices is within t of `target` everywhere.
    fn nearest_member(&self, target: &[f64]) -> Result<f64, FitError> {
        // The solver's tolerances are absolute, so the program is posed at the scale of its answer.
        let scale = self.nearest_vertex(target);
        let mut program = Problem::new(OptimizationDirection::Minimize);
        let distance = program.add_var(1.0, (0.0, f64::INFINITY));
        let shares: Vec<_> =
            (0..self.vertices.rows()).map(|_| program.add_var(0.0, (0.0, 1.0))).collect();
        program.add_constraint(shares.iter().map(|&share| (share, 1.0)), ComparisonOp::Eq, 1.0);

        for (j, goal) in target.iter().enumerate() {
            for side in [-1.0, 1.0] {
                let miss = |(i, &share)| (share, side * (self.vertices[(i, j)] - goal) / scale);
                let terms = shares.iter().enumerate().map(miss).chain([(distance, -1.0)]);
                program.add_constraint(terms, ComparisonOp::Le, 0.0);
            }
        }

        let solution = program.solve().ok().and_then(|outcome| outcome.into_solution().ok());
        Ok(scale * solution.ok_or(FitError::NoConvergence)?.objective())
    }
}
