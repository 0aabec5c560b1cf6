//! Matrix products on register tiles.

use pulp::{Arch, Simd, WithSimd};

use crate::vector::add_multiple;
use crate::{Matrix, vectorised};

/// Sets `out` to `left · right`.
pub fn product(left: &Matrix, right: &Matrix, out: &mut Matrix) {
    assert_eq!(left.columns(), right.rows());
    out.reshape(left.rows(), right.columns());
    Arch::new().dispatch(Product::<false> { left, right, out, clips: false });
}

/// The same with each entry clipped to [-1, 1], which saves a pass. None may be NaN.
pub fn clipped_product(left: &Matrix, right: &Matrix, out: &mut Matrix) {
    assert_eq!(left.columns(), right.rows());
    out.reshape(left.rows(), right.columns());
    Arch::new().dispatch(Product::<false> { left, right, out, clips: true });
}

/// Sets `out` to `leftᵀ · right`.
pub fn transposed_product(left: &Matrix, right: &Matrix, out: &mut Matrix) {
    assert_eq!(left.rows(), right.rows());
    out.reshape(left.columns(), right.columns());
    Arch::new().dispatch(Product::<true> { left, right, out, clips: false });
}

/// Rows are combined in whole runs of so many entries, which their padding allows.
const WIDTH: usize = 16;

/// Sets `out` to `Σ weights[i] · matrix.row(i)`. Rows of weight zero cost nothing.
pub fn combine_rows(weights: &[f64], matrix: &Matrix, out: &mut Vec<f64>) {
    out.resize(matrix.columns().next_multiple_of(WIDTH), 0.0);
    combine_padded_rows(weights, matrix, out);
    out.truncate(matrix.columns());
}

fn combine_padded_rows(weights: &[f64], matrix: &Matrix, out: &mut [f64]) {
    let (entries, stride) = matrix.raw();

    vectorised(
        #[inline(always)]
        || {
            // A panel of sums stays in the nearest cache while every row passes over it.
            for (panel, first) in out.chunks_mut(64 * WIDTH).zip((0..).step_by(64 * WIDTH)) {
                panel.fill(0.0);
                let length = panel.len();
                let row = |i: usize| (weights[i], &entries[i * stride + first..][..length]);

                // Four rows share each pass over the sums, and are added in their order.
                let mut waiting = [0; 4];
                let mut count = 0;
                for i in (0..weights.len()).filter(|&i| weights[i] != 0.0) {
                    waiting[count] = i;
                    count = (count + 1) % waiting.len();
                    if count == 0 {
                        add_rows(waiting.map(row), panel);
                    }
                }
                for &i in &waiting[..count] {
                    add_rows([row(i)], panel);
                }
            }
        },
    );
}

/// Adds each of some rows, times its weight.
#[inline(always)]
fn add_rows<const COUNT: usize>(rows: [(f64, &[f64]); COUNT], sums: &mut [f64]) {
    assert!(rows.iter().all(|(_, terms)| terms.len() == sums.len()));
    for (column, sum) in sums.iter_mut().enumerate() {
        *sum = rows.iter().fold(*sum, |sum, (weight, terms)| sum + weight * terms[column]);
    }
}

struct Product<'a, const TRANSPOSED: bool> {
    left: &'a Matrix,
    right: &'a Matrix,
    out: &'a mut Matrix,
    clips: bool,
}

impl<const TRANSPOSED: bool> WithSimd for Product<'_, TRANSPOSED> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        // A panel of `right` stays in cache while every row of `left` passes over it.
        const PANEL: usize = 64;
        let rows = self.out.rows();
        let columns = self.out.columns();

        for first in (0..columns).step_by(PANEL) {
            let end = columns.min(first + PANEL);
            let pairs = first / (2 * S::F64_LANES)..end.div_ceil(2 * S::F64_LANES);
            let mut row = 0;
            while row < rows {
                row += match rows - row {
                    1 => self.strip::<S, 1>(simd, row, pairs.clone()),
                    2 => self.strip::<S, 2>(simd, row, pairs.clone()),
                    3 => self.strip::<S, 3>(simd, row, pairs.clone()),
                    4 | 7 | 8 => self.strip::<S, 4>(simd, row, pairs.clone()),
                    5 | 9 | 10 => self.strip::<S, 5>(simd, row, pairs.clone()),
                    _ => self.strip::<S, 6>(simd, row, pairs.clone()),
                };
            }
        }
    }
}

impl<const TRANSPOSED: bool> Product<'_, TRANSPOSED> {
    /// Fills `HEIGHT` rows of the output, two registers wide at a time, and returns `HEIGHT`.
    #[inline(always)]
    fn strip<S: Simd, const HEIGHT: usize>(
        &mut self,
        simd: S,
        row: usize,
        pairs: std::ops::Range<usize>,
    ) -> usize {
        let depth = self.right.rows();
        let (right, right_stride) = self.right.raw();
        let (left, left_stride) = self.left.raw();

        // Filled by a loop: `array::from_fn` hides the lengths, and leaves bounds checks below.
        let mut left_rows = [left; HEIGHT];
        if !TRANSPOSED {
            for (i, left_row) in left_rows.iter_mut().enumerate() {
                *left_row = &self.left.row(row + i)[..depth];
            }
        }

        for pair in pairs {
            let mut sums = [[simd.splat_f64s(0.0); 2]; HEIGHT];
            let offset = 2 * pair * S::F64_LANES;
            let mut rest = right;
            for k in 0..depth {
                let (entries, later) = rest.split_at(right_stride);
                let (b, _) = S::as_simd_f64s(&entries[offset..][..2 * S::F64_LANES]);
                rest = later;
                let across =
                    if TRANSPOSED { &left[k * left_stride + row..][..HEIGHT] } else { &[] };
                for i in 0..HEIGHT {
                    let factor = if TRANSPOSED { across[i] } else { left_rows[i][k] };
                    add_multiple(simd, &mut sums[i], factor, b);
                }
            }
            if self.clips {
                let least = simd.splat_f64s(-1.0);
                let most = simd.splat_f64s(1.0);
                for sum in sums.as_flattened_mut() {
                    *sum = simd.min_f64s(simd.max_f64s(*sum, least), most);
                }
            }
            for (i, sum) in sums.iter().enumerate() {
                let (out, _) = S::as_mut_simd_f64s(self.out.padded_row_mut(row + i));
                out[2 * pair..][..2].copy_from_slice(sum);
            }
        }
        HEIGHT
    }
}
