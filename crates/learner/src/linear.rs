//! What the learners of a weight vector share.

use stabilab_linalg::{Matrix, add_lower_gram, lower_gram, product, tanh, vectorised};
use stabilab_sampler::{Population, Row};

use crate::conditioning::check_finite;
use crate::{FitError, Fits, Scratch};

#[derive(Default)]
struct Weights(Matrix);

/// Has `fit` write one row of weights for each sample, and then `multiply` find w·x at every point.
pub(crate) fn fit_and_score(
    fits: &Fits<'_>,
    scores: &mut Matrix,
    scratch: &mut Scratch,
    multiply: fn(&Matrix, &Matrix, &mut Matrix),
    fit: impl FnOnce(&mut Matrix, &mut Scratch) -> Result<(), FitError>,
) -> Result<(), FitError> {
    scratch.with(|Weights(weights), scratch| {
        weights.reshape(fits.batch.count(), fits.population.dimension());
        fit(weights, scratch)?;
        check_finite(weights)?;
        multiply(weights, fits.at.features(), scores);
        Ok(())
    })
}

/// The same for weights whose w·x is a log-odds. It predicts the expected label.
pub(crate) fn fit_and_expect_labels(
    fits: &Fits<'_>,
    predictions: &mut Matrix,
    scratch: &mut Scratch,
    fit: impl FnOnce(&mut Matrix, &mut Scratch) -> Result<(), FitError>,
) -> Result<(), FitError> {
    fit_and_score(fits, predictions, scratch, product, fit)?;
    to_expected_labels(predictions);
    Ok(())
}

/// Turns each log-odds into the expected label, 2P(+1) − 1.
fn to_expected_labels(scores: &mut Matrix) {
    vectorised(
        #[inline(always)]
        || {
            for index in 0..scores.rows() {
                for score in scores.row_mut(index) {
                    *score = tanh(0.5 * *score);
                }
            }
        },
    );
}

/// Sets the lower triangle of `out` to Σ v vᵀ over `count` vectors, which `write` supplies by
/// index. They pass through `block`, a few at a time, so that they stay in cache.
pub(crate) fn sum_outer_products(
    (count, length): (usize, usize),
    write: impl Fn(usize, &mut [f64]),
    block: &mut Matrix,
    out: &mut Matrix,
) {
    const BLOCK: usize = 64;
    for first in (0..count.max(1)).step_by(BLOCK) {
        block.reshape(BLOCK.min(count - first), length);
        vectorised(
            #[inline(always)]
            || {
                for i in 0..block.rows() {
                    write(first + i, block.row_mut(i));
                }
            },
        );
        if first == 0 { lower_gram(block, out) } else { add_lower_gram(block, out) }
    }
}

/// Makes `out` the features of `rows`, one row each.
pub(crate) fn gather_rows(population: &Population, rows: &[Row], out: &mut Matrix) {
    out.set_rows(rows.len(), population.dimension(), |i| population.x(rows[i]));
}

/// Makes `out` the features of `rows`, one column each.
pub(crate) fn gather_columns(population: &Population, rows: &[Row], out: &mut Matrix) {
    out.set_columns(population.dimension(), rows.len(), |j| population.x(rows[j]));
}

/// Whether so few rows of so many features are better worked on in their own span.
pub fn is_wide(rows: usize, dimension: usize) -> bool {
    dimension > 64 && 2 * rows < dimension
}
