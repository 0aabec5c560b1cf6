//! Many short lists sorted at once, one in each SIMD lane, by a fixed network of minima and maxima.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// One entry of each of 16 lists. It is aligned, so that no load straddles two cache lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f64; Lanes::WIDTH]);

impl Lanes {
    /// The number of lists.
    pub const WIDTH: usize = 16;

    /// One block of a matrix's row.
    #[inline(always)]
    pub fn of(matrix: &Matrix, row: usize, block: usize) -> Self {
        Self(matrix.padded_row(row).as_chunks().0[block])
    }

    /// `join` in each lane.
    #[inline(always)]
    pub fn with(mut self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..Self::WIDTH {
            self.0[lane] = join(self.0[lane], other.0[lane]);
        }
        self
    }
}

/// How many entries of a list are held in registers as one.
const RUN: usize = 4;
/// The comparators that sort a run, and those that merge two sorted runs (Knuth, §5.3.4).
const SORT: [(usize, usize); 5] = [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)];
const MERGE: [(usize, usize); 9] =
    [(0, 4), (1, 5), (2, 6), (3, 7), (2, 4), (3, 5), (1, 2), (3, 4), (5, 6)];

/// Batcher's merge exchange sort (Knuth, Algorithm 5.2.2M) on sorted runs, where a comparator
/// merges two runs and splits them again. That takes half the stores of single entries.
#[derive(Debug, Default)]
pub struct SortingNetwork {
    length: usize,
    comparators: Vec<(u32, u32)>,
}

impl SortingNetwork {
    /// How many comparisons sort lists of `count` entries.
    pub fn comparisons(&mut self, count: usize) -> usize {
        self.lay_out(count.div_ceil(RUN));
        SORT.len() * self.length + MERGE.len() * self.comparators.len()
    }

    /// Puts the list in each lane in rising order.
    pub fn sort(&mut self, lists: &mut Vec<Lanes>) {
        let count = lists.len();
        lists.resize(count.next_multiple_of(RUN), Lanes([f64::INFINITY; Lanes::WIDTH]));
        let (runs, _) = lists.as_chunks_mut();
        self.lay_out(runs.len());
        Arch::new().dispatch(Exchanges { comparators: &self.comparators, runs });
        lists.truncate(count);
    }

    fn lay_out(&mut self, length: usize) {
        if self.length == length {
            return;
        }

        self.length = length;
        self.comparators.clear();
        let top = length.next_power_of_two() / 2;
        let mut p = top;

        while p > 0 {
            let mut q = top;
            let mut r = 0;
            let mut d = p;
            loop {
                let firsts = (0..length - d).filter(|i| i & p == r);
                self.comparators.extend(firsts.map(|i| (i as u32, (i + d) as u32)));
                if q == p {
                    break;
                }
                d = q - p;
                q /= 2;
                r = p;
            }
            p /= 2;
        }
    }
}

struct Exchanges<'a> {
    comparators: &'a [(u32, u32)],
    runs: &'a mut [[Lanes; RUN]],
}

impl WithSimd for Exchanges<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        for run in self.runs.iter_mut() {
            exchange(simd, run.each_mut(), SORT);
        }
        for &(i, j) in self.comparators {
            let (earlier, later) = self.runs.split_at_mut(j as usize);
            let [a, b, c, d] = &mut earlier[i as usize];
            let [e, f, g, h] = &mut later[0];
            exchange(simd, [a, b, c, d, e, f, g, h], MERGE);
        }
    }
}

/// Applies the comparators in registers. Written with comparisons, this would compile to masked
/// stores, which some CPUs are slow at.
#[inline(always)]
fn exchange<S: Simd, const ENTRIES: usize, const COUNT: usize>(
    simd: S,
    entries: [&mut Lanes; ENTRIES],
    comparators: [(usize, usize); COUNT],
) {
    for part in 0..Lanes::WIDTH / S::F64_LANES {
        let mut held = [simd.splat_f64s(0.0); ENTRIES];
        for i in 0..ENTRIES {
            held[i] = S::as_simd_f64s(&entries[i].0).0[part];
        }
        for (i, j) in comparators {
            (held[i], held[j]) = (simd.min_f64s(held[i], held[j]), simd.max_f64s(held[i], held[j]));
        }
        for i in 0..ENTRIES {
            S::as_mut_simd_f64s(&mut entries[i].0).0[part] = held[i];
        }
    }
}
