//! What a table's features owe to all of its rows, and how to take that from a sample alone.

use stabilab_linalg::norm;

use crate::{Moments, Row};

/// The steps from a table to its features that looked at every row.
#[derive(Clone, Debug, Default)]
pub struct Preparation {
    /// Whether the columns were standardised, the last made constant, and all divided by the
    /// largest row norm.
    pub is_scaled: bool,
    /// The cells that were filled with their column's mean, by their places among the features.
    pub gaps: Vec<usize>,
}

impl Preparation {
    /// Takes these steps again, with the means, deviations and largest norm of `sample`.
    ///
    /// Standardising undoes any earlier shift and scale of a column, so the features need not be
    /// as they were given.
    pub(crate) fn repeat_on(&self, sample: &[Row], features: &mut [f64], width: usize) {
        self.gaps.iter().for_each(|&place| features[place] = f64::NAN);

        let varying = width - usize::from(self.is_scaled);
        let columns: Vec<Column> = (0..varying)
            .map(|column| {
                Column::of(sample.iter().map(|row| features[row.index() * width + column]))
            })
            .collect();
        for row in features.chunks_exact_mut(width) {
            for (value, column) in row.iter_mut().zip(&columns) {
                *value = if self.is_scaled {
                    column.standardised(*value)
                } else {
                    column.filled(*value)
                };
            }
            row[varying..].fill(1.0);
        }

        if self.is_scaled {
            let norms = sample.iter().map(|row| norm(&features[row.index() * width..][..width]));
            let radius = norms.fold(1.0, f64::max);
            features.iter_mut().for_each(|value| *value /= radius);
        }
    }
}

/// One feature over a sample.
struct Column {
    /// `None` if the sample has only gaps there.
    mean: Option<f64>,
    /// Counting each gap as the mean.
    deviation: f64,
}

impl Column {
    fn of(cells: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let rows = cells.len() as f64;
        let moments = Moments::of(cells);
        let squares = moments.map_or(0.0, |moments| moments.squares);
        Self { mean: moments.map(|moments| moments.mean), deviation: (squares / rows).sqrt() }
    }

    /// A column that the sample knows nothing of is 0 in every row.
    fn filled(&self, value: f64) -> f64 {
        self.mean.map_or(0.0, |mean| if value.is_nan() { mean } else { value })
    }

    /// A column that is constant in the sample has no scale there, and is 0 in every row.
    fn standardised(&self, value: f64) -> f64 {
        match self.mean {
            Some(mean) if self.deviation > 0.0 => {
                (self.filled(value) - mean) / self.deviation + 0.0
            }
            _ => 0.0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_sets_the_scale_and_the_filling_of_every_row() {
        // The second column has a gap in row 1, and the third is constant in the sample.
        let mut features = [
            [1.0, 2.0, 5.0, 0.3],
            [2.0, 99.0, 5.0, 0.3],
            [3.0, 4.0, 5.0, 0.3],
            [8.0, 1.0, 6.0, 0.3],
        ]
        .concat();
        let preparation = Preparation { is_scaled: true, gaps: vec![5] };
        preparation.repeat_on(&[0, 1, 2].map(Row::new), &mut features, 4);

        // Both columns are a step of 1 about their mean, so they deviate by √(2/3), and the largest norm is 2.
        let step = 1.5f64.sqrt() / 2.0;
        let expected = [
            [-step, -step, 0.0, 0.5],
            [0.0, 0.0, 0.0, 0.5],
            [step, step, 0.0, 0.5],
            [6.0 * step, -2.0 * step, 0.0, 0.5],
        ];
        assert!(features.iter().zip(expected.concat()).all(|(a, b)| (a - b).abs() < 1e-12));
    }
}
