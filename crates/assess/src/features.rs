//! A table's features, and how one fit prepares them from its own rows alone.

use sha2::{Digest, Sha256};
use stabilab_sampler::{Moments, Row};

/// Encoded features in the user's units. A missing cell is NaN.
#[derive(Clone, Debug)]
pub struct Features {
    /// Row after row.
    values: Vec<f64>,
    width: usize,
    standardises: bool,
}

/// A column that varies among a fit's rows.
struct Column {
    index: usize,
    mean: f64,
    deviation: f64,
}

impl Features {
    /// Of so many rows, whose `values` stand end to end.
    pub fn new(values: Vec<f64>, rows: usize, standardises: bool) -> Self {
        Self { width: values.len() / rows, values, standardises }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// The SHA-256 of all that a fit sees of them.
    pub(crate) fn digest(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(format!("{} {}\n", self.width, self.standardises));
        self.values.iter().for_each(|value| hasher.update(value.to_le_bytes()));
        format!("{:x}", hasher.finalize())
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.values.iter().any(|value| value.is_nan())
    }

    /// Every row as a fit on `fitted` sees it, and the number d of columns that vary there. Those
    /// are filled in, standardised and divided by √d, and a constant 1 follows them.
    pub(crate) fn prepared(&self, fitted: &[Row]) -> (Vec<f64>, usize) {
        let columns: Vec<Column> =
            (0..self.width).filter_map(|index| self.column(index, fitted)).collect();
        let root = (columns.len() as f64).sqrt();
        let mut prepared = Vec::with_capacity(self.values.len() / self.width * (columns.len() + 1));
        for row in self.values.chunks_exact(self.width) {
            prepared.extend(columns.iter().map(|&Column { index, mean, deviation }| {
                let value = if row[index].is_nan() { mean } else { row[index] };
                if self.standardises { (value - mean) / (deviation * root) } else { value }
            }));
            prepared.push(1.0);
        }
        (prepared, columns.len())
    }

    fn column(&self, index: usize, fitted: &[Row]) -> Option<Column> {
        let cells = fitted.iter().map(|row| self.values[row.index() * self.width + index]);
        let Moments { count, mean, squares } = Moments::of(cells)?;
        let deviation = (squares / count as f64).sqrt();
        (deviation > 0.0).then_some(Column { index, mean, deviation })
    }
}
