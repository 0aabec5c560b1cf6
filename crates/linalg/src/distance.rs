//! Distances between all pairs of points.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// Sets `out[(i, j)]` to the squared distance from row `i` of `left` to column `j` of `right`.
///
/// Differences are squared and summed in index order. So equal points are at distance 0 exactly,
/// and an entry has the same bits whatever else is in the batch.
pub fn squared_distances(left: &Matrix, right: &Matrix, out: &mut Matrix) {
    assert_eq!(left.columns(), right.rows());
    out.reshape(left.rows(), right.columns());
    Arch::new().dispatch(Distances { left, right, out });
}

struct Distances<'a> {
    left: &'a Matrix,
    right: &'a Matrix,
    out: &'a mut Matrix,
}

impl WithSimd for Distances<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        const HEIGHT: usize = 3;
        // A panel of `right` stays in cache while every row of `left` passes over it.
        const PANEL: usize = 64;
        let Self { left, right, out } = self;
        let rows = left.rows();
        let columns = right.columns();
        let depth = right.rows();
        let (entries, stride) = right.raw();
        let width = 2 * S::F64_LANES;

        for first in (0..columns).step_by(PANEL) {
            for top in (0..rows).step_by(HEIGHT) {
                // A short last strip repeats its last row.
                let strip: [usize; HEIGHT] = std::array::from_fn(|i| (top + i).min(rows - 1));
                let mut points: [&[f64]; HEIGHT] = [&[]; HEIGHT];
                for i in 0..HEIGHT {
                    points[i] = &left.row(strip[i])[..depth];
                }
                for column in (first..columns.min(first + PANEL)).step_by(width) {
                    let mut sums = [[simd.splat_f64s(0.0); 2]; HEIGHT];
                    for k in 0..depth {
                        let (b, _) = S::as_simd_f64s(&entries[k * stride + column..][..width]);
                        for (sums, point) in sums.iter_mut().zip(points) {
                            let a = simd.splat_f64s(point[k]);
                            for (sum, &b) in sums.iter_mut().zip(b) {
                                let gap = simd.sub_f64s(a, b);
                                *sum = simd.mul_add_e_f64s(gap, gap, *sum);
                            }
                        }
                    }
                    for (sums, row) in sums.iter().zip(strip) {
                        let target = &mut out.padded_row_mut(row)[column..][..width];
                        S::as_mut_simd_f64s(target).0.copy_from_slice(sums);
                    }
                }
            }
        }
    }
}
