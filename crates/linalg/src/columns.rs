//! Kernels on the columns of a narrow matrix, each of which has a SIMD lane to itself.
//!
//! Left to itself, the compiler would work on several rows at once instead, and gather each entry.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// The most columns of such a matrix.
pub const NARROW: usize = 16;
/// One number for each column.
pub type ByColumn = [f64; NARROW];

/// The least entry of each column.
pub fn least_of_columns(matrix: &Matrix) -> ByColumn {
    struct Least<'a>(&'a [ByColumn]);

    impl WithSimd for Least<'_> {
        type Output = ByColumn;

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> ByColumn {
            let mut least = [f64::INFINITY; NARROW];
            for row in self.0 {
                for (least, &entry) in
                    registers_mut::<S>(&mut least).iter_mut().zip(registers::<S>(row))
                {
                    *least = simd.min_f64s(*least, entry);
                }
            }
            least
        }
    }
    Arch::new().dispatch(Least(matrix.as_arrays()))
}

/// The sum of each column of `weights`, and its inner product with the same column of `values`.
pub fn weighted_sums_of_columns(weights: &Matrix, values: &Matrix) -> [ByColumn; 2] {
    struct Sums<'a>(&'a [ByColumn], &'a [ByColumn]);

    impl WithSimd for Sums<'_> {
        type Output = [ByColumn; 2];

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
            let mut sums = [0.0; NARROW];
            let mut products = [0.0; NARROW];
            for (weights, values) in self.0.iter().zip(self.1) {
                let entries = registers::<S>(weights).iter().zip(registers::<S>(values));
                let totals =
                    registers_mut::<S>(&mut sums).iter_mut().zip(registers_mut::<S>(&mut products));
                for ((sum, product), (&weight, &value)) in totals.zip(entries) {
                    *sum = simd.add_f64s(*sum, weight);
                    *product = simd.mul_add_e_f64s(weight, value, *product);
                }
            }
            [sums, products]
        }
    }
    Arch::new().dispatch(Sums(weights.as_arrays(), values.as_arrays()))
}

/// Adds each column of `terms`, times its factor, to that of `sums`.
pub fn add_scaled_columns(sums: &mut Matrix, factors: ByColumn, terms: &Matrix) {
    struct Add<'a>(&'a mut [ByColumn], ByColumn, &'a [ByColumn]);

    impl WithSimd for Add<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            for (sums, terms) in self.0.iter_mut().zip(self.2) {
                let entries = registers::<S>(&self.1).iter().zip(registers::<S>(terms));
                for (sum, (&factor, &term)) in registers_mut::<S>(sums).iter_mut().zip(entries) {
                    *sum = simd.mul_add_e_f64s(factor, term, *sum);
                }
            }
        }
    }
    Arch::new().dispatch(Add(sums.as_arrays_mut(), factors, terms.as_arrays()));
}

/// Adds an offset to each column of `matrix`, and then one to each row.
pub fn add_offsets(
    matrix: &Matrix,
    by_column: ByColumn,
    by_row: impl Fn(usize) -> f64,
    out: &mut Matrix,
) {
    struct Shift<'a, F>(&'a [ByColumn], ByColumn, F, &'a mut [ByColumn]);

    impl<F: Fn(usize) -> f64> WithSimd for Shift<'_, F> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            for (index, (row, out)) in self.0.iter().zip(self.3).enumerate() {
                let of_row = simd.splat_f64s((self.2)(index));
                let entries = registers::<S>(row).iter().zip(registers::<S>(&self.1));
                for (out, (&entry, &of_column)) in registers_mut::<S>(out).iter_mut().zip(entries) {
                    *out = simd.add_f64s(simd.add_f64s(entry, of_column), of_row);
                }
            }
        }
    }
    out.reshape(matrix.rows(), NARROW);
    Arch::new().dispatch(Shift(matrix.as_arrays(), by_column, by_row, out.as_arrays_mut()));
}

/// Replaces each entry by its row's value in `wholes`, less that entry.
pub fn subtract_from_rows(wholes: &[f64], matrix: &mut Matrix) {
    struct Subtract<'a>(&'a [f64], &'a mut [ByColumn]);

    impl WithSimd for Subtract<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            for (&whole, row) in self.0.iter().zip(self.1) {
                for entry in registers_mut::<S>(row) {
                    *entry = simd.sub_f64s(simd.splat_f64s(whole), *entry);
                }
            }
        }
    }
    Arch::new().dispatch(Subtract(wholes, matrix.as_arrays_mut()));
}

#[inline(always)]
fn registers<S: Simd>(row: &ByColumn) -> &[S::f64s] {
    S::as_simd_f64s(row).0
}

#[inline(always)]
fn registers_mut<S: Simd>(row: &mut ByColumn) -> &mut [S::f64s] {
    S::as_mut_simd_f64s(row).0
}
