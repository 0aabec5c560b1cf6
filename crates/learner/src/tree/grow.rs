//! Choosing the splits.
//!
//! Labels are summed as integers, so no sum depends on the order of the sample. A split's *merit*
//! is the square root of the squared error that it removes. Unlike that gain, it moves by at most
//! ε√size when the labels move by ε, so one tolerance tells ties from rounding at any gain.

use std::hint::select_unpredictable;

use stabilab_linalg::{Matrix, greater};
use stabilab_sampler::{Population, Row};

use super::nodes::Nodes;
use super::sort::{Entry, sort_features};
use crate::linear::gather_columns;

/// Merits are equal if they differ by less than this, times √size and the largest |label|.
const TIE: f64 = 1e-11;

/// A leaf that may yet be split.
#[derive(Clone, Copy)]
struct Open {
    node: usize,
    depth: usize,
    /// Where its points begin in each feature's order.
    start: usize,
    size: usize,
    label_sum: i64,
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
pub(super) struct Grower {
    /// A row for each feature and a column for each position.
    values: Matrix,
    /// The labels in fixed point.
    labels: Vec<i64>,
    /// Each feature's order, grouped by node. Even depths use the first and odd ones the second.
    orders: [Vec<Entry>; 2],
    open: Vec<Open>,
    cuts: Vec<Cut>,
    best_merits: Vec<f64>,
    goes_left: Vec<bool>,
    keys: Vec<u64>,
}

impl Grower {
    pub fn grow(
        &mut self,
        population: &Population,
        sample: &[Row],
        max_depth: usize,
        nodes: &mut Nodes,
    ) {
        let n = sample.len();
        let (unit, largest_label) = self.load(population, sample);
        let mean = |leaf: Open| leaf.label_sum as f64 / leaf.size as f64 * unit;
        let root =
            Open { node: 0, depth: 0, start: 0, size: n, label_sum: self.labels.iter().sum() };
        nodes.reset(mean(root));
        self.open.clear();
        self.open.extend((max_depth > 0).then_some(root));
        while let Some(parent) = self.open.pop() {
            let tolerance = TIE * largest_label * (parent.size as f64).sqrt();
            let Some((feature, size)) = self.best_split(parent, tolerance) else { continue };
            let sorted = self.sorted(parent, feature);
            let value = |index: usize| self.values[(feature, sorted[index].position as usize)];
            let threshold = midpoint(value(size - 1), value(size));
            let label_sum = sorted[..size].iter().map(|&entry| self.label(entry)).sum();
            let left = Open { depth: parent.depth + 1, size, label_sum, ..parent };
            let right = Open {
                start: parent.start + size,
                size: parent.size - size,
                label_sum: parent.label_sum - label_sum,
                ..left
            };
            let means = [mean(left), mean(right)];
            let node = nodes.split((parent.node, parent.depth), feature, threshold, means);
            let mixed = [&sorted[..size], &sorted[size..]].map(|side| !self.is_pure(side));
            if left.depth < max_depth && mixed != [false; 2] {
                self.partition(parent, feature, size);
                self.open.extend([Open { node, ..left }, Open { node: node + 1, ..right }]);
            }
        }
    }

    /// Sorts the sample, and returns the fixed point's unit and the largest |label| in that unit.
    fn load(&mut self, population: &Population, sample: &[Row]) -> (f64, f64) {
        let n = sample.len();
        gather_columns(population, sample, &mut self.values);
        self.orders.iter_mut().for_each(|order| {
            order.resize(n * population.dimension(), Entry::default());
        });
        sort_features(&self.values, &mut self.orders[0], &mut self.keys);
        self.goes_left.resize(n, false);

        let largest = sample.iter().map(|&row| population.y(row).abs()).fold(1e-280, greater);
        let power_of_two = f64::from_bits(largest.to_bits() >> 52 << 52);
        // The finest power of two at which n labels cannot overflow.
        let unit = power_of_two / ((1_u64 << 61) / n.next_power_of_two() as u64) as f64;
        self.labels.clear();
        self.labels.extend(sample.iter().map(|&row| (population.y(row) / unit) as i64));
        (unit, largest / unit)
    }

    fn label(&self, entry: Entry) -> i64 {
        self.labels[entry.position as usize]
    }

    fn is_pure(&self, points: &[Entry]) -> bool {
        points.iter().all(|&entry| self.label(entry) == self.label(points[0]))
    }

    /// A node's points in the order of one feature.
    fn sorted(&self, node: Open, feature: usize) -> &[Entry] {
        &self.orders[node.depth % 2][feature * self.labels.len() + node.start..][..node.size]
    }

    /// The feature of the best split and how many points go left, unless the node is a leaf.
    fn best_split(&mut self, node: Open, tolerance: f64) -> Option<(usize, usize)> {
        if self.is_pure(self.sorted(node, 0)) {
            return None;
        }
        let size = node.size as f64;
        let mean = node.label_sum as f64 / size;
        self.cuts.clear();
        self.cuts.extend((1..node.size).map(|left| left as f64).map(|left| Cut {
            neutral_sum: left * mean,
            weight: (size / (left * (size - left))).sqrt(),
        }));
        self.best_merits.clear();
        for feature in 0..self.values.rows() {
            let best = self.merits(node, feature).fold(f64::NEG_INFINITY, greater);
            self.best_merits.push(best);
        }
        let best = self.best_merits.iter().copied().fold(0.0, greater);
        let is_best = |merit: f64| merit >= best - tolerance;
        let feature = self.best_merits.iter().copied().position(is_best)?;
        Some((feature, 1 + self.merits(node, feature).position(is_best)?))
    }

    /// The merit of each cut in one feature's order, or −∞ where it would part equal values.
    #[inline(always)]
    fn merits(&self, node: Open, feature: usize) -> impl Iterator<Item = f64> {
        let (sorted, labels) = (self.sorted(node, feature), self.labels.as_slice());
        let mut left_sum = 0;
        sorted.iter().zip(&sorted[1..]).zip(&self.cuts).map(move |((last, next), cut)| {
            left_sum += labels[last.position as usize];
            let merit = (left_sum as f64 - cut.neutral_sum).abs() * cut.weight;
            merit + [0.0, f64::NEG_INFINITY][usize::from(last.rank == next.rank)]
        })
    }

    /// Divides the node's points between its children in every feature's order.
    fn partition(&mut self, node: Open, feature: usize, left_size: usize) {
        let (n, span) = (self.labels.len(), node.start..node.start + node.size);
        let [even, odd] = &mut self.orders;
        let (from, to) = if node.depth.is_multiple_of(2) { (even, odd) } else { (odd, even) };
        let goes_left = self.goes_left.as_mut_slice();
        for (index, entry) in from[feature * n..][span.clone()].iter().enumerate() {
            goes_left[entry.position as usize] = index < left_size;
        }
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

/// A threshold that `low` does not exceed and `high` does, even if they are adjacent floats.
///
/// On a scaled grid many points lie midway. A few last bits more send them all left.
fn midpoint(low: f64, high: f64) -> f64 {
    let middle = low.midpoint(high) + 4.0 * f64::EPSILON * low.abs().max(high.abs());
    if middle < high { middle } else { low }
}
