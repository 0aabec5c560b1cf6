//! Ridge regression.

mod plain;
mod system;

use stabilab_linalg::Matrix;

use crate::linear::fit_and_score;
use crate::{FitError, Fits, Learner, Scratch, least_squares};

/// Minimises (1/n) Σ (w·x − y)² + λ‖w‖², without an intercept, and predicts w·x.
///
/// One replaced point moves a prediction by at most 2r²(1 + rW)/(λn), where W bounds ‖w‖: it is
/// 1/(2√λ) if λ ≤ r², and r/(r² + λ) otherwise. `docs/learners.md` has the proof.
///
/// If λ < 10⁻⁸·r², a nearly singular sample gives [`FitError::NoConvergence`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ridge {
    /// The penalty λ, above 0.
    pub lambda: f64,
}

impl Learner for Ridge {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        let problem = system::Problem { population: fits.population, lambda: self.lambda };
        fit_and_score(fits, predictions, scratch, |weights, scratch| {
            plain::fit(problem, fits, weights, scratch)
        })
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        Some(least_squares::sensitivity(self.lambda, n, r))
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn linear_reach(&self, r: f64) -> Option<f64> {
        Some(r * least_squares::weight_bound(self.lambda, r))
    }
}
