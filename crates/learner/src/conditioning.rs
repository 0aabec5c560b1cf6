//! Refusing the solutions that rounding may have spoilt.

use stabilab_linalg::{Matrix, NotPositiveDefinite, norm, solve_factored};

use crate::FitError;

/// The worst condition number that is accepted. It leaves about eight digits.
const WORST_CONDITION: f64 = 1e8;

impl From<NotPositiveDefinite> for FitError {
    fn from(_: NotPositiveDefinite) -> Self {
        Self::NoConvergence
    }
}

/// Whether the penalty is too small to keep every sample's system well conditioned.
pub(crate) fn is_tiny(lambda: f64, r: f64) -> bool {
    lambda * WORST_CONDITION < r * r
}

/// Fails if the matrix with this Cholesky factor is nearly singular once its diagonal is scaled
/// to 1. Features in different units do no harm, and so do not count.
pub(crate) fn check_condition(
    factor: &Matrix,
    size: usize,
    probe: &mut Vec<f64>,
) -> Result<(), FitError> {
    let scale = |probe: &mut [f64], length: f64| {
        for (i, entry) in probe.iter_mut().enumerate() {
            *entry *= norm(&factor.row(i)[..=i]) / length;
        }
    };

    // Inverse iteration, from a start that no pattern in the data is orthogonal to.
    probe.clear();
    probe.extend((1..=size).map(|i| (i as f64).powi(2).sin()));

    for _ in 0..4 {
        let length = norm(probe);
        scale(probe, length);
        solve_factored(factor, probe);
        scale(probe, 1.0);
    }

    if norm(probe) <= WORST_CONDITION { Ok(()) } else { Err(FitError::NoConvergence) }
}

/// Fails if a coefficient has overflowed.
pub(crate) fn check_finite(coefficients: &Matrix) -> Result<(), FitError> {
    let is_finite = |i| coefficients.row(i).iter().fold(true, |all, value| all & value.is_finite());
    if (0..coefficients.rows()).all(is_finite) { Ok(()) } else { Err(FitError::NoConvergence) }
}
