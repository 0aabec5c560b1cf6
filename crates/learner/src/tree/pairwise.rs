//! The search for a split in a small sample: compare all pairs of points, with the features in
//! SIMD lanes. That is more arithmetic than sorting, but has no branches and moves no data.
//!
//! Only the root compares all of its pairs. Below it, each point is compared with the smaller of two
//! siblings, and the larger keeps what is left of their parent's sums.

use std::array::from_fn;

use stabilab_linalg::{Matrix, greater, lesser, vectorised};
use stabilab_sampler::{Population, Row};

use super::grow::{Labels, Open, Search, Split};
use crate::linear::gather_rows;

const MOST_POINTS: usize = 64;
/// How many features are searched together.
const BLOCK: usize = 16;
/// A *tally* is this for each point, plus their labels, so that one sum gives both count and sum.
const POINT: f64 = (4 * MOST_POINTS) as f64;
/// Adding this rounds a tally to a multiple of `POINT`.
const ROUNDER: f64 = POINT * (3_u64 << 51) as f64;

type Lanes = [f64; BLOCK];

/// It is aligned, so that no load of its features straddles two lines of the cache.
#[repr(align(64))]
struct Point {
    features: Lanes,
    tally: f64,
}

#[derive(Default)]
pub(super) struct Pairwise {
    /// A row for each position and a column for each feature.
    values: Matrix,
    tallies: Vec<f64>,
    /// The points that the others are compared with.
    compared: Vec<Point>,
    /// For each block and position, the tally of its node's points that are no greater.
    lefts: Vec<Lanes>,
    /// Likewise, the gain of making it the last on the left.
    gains: Vec<Lanes>,
    best_gains: Vec<Lanes>,
}

impl Pairwise {
    /// Whether this is quicker than sorting, given how many lanes would be idle.
    pub fn suits(n: usize, d: usize) -> bool {
        n * d.next_multiple_of(BLOCK) <= MOST_POINTS * d
    }

    /// Makes a node of the positions in `part`, and takes them from the node of those in `rest`.
    fn set_apart(&mut self, part: impl Iterator<Item = usize> + Clone, rest: &[u32]) {
        let Self { values, tallies, compared, lefts, .. } = self;
        vectorised(
            #[inline(always)]
            || {
                for (block, lefts) in lefts.chunks_exact_mut(tallies.len()).enumerate() {
                    let lanes = |position: usize| values.padded_row(position).as_chunks().0[block];
                    compared.clear();
                    for position in part.clone() {
                        compared
                            .push(Point { features: lanes(position), tally: tallies[position] });
                    }

                    for position in part.clone() {
                        lefts[position] = tally_up_to(lanes(position), compared);
                    }
                    for position in rest.iter().map(|&position| position as usize) {
                        let gone = tally_up_to(lanes(position), compared);
                        let left = lefts[position];
                        lefts[position] = from_fn(|lane| left[lane] - gone[lane]);
                    }
                }
            },
        );
    }

    /// The feature of the best split, and the highest value that goes left.
    fn best_split(&mut self, node: Open, members: &[u32]) -> Option<(usize, f64)> {
        let Self { values, tallies, lefts, gains, best_gains, .. } = self;
        let n = tallies.len();
        let labels = members.iter().map(|&position| tallies[position as usize] - POINT);
        let mean = labels.sum::<f64>() / members.len() as f64;

        let blocks = lefts.chunks_exact(n).zip(gains.chunks_exact_mut(n));
        vectorised(
            #[inline(always)]
            || {
                for (best, (lefts, gains)) in best_gains.iter_mut().zip(blocks) {
                    *best = find_gains(members, mean, lefts, gains);
                }
            },
        );

        let best_gains = &best_gains.as_flattened()[..values.columns()];
        let best_merit = best_gains.iter().copied().fold(0.0, greater).sqrt();
        let least_tied = greater(best_merit - node.tolerance(), 0.0).powi(2);
        let feature = best_gains.iter().position(|&gain| gain >= least_tied)?;

        let gains = &gains[feature / BLOCK * n..];
        let lowest = (members.iter().map(|&position| position as usize))
            .filter(|&position| gains[position][feature % BLOCK] >= least_tied)
            .map(|position| values[(position, feature)])
            .fold(f64::INFINITY, lesser);
        Some((feature, lowest))
    }
}

impl Search for Pairwise {
    fn load(&mut self, population: &Population, sample: &[Row], labels: &Labels) {
        // Passing through the largest tally rounds a label so that every sum is exact.
        const FULL: f64 = 1.5 * POINT * MOST_POINTS as f64;
        gather_rows(population, sample, &mut self.values);
        let tally = |&label: &i64| (label as f64 / labels.largest + FULL) - (FULL - POINT);
        self.tallies.clear();
        self.tallies.extend(labels.fixed.iter().map(tally));

        let blocks = population.dimension().div_ceil(BLOCK);
        self.lefts.resize(blocks * sample.len(), Lanes::default());
        self.gains.resize(blocks * sample.len(), Lanes::default());
        self.best_gains.resize(blocks, Lanes::default());
        self.set_apart(0..sample.len(), &[]);
    }

    fn split(&mut self, node: Open, members: &mut [u32], _: &Labels) -> Option<Split> {
        let (feature, low) = self.best_split(node, members)?;
        let value = |position: u32| self.values[(position as usize, feature)];
        let left_size = partition(members, |position| value(position) <= low);
        let rights = members[left_size..].iter().map(|&position| value(position));
        Some(Split { feature, low, high: rights.fold(f64::INFINITY, lesser), left_size })
    }

    fn divide(&mut self, _: Open, members: &[u32], left_size: usize) {
        let (left, right) = members.split_at(left_size);
        let [smaller, larger] =
            if left.len() < right.len() { [left, right] } else { [right, left] };
        self.set_apart(smaller.iter().map(|&position| position as usize), larger);
    }
}

/// In each lane, the tally of the points that are no greater than `last`.
#[inline(always)]
fn tally_up_to(last: Lanes, points: &[Point]) -> Lanes {
    let mut left = [0.0; BLOCK];
    for Point { features: other, tally } in points {
        for lane in 0..BLOCK {
            let goes_left = u64::from(other[lane] <= last[lane]).wrapping_neg();
            left[lane] += f64::from_bits(tally.to_bits() & goes_left);
        }
    }
    left
}

/// Fills in each member's gains, which are −1 where nothing would go right, and returns the best.
#[inline(always)]
fn find_gains(members: &[u32], mean: f64, lefts: &[Lanes], gains: &mut [Lanes]) -> Lanes {
    let size = members.len() as f64;
    let mut best = [-1.0; BLOCK];

    for &position in members {
        let left = lefts[position as usize];
        let gains = &mut gains[position as usize];
        for lane in 0..BLOCK {
            let counted = (left[lane] + ROUNDER) - ROUNDER;
            let count = counted / POINT;
            let excess = (left[lane] - counted) - count * mean;
            let gain = excess * excess * size / (count * (size - count));
            gains[lane] = if count < size { gain } else { -1.0 };
            best[lane] = greater(best[lane], gains[lane]);
        }
    }
    best
}

/// Moves the members that go left to the front, without branching, and counts them.
fn partition(members: &mut [u32], goes_left: impl Fn(u32) -> bool) -> usize {
    let mut lefts = 0;
    for index in 0..members.len() {
        let is_left = goes_left(members[index]);
        members.swap(lefts, index);
        lefts += usize::from(is_left);
    }
    lefts
}
