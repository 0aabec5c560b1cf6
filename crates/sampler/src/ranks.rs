//! A feature's values as ranks in two bytes, so that one instruction compares many of them.

use std::ops::Range;

use stabilab_linalg::Order;

const RUN: usize = 32;

/// The rank of each value among those of its chunk.
#[derive(Clone, Debug)]
pub struct Ranks {
    /// The two bytes of each rank.
    high: Vec<i8>,
    low: Vec<i8>,
    /// The values of each chunk, in rising order.
    sorted: Vec<f64>,
    /// The last of each run of those: few enough to stay in cache during a search.
    marks: Vec<f64>,
}

/// Where a threshold falls among the ranks of one chunk.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cut {
    high: i8,
    low: i8,
}

impl Cut {
    /// The low byte is shifted, since only signed bytes compare in one instruction.
    fn after(rank: i32) -> Self {
        Self { high: (rank >> 8) as i8, low: ((rank & 255) - 128) as i8 }
    }
}

impl Ranks {
    /// The most values that are ranked together.
    pub const CHUNK: usize = 1 << 15;
    /// The memory for each value, in numbers.
    pub const NUMBERS_FOR_EACH: f64 = 1.25 + 1.0 / RUN as f64;

    pub(crate) fn of(values: &[f64]) -> Self {
        let mut high = vec![0; values.len()];
        let mut low = vec![0; values.len()];
        let mut sorted = Vec::with_capacity(values.len());
        let mut order = Order::default();

        for (chunk, start) in values.chunks(Self::CHUNK).zip((0..).step_by(Self::CHUNK)) {
            order.find(chunk);
            for (place, rank) in order.places().map(|place| start + place).zip(0..) {
                Cut { high: high[place], low: low[place] } = Cut::after(rank);
                sorted.push(values[place]);
            }
        }

        let marks = sorted.chunks_exact(RUN).map(|run| run[RUN - 1]).collect();
        Self { high, low, sorted, marks }
    }

    /// The cut at `threshold`, in the chunk that begins at `start`.
    pub fn cut(&self, start: usize, threshold: f64) -> Cut {
        let end = self.sorted.len().min(start + Self::CHUNK);
        let runs = self.marks[start / RUN..end / RUN].partition_point(|&mark| mark <= threshold);
        let run = self.sorted[start + runs * RUN..end].iter().take(RUN);
        Cut::after((runs * RUN + run.filter(|&&value| value <= threshold).count()) as i32 - 1)
    }

    /// Whether each of some values, all in the cut's chunk, is above its threshold.
    #[inline(always)]
    pub fn are_above(&self, places: Range<usize>, cut: Cut) -> impl Iterator<Item = bool> {
        let bytes = self.high[places.clone()].iter().zip(&self.low[places]);
        bytes.map(move |(&high, &low)| high > cut.high.wrapping_sub(i8::from(low > cut.low)))
    }
}
