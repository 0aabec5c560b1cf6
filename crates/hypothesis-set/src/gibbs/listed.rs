//! A class that a table lists.

use stabilab_linalg::{Matrix, add_scaled, transposed_product};
use stabilab_sampler::{Points, Row};

use super::class::{Class, LotteryBuffers};
use crate::{Loss, Lottery};

/// Both of its matrices have a row for each row of the population, and a column for each member.
pub struct Listed {
    predictions: Matrix,
    losses: Matrix,
}

impl Listed {
    /// The class with these predictions, for rows with these labels.
    pub fn new(predictions: Matrix, labels: &[f64], loss: Loss) -> Self {
        let at = |row: usize, member: usize| loss.value(predictions[(row, member)], labels[row]);
        let losses = Matrix::from_fn(predictions.rows(), predictions.columns(), at);
        Self { predictions, losses }
    }
}

impl Class for Listed {
    fn size(&self) -> usize {
        self.losses.columns()
    }

    fn rows(&self) -> usize {
        self.losses.rows()
    }

    fn has_whole_losses(&self) -> bool {
        (0..self.rows()).flat_map(|row| self.losses.row(row)).all(|loss| loss.fract() == 0.0)
    }

    fn totals(&self, sample: &[Row], out: &mut Vec<f64>) {
        out.clear();
        out.resize(self.size(), 0.0);
        for run in sample.chunk_by(|a, b| a == b) {
            add_scaled(out, run.len() as f64, self.losses.row(run[0].index()));
        }
    }

    fn totals_side_by_side(&self, counts: &mut Matrix, out: &mut Matrix) {
        transposed_product(&self.losses, counts, out);
    }

    fn lottery<'a>(
        &self,
        chances: &'a [f64],
        at: &Points,
        buffers: &'a mut LotteryBuffers,
    ) -> Lottery<'a> {
        let of_point = |point: usize| self.predictions.row(at.rows()[point].index());
        buffers.predictions.set_columns(self.size(), at.count(), of_point);
        Lottery::Members { predictions: &buffers.predictions, chances }
    }

    fn numbers_held(&self) -> [f64; 2] {
        let table = self.rows() as f64 * (self.size() as f64 + 16.0);
        [2.0 * table, table]
    }
}
