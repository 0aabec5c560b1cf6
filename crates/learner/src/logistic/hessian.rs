//! The Hessian of the logistic objective, factorised.

use stabilab_linalg::{Matrix, add_scaled, dot, factorise, lower_gram, solve_factored};
use stabilab_sampler::{Population, Row};

use crate::FitError;
use crate::conditioning::{check_condition, is_tiny};
use crate::linear::{is_wide, sum_outer_products};

/// ZᵀZ + 2λI, where each row of Z is a point's x times the root of its curvature.
#[derive(Default)]
pub(super) struct Hessian {
    /// The Cholesky factor of that matrix or, in the dual form, of the smaller ZZᵀ + 2λI.
    factor: Matrix,
    is_dual: bool,
    /// Z, in the dual form.
    scaled: Matrix,
    penalty: f64,
    block: Matrix,
    buffer: Vec<f64>,
}

impl Hessian {
    /// Becomes the Hessian where the loss has these slopes, in absolute value.
    pub fn find(
        &mut self,
        population: &Population,
        sample: &[Row],
        slopes: &[f64],
        lambda: f64,
    ) -> Result<(), FitError> {
        let n = sample.len();
        let d = population.dimension();
        let write = |i: usize, scaled: &mut [f64]| {
            let row = sample[i];
            let slope = slopes[i];
            let scale = population.y(row) * (slope * (1.0 - slope) / n as f64).sqrt();
            scaled.iter_mut().zip(population.x(row)).for_each(|(entry, x)| *entry = scale * x);
        };

        let repeats = n > population.size() && is_wide(population.size(), d);
        // The dual form divides a difference by the penalty, which a tiny one would not survive.
        self.is_dual = (2 * n <= d || repeats) && !is_tiny(lambda, population.radius());
        self.penalty = 2.0 * lambda;

        if self.is_dual {
            self.scaled.reshape(if repeats { population.size() } else { n }, d);
            if repeats {
                // The copies of a row make one term.
                let mut curvatures = vec![0.0; population.size()];
                for (&row, slope) in sample.iter().zip(slopes) {
                    curvatures[row.index()] += slope * (1.0 - slope) / n as f64;
                }
                for (row, curvature) in population.rows().zip(curvatures) {
                    let scaled = self.scaled.row_mut(row.index());
                    scaled.fill(0.0);
                    add_scaled(scaled, population.y(row) * f64::sqrt(curvature), population.x(row));
                }
            } else {
                (0..n).for_each(|i| write(i, self.scaled.row_mut(i)));
            }
            self.block.transpose_from(&self.scaled);
            lower_gram(&self.block, &mut self.factor);
        } else {
            self.scaled.reshape(0, d);
            sum_outer_products((n, d), write, &mut self.block, &mut self.factor);
        }

        let size = self.factor.rows();
        (0..size).for_each(|i| self.factor[(i, i)] += self.penalty);
        Ok(factorise(&mut self.factor, size)?)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.factor.copy_from(&other.factor);
        self.scaled.copy_from(&other.scaled);
        self.is_dual = other.is_dual;
        self.penalty = other.penalty;
    }

    /// Multiplies `vector` by the inverse, which in the dual form is (I − Zᵀ(ZZᵀ + 2λI)⁻¹Z)/2λ.
    pub fn solve(&mut self, vector: &mut [f64]) {
        let Self { factor, is_dual, scaled, penalty, buffer, .. } = self;
        if !*is_dual {
            return solve_factored(factor, vector);
        }
        buffer.clear();
        buffer.extend((0..scaled.rows()).map(|i| dot(scaled.row(i), vector)));
        solve_factored(factor, buffer);
        for (i, &share) in buffer.iter().enumerate() {
            add_scaled(vector, -share, scaled.row(i));
        }
        vector.iter_mut().for_each(|entry| *entry /= *penalty);
    }

    pub fn check_condition(&mut self) -> Result<(), FitError> {
        check_condition(&self.factor, self.factor.rows(), &mut self.buffer)
    }
}
