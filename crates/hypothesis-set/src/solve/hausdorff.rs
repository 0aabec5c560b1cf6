//! The distance of Definition 1 between two polytopes of loss vectors.

use itertools::Itertools;
use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};
use stabilab_learner::FitError;
use stabilab_linalg::{Matrix, combine_rows, dot, max_abs};

use crate::{Bracket, Loss};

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
    pub fn distance_or(&self, other: &Self, known: Bracket) -> Result<Bracket, FitError> {
        let Bracket { mut lower, mut upper } = known;
        for (from, to) in [(self, other), (other, self)] {
            for vertex in (0..from.vertices.rows()).map(|index| from.vertices.row(index)) {
                let to_a_vertex = to.nearest_vertex(vertex);
                if to_a_vertex <= lower + 1e-12 {
                    continue;
                }

                let found = if to.is_hull {
                    to.nearest_member(vertex, lower)?
                } else {
                    Bracket::new(to_a_vertex, to_a_vertex)
                };
                lower = lower.max(found.lower);
                upper = upper.max(found.upper);
            }
        }
        Ok(Bracket::new(lower, upper))
    }

    fn nearest_vertex(&self, target: &[f64]) -> f64 {
        let distances = (0..self.vertices.rows()).map(|i| {
            self.vertices.row(i).iter().zip(target).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        });
        distances.fold(f64::INFINITY, f64::min)
    }

    /// The least t for which some mixture of the vertices is within t of `target` everywhere. Its lower
    /// end is sought only if t may exceed `known`.
    ///
    /// The solver's answers hold only to its tolerance, so each end is computed from a solution.
    fn nearest_member(&self, target: &[f64], known: f64) -> Result<Bracket, FitError> {
        // That tolerance is absolute, so the programs are posed at the scale of their answer.
        let scale = self.nearest_vertex(target);
        let miss = |i: usize, j: usize| (self.vertices[(i, j)] - target[j]) / scale;
        let misses = Matrix::from_fn(self.vertices.rows(), target.len(), miss);

        let upper = scale * reached_by_mixture(&misses)?;
        let lower = if upper <= known + 1e-12 { 0.0 } else { scale * proved_by_weights(&misses)? };
        Ok(Bracket::new(lower.min(upper), upper))
    }
}

/// The largest miss of the best mixture of the rows.
fn reached_by_mixture(misses: &Matrix) -> Result<f64, FitError> {
    let mut program = Problem::new(OptimizationDirection::Minimize);
    let distance = program.add_var(1.0, (0.0, f64::INFINITY));
    let shares = mixture(&mut program, misses.rows());
    for (j, side) in (0..misses.columns()).cartesian_product([-1.0, 1.0]) {
        let terms = shares.iter().enumerate().map(|(i, &share)| (share, side * misses[(i, j)]));
        program.add_constraint(terms.chain([(distance, -1.0)]), ComparisonOp::Le, 0.0);
    }

    let mut mixed = Vec::new();
    combine_rows(&solved(&program, &shares)?, misses, &mut mixed);
    Ok(max_abs(&mixed))
}

/// The dual: if every row's misses have a weighted mean of t, with a sign for each column, then some
/// miss of every mixture is at least t.
fn proved_by_weights(misses: &Matrix) -> Result<f64, FitError> {
    let mut program = Problem::new(OptimizationDirection::Maximize);
    let least = program.add_var(1.0, (0.0, f64::INFINITY));
    let shares = mixture(&mut program, 2 * misses.columns());
    for i in 0..misses.rows() {
        let signed = misses.row(i).iter().flat_map(|&miss| [miss, -miss]);
        let terms = shares.iter().copied().zip(signed);
        program.add_constraint(terms.chain([(least, -1.0)]), ComparisonOp::Ge, 0.0);
    }

    let weights = solved(&program, &shares)?.chunks(2).map(|pair| pair[0] - pair[1]).collect_vec();
    let means = (0..misses.rows()).map(|i| dot(misses.row(i), &weights));
    Ok(means.fold(f64::INFINITY, f64::min).max(0.0))
}

/// So many new variables, which add up to 1.
fn mixture(program: &mut Problem, count: usize) -> Vec<Variable> {
    let shares = (0..count).map(|_| program.add_var(0.0, (0.0, 1.0))).collect_vec();
    program.add_constraint(shares.iter().map(|&share| (share, 1.0)), ComparisonOp::Eq, 1.0);
    shares
}

/// The best values of those, made a true mixture.
fn solved(program: &Problem, shares: &[Variable]) -> Result<Vec<f64>, FitError> {
    let solution = program.solve().ok().and_then(|outcome| outcome.into_solution().ok());
    let solution = solution.ok_or(FitError::NoConvergence)?;
    let values = shares.iter().map(|&share| solution.var_value(share).max(0.0)).collect_vec();
    let total: f64 = values.iter().sum();
    Ok(values.into_iter().map(|value| value / total).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From (g, g) to the segment between (1, −1) and (−1, 1) is g, however far its ends are.
    #[test]
    fn a_distance_below_the_solvers_tolerance_is_bracketed() {
        let ends = Matrix::from_fn(2, 2, |i, j| if i == j { 1.0 } else { -1.0 });
        let segment = LossPolytope { vertices: ends, is_hull: true };
        for gap in [0.3, 1e-6, 1e-9, 3e-11] {
            let Bracket { lower, upper } = segment.nearest_member(&[gap; 2], 0.0).unwrap();
            assert!(lower <= gap + 1e-15 && gap <= upper + 1e-15, "{gap}: {lower} to {upper}");
            assert!(upper - lower < if gap > 1e-7 { 1e-14 } else { 1e-7 });
        }
    }
}
