//! Finding the nearest few of many candidates.

use stabilab_linalg::{LANES, lesser, vectorised};

/// Up to this many comparisons, one SIMD pass for each key wanted beats any branching.
const MOST_RESCANNED: usize = 2048;

/// Packs a squared distance and an index into one key, which sorts by distance and then by index.
///
/// The index takes the distance's lowest bits. A key sorts alike as an integer and as a float.
#[derive(Clone, Copy)]
pub(super) struct Packing {
    index_mask: u64,
}

impl Packing {
    /// Leaves room for 2n indices whatever the batch, so that a sample is always rounded alike.
    pub fn for_sample_of(n: usize) -> Self {
        Self { index_mask: (2 * n as u64).next_power_of_two().max(1 << 18) - 1 }
    }

    #[inline(always)]
    pub fn key(self, squared_distance: f64, index: usize) -> u64 {
        (squared_distance.to_bits() + self.index_mask / 2) & !self.index_mask | index as u64
    }

    #[inline(always)]
    pub fn index(self, key: u64) -> usize {
        (key & self.index_mask) as usize
    }

    /// Overwrites each squared distance with the bits of its key.
    pub fn pack(self, distances: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || {
                for (index, distance) in distances.iter_mut().enumerate() {
                    *distance = f64::from_bits(self.key(*distance, index));
                }
            },
        );
    }
}

/// Room to select in.
#[derive(Default)]
pub(super) struct Ranking {
    minima: Vec<f64>,
    chosen: Vec<u64>,
    least: Vec<u64>,
}

impl Ranking {
    /// The least `count` keys, or all if there are fewer, in rising order.
    pub fn least(&mut self, keys: &[f64], count: usize) -> &[u64] {
        let count = count.min(keys.len());
        self.least.clear();
        if count * keys.len() <= MOST_RESCANNED {
            self.rescan(keys, count);
            return &self.least;
        }

        // This many groups balance the two stages of `shortlist`.
        let groups = ((count * keys.len()).isqrt() / 2).next_multiple_of(LANES);
        if count < groups && 2 * groups <= keys.len() {
            self.shortlist(keys, count, groups);
        } else {
            self.least.extend(keys.iter().map(|key| key.to_bits()));
        }

        if self.least.len() > 2 * count {
            self.least.select_nth_unstable(count);
            self.least.truncate(count);
        }

        self.least.sort_unstable();
        &self.least[..count]
    }

    /// Finds each key in turn, as the least that is above the one before.
    fn rescan(&mut self, keys: &[f64], count: usize) {
        let (whole, rest) = keys.as_chunks::<LANES>();
        let mut last = [f64::INFINITY; LANES];
        last[..rest.len()].copy_from_slice(rest);

        vectorised(
            #[inline(always)]
            || {
                let mut floor = -1.0;
                for _ in 0..count {
                    let above = |key: f64| if key > floor { key } else { f64::INFINITY };
                    let mut lows = last;
                    lows.iter_mut().for_each(|low| *low = above(*low));
                    for keys in whole {
                        (0..LANES)
                            .for_each(|lane| lows[lane] = lesser(lows[lane], above(keys[lane])));
                    }
                    floor = lows.into_iter().fold(f64::INFINITY, lesser);
                    self.least.push(floor.to_bits());
                }
            },
        );
    }

    /// Lists a few keys that include the least `count`. The keys are dealt into groups, whose
    /// minima SIMD finds; only the `count` groups with the least minima need a second look.
    fn shortlist(&mut self, keys: &[f64], count: usize, groups: usize) {
        let Self { minima, chosen, least } = self;
        minima.resize(groups, 0.0);
        let (whole, rest) = keys.as_chunks::<LANES>();

        vectorised(
            #[inline(always)]
            || {
                for (block, minima) in minima.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                    let mut lows = [f64::INFINITY; LANES];
                    let mut at = block;
                    while let Some(keys) = whole.get(at) {
                        (0..LANES).for_each(|lane| lows[lane] = lesser(lows[lane], keys[lane]));
                        at += groups / LANES;
                    }
                    *minima = lows;
                }
            },
        );

        for (low, &key) in minima[whole.len() * LANES % groups..].iter_mut().zip(rest) {
            *low = lesser(*low, key);
        }

        chosen.clear();
        chosen.extend(minima.iter().map(|key| key.to_bits()));
        let (_, &mut limit, _) = chosen.select_nth_unstable(count - 1);
        let mut found = 0;
        for (group, minimum) in minima.iter().enumerate() {
            chosen[found] = group as u64;
            found += usize::from(minimum.to_bits() <= limit);
        }

        least.resize(count * keys.len().div_ceil(groups), 0);
        let mut kept = 0;
        for &group in &chosen[..count] {
            for key in keys[group as usize..].iter().step_by(groups) {
                least[kept] = key.to_bits();
                kept += usize::from(key.to_bits() <= limit);
            }
        }

        least.truncate(kept);
    }
}
