//! The usual search for a split: sort by each feature once, and scan running sums.

use std::hint::select_unpredictable;
use std::mem::replace;

use stabilab_linalg::{Matrix, Order};
use stabilab_sampler::{Population, Row};

use super::grow::{Labels, Open, Search, Split};
use super::scan::{Column, Scan};
use super::screen::Screen;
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
    /// The features whose values mostly repeat. They have few cuts, which a screen bounds poorly.
    repeating: Vec<usize>,
    /// The others.
    screened: Vec<usize>,
    screen: Screen,
    scan: Scan,
    goes_left: Vec<bool>,
    sorter: Order,
    /// For each row of the population, its position in the sample or [`ABSENT`].
    positions: Vec<u32>,
    sifted: Vec<u32>,
}

const ABSENT: u32 = u32::MAX;
/// In a node of fewer points, screening saves no time.
const LEAST_SCREENED: usize = 32;
/// To pass over this many rows of a sorted population takes as long as to sort one.
const PASSED_FOR_ONE_SORTED: usize = 12;

impl Search for Sorted {
    fn load(&mut self, population: &Population, sample: &[Row], labels: &Labels) {
        let n = sample.len();
        self.screen.load(labels);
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
        self.choose_screened();
    }

    fn split(&mut self, node: Open, members: &mut [u32], labels: &Labels) -> Option<Split> {
        let Self { values, orders, scan, screen, screened, repeating, .. } = self;
        let all = &orders[node.depth % 2];
        let order = |feature: usize| &all[feature * values.columns() + node.start..][..node.size];
        let column = |feature: usize| Column {
            feature,
            order: order(feature),
            values: values.row(feature),
            labels: &labels.fixed,
        };

        scan.begin(node, labels);
        if node.size < LEAST_SCREENED || screened.is_empty() {
            (0..values.rows()).for_each(|feature| scan.add(column(feature)));
        } else {
            let bounds = screen.bounds(members, screened.iter().map(|&feature| order(feature)));
            // The feature with the highest bound is most often the best, and rules out the others.
            let favourite = (0..bounds.len()).max_by(|&a, &b| bounds[a].total_cmp(&bounds[b]))?;
            scan.add(column(screened[favourite]));
            repeating.iter().for_each(|&feature| scan.add(column(feature)));
            for (index, &bound) in bounds.iter().enumerate() {
                if index != favourite && scan.would_contend(bound) {
                    scan.add(column(screened[index]));
                }
            }
        }

        let (feature, left_size) = scan.best()?;
        members.copy_from_slice(order(feature));
        let value = |index: usize| values[(feature, members[index] as usize)];
        Some(Split { feature, low: value(left_size - 1), high: value(left_size), left_size })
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

    fn choose_screened(&mut self) {
        self.repeating.clear();
        self.screened.clear();
        for (feature, order) in self.orders[0].chunks_exact(self.values.columns()).enumerate() {
            if mostly_repeats(order, self.values.row(feature)) {
                self.repeating.push(feature);
            } else {
                self.screened.push(feature);
            }
        }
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

/// Whether most of a few neighbours in this order have equal values. Only the speed depends on it.
fn mostly_repeats(order: &[u32], values: &[f64]) -> bool {
    const PAIRS: usize = 16;
    let pairs = order.windows(2).step_by(order.len().div_ceil(PAIRS));
    let equal = pairs.clone().filter(|of| values[of[0] as usize] == values[of[1] as usize]);
    2 * equal.count() > pairs.len()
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
