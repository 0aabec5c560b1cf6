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
        assumes: "Both fits have the same visits and the same noise.",
    },
    range: [0.0, f64::INFINITY],
    is_over_swaps: true,
};

pub(crate) const GRADIENT_SUM: OwnQuantity = OwnQuantity {
    name: "gradient_sum",
    meaning: "gradients summed along the path",
    about: About {
        words: "The sizes of the gradients that a fit meets, added up. Its mean bounds weight_shift \
            if no step moves two runs apart.",
        formula: "u_T, where u_0 = 0 and u_t = |1 − 2λη_t|·u_(t−1) + 2η_t·‖∇f‖/m at the visited point",
        source: "Hardt, Recht and Singer 2016",
        assumes: "",
    },
    range: [0.0, f64::INFINITY],
    is_over_swaps: false,
};

pub(crate) const LOSS_SUM: OwnQuantity = OwnQuantity {
    name: "loss_sum",
    meaning: "training losses summed along the path",
    about: About {
        words: "The sum of gradient_sum, with each gradient bounded by the loss at its point.",
        formula: "u_T, where u_0 = 0 and u_t = |1 − 2λη_t|·u_(t−1) + 2η_t·r·√(f/2)/m",
        source: "Lei and Ying 2020",
        assumes: "",
    },
    ..GRADIENT_SUM
};

pub(crate) const GRADIENT_SPREAD: OwnQuantity = OwnQuantity {
    name: "gradient_spread",
    meaning: "spread of the gradients along the path",
    about: About {
        words: "How far the gradients at the sample's points are from the population's gradient g, \
            added up over the steps. It costs a pass over the population at each step.",
        formula: "Σ η_t·V_t, where V_t is the sample's mean of ‖∇f(w, z_i) − g(w)‖² before step t",
        source: "after Negrea et al. 2019",
        assumes: "",
    },
    ..GRADIENT_SUM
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
