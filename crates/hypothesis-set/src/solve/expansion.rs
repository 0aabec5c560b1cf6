//! The sum of weighted squared losses on a linear body, as a quadratic in w.

use stabilab_learner::FitError;
use stabilab_linalg::{
    Eigen, Matrix, add_lower_row_products, combine_rows, dot, orthonormal_span, product, vectorised,
};

use super::factored::Factored;
use super::problem::Problem;
use crate::Shape;

/// How many points are weighed at a time, so that they stay in cache.
pub(super) const BLOCK: usize = 256;

/// constant + slope·w + wᵀ·curvature·w.
pub(super) struct Expansion {
    pub(super) constant: f64,
    pub(super) slope: Vec<f64>,
    pub(super) curvature: Eigen,
}

/// The buffers that form it.
#[derive(Debug, Default)]
pub(super) struct Expander {
    /// The part of each prediction that does not depend on w, and that less the label.
    offsets: Vec<f64>,
    errors: Vec<f64>,
    factored: Factored,
    /// The basis in a frame of fewer coordinates.
    reduced: Matrix,
    block: Matrix,
    weighted: Matrix,
    curvature: Matrix,
}

impl Expander {
    /// Of Σ c_j (h(x_j) − y_j)²/4.
    pub(super) fn expand(&mut self, problem: &Problem<'_>) -> Result<Expansion, FitError> {
        let Problem { basis, factors, c, labels, shape } = *problem;
        let dimension = basis.rows();
        let count = c.len();
        let mut reduced = std::mem::take(&mut self.reduced);
        // A blend's weights sum to 1, so the members' mean is an offset. Without it, what is left
        // is small, and its eigenvectors lie in the plane of the polytope.
        let is_blend = matches!(shape, Shape::Ranked(_));
        let mut frame = factors
            .filter(|_| is_blend)
            .and_then(|of| self.factored.reduce(basis, of, &mut self.offsets, &mut reduced));
        if frame.is_none() {
            let share = if is_blend { 1.0 / dimension as f64 } else { 0.0 };
            combine_rows(&vec![share; dimension], basis, &mut self.offsets);
        }
        self.errors.clear();
        self.errors.extend(self.offsets.iter().zip(labels).map(|(offset, label)| offset - label));
        let constant = c.iter().zip(&self.errors).map(|(c, e)| c * e * e / 4.0).sum();

        if frame.is_none() && count < dimension {
            // Only the span of the points matters.
            let centred = Matrix::from_fn(dimension, count, |i, j| basis[(i, j)] - self.offsets[j]);
            let mut points = Matrix::default();
            points.transpose_from(&centred);
            product(frame.insert(orthonormal_span(points)), &centred, &mut reduced);
        }
        let (slope, curvature) = if let Some(frame) = frame {
            let mut slope = Vec::new();
            self.offsets.fill(0.0);
            combine_rows(&self.sum_products(&reduced, c), &frame, &mut slope);
            (slope, Eigen::of_symmetric(&self.curvature).map(|eigen| eigen.within(&frame)))
        } else {
            // Over a ball the slope too is taken in the eigenvectors, so none may be left out.
            let decompose = if let Shape::Ball { .. } = shape {
                Eigen::of_symmetric
            } else {
                Eigen::of_low_rank
            };
            (self.sum_products(basis, c), decompose(&self.curvature))
        };
        self.reduced = reduced;
        Ok(Expansion { constant, slope, curvature: curvature.ok_or(FitError::NoConvergence)? })
    }

    /// Forms the curvature, and returns the slope.
    fn sum_products(&mut self, basis: &Matrix, c: &[f64]) -> Vec<f64> {
        let Self { offsets, errors, block, weighted, curvature, .. } = self;
        let dimension = basis.rows();
        let mut slope = vec![0.0; dimension];
        curvature.reset(dimension, dimension);

        for (c, start) in c.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            let points = start..start + c.len();
            block.reshape(dimension, c.len());
            weighted.reshape(dimension, c.len());
            for (i, slope) in slope.iter_mut().enumerate() {
                let given =
                    basis.row(i)[points.clone()].iter().zip(&offsets[points.clone()]).zip(c);
                let written = block.row_mut(i).iter_mut().zip(weighted.row_mut(i));
                vectorised(
                    #[inline(always)]
                    || {
                        for ((centred, weighted), ((entry, offset), c)) in written.zip(given) {
                            *centred = entry - offset;
                            *weighted = *centred * (c / 4.0);
                        }
                    },
                );
                *slope += 2.0 * dot(weighted.row(i), &errors[points.clone()]);
            }
            add_lower_row_products(weighted, block, curvature);
        }

        for i in 0..dimension {
            (0..i).for_each(|j| curvature[(j, i)] = curvature[(i, j)]);
        }
        slope
    }
}
