//! One sample at a time, over its distinct rows: for a tiny penalty, a wide population, or a
//! sample that is given by its counts.

use stabilab_linalg::{Matrix, add_scaled, solve_positive_definite};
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
        fits.for_each(weights, scratch, |sample, _, weights| {
            buffers.sites.gather(problem.population, sample);
            buffers.solve(problem, Some(sample), weights)
        })
    })
}

pub(super) fn fit_by_counts(
    problem: Problem<'_>,
    fits: &Fits<'_>,
    weights: &mut Matrix,
    scratch: &mut Scratch,
) -> Result<(), FitError> {
    scratch.with(|buffers: &mut Buffers, scratch| {
        fits.for_each_counted(weights, scratch, |runs, weights| {
            buffers.sites.gather_runs(problem.population, runs.iter().copied());
            buffers.solve(problem, None, weights)
        })
    })
}

impl Buffers {
    /// Solves the smaller of the primal and dual systems: only the penalty keeps the larger one
    /// from being singular. The sample's own `points` are the faster way to the primal, unless they repeat much.
    fn solve(
        &mut self,
        problem: Problem<'_>,
        points: Option<&[Row]>,
        weights: &mut [f64],
    ) -> Result<(), FitError> {
        let Self { sites, block, system, alpha, probe } = self;
        let penalty = sites.counts.iter().sum::<f64>() * problem.lambda;
        let d = weights.len();
        let distinct = sites.rows.len();

        if distinct < d {
            problem.inner_products(&sites.rows, sites.mean_labels.iter().copied(), block, system);
            for (i, count) in sites.counts.iter().enumerate() {
                system[(i, i)] += penalty / count;
            }
            alpha.clone_from(&sites.mean_labels);
            solve_positive_definite(system, alpha)?;
            problem.weights_from_dual(&sites.rows, alpha, weights);
        } else if let Some(points) = points {
            problem.solve_primal(points, system, weights)?;
        } else {
            system.reset(d, d);
            weights.fill(0.0);
            for (site, &row) in sites.rows.iter().enumerate() {
                let x = problem.population.x(row);
                let count = sites.counts[site];
                (0..d).for_each(|i| add_scaled(system.row_mut(i), count * x[i], x));
                add_scaled(weights, count * sites.mean_labels[site], x);
            }
            (0..d).for_each(|i| system[(i, i)] += penalty);
            solve_positive_definite(system, weights)?;
        }

        check_condition(system, distinct.min(d), probe)
    }
}
