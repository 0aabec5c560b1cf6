//! A quick bound on the merit of each feature's cuts, so that most features need no exact scan.
//!
//! The labels keep only their leading bits, and the merits are found in single precision, many at a
//! time. A cut between equal values counts too, which can only raise a bound.

use std::iter::zip;

use stabilab_linalg::vectorised;

use super::grow::Labels;

/// One unit of a coarse label, in fixed point. The coarse labels add up to at most 2³⁰.
const UNIT: i64 = 1 << 32;
/// Single precision moves a merit by less than this, times the node's size and the largest |label|.
const ROUNDING: f64 = 8.0 * f32::EPSILON as f64;
/// The cuts are padded to a multiple of this, with the weight 0.
const LANES: usize = 16;

#[derive(Default)]
pub(super) struct Screen {
    /// The coarse label at each position.
    labels: Vec<i32>,
    largest_label: f64,
    /// For each cut, the sum of labels on its left.
    sums: Vec<i32>,
    /// The sum that would gain nothing.
    neutral_sums: Vec<f32>,
    /// The merit of each unit between those two.
    weights: Vec<f32>,
    bounds: Vec<f64>,
}

impl Screen {
    pub fn load(&mut self, labels: &Labels) {
        self.labels.clear();
        self.labels.extend(labels.fixed.iter().map(|label| (label / UNIT) as i32));
        self.largest_label = labels.largest;

        let most_cuts = labels.fixed.len().next_multiple_of(LANES);
        self.sums.resize(most_cuts, 0);
        self.neutral_sums.resize(most_cuts, 0.0);
        self.weights.resize(most_cuts, 0.0);
    }

    /// For each order of a node's `members`, a merit that none of its cuts exceeds.
    pub fn bounds<'a>(
        &mut self,
        members: &[u32],
        orders: impl Iterator<Item = &'a [u32]>,
    ) -> &[f64] {
        let Self { labels, sums, neutral_sums, weights, bounds, .. } = self;
        let size = members.len() as f64;
        // Each label has moved by less than a unit.
        let slack = UNIT as f64 * size.sqrt() + ROUNDING * size * self.largest_label;
        let total: i32 = members.iter().map(|&position| labels[position as usize]).sum();

        let cuts = members.len().next_multiple_of(LANES);
        let sums = &mut sums[..cuts];
        let neutral_sums = &mut neutral_sums[..cuts];
        let weights = &mut weights[..cuts];
        bounds.clear();
        vectorised(
            #[inline(always)]
            || {
                find_cuts(members.len() as i32, total, neutral_sums, weights);
                for order in orders {
                    find_running_sums(order, labels, sums);
                    let best = best_merit(sums, neutral_sums, weights);
                    bounds.push(UNIT as f64 * f64::from(best) + slack);
                }
            },
        );
        bounds
    }
}

#[inline(always)]
fn find_cuts(size: i32, total: i32, neutral_sums: &mut [f32], weights: &mut [f32]) {
    let mean = total as f32 / size as f32;
    for (index, (neutral_sum, weight)) in zip(neutral_sums, weights).enumerate() {
        let left = index as i32 + 1;
        let right = size - left;
        let square = size as f32 / (left as f32 * right as f32);
        *neutral_sum = left as f32 * mean;
        *weight = if right > 0 { square.sqrt() } else { 0.0 };
    }
}

#[inline(always)]
fn find_running_sums(order: &[u32], labels: &[i32], sums: &mut [i32]) {
    let mut total = 0;
    let mut add = |(sum, &position): (&mut i32, &u32)| {
        total += labels[position as usize];
        *sum = total;
    };

    // The compiler unrolls no loop that checks an index, unless its length is fixed.
    let (runs, rest) = order.as_chunks::<4>();
    let (of_runs, of_rest) = sums[..order.len()].as_chunks_mut::<4>();
    for (sums, run) in zip(of_runs, runs) {
        zip(sums, run).for_each(&mut add);
    }
    zip(of_rest, rest).for_each(add);
}

#[inline(always)]
fn best_merit(sums: &[i32], neutral_sums: &[f32], weights: &[f32]) -> f32 {
    let cuts = zip(sums, zip(neutral_sums, weights));
    let merits =
        cuts.map(|(&sum, (neutral_sum, weight))| (sum as f32 - neutral_sum).abs() * weight);
    // No merit is negative, so their bits are in the same order, and those compare in SIMD.
    f32::from_bits(merits.map(f32::to_bits).fold(0, u32::max))
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use rand::seq::SliceRandom;
    use stabilab_sampler::{Purpose, stream};

    use super::*;

    /// The root of the squared error that the best cut of this order removes.
    fn plain_best_merit(order: &[u32], labels: &[i64]) -> f64 {
        let size = order.len() as i128;
        let own = order.iter().map(|&position| i128::from(labels[position as usize]));
        let total: i128 = own.clone().sum();
        let mut left_sum = 0;
        let merits = zip(1..size, own).map(|(left, label)| {
            left_sum += label;
            let excess = (size * left_sum - left * total).abs() as f64;
            excess / ((size * left * (size - left)) as f64).sqrt()
        });
        merits.fold(0.0, f64::max)
    }

    #[test]
    fn a_bound_is_just_above_the_best_merit_however_little_the_labels_differ() {
        let stream = &mut stream(0, Purpose::Sample, 0, 0);
        let mut screen = Screen::default();
        for case in 0..300 {
            let n = stream.random_range(2..3000_usize);
            let largest = (1_i64 << 62) / n.next_power_of_two() as i64 - 1;
            let spread = largest >> [0, 10, 20, 30][case % 4];
            let fixed = (0..n).map(|_| largest - stream.random_range(0..=2 * spread)).collect();
            let labels = Labels { fixed, largest: largest as f64, unit: 1.0 };

            let mut order: Vec<u32> = (0..n as u32).collect();
            order.shuffle(stream);
            order.truncate(stream.random_range(2..=n));
            screen.load(&labels);
            let bound = screen.bounds(&order, [order.as_slice()].into_iter())[0];

            let excess = bound - plain_best_merit(&order, &labels.fixed);
            assert!((0.0..0.01 * labels.largest).contains(&excess), "case {case}");
        }
    }
}
