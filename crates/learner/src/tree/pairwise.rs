//! The search for a split in a small sample: compare all pairs of points, with the features in
//! SIMD lanes. That is more arithmetic than sorting, but has no branches and moves no data.

use stabilab_linalg::{Matrix, greater, lesser, vectorised};
use stabilab_sampler::{Population, Row};

use super::grow::{Labels, Open, Search};
use crate::linear::gather_rows;

const MOST_POINTS: usize = 64;
/// How many features are searched together.
const BLOCK: usize = 16;
/// A *tally* is this for each point, plus their labels, so that one sum gives both count and sum.
const POINT: f64 = (4 * MOST_POINTS) as f64;
/// Adding this rounds a tally to a multiple of `POINT`.
const ROUNDER: f64 = POINT * (3_u64 << 51) as f64;

#[derive(Default)]
pub(super) struct Pairwise {
    /// A row for each position and a column for each feature.
    values: Matrix,
    tallies: Vec<f64>,
    /// A block of features and the tally, for each member of the node.
    points: Vec<([f64; BLOCK], f64)>,
    /// For each block and member, the gain of making it the last on the left.
    gains: Vec<[f64; BLOCK]>,
    best_gains: Vec<[f64; BLOCK]>,
}

impl Pairwise {
    /// Whether this is quicker than sorting, given how many lanes would be idle.
    pub fn suits(n: usize, d: usize) -> bool {
        n * d.next_multiple_of(BLOCK) <= MOST_POINTS * d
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
    }

    fn best_split(&mut self, node: Open, members: &[u32], _: &Labels) -> Option<(usize, f64)> {
        let Self { values, tallies, points, gains, best_gains } = self;
        let d = values.columns();
        let size = members.len();
        let blocks = d.div_ceil(BLOCK);
        gains.resize(gains.len().max(blocks * size), [0.0; BLOCK]);
        points.resize(points.len().max(size), Default::default());
        best_gains.resize(blocks, [0.0; BLOCK]);
        let points = &mut points[..size];
        vectorised(
            #[inline(always)]
            || {
                for (block, best) in best_gains.iter_mut().enumerate() {
                    for (point, &position) in points.iter_mut().zip(members) {
                        let (features, _) = values.padded_row(position as usize).as_chunks();
                        *point = (features[block], tallies[position as usize]);
                    }
                    *best = find_gains(points, &mut gains[block * size..][..size]);
                }
            },
        );

        let best_gains = &best_gains.as_flattened()[..d];
        let best_merit = best_gains.iter().copied().fold(0.0, greater).sqrt();
        let least_tied = greater(best_merit - node.tolerance(), 0.0).powi(2);
        let feature = best_gains.iter().position(|&gain| gain >= least_tied)?;
        let lowest = (members.iter().zip(&gains[feature / BLOCK * size..]))
            .filter(|(_, gains)| gains[feature % BLOCK] >= least_tied)
            .map(|(&position, _)| values[(position as usize, feature)])
            .fold(f64::INFINITY, lesser);
        Some((feature, lowest))
    }

    fn divide(&mut self, _: Open, _: &[u32], _: usize) {}
}

/// Fills in each point's gains, which are −1 where nothing would go right, and returns the best.
#[inline(always)]
fn find_gains(points: &[([f64; BLOCK], f64)], gains: &mut [[f64; BLOCK]]) -> [f64; BLOCK] {
    let size = points.len() as f64;
    let mean = points.iter().map(|(_, tally)| tally - POINT).sum::<f64>() / size;
    let mut best = [-1.0; BLOCK];

    for ((last, _), gains) in points.iter().zip(gains) {
        let mut left = [0.0; BLOCK];
        for (other, tally) in points {
            for lane in 0..BLOCK {
                let goes_left = u64::from(other[lane] <= last[lane]).wrapping_neg();
                left[lane] += f64::from_bits(tally.to_bits() & goes_left);
            }
        }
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
