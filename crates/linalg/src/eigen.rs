//! The symmetric eigenproblem.

use nalgebra::DMatrix;

use crate::{Matrix, transposed_product};

/// `matrix ≈ Σ values[i] · v_i v_iᵀ`, where `v_i` is `vectors.row(i)`.
#[derive(Clone, Debug)]
pub struct Eigen {
    /// The eigenvalues, largest first.
    pub values: Vec<f64>,
    /// Orthonormal eigenvectors, one a row.
    pub vectors: Matrix,
    /// The Frobenius norm of what the sum misses. Certified bounds allow for it.
    pub residual: f64,
}

impl Eigen {
    /// Decomposes a symmetric matrix; `None` if the iteration does not converge.
    pub fn of_symmetric(matrix: &Matrix) -> Option<Self> {
        let n = matrix.rows();
        let found = DMatrix::from_fn(n, n, |i, j| matrix[(i, j)])
            .try_symmetric_eigen(f64::EPSILON, 100 * n + 100)?;
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&i, &j| found.eigenvalues[j].total_cmp(&found.eigenvalues[i]));
        let mut eigen = Self {
            values: order.iter().map(|&i| found.eigenvalues[i]).collect(),
            vectors: Matrix::from_fn(n, n, |i, j| found.eigenvectors[(j, order[i])]),
            residual: 0.0,
        };
        let rebuilt = eigen.with_values(|value| value);
        let misses = (0..n).flat_map(|i| rebuilt.row(i).iter().zip(matrix.row(i)));
        eigen.residual = misses.map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
        eigen.residual.is_finite().then_some(eigen)
    }

    /// The matrix with the same eigenvectors and each eigenvalue changed by `change`.
    pub fn with_values(&self, change: impl Fn(f64) -> f64) -> Matrix {
        let n = self.values.len();
        let scaled = Matrix::from_fn(n, n, |i, j| change(self.values[i]) * self.vectors[(i, j)]);
        let mut matrix = Matrix::default();
        transposed_product(&scaled, &self.vectors, &mut matrix);
        matrix
    }
}
