//! Growing a tree, with either search for its splits.
//!
//! Labels are summed in fixed point, so no sum depends on the order of the sample. A split's
//! *merit* is the square root of the squared error that it removes. Unlike that gain, it moves by at
//! most ε√size when the labels move by ε, so one tolerance tells ties from rounding at any gain.

use stabilab_linalg::greater;
use stabilab_sampler::{Population, Row};

use super::nodes::Nodes;

/// Merits are equal if they differ by less than this, times √size and the largest |label|.
const TIE: f64 = 1e-11;

/// A way to find the best split of a node.
pub(super) trait Search {
    fn load(&mut self, population: &Population, sample: &[Row], labels: &Labels);

    /// Finds the best split, and moves those of the node's `members` that go left to the front. They
    /// are positions in the sample. `None` if they all have the same x.
    fn split(&mut self, node: Open, members: &mut [u32], labels: &Labels) -> Option<Split>;

    /// Prepares for the children of a node, whose first `left_size` members go left.
    fn divide(&mut self, node: Open, members: &[u32], left_size: usize);
}

/// How a node's points are divided.
pub(super) struct Split {
    pub feature: usize,
    /// The highest value that goes left, and the lowest that goes right.
    pub low: f64,
    pub high: f64,
    pub left_size: usize,
}

/// The label at each position, in fixed point.
#[derive(Default)]
pub(super) struct Labels {
    pub fixed: Vec<i64>,
    /// The largest absolute value in `fixed`.
    pub largest: f64,
    pub unit: f64,
}

impl Labels {
    fn load(&mut self, population: &Population, sample: &[Row]) {
        let largest = sample.iter().map(|&row| population.y(row).abs()).fold(1e-280, greater);
        let power_of_two = f64::from_bits(largest.to_bits() >> 52 << 52);
        // The finest power of two at which the sum of all labels cannot overflow.
        let unit = power_of_two / ((1_u64 << 61) / sample.len().next_power_of_two() as u64) as f64;
        self.fixed.clear();
        self.fixed.extend(sample.iter().map(|&row| (population.y(row) / unit) as i64));
        self.largest = largest / unit;
        self.unit = unit;
    }

    fn sum(&self, members: &[u32]) -> i64 {
        members.iter().map(|&position| self.fixed[position as usize]).sum()
    }

    fn mean(&self, node: Open) -> f64 {
        node.label_sum as f64 / node.size as f64 * self.unit
    }

    fn differ(&self, members: &[u32]) -> bool {
        let first = self.fixed[members[0] as usize];
        members.iter().any(|&position| self.fixed[position as usize] != first)
    }
}

/// A leaf that may yet be split.
#[derive(Clone, Copy)]
pub(super) struct Open {
    index: usize,
    pub depth: usize,
    /// Where its members begin, when the sample is grouped by node.
    pub start: usize,
    pub size: usize,
    pub label_sum: i64,
}

impl Open {
    /// How far below the best merit a tie may be, if the largest |label| is 1.
    pub fn tolerance(&self) -> f64 {
        TIE * (self.size as f64).sqrt()
    }
}

#[derive(Default)]
pub(super) struct Grower {
    labels: Labels,
    /// The positions, grouped by node.
    members: Vec<u32>,
    open: Vec<Open>,
}

impl Grower {
    pub fn grow(
        &mut self,
        population: &Population,
        sample: &[Row],
        max_depth: usize,
        search: &mut dyn Search,
        nodes: &mut Nodes,
    ) {
        let Self { labels, members, open } = self;
        labels.load(population, sample);
        members.clear();
        members.extend(0..sample.len() as u32);
        let label_sum = labels.sum(members);
        let root = Open { index: 0, depth: 0, start: 0, size: sample.len(), label_sum };
        nodes.reset(labels.mean(root));
        let is_open =
            |node: Open, members: &[u32]| node.depth < max_depth && labels.differ(members);
        open.clear();
        if is_open(root, members) {
            search.load(population, sample, labels);
            open.push(root);
        }
        while let Some(parent) = open.pop() {
            let members = &mut members[parent.start..][..parent.size];
            let Some(split) = search.split(parent, members, labels) else { continue };
            let Split { feature, low, high, left_size: size } = split;
            let (lefts, rights) = members.split_at(size);

            let index = nodes.count();
            let depth = parent.depth + 1;
            let left = Open { index, depth, size, label_sum: labels.sum(lefts), ..parent };
            let right = Open {
                index: index + 1,
                depth,
                start: parent.start + size,
                size: rights.len(),
                label_sum: parent.label_sum - left.label_sum,
            };
            let means = [labels.mean(left), labels.mean(right)];
            nodes.split(parent.index, depth, (feature, midpoint(low, high)), means);

            let waiting = open.len();
            open.extend(is_open(left, lefts).then_some(left));
            open.extend(is_open(right, rights).then_some(right));
            if open.len() > waiting {
                search.divide(parent, members, size);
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
