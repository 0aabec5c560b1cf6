//! Every sample of a study on few rows, with its probability.

use std::iter::repeat_n;

use itertools::Itertools;
use stabilab_sampler::{Row, for_each_multiset};

/// Up to this many samples are listed in every order, even if the family ignores it.
const MOST_ORDERED: f64 = 4096.0;
/// A power of two, so that scaling by it is exact.
const HUGE: f64 = f64::from_bits((1023 + 500) << 52);

/// A row, and how often it stands in a sample at one stretch.
pub(crate) type Run = (Row, u32);

/// Samples by their runs, so that its size does not grow with theirs.
pub(crate) struct Enumeration {
    runs: Vec<Run>,
    ends: Vec<usize>,
    unordered: bool,
}

impl Enumeration {
    /// Every sample of size `m`. With `unordered`, one in rising order stands for all its orders.
    pub(crate) fn new(rows: usize, m: usize, unordered: bool) -> Self {
        let mut all = Self { runs: Vec::new(), ends: Vec::new(), unordered };
        let mut add = |runs: &[Run]| {
            all.runs.extend_from_slice(runs);
            all.ends.push(all.runs.len());
        };
        if unordered {
            for_each_multiset(rows, m, add);
        } else {
            let single = (0..rows).map(|row| (Row::new(row), 1));
            repeat_n(single, m).multi_cartesian_product().for_each(|runs| add(&runs));
        }
        all
    }

    pub(crate) fn count(&self) -> usize {
        self.ends.len()
    }

    fn runs(&self, index: usize) -> &[Run] {
        &self.runs[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub(crate) fn sample(&self, index: usize) -> impl Iterator<Item = Row> {
        self.runs(index).iter().flat_map(|&(row, count)| repeat_n(row, count as usize))
    }

    /// The probability of one sample, if rows have these.
    pub(crate) fn probability(&self, index: usize, weights: &[f64]) -> f64 {
        let repeats = self
            .runs(index)
            .iter()
            .flat_map(|&(row, count)| (1..=count).zip(repeat_n(row, count as usize)));

        // A long run takes the product far below the least float, and later rows bring it back.
        let mut product = 1.0;
        let mut scalings = 0;

        for ((repeat, row), place) in repeats.zip(1..) {
            let orders = if self.unordered { f64::from(place) / f64::from(repeat) } else { 1.0 };
            product *= weights[row.index()] * orders;
            if product < 1.0 / HUGE {
                product *= HUGE;
                scalings += 1;
            } else if product > HUGE {
                product /= HUGE;
                scalings -= 1;
            }
        }

        (0..scalings).fold(product, |product, _| product / HUGE)
    }

    pub(crate) fn iter(&self, weights: &[f64]) -> impl Iterator<Item = (Vec<Row>, f64)> {
        (0..self.count())
            .map(|index| (self.sample(index).collect(), self.probability(index, weights)))
    }
}

/// Whether samples that differ only in order are taken together.
pub(crate) fn is_unordered(rows: usize, m: usize, ignores_order: bool) -> bool {
    ignores_order && (rows as f64).powf(m as f64) > MOST_ORDERED
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multisets_come_once_each_and_in_order() {
        for (rows, m) in [(1, 3), (2, 5), (4, 1), (4, 4)] {
            let all = Enumeration::new(rows, m, true);
            let listed = (0..all.count()).map(|index| all.sample(index).collect_vec());
            assert!(listed.eq((0..rows).map(Row::new).combinations_with_replacement(m)));
        }
    }
}
