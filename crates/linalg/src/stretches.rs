//! Sums of outer products over overlapping stretches of one list, all found in one pass.
//!
//! One running sum goes down the list. A total loses it where one of its stretches begins, and
//! gains it where that ends. So rounding is in proportion to the whole list's sum, but an entry to
//! which a total's own pairs give only zeros is exactly 0.

use pulp::{Arch, Simd, WithSimd};

use crate::triangle::{Tiled, cover};
use crate::vector::add_multiple;
use crate::{Aligned, Matrix};

/// So many pairs are laid side by side, and every tile passes over them.
const BLOCK: usize = 128;

/// The beginning or the end of a stretch.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// How many pairs of the list come before it.
    pub place: usize,
    /// The index of the total that the stretch belongs to.
    pub total: usize,
    /// −1 at a beginning, and 1 at an end.
    pub sign: f64,
}

/// The reusable buffers of [`Stretches::lower_moments`].
#[derive(Default)]
pub struct Stretches {
    /// A row (x, y) for each pair.
    block: Matrix,
    /// For each tile in turn, its part of each total and then of the running sum.
    tiles: Aligned,
}

impl Stretches {
    /// Sets each total to the [`lower_moments`](crate::lower_moments) of its stretches of a list
    /// of `count` pairs. The `edges` are in the order of their places.
    pub fn lower_moments<'a>(
        &mut self,
        (count, dimension): (usize, usize),
        pair: impl Fn(usize) -> (&'a [f64], f64),
        edges: &[Edge],
        totals: &mut [Matrix],
    ) {
        let job = Pass { buffers: self, count, dimension, pair, edges, totals };
        Arch::new().dispatch(job);
    }
}

struct Pass<'a, P> {
    buffers: &'a mut Stretches,
    count: usize,
    dimension: usize,
    pair: P,
    edges: &'a [Edge],
    totals: &'a mut [Matrix],
}

impl<'a, P: Fn(usize) -> (&'a [f64], f64)> WithSimd for Pass<'_, P> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { buffers: Stretches { block, tiles }, count, dimension, pair, mut edges, totals } =
            self;
        let side = dimension + 1;
        let width = 2 * S::F64_LANES;
        let entries: usize = (0..dimension).step_by(width).map(|top| (side - top) * width).sum();
        tiles.make_room(entries * (totals.len() + 1));
        let tiles = tiles.part_mut(0, entries * (totals.len() + 1));
        tiles.fill(0.0);
        totals.iter_mut().for_each(|total| total.reshape(side, side));

        for first in (0..count.max(1)).step_by(BLOCK) {
            let end = count.min(first + BLOCK);
            block.reshape(end - first, side);
            for place in first..end {
                let (x, y) = pair(place);
                let row = block.row_mut(place - first);
                row[..dimension].copy_from_slice(x);
                row[dimension] = y;
            }
            let (own, later) = edges.split_at(edges.partition_point(|edge| edge.place <= end));
            let is_last = end == count;
            let job = &mut Block { pairs: block, first, is_last, edges: own, tiles, totals };
            cover(simd, side, dimension, job);
            edges = later;
        }
    }
}

struct Block<'a> {
    pairs: &'a Matrix,
    /// The place of its first pair.
    first: usize,
    is_last: bool,
    edges: &'a [Edge],
    /// Those that are still to do.
    tiles: &'a mut [f64],
    totals: &'a mut [Matrix],
}

impl Tiled for Block<'_> {
    #[inline(always)]
    fn tile<S: Simd, const HEIGHT: usize>(&mut self, simd: S, top: usize, column: usize) {
        let width = 2 * S::F64_LANES;
        let running = self.totals.len();
        let (own, later) =
            std::mem::take(&mut self.tiles).split_at_mut((running + 1) * HEIGHT * width);
        self.tiles = later;
        let (own, _) = S::as_mut_simd_f64s(own).0.as_chunks_mut::<2>().0.as_chunks_mut::<HEIGHT>();
        let (mut pairs, stride) = self.pairs.raw();

        // Said once, this spares the loop below its bounds checks.
        assert!(
            top < stride && top + HEIGHT <= stride && column < stride && column + width <= stride
        );
        let mut sums = own[running];
        let mut place = self.first;
        let mut edges = self.edges.iter();

        loop {
            let edge = edges.next();
            let mut before;
            (before, pairs) =
                pairs.split_at(edge.map_or(pairs.len(), |edge| (edge.place - place) * stride));
            while let Some((pair, rest)) = before.split_at_checked(stride) {
                let (terms, _) = S::as_simd_f64s(&pair[column..column + width]);
                for (i, &factor) in pair[top..top + HEIGHT].iter().enumerate() {
                    add_multiple(simd, &mut sums[i], factor, terms);
                }
                before = rest;
            }
            let Some(&edge) = edge else { break };
            let total = &mut own[edge.total];
            for (i, sums) in sums.iter().enumerate() {
                add_multiple(simd, &mut total[i], edge.sign, sums);
            }
            place = edge.place;
        }

        own[running] = sums;
        if self.is_last {
            for (total, tile) in self.totals.iter_mut().zip(own) {
                for (i, sums) in tile.iter().enumerate() {
                    let target = &mut total.padded_row_mut(top + i)[column..][..width];
                    S::as_mut_simd_f64s(target).0.copy_from_slice(sums);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::widths::{WIDTHS, run_at};

    /// Every width of register, whichever this machine has, with buffers that hold older numbers.
    #[test]
    fn totals_equal_the_plain_sums_over_their_stretches() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let buffers = &mut Stretches::default();
        let counts = [0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 2 * BLOCK, 300].into_iter().cycle();
        for (dimension, count) in (1..40).zip(counts) {
            let pairs = Matrix::from_fn(count, dimension + 1, |_, _| rng.random_range(-1.0..1.0));
            // Runs of every length, from each pair in turn to none of them.
            let chances = [0.5, 0.05, 1.0, 0.0];
            let holds = chances.map(|p| (0..count).map(|_| rng.random_bool(p)).collect::<Vec<_>>());
            let mut edges = Vec::new();
            for place in 0..=count {
                for (total, holds) in holds.iter().enumerate() {
                    let at = |place: usize| f64::from(holds.get(place) == Some(&true));
                    let sign = at(place.wrapping_sub(1)) - at(place);
                    edges.extend((sign != 0.0).then_some(Edge { place, total, sign }));
                }
            }
            for width in WIDTHS {
                let totals = &mut chances.map(|_| Matrix::from_fn(50, 50, |_, _| f64::NAN));
                let pair = |k: usize| (&pairs.row(k)[..dimension], pairs[(k, dimension)]);
                let pass = Pass { buffers, count, dimension, pair, edges: &edges, totals };
                run_at(width, pass);
                for (total, holds) in totals.iter().zip(&holds) {
                    for i in 0..=dimension {
                        for j in 0..dimension.min(i + 1) {
                            let own = (0..count).filter(|&k| holds[k]);
                            let plain: f64 = own.map(|k| pairs[(k, i)] * pairs[(k, j)]).sum();
                            assert!((total[(i, j)] - plain).abs() < 1e-12, "{dimension} {width}");
                        }
                    }
                }
            }
        }
    }
}
