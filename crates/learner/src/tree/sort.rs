//! Sorting a sample by each feature.

use stabilab_linalg::{Matrix, vectorised};

/// Up to this size, comparing all pairs in SIMD is quicker than sorting.
const MOST_COUNTED: usize = 96;

/// One point of the sample, in the order of one feature.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub position: u32,
    /// How many points have a lower value: equal ranks mean equal values.
    pub rank: u32,
}

/// Fills `entries` with the columns of `values` in rising order of its first row, then in that of
/// its second, and so on.
pub(super) fn sort_features(values: &Matrix, entries: &mut [Entry], keys: &mut Vec<u64>) {
    let n = values.columns();
    for (feature, sorted) in entries.chunks_exact_mut(n).enumerate() {
        if n <= MOST_COUNTED {
            sort_by_counting(values.padded_row(feature), sorted);
        } else {
            sort_by_keys(values.row(feature), sorted, keys);
        }
    }
}

fn sort_by_counting(padded_values: &[f64], sorted: &mut [Entry]) {
    const BLOCK: usize = 16;
    let values = &padded_values[..sorted.len()];
    let mut ranks = [[0_u64; BLOCK]; MOST_COUNTED / BLOCK];
    vectorised(
        #[inline(always)]
        || {
            for (ranks, block) in ranks.iter_mut().zip(padded_values.as_chunks::<BLOCK>().0) {
                let mut lower = [0; BLOCK];
                for &value in values {
                    (0..BLOCK).for_each(|lane| lower[lane] += u64::from(value < block[lane]));
                }
                *ranks = lower;
            }
        },
    );
    let mut placed = [0_u8; MOST_COUNTED];
    for (position, &rank) in ranks.as_flattened()[..sorted.len()].iter().enumerate() {
        let ties = &mut placed[rank as usize];
        sorted[rank as usize + usize::from(*ties)] =
            Entry { position: position as u32, rank: rank as u32 };
        *ties += 1;
    }
}

/// Sorts integers that hold a value's leading bits and its position, then settles the near ties.
fn sort_by_keys(values: &[f64], sorted: &mut [Entry], keys: &mut Vec<u64>) {
    let leading_bits = |value: f64| {
        let bits = (value.to_bits() >> 32) as u32;
        u64::from(if value < 0.0 { !bits } else { bits | 1 << 31 })
    };
    let value_of = |key: u64| values[key as u32 as usize];
    keys.clear();
    keys.extend(values.iter().zip(0..).map(|(&value, at)| leading_bits(value) << 32 | at));
    keys.sort_unstable();
    for close in keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|close| close.len() > 1) {
        close.sort_unstable_by(|&a, &b| value_of(a).total_cmp(&value_of(b)));
    }
    let (mut rank, mut previous) = (0, f64::NEG_INFINITY);
    for ((entry, &key), index) in sorted.iter_mut().zip(&*keys).zip(0..) {
        rank = if value_of(key) > previous { index } else { rank };
        previous = value_of(key);
        *entry = Entry { position: key as u32, rank };
    }
}
