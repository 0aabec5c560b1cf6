//! Keeps the sign of a prediction that is tiny only because every centre is far away.
//!
//! The zero-one loss takes a prediction within [`ZERO`] of 0 for rounding. Far from the sample, a
//! narrow kernel predicts much less than that, and yet has a sign: that of the nearest points.

use crate::{Kernel, ZERO};

/// The least size that the zero-one loss takes for a sign.
const LEAST_SIGNED: f64 = ZERO * (1.0 + 1e-6);
/// How far that can be from the prediction that it replaces.
pub(super) const LARGEST_MOVE: f64 = ZERO + LEAST_SIGNED;
/// A coefficient below this share of the largest is rounding.
const NEGLIGIBLE: f64 = 1e-12;
/// A term that is smaller than the nearest centre's by e to this power adds nothing.
const FAINTEST: f64 = 60.0;

/// What to predict in place of a `value` that is within [`ZERO`] of 0. `terms` has each centre's
/// coefficient and squared distance.
pub(super) fn signed(
    kernel: Kernel,
    value: f64,
    terms: impl Iterator<Item = (f64, f64)> + Clone,
) -> f64 {
    let largest = terms.clone().map(|(alpha, _)| alpha.abs()).fold(0.0, f64::max);
    let terms = terms.filter(|(alpha, _)| alpha.abs() > NEGLIGIBLE * largest);
    let decays = terms.map(|(alpha, squared)| (alpha, kernel.decay(squared)));
    let nearest = decays.clone().map(|(_, decay)| decay).fold(f64::INFINITY, f64::min);

    // The sum is taken in units of the nearest centre's kernel value, so nothing underflows.
    let mut sum = 0.0;
    let mut size = 0.0;
    for (alpha, decay) in decays.filter(|(_, decay)| decay - nearest < FAINTEST) {
        let similarity = (nearest - decay).exp();
        sum += alpha * similarity;
        size += largest * similarity;
    }

    // Terms that cancel to within rounding leave a 0.
    if sum.abs() > ZERO * size { LEAST_SIGNED.copysign(sum) } else { value }
}
