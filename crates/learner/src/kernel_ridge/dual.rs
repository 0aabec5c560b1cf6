//! The dual solution for one sample, and its change under a swap.

use stabilab_linalg::{Matrix, dot, solve_factored_columns, solve_positive_definite};
use stabilab_sampler::{Population, Row, Swap};

use super::expansion::Expansions;
use crate::conditioning::check_condition;
use crate::least_squares::Exchange;
use crate::linear::{gather_columns, gather_rows};
use crate::sites::Sites;
use crate::{FitError, Kernel};

/// The solution of Bα = ȳ over the sample's sites, where B = K + nλ·diag(1/count).
#[derive(Default)]
pub(super) struct Dual {
    sites: Sites,
    /// The Cholesky factor of B.
    factor: Matrix,
    alpha: Vec<f64>,
    left: Matrix,
    right: Matrix,
    kernel_values: Matrix,
    solved_columns: Matrix,
    solved: Matrix,
    probe: Vec<f64>,
}

impl Dual {
    pub fn fit(
        &mut self,
        (kernel, lambda): (Kernel, f64),
        population: &Population,
        sample: &[Row],
    ) -> Result<(), FitError> {
        // Only the lower triangle is needed, so the kernel is taken a few columns at a time.
        const BLOCK: usize = 32;
        let Self { sites, factor, alpha, left, right, kernel_values, .. } = self;
        sites.gather(population, sample);
        let size = sites.rows.len();
        factor.reshape(size, size);

        for start in (0..size).step_by(BLOCK) {
            let block = start..size.min(start + BLOCK);
            gather_rows(population, &sites.rows[start..], left);
            gather_columns(population, &sites.rows[block.clone()], right);
            kernel.between(left, right, kernel_values);
            for i in start..size {
                factor.row_mut(i)[block.clone()].copy_from_slice(kernel_values.row(i - start));
            }
        }

        for (i, count) in sites.counts.iter().enumerate() {
            factor[(i, i)] += sample.len() as f64 * lambda / count;
        }

        alpha.clone_from(&sites.mean_labels);
        Ok(solve_positive_definite(factor, alpha)?)
    }

    pub fn check_condition(&mut self) -> Result<(), FitError> {
        check_condition(&self.factor, self.alpha.len(), &mut self.probe)
    }

    /// Each site with its coefficient, in rising order.
    pub fn terms(&self) -> impl Iterator<Item = (Row, f64)> {
        self.sites.rows.iter().copied().zip(self.alpha.iter().copied())
    }

    /// Makes `out` this predictor, `unswapped` times and once more for each swap, whose
    /// replacement becomes a further centre.
    pub fn expand(&self, unswapped: usize, swaps: &[Swap], out: &mut Expansions) {
        out.centres.clone_from(&self.sites.rows);
        out.centres.extend(swaps.iter().map(|swap| swap.replacement));
        out.coefficients.reset(unswapped + swaps.len(), out.centres.len());
        for i in 0..out.coefficients.rows() {
            out.coefficients.row_mut(i)[..self.alpha.len()].copy_from_slice(&self.alpha);
        }
    }

    /// Updates the last rows of `out`, as [`expand`](Self::expand) left them, for their swaps.
    ///
    /// In the terms of [`Exchange`], A⁻¹old has the coefficients B⁻¹e_old/count, and A⁻¹new has
    /// −B⁻¹k(·, new)/nλ on the sites and 1/nλ on the new point.
    pub fn apply_swaps(
        &mut self,
        (kernel, lambda): (Kernel, f64),
        population: &Population,
        sample: &[Row],
        swaps: &[Swap],
        out: &mut Expansions,
    ) {
        if swaps.is_empty() {
            return;
        }
        let size = self.alpha.len();
        let penalty = sample.len() as f64 * lambda;
        gather_rows(population, &out.centres[size..], &mut self.left);
        gather_columns(population, &self.sites.rows, &mut self.right);
        kernel.between(&self.left, &self.right, &mut self.kernel_values);

        let site_of = |row| self.sites.rows.partition_point(|&site| site < population.site(row));
        self.solved_columns.reset(size, 2 * swaps.len());
        for (j, swap) in swaps.iter().enumerate() {
            self.solved_columns[(site_of(sample[swap.position]), 2 * j)] = 1.0;
            for (i, &value) in self.kernel_values.row(j).iter().enumerate() {
                self.solved_columns[(i, 2 * j + 1)] = value;
            }
        }
        solve_factored_columns(&self.factor, &mut self.solved_columns);
        self.solved.transpose_from(&self.solved_columns);

        let first = out.coefficients.rows() - swaps.len();
        for (j, swap) in swaps.iter().enumerate() {
            let old = sample[swap.position];
            let new = swap.replacement;
            if population.site(old) == population.site(new)
                && population.y(old) == population.y(new)
            {
                continue;
            }
            let site = site_of(old);
            let similarities = self.kernel_values.row(j);
            let for_old = self.solved.row(2 * j);
            let for_new = self.solved.row(2 * j + 1);
            let count = self.sites.counts[site];
            let unexplained = kernel.at_itself(population.x(new)) - dot(similarities, for_new);
            // The old point's terms come from Bα = ȳ, which spares them any cancellation.
            let (old_step, new_step) = Exchange {
                old_residual: population.y(old) - self.sites.mean_labels[site]
                    + penalty * self.alpha[site] / count,
                new_residual: population.y(new) - dot(similarities, &self.alpha),
                old_slack: (count - 1.0 + penalty * for_old[site] / count) / count,
                new_leverage: unexplained / penalty,
                overlap: for_new[site] / count,
            }
            .steps();
            let old_step = old_step / count;
            let new_step = new_step / penalty;
            let coefficients = out.coefficients.row_mut(first + j);
            for ((alpha, for_old), for_new) in coefficients.iter_mut().zip(for_old).zip(for_new) {
                *alpha += old_step * for_old - new_step * for_new;
            }
            coefficients[size + j] = new_step;
            if count == 1.0 {
                // The site has left the sample. What rounding leaves of it could outweigh distant ones.
                coefficients[site] = 0.0;
            }
        }
    }
}
