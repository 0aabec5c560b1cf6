//! A sample and its swaps: one factorisation, and a rank-two update for each swap.

use stabilab_linalg::{Matrix, dot, solve_factored_columns};
use stabilab_sampler::{Row, Swap};

use super::system::Problem;
use crate::FitError;
use crate::least_squares::Exchange;

/// Below this, 1 − oldᵀA⁻¹old has lost too many digits, and the swap is fitted afresh.
const LEAST_SLACK: f64 = 1e-3;
/// How many swaps are solved for at once.
const GROUP: usize = 16;

#[derive(Default)]
pub(super) struct Neighbours {
    factor: Matrix,
    unswapped: Vec<f64>,
    /// A⁻¹old and A⁻¹new for each swap in turn.
    solved: Matrix,
    solved_columns: Matrix,
    swapped_sample: Vec<Row>,
    swapped_factor: Matrix,
}

impl Neighbours {
    pub fn fit(
        &mut self,
        problem: Problem<'_>,
        sample: &[Row],
        swaps: &[Swap],
        weights: &mut Matrix,
    ) -> Result<(), FitError> {
        problem.solve_primal(sample, &mut self.factor, weights.row_mut(0))?;
        weights.row(0).clone_into(&mut self.unswapped);
        for (group, first) in swaps.chunks(GROUP).zip((1..).step_by(GROUP)) {
            let exchanged = |swap: Swap| [sample[swap.position], swap.replacement];
            let column = |j: usize| problem.population.x(exchanged(group[j / 2])[j % 2]);
            self.solved_columns.set_columns(weights.columns(), 2 * group.len(), column);
            solve_factored_columns(&self.factor, &mut self.solved_columns);
            self.solved.transpose_from(&self.solved_columns);
            for (j, &swap) in group.iter().enumerate() {
                self.update(problem, sample, (j, swap), weights.row_mut(first + j))?;
            }
        }
        Ok(())
    }

    /// Finds the weights after the `j`th swap of its group.
    fn update(
        &mut self,
        problem: Problem<'_>,
        sample: &[Row],
        (j, swap): (usize, Swap),
        weights: &mut [f64],
    ) -> Result<(), FitError> {
        let population = problem.population;
        let old = sample[swap.position];
        let new = swap.replacement;
        weights.copy_from_slice(&self.unswapped);
        if population.site(old) == population.site(new) && population.y(old) == population.y(new) {
            return Ok(());
        }

        let for_old = self.solved.row(2 * j);
        let for_new = self.solved.row(2 * j + 1);
        let exchange = Exchange {
            old_residual: population.y(old) - dot(weights, population.x(old)),
            new_residual: population.y(new) - dot(weights, population.x(new)),
            old_slack: 1.0 - dot(population.x(old), for_old),
            new_leverage: dot(population.x(new), for_new),
            overlap: dot(population.x(new), for_old),
        };

        if exchange.old_slack < LEAST_SLACK {
            let Self { swapped_sample, swapped_factor, .. } = self;
            sample.clone_into(swapped_sample);
            swapped_sample[swap.position] = new;
            return problem.solve_primal(swapped_sample, swapped_factor, weights);
        }

        let (old_step, new_step) = exchange.steps();
        for ((weight, for_old), for_new) in weights.iter_mut().zip(for_old).zip(for_new) {
            *weight += old_step * for_old + new_step * for_new;
        }
        Ok(())
    }
}
