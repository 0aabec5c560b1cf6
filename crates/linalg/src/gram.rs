//! Sums of outer products. Only the lower triangle is computed; the rest holds no meaning.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;
use crate::triangle::{Tiled, cover};
use crate::vector::add_multiple;

/// How far beyond its end a vector may be read. What stands there has no effect.
pub const OVERHANG: usize = 16;
/// So many vectors stay in the nearest cache while every tile passes over them.
const BLOCK: usize = 48;

/// Sets the lower triangle of `out` to that of `vectorsᵀ · vectors`.
pub fn lower_gram(vectors: &Matrix, out: &mut Matrix) {
    out.reshape(vectors.columns(), vectors.columns());
    gram(vectors, false, out);
}

/// Adds the lower triangle of `vectorsᵀ · vectors` to that of `out`.
pub fn add_lower_gram(vectors: &Matrix, out: &mut Matrix) {
    assert_eq!((out.rows(), out.columns()), (vectors.columns(), vectors.columns()));
    gram(vectors, true, out);
}

fn gram(vectors: &Matrix, adds: bool, out: &mut Matrix) {
    let (entries, stride) = vectors.raw();
    let count = vectors.rows();
    for first in (0..count.max(1)).step_by(BLOCK) {
        let chosen = first..count.min(first + BLOCK);
        let adds = adds || first > 0;
        Arch::new().dispatch(Gram { entries, stride, labels: None, chosen, out, adds });
    }
}

/// Writes Σ x·xᵀ, and Σ y·x as the last row of the square `out`, over the `chosen` pairs (x, y).
/// The `features` stand end to end, with an [`OVERHANG`] after the last, and are read where they
/// lie.
pub fn lower_moments<T>(
    (features, labels): (&[f64], &[f64]),
    (chosen, index): (&[T], impl Fn(&T) -> usize + Copy),
    out: &mut Matrix,
) {
    let stride = out.rows() - 1;
    let labels = Some(labels);
    for first in (0..chosen.len().max(1)).step_by(BLOCK) {
        let chosen = chosen[first..chosen.len().min(first + BLOCK)].iter().map(index);
        let adds = first > 0;
        Arch::new().dispatch(Gram { entries: features, stride, labels, chosen, out, adds });
    }
}

struct Gram<'a, I> {
    entries: &'a [f64],
    stride: usize,
    labels: Option<&'a [f64]>,
    chosen: I,
    out: &'a mut Matrix,
    adds: bool,
}

impl<I: Iterator<Item = usize> + Clone> WithSimd for Gram<'_, I> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let size = self.out.rows();
        cover(simd, size, size - usize::from(self.labels.is_some()), &mut self);
    }
}

impl<I: Iterator<Item = usize> + Clone> Tiled for Gram<'_, I> {
    #[inline(always)]
    fn tile<S: Simd, const HEIGHT: usize>(&mut self, simd: S, top: usize, column: usize) {
        if self.labels.is_some() && top + HEIGHT == self.out.rows() {
            self.fill::<S, HEIGHT, true>(simd, top, column)
        } else {
            self.fill::<S, HEIGHT, false>(simd, top, column)
        }
    }
}

impl<I: Iterator<Item = usize> + Clone> Gram<'_, I> {
    /// Fills one tile, whose last row may be the labels'.
    #[inline(always)]
    fn fill<S: Simd, const HEIGHT: usize, const LABELLED: bool>(
        &mut self,
        simd: S,
        top: usize,
        column: usize,
    ) {
        let width = 2 * S::F64_LANES;
        let features = HEIGHT - usize::from(LABELLED);
        let mut sums = [[simd.splat_f64s(0.0); 2]; HEIGHT];

        if self.adds {
            for (i, sums) in sums.iter_mut().enumerate() {
                let earlier = &self.out.padded_row(top + i)[column..][..width];
                sums.copy_from_slice(S::as_simd_f64s(earlier).0);
            }
        }

        let entries = self.entries;
        let stride = self.stride;
        let labels = self.labels.unwrap_or(&[]);
        let reach = (top + features).max(column + width);

        for index in self.chosen.clone() {
            let vector = &entries[index * stride..][..reach];
            let across = &vector[top..][..features];
            let (b, _) = S::as_simd_f64s(&vector[column..][..width]);
            for i in 0..HEIGHT {
                let factor = if i < features { across[i] } else { labels[index] };
                add_multiple(simd, &mut sums[i], factor, b);
            }
        }

        for (i, sums) in sums.iter().enumerate() {
            let target = &mut self.out.padded_row_mut(top + i)[column..][..width];
            S::as_mut_simd_f64s(target).0.copy_from_slice(sums);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::widths::{WIDTHS, run_at};

    /// Every width of register, whichever this machine has.
    #[test]
    fn moments_equal_the_plain_sums_whatever_overhangs() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        for (size, is_labelled) in (1..75).flat_map(|size| [(size, false), (size, true)]) {
            let entry = |_, j| if j <= size { rng.random_range(-1.0..1.0) } else { f64::NAN };
            let rows = Matrix::from_fn(5, size + OVERHANG, entry);
            let labels = [0, 1, 2, 3, 4].map(|k| rows[(k, size)]);
            let (entries, stride) = rows.raw();
            let labels = is_labelled.then_some(&labels[..]);
            let side = size + usize::from(is_labelled);
            for width in WIDTHS {
                let mut out = Matrix::from_fn(side, side, |_, _| 1.0);
                let gram =
                    Gram { entries, stride, labels, chosen: 0..5, out: &mut out, adds: true };
                run_at(width, gram);
                for (i, j) in (0..side).flat_map(|i| (0..size.min(i + 1)).map(move |j| (i, j))) {
                    let plain: f64 = (0..5).map(|k| rows[(k, i)] * rows[(k, j)]).sum();
                    assert!((out[(i, j)] - 1.0 - plain).abs() < 1e-14, "{size} {width}");
                }
            }
        }
    }
}
