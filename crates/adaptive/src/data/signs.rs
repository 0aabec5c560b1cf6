//! Products of ±1, one bit each, feature after feature.

use std::ops::Range;

use rand::RngExt;
use stabilab_linalg::vectorised;
use stabilab_sampler::Stream;

use super::{Data, Score};
use crate::law::{Law, voters};
use crate::mechanism::Blocks;

/// Words that are worked on together.
const LANES: usize = 4;

pub(super) struct Signs {
    law: Law,
    blocks: Blocks,
    /// The words of one feature. Bits past row m are never read.
    stride: usize,
    /// A set bit is a product of +1.
    bits: Vec<u64>,
    /// For each voter, where its words start and what turns them into "votes rightly".
    ballots: Vec<(usize, u64)>,
    right: Vec<u64>,
    tied: Vec<u64>,
}

/// The set bits at these places, of which there is at least one.
#[inline(always)]
fn ones(words: &[u64], places: &Range<usize>) -> u32 {
    let first = places.start / 64;
    let last = (places.end - 1) / 64;
    let before = words[first] & !(u64::MAX << (places.start % 64));
    let after = words[last] & !(u64::MAX >> (63 - (places.end - 1) % 64));
    let mut count = 0u32;
    for word in &words[first..=last] {
        count = count.wrapping_add(word.count_ones());
    }
    count - before.count_ones() - after.count_ones()
}

impl Signs {
    pub(super) fn new(law: Law, blocks: Blocks) -> Self {
        let stride = blocks.m.div_ceil(64 * LANES) * LANES;
        let bits = vec![0; stride * blocks.features];
        let mask = vec![0; stride];
        Self { law, blocks, stride, bits, ballots: Vec::new(), right: mask.clone(), tied: mask }
    }

    pub(super) fn product(&self, row: usize, feature: usize) -> f64 {
        let bit = self.bits[feature * self.stride + row / 64] >> (row % 64) & 1;
        f64::from(bit as u32) * 2.0 - 1.0
    }

    /// Counts the right votes of 256 rows at once, with one word for each binary digit of the
    /// counts, and marks the rows with a majority and those with a tie.
    #[inline(always)]
    fn tally(&mut self, offset: usize) {
        let digits = |count: usize| (usize::BITS - count.leading_zeros()) as usize;
        let mut planes = [[0u64; LANES]; usize::BITS as usize];
        for (&(start, flip), count) in self.ballots.iter().zip(1..) {
            let words = &self.bits[start + offset..][..LANES];
            let mut carry: [u64; LANES] = std::array::from_fn(|lane| words[lane] ^ flip);
            for plane in &mut planes[..digits(count)] {
                for lane in 0..LANES {
                    (plane[lane], carry[lane]) =
                        (plane[lane] ^ carry[lane], plane[lane] & carry[lane]);
                }
            }
        }

        let all = self.ballots.len();
        for lane in 0..LANES {
            let mut above = 0;
            let mut equal = u64::MAX;
            for (digit, plane) in planes[..digits(all)].iter().enumerate().rev() {
                let half = if (all / 2) >> digit & 1 == 1 { u64::MAX } else { 0 };
                above |= equal & plane[lane] & !half;
                equal &= !(plane[lane] ^ half);
            }
            self.right[offset + lane] = above;
            self.tied[offset + lane] = if all.is_multiple_of(2) { equal } else { 0 };
        }
    }
}

impl Data for Signs {
    fn draw(&mut self, stream: &mut Stream, sums: &mut [f64]) {
        stream.fill(&mut self.bits[..]);
        let agreement = self.law.agreement();
        for column in self.bits.chunks_exact_mut(self.stride).take(self.law.signal) {
            column[..self.blocks.m.div_ceil(64)].fill_with(|| {
                (0..64).fold(0, |word, _| word << 1 | u64::from(stream.random_bool(agreement)))
            });
        }

        vectorised(
            #[inline(always)]
            || {
                for (rows, features) in self.blocks.iter() {
                    for j in features {
                        let count = ones(&self.bits[j * self.stride..], &rows);
                        sums[j] = 2.0 * f64::from(count) - rows.len() as f64;
                    }
                }
            },
        );
    }

    fn score(&mut self, _: &[f64], weights: &[i8], _: &mut Stream) -> Score {
        let ballot = |(j, weight)| (j * self.stride, if weight < 0.0 { u64::MAX } else { 0 });
        self.ballots.clear();
        self.ballots.extend(voters(weights).map(ballot));

        vectorised(
            #[inline(always)]
            || {
                for offset in (0..self.stride).step_by(LANES) {
                    self.tally(offset);
                }
            },
        );

        let accuracy = |rows: &Range<usize>| {
            f64::from(2 * ones(&self.right, rows) + ones(&self.tied, rows))
                / (2 * rows.len()) as f64
        };
        Score { overall: accuracy(&(0..self.blocks.m)), last: accuracy(&self.blocks.last) }
    }

    fn row(&self, _: &[f64], row: usize, _: &mut Stream, products: &mut [f64]) {
        self.blocks.features_at(row).for_each(|j| products[j] = self.product(row, j));
    }
}
