//! Symmetric positive definite systems.

use crate::{Matrix, dot};

/// A pivot was not positive: the matrix is singular to working precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotPositiveDefinite;

/// Overwrites `b` with the solution of `a · x = b`, and the lower triangle of `a`, which is all
/// that is read, with its Cholesky factor.
pub fn solve_positive_definite(a: &mut Matrix, b: &mut [f64]) -> Result<(), NotPositiveDefinite> {
    let n = b.len();
    for i in 0..n {
        for j in 0..=i {
            let rest = a[(i, j)] - dot(&a.row(i)[..j], &a.row(j)[..j]);
            a[(i, j)] = if j < i {
                rest / a[(j, j)]
            } else if rest > 0.0 {
                rest.sqrt()
            } else {
                return Err(NotPositiveDefinite);
            };
        }
        b[i] = (b[i] - dot(&a.row(i)[..i], &b[..i])) / a[(i, i)];
    }
    for i in (0..n).rev() {
        b[i] /= a[(i, i)];
        let (earlier, solved) = b.split_at_mut(i);
        for (entry, factor) in earlier.iter_mut().zip(a.row(i)) {
            *entry -= factor * solved[0];
        }
    }
    Ok(())
}
