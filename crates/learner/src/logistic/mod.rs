//! Penalised logistic regression.

mod hessian;
mod newton;

use std::sync::Arc;

use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Row};
use stabilab_settings::About;

use self::newton::{Iterate, Newton};
use crate::kind::{LAMBDA, LearnerKind};
use crate::linear::{fit_and_expect_labels, is_wide};
use crate::{Extent, FitError, Fits, Learner, Objective, Scratch};

pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "logistic",
    about: About {
        words: "Logistic regression with a penalty on the weights. It predicts 2·P(+1) − 1, and has \
            sensitivity s = r²/(2λn).",
        formula: "h(x) = tanh(w·x/2), where w minimises (1/n)·Σ ln(1 + exp(−y_i·w·x_i)) + λ‖w‖²",
        source: "",
        assumes: "It has no intercept.",
    },
    keys: &[LAMBDA],
    quantities: &[],
    build: |table, _| Ok(Arc::new(Logistic { lambda: table.real(LAMBDA)? })),
};

/// Minimises (1/n) Σ ln(1 + e^(−y·w·x)) + λ‖w‖², without an intercept, and predicts tanh(w·x/2).
///
/// One replaced point moves a prediction by at most r²/(2λn). `docs/proofs/constants.md` has the proof.
///
/// Scores w·x are found to about 10⁻¹², or the fit gives [`FitError::NoConvergence`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logistic {
    /// The penalty λ, above 0.
    pub lambda: f64,
}

#[derive(Default)]
struct Buffers {
    newton: Newton,
    first: Iterate,
    current: Iterate,
    sample: Vec<Row>,
}

impl Learner for Logistic {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        fit_and_expect_labels(fits, predictions, scratch, |weights, scratch| {
            scratch.with(|buffers: &mut Buffers, _| self.fit(fits, weights, buffers))
        })
    }

    fn objective(&self) -> Option<Objective> {
        Some(Objective::Logistic { lambda: self.lambda })
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        let Extent { rows, dimension, points, .. } = extent;
        let terms =
            if is_wide(rows as usize, dimension as usize) { points.min(rows) } else { points };
        let hessian = if 2.0 * terms <= dimension {
            terms * (terms + 2.0 * dimension)
        } else {
            extent.width().powi(2)
        };
        2.0 * hessian + points * (dimension + 6.0) + extent.samples() * extent.width()
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        Some((r * r / (2.0 * self.lambda * n as f64)).min(2.0))
    }

    fn ignores_order(&self) -> bool {
        true
    }
}

impl Logistic {
    /// Related samples all start from the first one's solution, so none depends on the others.
    fn fit(
        &self,
        fits: &Fits<'_>,
        weights: &mut Matrix,
        Buffers { newton, first, current, sample }: &mut Buffers,
    ) -> Result<(), FitError> {
        let population = fits.population;
        let lambda = self.lambda;
        let related = matches!(fits.batch, Batch::Neighbours { .. } | Batch::Mixed { .. });

        for index in 0..fits.batch.count() {
            newton.load(population, fits.batch.sample(index, sample), index > 0);
            let warm = related && index > 0;
            let solved = warm && {
                current.copy_from(first);
                newton.minimise(population, lambda, current).is_ok()
            };
            if !solved {
                current.reset(population.dimension());
                newton.minimise(population, lambda, current)?;
            }
            if related && index == 0 {
                first.copy_from(current);
            }
            weights.row_mut(index).copy_from_slice(&current.weights);
        }
        Ok(())
    }
}
