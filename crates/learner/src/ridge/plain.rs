//! One sample at a time, over its distinct rows: for a tiny penalty, or a wide population.

use stabilab_linalg::{Matrix, solve_positive_definite};
use stabilab_sampler::Row;

use super::system::Problem;
use crate::conditioning::check_condition;
use crate::sites::Sites;
use crate::{FitError, Fits, Scratch};

#[derive(Default)]
struct Buffers {
    sites: Sites,
    block: Matrix,
    system: Matrix,
    alpha: Vec<f64>,
    probe: Vec<f64>,
}

pub(super) fn fit(
    problem: Problem<'_>,
    fits: &Fits<'_>,
    weights: &mut Matrix,
    scratch: &mut Scratch,
) -> Result<(), FitError> {
    scratch.with(|buffers: &mut Buffers, scratch| {
        fits.for_each(weights, scratch, |sample, _, weights| buffers.fit(problem, sample, weights))
    })
}

impl Buffers {
    /// Solves the smaller of the primal and dual systems: only the penalty keeps the larger one
    /// from being singular.
    fn fit(
        &mut self,
        problem: Problem<'_>,
        sample: &[Row],
        weights: &mut [f64],
    ) -> Result<(), FitError> {
        let Self { sites, block, system, alpha, probe } = self;
        let n = sample.len();
        let d = weights.len();
        sites.gather(problem.population, sample);
        let distinct = sites.rows.len();

        if distinct < d {
            problem.inner_products(&sites.rows, sites.mean_labels.iter().copied(), block, system);
            for (i, count) in sites.counts.iter().enumerate() {
                system[(i, i)] += n as f64 * problem.lambda / count;
            }
            alpha.clone_from(&sites.mean_labels);
            solve_positive_definite(system, alpha)?;
            problem.weights_from_dual(&sites.rows, alpha, weights);
        } else {
            problem.solve_primal(sample, system, weights)?;
        }

        check_condition(system, distinct.min(d), probe)
    }
}
