//! Ridge regression.

mod listed;
mod mixed;
mod neighbours;
mod plain;
mod small_mixed;
mod system;

use std::sync::Arc;

use stabilab_linalg::{LANES, Matrix, clipped_product};
use stabilab_sampler::Batch;
use stabilab_settings::{About, Key, NOT_NEGATIVE, OwnQuantity};

use self::listed::Listed;
use self::mixed::Mixed;
use self::neighbours::Neighbours;
use self::small_mixed::SmallMixed;
use self::system::Problem;
use crate::conditioning::{check_finite, is_tiny};
use crate::kind::LearnerKind;
use crate::linear::{fit_and_score, is_wide};
use crate::own_quantities::{WEIGHT_SHIFT, weight_shift};
use crate::{Extent, FitError, Fits, Learner, LeastNorm, Objective, Probe, Scratch, least_squares};

const LAMBDA: Key = Key::real("lambda", "0.01", NOT_NEGATIVE, "the penalty");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "ridge",
    about: About {
        words: "Linear least squares with a penalty on the weights. A larger lambda makes it more \
            stable and its fit worse: on n points its sensitivity s falls as 1/(λn). With lambda = 0 \
            it is the least-squares fit of least norm, and no sensitivity is proved.",
        formula: "h(x) = w·x, where w minimises (1/n)·Σ (w·x_i − y_i)² + λ‖w‖²",
        source: "",
        assumes: "It has no intercept, and its predictions are clipped to [-1, 1].",
    },
    keys: &[LAMBDA],
    quantities: &[WEIGHT_SHIFT],
    build: |table, _| match table.real(LAMBDA)? {
        0.0 => Ok(Arc::new(LeastNorm)),
        lambda => Ok(Arc::new(Ridge { lambda })),
    },
};

/// Minimises (1/n) Σ (w·x − y)² + λ‖w‖², without an intercept, and predicts w·x.
///
/// One replaced point moves a prediction by at most 2r²(1 + rW)/(λn), where W bounds ‖w‖: it is
/// 1/(2√λ) if λ ≤ r², and r/(r² + λ) otherwise. `docs/proofs/constants.md` has the proof.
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
        fit_and_score(fits, predictions, scratch, clipped_product, |weights, scratch| {
            self.fit(fits, weights, scratch)
        })
    }

    fn measure(
        &self,
        _: &OwnQuantity,
        probe: &Probe<'_>,
        scratch: &mut Scratch,
    ) -> Result<f64, FitError> {
        weight_shift(|fits, weights, scratch| self.fit(fits, weights, scratch), probe, scratch)
    }

    fn fit_weights(
        &self,
        fits: &Fits<'_>,
        weights: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        // Under a tiny penalty the weights can dwarf the predictions, and sums of them lose digits.
        if is_tiny(self.lambda, fits.population.radius()) {
            return Ok(false);
        }
        weights.reshape(fits.batch.count(), fits.population.dimension());
        self.fit(fits, weights, scratch)?;
        check_finite(weights).map(|()| true)
    }

    fn stays_within_unit(&self) -> bool {
        true
    }

    fn objective(&self) -> Option<Objective> {
        Some(Objective::Ridge { lambda: self.lambda })
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        let Extent { rows, dimension, points, neighbours, mixed, listed } = extent;
        let systems = if is_wide(rows as usize, dimension as usize) {
            extent.distinct() * (extent.distinct() + dimension)
        } else if points < dimension {
            points * (points * extent.samples().min(LANES as f64) + dimension)
        } else {
            let shared = if mixed > 0.0 { 1.5 * mixed.min(8.0) + 1.0 } else { 0.0 };
            (neighbours.min(1.0) + shared + listed.min(LANES as f64)) * extent.width().powi(2)
        };
        systems + extent.samples() * extent.width() + points * listed.clamp(2.0, 4.0)
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        Some(least_squares::sensitivity(self.lambda, n, r))
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn fits_by_counts(&self) -> bool {
        true
    }

    fn linear_reach(&self, r: f64) -> Option<f64> {
        Some(r * least_squares::weight_bound(self.lambda, r))
    }
}

impl Ridge {
    /// Picks the method. Below d points the dual systems are smaller.
    fn fit(
        &self,
        fits: &Fits<'_>,
        weights: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        let problem = Problem { population: fits.population, lambda: self.lambda };
        let d = fits.population.dimension();
        if !fits.runs.is_empty() {
            return plain::fit_by_counts(problem, fits, weights, scratch);
        }
        if is_tiny(self.lambda, fits.population.radius()) || is_wide(fits.population.size(), d) {
            return plain::fit(problem, fits, weights, scratch);
        }

        match fits.batch {
            Batch::Neighbours { sample, swaps } if sample.len() >= d => scratch
                .with(|method: &mut Neighbours, _| method.fit(problem, sample, swaps, weights)),
            Batch::Mixed { sample, ghost, signs }
                if small_mixed::suits(sample.len(), d, signs.count()) =>
            {
                let samples = (sample, ghost, signs);
                scratch.with(|method: &mut SmallMixed, _| method.fit(problem, samples, weights))
            }
            Batch::Mixed { sample, ghost, signs }
                if sample.len() >= d
                    && let Some(size) = mixed::group_size(problem, sample.len(), signs.count()) =>
            {
                let samples = (sample, ghost, signs);
                scratch.with(|method: &mut Mixed, _| method.fit(problem, samples, size, weights))
            }
            batch => scratch.with(|method: &mut Listed, _| method.fit(problem, batch, weights)),
        }
    }
}
