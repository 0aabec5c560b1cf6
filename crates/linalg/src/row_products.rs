//! Inner products of rows, which are read where they lie.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// A tile's sums, with one operand from each side, fill the sixteen registers of AVX2.
const HEIGHT: usize = 4;
const WIDTH: usize = 3;

/// Adds the lower triangle of `left · rightᵀ` to that of `out`. The rest holds no meaning.
pub fn add_lower_row_products(left: &Matrix, right: &Matrix, out: &mut Matrix) {
    assert_eq!((left.rows(), left.columns()), (right.rows(), right.columns()));
    assert_eq!((out.rows(), out.columns()), (left.rows(), left.rows()));
    Arch::new().dispatch(RowProducts { left, right, out });
}

struct RowProducts<'a> {
    left: &'a Matrix,
    right: &'a Matrix,
    out: &'a mut Matrix,
}

impl WithSimd for RowProducts<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { left, right, out } = self;
        let size = left.rows();
        let whole = left.columns() / S::F64_LANES;

        for top in (0..size).step_by(HEIGHT) {
            for first in (0..size.min(top + HEIGHT)).step_by(WIDTH) {
                // A short last tile repeats its last row.
                let nothing = <&[S::f64s]>::default();
                let mut a = [nothing; HEIGHT];
                let mut b = [nothing; WIDTH];
                for (i, a) in a.iter_mut().enumerate() {
                    *a = &S::as_simd_f64s(left.row((top + i).min(size - 1))).0[..whole];
                }
                for (j, b) in b.iter_mut().enumerate() {
                    *b = &S::as_simd_f64s(right.row((first + j).min(size - 1))).0[..whole];
                }
                let mut sums = [[simd.splat_f64s(0.0); WIDTH]; HEIGHT];
                for k in 0..whole {
                    for i in 0..HEIGHT {
                        for j in 0..WIDTH {
                            sums[i][j] = simd.mul_add_e_f64s(a[i][k], b[j][k], sums[i][j]);
                        }
                    }
                }
                let done = whole * S::F64_LANES;
                for (i, sums) in (top..size).zip(sums) {
                    for (j, sum) in (first..=i).zip(sums) {
                        let rest = left.row(i)[done..].iter().zip(&right.row(j)[done..]);
                        out[(i, j)] +=
                            rest.fold(simd.reduce_sum_f64s(sum), |total, (a, b)| total + a * b);
                    }
                }
            }
        }
    }
}

/// Sets `out[i]` to `row(i) · vector`. Each has the same bits wherever it stands.
pub fn products_with<'a>(vector: &[f64], row: impl Fn(usize) -> &'a [f64], out: &mut [f64]) {
    Arch::new().dispatch(ProductsWith { vector, row, out });
}

struct ProductsWith<'a, F> {
    vector: &'a [f64],
    row: F,
    out: &'a mut [f64],
}

impl<'r, F: Fn(usize) -> &'r [f64]> WithSimd for ProductsWith<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { vector, row, out } = self;
        let pairs = S::as_simd_f64s(vector).0.as_chunks::<2>().0;
        let count = out.len();
        let done = 2 * pairs.len() * S::F64_LANES;

        for (out, top) in out.chunks_mut(HEIGHT).zip((0..).step_by(HEIGHT)) {
            let mut rows = [vector; HEIGHT];
            let mut row_pairs = [pairs; HEIGHT];
            for i in 0..HEIGHT {
                rows[i] = &row((top + i).min(count - 1))[..vector.len()];
                row_pairs[i] = &S::as_simd_f64s(rows[i]).0.as_chunks().0[..pairs.len()];
            }
            let mut sums = [[simd.splat_f64s(0.0); 2]; HEIGHT];
            for (k, pair) in pairs.iter().enumerate() {
                for (sums, row) in sums.iter_mut().zip(row_pairs) {
                    sums[0] = simd.mul_add_e_f64s(row[k][0], pair[0], sums[0]);
                    sums[1] = simd.mul_add_e_f64s(row[k][1], pair[1], sums[1]);
                }
            }
            for i in 0..HEIGHT {
                let whole = simd.reduce_sum_f64s(simd.add_f64s(sums[i][0], sums[i][1]));
                let rest = rows[i][done..].iter().zip(&vector[done..]);
                out[i.min(out.len() - 1)] = rest.fold(whole, |total, (a, b)| total + a * b);
            }
        }
    }
}
