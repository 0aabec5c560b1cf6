//! Sums of outer products. Only the lower triangle is computed; the rest holds no meaning.

use pulp::{Arch, Simd, WithSimd};

use crate::Matrix;

/// Sets the lower triangle of `out` to that of `vectorsᵀ · vectors`.
pub fn lower_gram(vectors: &Matrix, out: &mut Matrix) {
    out.reshape(vectors.columns(), vectors.columns());
    Arch::new().dispatch(Gram { vectors, out, adds: false });
}

/// Adds the lower triangle of `vectorsᵀ · vectors` to that of `out`.
pub fn add_lower_gram(vectors: &Matrix, out: &mut Matrix) {
    assert_eq!((out.rows(), out.columns()), (vectors.columns(), vectors.columns()));
    Arch::new().dispatch(Gram { vectors, out, adds: true });
}

/// Adds the lower triangle of `source` to that of `target`.
pub fn add_lower(target: &mut Matrix, source: &Matrix) {
    assert_eq!((target.rows(), target.columns()), (source.rows(), source.columns()));
    crate::vectorised(
        #[inline(always)]
        || {
            for i in 0..source.rows() {
                let (sums, _) = target.padded_row_mut(i).as_chunks_mut::<8>();
                let (terms, _) = source.padded_row(i).as_chunks::<8>();
                for (sum, term) in sums.iter_mut().zip(&terms[..=i / 8]) {
                    *sum = std::array::from_fn(|lane| sum[lane] + term[lane]);
                }
            }
        },
    );
}

struct Gram<'a> {
    vectors: &'a Matrix,
    out: &'a mut Matrix,
    adds: bool,
}

impl WithSimd for Gram<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let size = self.out.rows();
        for column in (0..size).step_by(2 * S::F64_LANES) {
            let mut top = column;
            while top < size {
                top += match size - top {
                    1 => self.tile::<S, 1>(simd, top, column),
                    2 => self.tile::<S, 2>(simd, top, column),
                    3 => self.tile::<S, 3>(simd, top, column),
                    4 | 7 | 8 => self.tile::<S, 4>(simd, top, column),
                    5 | 9 | 10 | 13 | 14 => self.tile::<S, 5>(simd, top, column),
                    _ => self.tile::<S, 6>(simd, top, column),
                };
            }
        }
    }
}

impl Gram<'_> {
    /// Fills `HEIGHT` rows of two registers, and returns `HEIGHT`.
    #[inline(always)]
    fn tile<S: Simd, const HEIGHT: usize>(&mut self, simd: S, top: usize, column: usize) -> usize {
        let width = 2 * S::F64_LANES;
        let mut sums = [[simd.splat_f64s(0.0); 2]; HEIGHT];
        if self.adds {
            for (i, sums) in sums.iter_mut().enumerate() {
                let earlier = &self.out.padded_row(top + i)[column..][..width];
                sums.copy_from_slice(S::as_simd_f64s(earlier).0);
            }
        }
        let (mut rest, stride) = self.vectors.raw();
        while let Some((vector, later)) = rest.split_at_checked(stride) {
            let (b, _) = S::as_simd_f64s(&vector[column..][..width]);
            for (sums, &a) in sums.iter_mut().zip(&vector[top..][..HEIGHT]) {
                for (sum, &b) in sums.iter_mut().zip(b) {
                    *sum = simd.mul_add_e_f64s(simd.splat_f64s(a), b, *sum);
                }
            }
            rest = later;
        }
        for (i, sums) in sums.iter().enumerate() {
            let target = &mut self.out.padded_row_mut(top + i)[column..][..width];
            S::as_mut_simd_f64s(target).0.copy_from_slice(sums);
        }
        HEIGHT
    }
}
