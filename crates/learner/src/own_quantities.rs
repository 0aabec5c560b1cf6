//! The quantities that a linear learner can declare.

use stabilab_linalg::Matrix;
use stabilab_sampler::Batch;
use stabilab_settings::{About, OwnQuantity};

use crate::conditioning::check_finite;
use crate::{FitError, Fits, Probe, Scratch};

pub(crate) const WEIGHT_SHIFT: OwnQuantity = OwnQuantity {
    name: "weight_shift",
    meaning: "mean move of the weights under a swap",
    about: About {
        words: "How far a linear learner's weights move when one random point is drawn again.",
        formula: "E ‖w(S) − w(S′)‖₂",
        source: "Hardt, Recht and Singer 2016",
        assumes: "Both fits of `sgd` visit the positions in the same order.",
    },
    range: [0.0, f64::INFINITY],
    is_over_swaps: true,
};

/// Of a learner whose `fit` writes one row of weights for each sample.
pub(crate) fn weight_shift(
    fit: impl FnOnce(&Fits<'_>, &mut Matrix, &mut Scratch) -> Result<(), FitError>,
    probe: &Probe<'_>,
    scratch: &mut Scratch,
) -> Result<f64, FitError> {
    let Probe { population, sample, swaps, swap_weights, seed } = *probe;
    let seeds = [seed];
    let fits =
        Fits::new(population, Batch::Neighbours { sample, swaps }, population.points(), &seeds);

    scratch.with(|weights: &mut Matrix, scratch| {
        weights.reshape(fits.batch.count(), population.dimension());
        scratch.fits += fits.batch.count() as u64;
        fit(&fits, weights, scratch)?;
        check_finite(weights)?;

        // The first row is the sample's own fit, and each other is a swap's.
        let shift = |swap: usize| {
            let pairs = weights.row(0).iter().zip(weights.row(swap + 1));
            pairs.map(|(own, other)| (own - other).powi(2)).sum::<f64>().sqrt()
        };
        Ok(swap_weights.iter().enumerate().map(|(swap, weight)| weight * shift(swap)).sum())
    })
}
