//! The usual search for a split: sort by each feature once, and scan running sums.

use std::hint::select_unpredictable;

use stabilab_linalg::{Matrix, greater, lesser};
use stabilab_sampler::{Population, Row};

use super::grow::{Labels, Open, Search};
use crate::linear::gather_columns;

/// One point of the sample, in the order of one feature.
#[derive(Clone, Copy, Default)]
struct Entry {
    position: u32,
    /// How many points have a lower value: equal ranks mean equal values.
    rank: u32,
}

/// A way to divide a node's points in order, whatever the feature.
#[derive(Clone, Copy)]
struct Cut {
    /// The sum of labels on the left that would gain nothing.
    neutral_sum: f64,
    /// The merit of each unit that the sum differs from that.
    weight: f64,
}

#[derive(Default)]
pub(super) struct Sorted {
    /// A row for each feature and a column for each position.
    values: Matrix,
    /// Each feature's order, grouped by node. Even depths use the first and odd ones the second.
    orders: [Vec<Entry>; 2],
    cuts: Vec<Cut>,
    best_merits: Vec<f64>,
    goes_left: Vec<bool>,
    keys: Vec<u64>,
}

impl Search for Sorted {
    fn load(&mut self, population: &Population, sample: &[Row], _: &Labels) {
        let n = sample.len();
        gather_columns(population, sample, &mut self.values);
        for order in &mut self.orders {
            order.resize(n * population.dimension(), Entry::default());
        }
        for (feature, order) in self.orders[0].chunks_exact_mut(n).enumerate() {
            sort(self.values.row(feature), order, &mut self.keys);
        }
        self.goes_left.resize(n, false);
    }

    fn best_split(&mut self, node: Open, _: &[u32], labels: &Labels) -> Option<(usize, f64)> {
        let size = node.size as f64;
        let mean = node.label_sum as f64 / size;
        self.cuts.clear();
        self.cuts.extend((1..node.size as u32).map(f64::from).map(|left| Cut {
            neutral_sum: left * mean,
            weight: (size / (left * (size - left))).sqrt(),
        }));
        self.best_merits.clear();
        for feature in 0..self.values.rows() {
            let best = self.merits(node, feature, labels).fold(f64::NEG_INFINITY, greater);
            self.best_merits.push(best);
        }

        let best = self.best_merits.iter().copied().fold(0.0, greater);
        let least_tied = best - node.tolerance() * labels.largest;
        let feature = self.best_merits.iter().position(|&merit| merit >= least_tied)?;
        let cut = self.merits(node, feature, labels).position(|merit| merit >= least_tied)?;
        Some((feature, self.values[(feature, self.order(node, feature)[cut].position as usize)]))
    }

    fn divide(&mut self, node: Open, members: &[u32], left_size: usize) {
        let n = self.values.columns();
        let span = node.start..node.start + node.size;
        let goes_left = self.goes_left.as_mut_slice();
        for (index, &position) in members.iter().enumerate() {
            goes_left[position as usize] = index < left_size;
        }

        let [even, odd] = &mut self.orders;
        let (from, to) = if node.depth.is_multiple_of(2) { (even, odd) } else { (odd, even) };
        for (from, to) in from.chunks_exact(n).zip(to.chunks_exact_mut(n)) {
            let to = &mut to[span.clone()];
            let mut lefts = 0;
            for (&entry, beyond) in from[span.clone()].iter().zip(left_size..) {
                let is_left = goes_left[entry.position as usize];
                to[select_unpredictable(is_left, lefts, beyond - lefts)] = entry;
                lefts += usize::from(is_left);
            }
        }
    }
}

impl Sorted {
    /// A node's points in the order of one feature.
    fn order(&self, node: Open, feature: usize) -> &[Entry] {
        &self.orders[node.depth % 2][feature * self.values.columns() + node.start..][..node.size]
    }

    /// The merit of each cut in one feature's order, or far below 0 where it parts equal values.
    #[inline(always)]
    fn merits(&self, node: Open, feature: usize, labels: &Labels) -> impl Iterator<Item = f64> {
        let order = self.order(node, feature);
        let labels = labels.fixed.as_slice();
        let mut left_sum = 0;
        order.iter().zip(&order[1..]).zip(&self.cuts).map(move |((last, next), cut)| {
            left_sum += labels[last.position as usize];
            let merit = (left_sum as f64 - cut.neutral_sum).abs() * cut.weight;
            // Arithmetic, since a branch on ties would be mispredicted.
            lesser(merit, (f64::from(next.rank - last.rank) - 0.5) * 1e100)
        })
    }
}

/// Sorts integers that hold a value's leading bits and its position, then settles the near ties.
fn sort(values: &[f64], order: &mut [Entry], keys: &mut Vec<u64>) {
    let leading_bits = |value: f64| {
        let bits = (value.to_bits() >> 32) as u32;
        u64::from(if value < 0.0 { !bits } else { bits | 1 << 31 })
    };
    let value_of = |key: u64| values[key as u32 as usize];
    keys.clear();
    keys.extend(values.iter().zip(0..).map(|(&value, at)| leading_bits(value) << 32 | at));
    keys.sort_unstable();

    if !keys.is_sorted_by_key(|&key| value_of(key)) {
        for close in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32) {
            close.sort_unstable_by(|&a, &b| value_of(a).total_cmp(&value_of(b)));
        }
    }

    let mut rank = 0;
    let mut previous = f64::NEG_INFINITY;
    for ((entry, &key), index) in order.iter_mut().zip(&*keys).zip(0..) {
        rank = select_unpredictable(value_of(key) > previous, index, rank);
        previous = value_of(key);
        *entry = Entry { position: key as u32, rank };
    }
}
