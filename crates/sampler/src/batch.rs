//! Batches of related samples.

use rand::Rng;

use crate::{Row, Stream};

/// The replacement of one point of a sample, in place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swap {
    /// The position in the sample, counted from 0.
    pub position: usize,
    /// The row that goes there.
    pub replacement: Row,
}

/// Sign vectors σ ∈ {−1, +1}^m.
#[derive(Clone, Debug, Default)]
pub struct Signs {
    negative: Vec<bool>,
    m: usize,
}

/// The bits of each byte, from the lowest.
static BITS: [[bool; 8]; 256] = {
    let mut bits = [[false; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        bits[index / 8][index % 8] = (index / 8) >> (index % 8) & 1 == 1;
        index += 1;
    }
    bits
};

impl Signs {
    /// Becomes `count` uniform vectors of length `m`.
    pub fn draw(&mut self, count: usize, m: usize, stream: &mut Stream) {
        self.m = m;
        self.negative.resize(count * m, false);
        for block in self.negative.chunks_mut(64) {
            let bits = stream.next_u64().to_le_bytes().map(|byte| BITS[usize::from(byte)]);
            block.copy_from_slice(&bits.as_flattened()[..block.len()]);
        }
    }

    /// Becomes the vectors of `whole` at these positions alone.
    pub fn select(&mut self, whole: &Self, positions: &[usize]) {
        self.m = positions.len();
        self.negative.clear();
        for negative in (0..whole.count()).map(|vector| whole.negative(vector)) {
            self.negative.extend(positions.iter().map(|&position| negative[position]));
        }
    }

    /// The number of vectors.
    pub fn count(&self) -> usize {
        self.negative.len().checked_div(self.m).unwrap_or(0)
    }

    /// For one vector, whether σ_i = −1 at each position.
    #[inline]
    pub fn negative(&self, vector: usize) -> &[bool] {
        &self.negative[vector * self.m..][..self.m]
    }
}

/// Samples of any sizes, stored end to end.
#[derive(Clone, Debug, Default)]
pub struct SampleList {
    rows: Vec<Row>,
    ends: Vec<usize>,
}

impl SampleList {
    /// Removes every sample and keeps the allocation.
    pub fn clear(&mut self) {
        self.rows.clear();
        self.ends.clear();
    }

    /// Appends one sample.
    pub fn push(&mut self, sample: impl IntoIterator<Item = Row>) {
        self.rows.extend(sample);
        self.ends.push(self.rows.len());
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// One sample.
    #[inline]
    pub fn get(&self, index: usize) -> &[Row] {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.rows[start..self.ends[index]]
    }
}

/// Several non-empty samples, with the relation between them that a fast path can use.
///
/// A fast path must agree to rounding with the same samples [`Listed`](Self::Listed).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Batch<'a> {
    /// Unrelated samples.
    Listed(&'a SampleList),
    /// `sample` itself, then `sample` after each one of the swaps. The result for a member must
    /// not depend, even in its last bit, on which other swaps are listed.
    Neighbours {
        /// S.
        sample: &'a [Row],
        /// Each applies to S alone.
        swaps: &'a [Swap],
    },
    /// S_{T,σ} of Definition 5 for each sign vector: T_i where σ_i = −1, and S_i elsewhere.
    Mixed {
        /// S.
        sample: &'a [Row],
        /// T.
        ghost: &'a [Row],
        /// The vectors σ.
        signs: &'a Signs,
    },
}

impl<'a> Batch<'a> {
    /// One sample alone.
    pub fn single(sample: &'a [Row]) -> Self {
        Self::Neighbours { sample, swaps: &[] }
    }

    /// The number of samples.
    pub fn count(&self) -> usize {
        match self {
            Self::Listed(list) => list.count(),
            Self::Neighbours { swaps, .. } => 1 + swaps.len(),
            Self::Mixed { signs, .. } => signs.count(),
        }
    }

    /// Writes the rows of one sample into `buffer`, and returns them.
    pub fn sample<'b>(&self, index: usize, buffer: &'b mut Vec<Row>) -> &'b [Row] {
        buffer.clear();
        match *self {
            Self::Listed(list) => buffer.extend_from_slice(list.get(index)),
            Self::Neighbours { sample, swaps } => {
                buffer.extend_from_slice(sample);
                if let Some(swap) = index.checked_sub(1).map(|swap| swaps[swap]) {
                    buffer[swap.position] = swap.replacement;
                }
            }
            Self::Mixed { sample, ghost, signs } => {
                let choices = sample.iter().zip(ghost).zip(signs.negative(index));
                buffer.extend(choices.map(|((&s, &t), &negative)| [s, t][usize::from(negative)]));
            }
        }
        buffer
    }

    /// The same samples with their relation forgotten, for the plain path.
    pub fn to_list(&self) -> SampleList {
        let mut list = SampleList::default();
        let mut buffer = Vec::new();
        for index in 0..self.count() {
            list.push(self.sample(index, &mut buffer).iter().copied());
        }
        list
    }
}
