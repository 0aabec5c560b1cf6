//! Least squares without a penalty, which is ridge regression in the limit λ → 0.

use stabilab_linalg::{Matrix, add_scaled, clipped_product, dot, norm, orthonormal_span};
use stabilab_sampler::Population;
use stabilab_settings::OwnQuantity;

use crate::linear::{fit_and_score, gather_rows};
use crate::own_quantities::weight_shift;
use crate::sites::Sites;
use crate::{Extent, FitError, Fits, Learner, Probe, Scratch};

/// A direction that the sample spans by less than this share of its longest may be rounding, so
/// the rank is in doubt.
const FAINTEST_DIRECTION: f64 = 1e-10;

/// Of all w that minimise Σ (w·x − y)², takes the shortest, and predicts w·x.
///
/// No sensitivity is proved, as one point can move it without limit. A sample whose rank is in doubt
/// gives [`FitError::NoConvergence`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LeastNorm;

impl Learner for LeastNorm {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        fit_and_score(fits, predictions, scratch, clipped_product, |weights, scratch| {
            fit(fits, weights, scratch)
        })
    }

    fn measure(
        &self,
        _: &OwnQuantity,
        probe: &Probe<'_>,
        scratch: &mut Scratch,
    ) -> Result<f64, FitError> {
        weight_shift(fit, probe, scratch)
    }

    fn stays_within_unit(&self) -> bool {
        true
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        (3.0 * extent.distinct() + extent.samples()) * extent.width() + 4.0 * extent.points
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn fits_by_counts(&self) -> bool {
        true
    }
}

fn fit(fits: &Fits<'_>, weights: &mut Matrix, scratch: &mut Scratch) -> Result<(), FitError> {
    scratch.with(|sites: &mut Sites, scratch| {
        fits.for_each_counted(weights, scratch, |runs, weights| {
            sites.gather_runs(fits.population, runs.iter().copied());
            solve(fits.population, sites, weights)
        })
    })
}

/// The shortest solution lies in the span of the sample, and within that span there is only one.
fn solve(population: &Population, sites: &Sites, weights: &mut [f64]) -> Result<(), FitError> {
    let mut points = Matrix::default();
    gather_rows(population, &sites.rows, &mut points);
    let basis = orthonormal_span(points);

    // A site counts as often as it is drawn.
    let roots: Vec<f64> = sites.counts.iter().map(|count| count.sqrt()).collect();
    let columns = Matrix::from_fn(basis.rows(), roots.len(), |direction, site| {
        roots[site] * dot(basis.row(direction), population.x(sites.rows[site]))
    });
    let labels = roots.iter().zip(&sites.mean_labels).map(|(root, label)| root * label).collect();

    weights.fill(0.0);
    for (direction, coordinate) in least_squares(columns, labels)?.into_iter().enumerate() {
        add_scaled(weights, coordinate, basis.row(direction));
    }
    Ok(())
}

/// The combination of the rows of `columns` that is nearest to `target`, by modified Gram–Schmidt.
/// The normal equations would square the condition number, which is large near d = m.
fn least_squares(mut columns: Matrix, mut target: Vec<f64>) -> Result<Vec<f64>, FitError> {
    let rank = columns.rows();
    let longest = (0..rank).map(|i| norm(columns.row(i))).fold(0.0, f64::max);
    let mut triangle = Matrix::from_fn(rank, rank, |_, _| 0.0);
    let mut solution = vec![0.0; rank];
    let mut unit = Vec::new();

    for i in 0..rank {
        let length = norm(columns.row(i));
        if length < FAINTEST_DIRECTION * longest {
            return Err(FitError::NoConvergence);
        }
        unit.clear();
        unit.extend(columns.row(i).iter().map(|entry| entry / length));

        triangle[(i, i)] = length;
        for later in i + 1..rank {
            triangle[(i, later)] = dot(&unit, columns.row(later));
            add_scaled(columns.row_mut(later), -triangle[(i, later)], &unit);
        }
        solution[i] = dot(&unit, &target);
        add_scaled(&mut target, -solution[i], &unit);
    }

    for i in (0..rank).rev() {
        let settled = dot(&triangle.row(i)[i + 1..], &solution[i + 1..]);
        solution[i] = (solution[i] - settled) / triangle[(i, i)];
    }
    Ok(solution)
}
