//! The symmetric eigenproblem.

use nalgebra::DMatrix;

use crate::{Matrix, max_abs, orthonormal_span, product, transposed_product};

/// The residual that is accepted, for each row and as a share of the largest entry.
const ACCURACY: f64 = 1e-12;
/// Jacobi's method converges quadratically, in about ten sweeps.
const MOST_SWEEPS: usize = 100;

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
    /// Decomposes a symmetric matrix; `None` if an entry is not finite.
    pub fn of_symmetric(matrix: &Matrix) -> Option<Self> {
        let n = matrix.rows();
        let size = (0..n).map(|i| max_abs(matrix.row(i))).fold(0.0, f64::max);
        let is_accurate = |eigen: &Self| {
            eigen.residual <= ACCURACY * n as f64 * size && eigen.skew() <= ACCURACY * n as f64
        };
        // The QR iteration is some ten times faster, but on a sparse matrix of low rank its
        // rotations can underflow: it then fails, or gives vectors that are not orthonormal.
        Self::by_qr(matrix).filter(is_accurate).or_else(|| Self::by_jacobi(matrix, size))
    }

    /// The same without the eigenvalues that are 0 but for rounding, at a cost that follows the rank.
    pub fn of_low_rank(matrix: &Matrix) -> Option<Self> {
        let frame = orthonormal_span(matrix.clone());
        if frame.rows() == matrix.rows() {
            drop(frame);
            return Self::of_symmetric(matrix);
        }

        // The products are freed before the decomposition, which is the peak of the memory.
        let symmetric = {
            let [mut turned, mut half, mut within] = <[Matrix; 3]>::default();
            turned.transpose_from(&frame);
            product(&frame, matrix, &mut half);
            product(&half, &turned, &mut within);
            Matrix::from_fn(frame.rows(), frame.rows(), |i, j| within[(i.max(j), i.min(j))])
        };

        Self::of_symmetric(&symmetric)?.within(&frame).measured_against(matrix)
    }

    /// The same decomposition, if its coordinates are those of the orthonormal rows of `frame`.
    pub fn within(self, frame: &Matrix) -> Self {
        let mut vectors = Matrix::default();
        product(&self.vectors, frame, &mut vectors);
        Self { vectors, ..self }
    }

    fn by_qr(matrix: &Matrix) -> Option<Self> {
        let n = Some(matrix.rows()).filter(|&n| n > 0)?;
        let found = DMatrix::from_fn(n, n, |i, j| matrix[(i, j)])
            .try_symmetric_eigen(f64::EPSILON, 100 * n + 100)?;
        Self::sorted(matrix, |i| found.eigenvalues[i], |i, j| found.eigenvectors[(j, i)])
    }

    /// Jacobi's cyclic method, which converges for every symmetric matrix. `size` is the largest
    /// absolute entry.
    fn by_jacobi(matrix: &Matrix, size: f64) -> Option<Self> {
        let n = matrix.rows();
        let mut a = matrix.clone();
        let mut vectors = Matrix::from_fn(n, n, |i, j| f64::from(i == j));
        let negligible = f64::EPSILON * size / n as f64;

        for _ in 0..MOST_SWEEPS {
            let mut is_diagonal = true;
            for (p, q) in (0..n).flat_map(|p| (p + 1..n).map(move |q| (p, q))) {
                if a[(p, q)].abs() > negligible {
                    is_diagonal = false;
                    annihilate(&mut a, &mut vectors, p, q);
                }
            }
            if is_diagonal {
                return Self::sorted(matrix, |i| a[(i, i)], |i, j| vectors[(i, j)]);
            }
        }
        None
    }

    /// How far the vectors are from orthonormal.
    fn skew(&self) -> f64 {
        let n = self.values.len();
        let products = self.with_values(|_| 1.0);
        let entries = (0..n).flat_map(|i| (0..n).map(move |j| (i, j)));
        entries.map(|(i, j)| (products[(i, j)] - f64::from(i == j)).abs()).fold(0.0, f64::max)
    }

    /// Puts the eigenpairs in order, and measures what they miss of the matrix.
    fn sorted(
        matrix: &Matrix,
        value: impl Fn(usize) -> f64,
        vector: impl Fn(usize, usize) -> f64,
    ) -> Option<Self> {
        let n = matrix.rows();
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&i, &j| value(j).total_cmp(&value(i)));
        let values = order.iter().map(|&i| value(i)).collect();
        let vectors = Matrix::from_fn(n, n, |i, j| vector(order[i], j));
        Self { values, vectors, residual: 0.0 }.measured_against(matrix)
    }

    fn measured_against(self, matrix: &Matrix) -> Option<Self> {
        let rebuilt = self.with_values(|value| value);
        let misses = (0..matrix.rows()).flat_map(|i| rebuilt.row(i).iter().zip(matrix.row(i)));
        let residual = misses.map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt();
        residual.is_finite().then_some(Self { residual, ..self })
    }

    /// The matrix with the same eigenvectors and each eigenvalue changed by `change`.
    pub fn with_values(&self, change: impl Fn(f64) -> f64) -> Matrix {
        let mut scaled = self.vectors.clone();
        for (i, &value) in self.values.iter().enumerate() {
            let factor = change(value);
            scaled.row_mut(i).iter_mut().for_each(|entry| *entry *= factor);
        }
        let mut matrix = Matrix::default();
        transposed_product(&scaled, &self.vectors, &mut matrix);
        matrix
    }
}

/// Rotates coordinates p and q so that the entry between them becomes 0.
fn annihilate(a: &mut Matrix, vectors: &mut Matrix, p: usize, q: usize) {
    let app = a[(p, p)];
    let aqq = a[(q, q)];
    let apq = a[(p, q)];
    let cotangent = (aqq - app) / (2.0 * apq);
    let tangent = cotangent.signum() / (cotangent.abs() + (cotangent * cotangent + 1.0).sqrt());
    let cosine = 1.0 / (tangent * tangent + 1.0).sqrt();
    let turned = |x: f64, y: f64| (cosine * (x - tangent * y), cosine * (y + tangent * x));
    for j in 0..a.rows() {
        (vectors[(p, j)], vectors[(q, j)]) = turned(vectors[(p, j)], vectors[(q, j)]);
        (a[(p, j)], a[(q, j)]) = turned(a[(p, j)], a[(q, j)]);
    }

    a[(p, p)] = app - tangent * apq;
    a[(q, q)] = aqq + tangent * apq;
    a[(p, q)] = 0.0;
    a[(q, p)] = 0.0;
    for j in 0..a.rows() {
        (a[(j, p)], a[(j, q)]) = (a[(p, j)], a[(q, j)]);
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::dot;

    #[test]
    fn sparse_matrices_of_low_rank_are_decomposed() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut qr_failed = 0;
        let mut qr_wrong = 0;
        for _ in 0..600 {
            // A few one-hot rows, as a small sample of a categorical table has.
            let rows = rng.random_range(1..6);
            let groups = rng.random_range(1..16);
            let levels = rng.random_range(1..8);
            let hot: Vec<usize> = (0..rows * groups).map(|_| rng.random_range(0..levels)).collect();
            let n = groups * levels;
            let x = Matrix::from_fn(rows, n, |i, j| {
                f64::from(hot[i * groups + j / levels] == j % levels)
            });
            let mut gram = Matrix::default();
            transposed_product(&x, &x, &mut gram);
            let by_qr = Eigen::by_qr(&gram);
            qr_failed += usize::from(by_qr.is_none());
            qr_wrong +=
                usize::from(by_qr.is_some_and(|eigen| eigen.residual.max(eigen.skew()) > 1e-9));
            for eigen in [Eigen::of_symmetric(&gram), Eigen::by_jacobi(&gram, rows as f64)] {
                let Eigen { values, vectors, .. } = eigen.unwrap();
                assert!((values.iter().sum::<f64>() - (rows * groups) as f64).abs() < 1e-10);
                for (i, j) in (0..n).flat_map(|i| (0..n).map(move |j| (i, j))) {
                    let vector = vectors.row(i);
                    assert!((dot(gram.row(j), vector) - values[i] * vector[j]).abs() < 1e-9);
                    assert!((dot(vectors.row(j), vector) - f64::from(i == j)).abs() < 1e-10);
                }
            }
        }
        assert!(qr_failed > 0 && qr_wrong > 0, "the cases no longer need Jacobi's method");
    }
}
