//! The two sums of a metric.

use std::iter::Sum;
use std::ops::AddAssign;

use itertools::izip;
use stabilab_linalg::vectorised;

use crate::Predictions;
use crate::schedule::{BLOCKS, Split};

/// The two sums over some rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) total: f64,
    pub(crate) out_of: f64,
}

impl Tally {
    pub(crate) fn ratio(self) -> Option<f64> {
        (self.out_of > 0.0).then(|| self.total / self.out_of)
    }
}

impl AddAssign for Tally {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.total += other.total;
        self.out_of += other.out_of;
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        let mut sum = Self::default();
        all.for_each(|one| sum += one);
        sum
    }
}

/// The sums of one fit.
pub(crate) struct Tallies {
    /// The two terms of each row. Only those of the unseen rows have a meaning.
    pub(crate) totals: Vec<f64>,
    pub(crate) out_of: Vec<f64>,
    /// Likewise for each block.
    pub(crate) blocks: [Tally; BLOCKS],
    /// Over the fitted rows.
    pub(crate) fitted: Tally,
}

impl Tallies {
    pub(crate) fn new(out_of: Vec<f64>) -> Self {
        Self {
            totals: vec![0.0; out_of.len()],
            out_of,
            blocks: Default::default(),
            fitted: Tally::default(),
        }
    }

    /// Finds the rest from the terms of every row.
    pub(super) fn sum_rows(&mut self, split: Split<'_>) {
        let mut blocks = [Tally::default(); BLOCKS];
        for (&total, &out_of, &block) in izip!(&self.totals, &self.out_of, split.block_of) {
            blocks[usize::from(block)] += Tally { total, out_of };
        }

        let fitted = (0..).zip(blocks).filter(|&(block, _)| split.fits(block));
        self.fitted = fitted.map(|(_, tally)| tally).sum();
        self.blocks = blocks;
    }
}

/// A metric's way from predictions to sums.
pub(crate) trait Terms {
    /// Each row's `out_of`, which a fit need not write unless it changes that.
    fn out_of(&self) -> Vec<f64>;

    /// Fills in the sums of one fit. `None` if its predictions lack what the metric scores.
    fn tally(&mut self, split: Split<'_>, of: &Predictions, out: &mut Tallies) -> Option<()>;
}

/// Shows `visit` each of the `rows` with its value: its own, or the one that stands for all.
#[inline(always)]
pub(super) fn zip_with<T>(values: &[f64], rows: impl Iterator<Item = T>, visit: impl Fn(T, f64)) {
    vectorised(
        #[inline(always)]
        || {
            if let [value] = *values {
                for row in rows {
                    visit(row, value);
                }
            } else {
                for (row, &value) in rows.zip(values) {
                    visit(row, value);
                }
            }
        },
    );
}
