//! The usual search for a split: sort by each feature once, and scan running sums.

use std::hint::select_unpredictable;
use std::mem::replace;

use stabilab_linalg::{Matrix, Order};
use stabilab_sampler::{Population, Row};

use super::grow::{Labels, Open, Search};
use super::scan::{Column, Scan};
use crate::linear::gather_columns;

#[derive(Default)]
pub(super) struct Sorted {
    /// Whether so many samples come from this population that its own orders are worth finding.
    pub is_population_sorted: bool,
    /// A row for each feature and a column for each position.
    values: Matrix,
    /// The positions in each feature's order, grouped by node. Even depths use the first, and odd
    /// ones the second.
    orders: [Vec<u32>; 2],
    scan: Scan,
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
            order.resize(n * population.dimension(), 0);
        }

        let is_sifted = self.is_population_sorted && self.find_positions(population, sample);
        let Self { values, orders, sorter, positions, sifted, .. } = self;
        for (feature, order) in orders[0].chunks_exact_mut(n).enumerate() {
            if is_sifted {
                sift(population.order_by(feature), positions, sifted);
                order.copy_from_slice(&sifted[..n]);
            } else {
                sorter.find(values.row(feature));
                order.iter_mut().zip(sorter.places()).for_each(|(to, place)| *to = place as u32);
            }
        }
        self.goes_left.resize(n, false);
    }

    fn best_split(&mut self, node: Open, _: &[u32], labels: &Labels) -> Option<(usize, f64)> {
        let Self { values, orders, scan, .. } = self;
        scan.begin(node, labels);
        for (feature, all) in orders[node.depth % 2].chunks_exact(values.columns()).enumerate() {
            let order = &all[node.start..][..node.size];
            scan.add(Column { feature, order, values: values.row(feature), labels: &labels.fixed });
        }

        let (feature, position) = scan.best()?;
        Some((feature, values[(feature, position as usize)]))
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
            for (&position, beyond) in from[span.clone()].iter().zip(left_size..) {
                let is_left = goes_left[position as usize];
                to[select_unpredictable(is_left, lefts, beyond - lefts)] = position;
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

/// Writes the positions of the sample's rows in this order of the population's, without a branch.
/// `sifted` has room for one more.
fn sift(order: &[Row], positions: &[u32], sifted: &mut [u32]) {
    let mut count = 0;
    for row in order {
        sifted[count] = positions[row.index()];
        count += usize::from(sifted[count] != ABSENT);
    }
}
