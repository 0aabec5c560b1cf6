//! Symmetric positive definite systems.

use pulp::{Arch, Simd, WithSimd};

use crate::{Matrix, solve_factored};

/// The most columns in a panel: two of the widest registers.
const WIDEST: usize = 16;

/// A pivot was not positive: the matrix is singular to working precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotPositiveDefinite;

/// Overwrites `b` with the solution of `a · x = b`, and the lower triangle of `a`, which is all
/// that is read, with its Cholesky factor.
pub fn solve_positive_definite(a: &mut Matrix, b: &mut [f64]) -> Result<(), NotPositiveDefinite> {
    factorise(a, b.len())?;
    solve_factored(a, b);
    Ok(())
}

/// Overwrites the lower triangle of the first `size` rows of `a` with its Cholesky factor.
pub fn factorise(a: &mut Matrix, size: usize) -> Result<(), NotPositiveDefinite> {
    assert!(size <= a.rows() && size <= a.columns());
    Arch::new().dispatch(Cholesky { a, size })
}

struct Cholesky<'a> {
    a: &'a mut Matrix,
    size: usize,
}

impl WithSimd for Cholesky<'_> {
    type Output = Result<(), NotPositiveDefinite>;

    /// Finishes one panel of columns, two registers wide, at a time.
    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) -> Self::Output {
        let width = 2 * S::F64_LANES;
        let mut packed = [0.0; 64 * WIDEST];
        let deepest = packed.len() / width;
        for start in (0..self.size).step_by(width) {
            for first in (0..start).step_by(deepest) {
                let packed = &mut packed[..deepest.min(start - first) * width];
                self.subtract_earlier_columns(simd, start, first, packed);
            }
            self.finish_panel(start, width)?;
        }
        Ok(())
    }
}

impl Cholesky<'_> {
    /// Takes from the panel at `start` the part of as many columns from `first` as `packed` holds.
    #[inline(always)]
    fn subtract_earlier_columns<S: Simd>(
        &mut self,
        simd: S,
        start: usize,
        first: usize,
        packed: &mut [f64],
    ) {
        const HEIGHT: usize = 6;
        let width = 2 * S::F64_LANES;
        let depth = packed.len() / width;
        let last = self.size - 1;
        for j in 0..width {
            let row = &self.a.row(last.min(start + j))[first..][..depth];
            packed.chunks_exact_mut(width).zip(row).for_each(|(line, &entry)| line[j] = entry);
        }

        let pairs = &S::as_simd_f64s(packed).0.as_chunks::<2>().0[..depth];
        for top in (start..self.size).step_by(HEIGHT) {
            let mut rows: [&[f64]; HEIGHT] = [&[]; HEIGHT];
            for (i, row) in rows.iter_mut().enumerate() {
                *row = &self.a.row(last.min(top + i))[first..][..depth];
            }
            let mut sums = [[simd.splat_f64s(0.0); 2]; HEIGHT];
            for (k, pair) in pairs.iter().enumerate() {
                for (sums, row) in sums.iter_mut().zip(rows) {
                    let entry = simd.splat_f64s(row[k]);
                    sums[0] = simd.mul_add_e_f64s(entry, pair[0], sums[0]);
                    sums[1] = simd.mul_add_e_f64s(entry, pair[1], sums[1]);
                }
            }
            let mut terms = [[0.0; WIDEST]; HEIGHT];
            for (terms, sums) in terms.iter_mut().zip(&sums) {
                S::as_mut_simd_f64s(&mut terms[..width]).0.copy_from_slice(sums);
            }
            for (i, terms) in (top..self.size).zip(&terms) {
                let lower = &mut self.a.row_mut(i)[start..=i];
                if let Some(whole) = lower.get_mut(..width) {
                    whole.iter_mut().zip(terms).for_each(|(entry, term)| *entry -= term);
                } else {
                    lower.iter_mut().zip(terms).for_each(|(entry, term)| *entry -= term);
                }
            }
        }
    }

    /// Factorises the panel's diagonal block, and divides the rows below by it.
    #[inline(always)]
    fn finish_panel(&mut self, start: usize, width: usize) -> Result<(), NotPositiveDefinite> {
        let mut block = [[0.0; WIDEST]; WIDEST];
        let mut reciprocals = [0.0; WIDEST];
        for i in 0..width.min(self.size - start) {
            let row = &mut self.a.row_mut(start + i)[start..][..=i];
            substitute(&mut row[..i], &block, &reciprocals);
            let pivot = row[..i].iter().fold(row[i], |rest, entry| rest - entry * entry);
            row[i] = (pivot > 0.0).then(|| pivot.sqrt()).ok_or(NotPositiveDefinite)?;
            reciprocals[i] = 1.0 / row[i];
            block[i][..i].copy_from_slice(&row[..i]);
        }

        for i in start + width..self.size {
            substitute(&mut self.a.row_mut(i)[start..][..width], &block, &reciprocals);
        }
        Ok(())
    }
}

#[inline(always)]
fn substitute(row: &mut [f64], block: &[[f64; WIDEST]; WIDEST], reciprocals: &[f64; WIDEST]) {
    for j in 0..row.len() {
        let rest = (0..j).fold(row[j], |rest, k| rest - row[k] * block[j][k]);
        row[j] = rest * reciprocals[j];
    }
}
