//! Every sample of a study on few rows, with its probability.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;
use stabilab_sampler::{Row, Run, for_each_multiset};

use crate::multinomial::ln_probability;

/// Up to this many samples are listed in every order, even if the family ignores it.
const MOST_ORDERED: f64 = 4096.0;
/// A multiset of more points than this is measured by its counts.
const MOST_UNCOUNTED: usize = 64;
/// A power of two, so that scaling by it is exact.
const HUGE: f64 = f64::from_bits((1023 + 500) << 52);

/// Samples by their runs, so that its size does not grow with theirs.
pub(crate) struct Enumeration {
    runs: Vec<Run>,
    ends: Vec<usize>,
    unordered: bool,
    m: usize,
}

impl Enumeration {
    /// Every sample of size `m`. With `unordered`, one in rising order stands for all its orders.
    pub(crate) fn new(rows: usize, m: usize, unordered: bool) -> Self {
        let mut all = Self { runs: Vec::new(), ends: Vec::new(), unordered, m };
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

    pub(crate) fn runs(&self, index: usize) -> &[Run] {
        &self.runs[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub(crate) fn sample(&self, index: usize) -> impl Iterator<Item = Row> {
        self.runs(index).iter().flat_map(|&(row, count)| repeat_n(row, count as usize))
    }

    /// The probability of one sample, if rows have these.
    pub(crate) fn probability(&self, index: usize, weights: &[f64]) -> f64 {
        if is_counted(self.unordered, self.m) {
            ln_probability(self.runs(index), weights).exp()
        } else {
            self.probability_point_by_point(index, weights)
        }
    }

    fn probability_point_by_point(&self, index: usize, weights: &[f64]) -> f64 {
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

/// Whether samples of this size are measured by their counts, and not point by point.
pub(crate) fn is_counted(unordered: bool, m: usize) -> bool {
    unordered && m > MOST_UNCOUNTED
}

/// Turns the sample of the runs `before` into that of the runs `after`. It writes only the positions
/// that change, which are few from one multiset to the next.
pub(crate) fn rewrite(sample: &mut Vec<Row>, before: &[Run], after: &[Run]) {
    let length = after.iter().map(|&(_, count)| count as usize).sum();
    sample.resize(length, Row::new(0));

    for (row, new) in stretches(after) {
        let old = stretches(before).find(|(own, _)| *own == row).map_or(0..0, |(_, old)| old);
        sample[new.start..old.start.clamp(new.start, new.end)].fill(row);
        sample[old.end.clamp(new.start, new.end)..new.end].fill(row);
    }
}

/// The positions of each run.
fn stretches(runs: &[Run]) -> impl Iterator<Item = (Row, Range<usize>)> {
    runs.iter().scan(0, |end, &(row, count)| {
        let start = std::mem::replace(end, *end + count as usize);
        Some((row, start..*end))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probability_from_counts_is_the_product_over_the_points() {
        let cases = [(65, &[0.2, 0.5, 0.3][..]), (3000, &[0.52, 0.48]), (200, &[1e-4, 0.9999])];
        for (m, weights) in cases {
            let all = Enumeration::new(weights.len(), m, true);
            for index in 0..all.count() {
                let plain = all.probability_point_by_point(index, weights);
                let error = (all.probability(index, weights) - plain).abs();
                assert!(error <= 1e-11 * plain + 1e-300, "{m} {index}: {error} of {plain}");
            }
        }
    }

    #[test]
    fn a_rewritten_sample_is_the_listed_one_in_any_order_of_visits() {
        let all = Enumeration::new(4, 7, true);
        for stride in [1, 7, 53, 119] {
            let mut sample = Vec::new();
            let mut before: &[Run] = &[];
            for index in (0..all.count()).map(|step| step * stride % all.count()) {
                rewrite(&mut sample, before, all.runs(index));
                assert_eq!(sample, all.sample(index).collect_vec());
                before = all.runs(index);
            }
        }
    }

    #[test]
    fn multisets_come_once_each_and_in_order() {
        for (rows, m) in [(1, 3), (2, 5), (4, 1), (4, 4)] {
            let all = Enumeration::new(rows, m, true);
            let listed = (0..all.count()).map(|index| all.sample(index).collect_vec());
            assert!(listed.eq((0..rows).map(Row::new).combinations_with_replacement(m)));
        }
    }
}
