//! The usual search for a split: sort by each feature once, and scan running sums.

use std::hint::select_unpredictable;
use std::mem::replace;

use stabilab_linalg::{Matrix, Order, greater, vectorised};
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
#[derive(Clone, Copy, Default)]
struct Cut {
    /// The sum of labels on the left that would gain nothing.
    neutral_sum: f64,
    /// The merit of each unit that the sum differs from that.
    weight: f64,
}

/// A cut that was the best, or tied with the best, when it was met.
#[derive(Clone, Copy)]
struct Contender {
    merit: f64,
    feature: usize,
    /// The position of the last point on its left.
    position: u32,
}

#[derive(Default)]
pub(super) struct Sorted {
    /// Whether so many samples come from this population that its own orders are worth finding.
    pub is_population_sorted: bool,
    /// A row for each feature and a column for each position.
    values: Matrix,
    /// Each feature's order, grouped by node. Even depths use the first and odd ones the second.
    orders: [Vec<Entry>; 2],
    cuts: Vec<Cut>,
    contenders: Vec<Contender>,
    goes_left: Vec<bool>,
    sorter: Order,
    /// For each row of the population, its position in the sample or [`ABSENT`].
    positions: Vec<u32>,
    sifted: Vec<u32>,
}

const ABSENT: u32 = u32::MAX;
/// To pass over this many rows of a sorted population takes as long as to sort one.
const PASSED_FOR_ONE_SORTED: usize = 12;

impl Search for Sorted {
    fn load(&mut self, population: &Population, sample: &[Row], _: &Labels) {
        let n = sample.len();
        gather_columns(population, sample, &mut self.values);
        for order in &mut self.orders {
            order.resize(n * population.dimension(), Entry::default());
        }

        let is_sifted = self.is_population_sorted && self.find_positions(population, sample);
        let Self { values, orders, sorter, positions, sifted, .. } = self;
        for (feature, order) in orders[0].chunks_exact_mut(n).enumerate() {
            let values = values.row(feature);
            if is_sifted {
                sift(population.order_by(feature), positions, sifted);
                rank(values, sifted.iter().map(|&position| position as usize), order);
            } else {
                sorter.find(values);
                rank(values, sorter.places(), order);
            }
        }
        self.goes_left.resize(n, false);
    }

    fn best_split(&mut self, node: Open, _: &[u32], labels: &Labels) -> Option<(usize, f64)> {
        let Self { values, orders, cuts, contenders, .. } = self;
        find_cuts(node, cuts);
        contenders.clear();
        let tolerance = node.tolerance() * labels.largest;
        let labels = labels.fixed.as_slice();
        let mut least_tied = -tolerance;

        for (feature, all) in orders[node.depth % 2].chunks_exact(values.columns()).enumerate() {
            let order = &all[node.start..][..node.size];
            let mut left_sum = 0;
            for ((last, next), cut) in order.iter().zip(&order[1..]).zip(&*cuts) {
                left_sum += labels[last.position as usize];
                let merit = (left_sum as f64 - cut.neutral_sum).abs() * cut.weight;

                // Few cuts come near the best, so this branch is well predicted.
                if merit >= least_tied && last.rank != next.rank {
                    contenders.push(Contender { merit, feature, position: last.position });
                    least_tied = greater(least_tied, merit - tolerance);
                }
            }
        }

        let first = contenders.iter().find(|of| of.merit >= least_tied)?;
        Some((first.feature, values[(first.feature, first.position as usize)]))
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
    /// Whether it is quicker to sort a population once than each of so many samples of `n` points.
    pub fn repays_sorting(rows: usize, samples: usize, n: usize) -> bool {
        rows * (PASSED_FOR_ONE_SORTED + samples) < PASSED_FOR_ONE_SORTED * samples * n
    }

    /// Returns false if a row repeats, and so has no one position.
    fn find_positions(&mut self, population: &Population, sample: &[Row]) -> bool {
        self.positions.clear();
        self.positions.resize(population.size(), ABSENT);
        self.sifted.resize(sample.len() + 1, 0);
        let mut rows = sample.iter().zip(0..);
        rows.all(|(row, position)| replace(&mut self.positions[row.index()], position) == ABSENT)
    }
}

fn find_cuts(node: Open, cuts: &mut Vec<Cut>) {
    let size = node.size as f64;
    let mean = node.label_sum as f64 / size;
    cuts.resize(node.size - 1, Cut::default());

    vectorised(
        #[inline(always)]
        || {
            for (cut, left) in cuts.iter_mut().zip(1..node.size as i32) {
                let left = f64::from(left);
                let weight = (size / (left * (size - left))).sqrt();
                *cut = Cut { neutral_sum: left * mean, weight };
            }
        },
    );
}

/// Writes the positions of the sample's rows in this order of the population's, without a branch.
/// `sifted` has room for one more.
fn sift(order: &[Row], positions: &[u32], sifted: &mut [u32]) {
    let mut count = 0;
    for row in order {
        sifted[count] = positions[row.index()];
        count += usize::from(sifted[count] != ABSENT);
    }
}

/// Writes an entry for each of the positions, which are in the order of their `values`.
fn rank(values: &[f64], positions: impl Iterator<Item = usize>, entries: &mut [Entry]) {
    let mut rank = 0;
    let mut previous = f64::NEG_INFINITY;
    for ((entry, position), index) in entries.iter_mut().zip(positions).zip(0..) {
        rank = select_unpredictable(values[position] > previous, index, rank);
        previous = values[position];
        *entry = Entry { position: position as u32, rank };
    }
}
