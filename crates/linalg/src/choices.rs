//! Small systems that each choose one of every pair of unknowns of a larger one.

use pulp::{Arch, Simd, WithSimd};

use crate::systems::{MOST_IN_LANES, TILE, eliminate, substitute_back};
use crate::{Aligned, Matrix, NotPositiveDefinite};

/// The most pairs that [`solve_choices`] takes.
pub const MOST_PAIRS: usize = MOST_IN_LANES;

/// Solves a part of one system for each row of `solutions`, side by side in SIMD lanes.
///
/// The system is the lower triangle of `matrix`, with the right-hand side `right`. Of the unknowns
/// 2i and 2i + 1, a row takes the second if `takes_second(row)[i]`. The other is set to 0, and its
/// equation is left out.
pub fn solve_choices<'a>(
    (matrix, right): (&Matrix, &[f64]),
    takes_second: impl Fn(usize) -> &'a [bool],
    solutions: &mut Matrix,
    buffer: &mut Aligned,
) -> Result<(), NotPositiveDefinite> {
    assert!(right.len() <= 2 * MOST_PAIRS && solutions.columns() == right.len());
    Arch::new().dispatch(Choices { matrix, right, takes_second, solutions, buffer })
}

struct Choices<'a, F> {
    matrix: &'a Matrix,
    right: &'a [f64],
    takes_second: F,
    solutions: &'a mut Matrix,
    buffer: &'a mut Aligned,
}

impl<'c, F: Fn(usize) -> &'c [bool]> WithSimd for Choices<'_, F> {
    type Output = Result<(), NotPositiveDefinite>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Self { matrix, right, takes_second, solutions, buffer } = self;
        let lanes = S::F64_LANES;
        let n = right.len() / 2;
        let count = solutions.rows();
        let size = n.next_multiple_of(2);
        let height = size + TILE;
        buffer.make_room((size * height + n) * lanes);
        let (flags, entries) =
            buffer.part_mut(0, (size * height + n) * lanes).split_at_mut(n * lanes);
        let zero = simd.splat_f64s(0.0);
        let one = simd.splat_f64s(1.0);
        for first in (0..count).step_by(lanes) {
            for lane in 0..lanes {
                // Spare lanes repeat the last row.
                let choices = &takes_second((first + lane).min(count - 1))[..n];
                for (flags, &choice) in flags.chunks_exact_mut(lanes).zip(choices) {
                    flags[lane] = f64::from(choice);
                }
            }
            let mut masks = [simd.less_than_f64s(zero, zero); MOST_PAIRS];
            for (mask, &flags) in masks.iter_mut().zip(S::as_simd_f64s(flags).0) {
                *mask = simd.less_than_f64s(zero, flags);
            }

            let (registers, _) = S::as_mut_simd_f64s(entries);
            for (j, column) in registers.chunks_exact_mut(height).enumerate() {
                // As in `solve_systems`, an odd size is padded with the identity.
                column[j & !1] = zero;
                column[size - 1] = if j < n { zero } else { one };
                column[size..][..TILE].fill(zero);
                if let Some(&pair) = right.as_chunks().0.get(j) {
                    column[size] = chosen(simd, masks[j], pair);
                }
            }
            for (i, &own) in masks[..n].iter().enumerate() {
                let (upper, _) = matrix.row(2 * i).as_chunks();
                let (lower, _) = matrix.row(2 * i + 1).as_chunks();
                let upper = &upper[..=i];
                let lower = &lower[..=i];
                let others = &masks[..=i];
                for j in 0..others.len() {
                    let upper = chosen(simd, others[j], upper[j]);
                    let lower = chosen(simd, others[j], lower[j]);
                    registers[j * height + i] = simd.select_f64s(own, lower, upper);
                }
            }
            eliminate(simd, registers, size);
            substitute_back(simd, registers, size);

            for (lane, row) in (first..count.min(first + lanes)).enumerate() {
                let pairs = solutions.row_mut(row).as_chunks_mut().0.iter_mut();
                for (j, (pair, &choice)) in pairs.zip(takes_second(row)).enumerate() {
                    if !entries[(j * height + j) * lanes + lane].is_finite() {
                        return Err(NotPositiveDefinite);
                    }
                    *pair = [0.0; 2];
                    pair[usize::from(choice)] = entries[(j * height + size) * lanes + lane];
                }
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn chosen<S: Simd>(simd: S, takes_second: S::m64s, [first, second]: [f64; 2]) -> S::f64s {
    simd.select_f64s(takes_second, simd.splat_f64s(second), simd.splat_f64s(first))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::widths::{WIDTHS, run_at};
    use crate::{dot, solve_positive_definite};

    /// Every width of register, whichever this machine has, with NaN above the diagonal.
    #[test]
    fn each_choice_is_solved_as_if_alone() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let buffer = &mut Aligned::default();
        for n in (1..=MOST_PAIRS).rev() {
            let count = 1 + n % 11;
            let points = Matrix::from_fn(2 * n, 7, |_, _| rng.random_range(-1.0..1.0));
            let entry = |i, j| dot(points.row(i), points.row(j)) + f64::from(i == j);
            let matrix =
                &Matrix::from_fn(2 * n, 2 * n, |i, j| if j <= i { entry(i, j) } else { f64::NAN });
            let right = &(0..2 * n).map(|_| rng.random()).collect::<Vec<f64>>()[..];
            let choices: Vec<bool> = (0..count * n).map(|_| rng.random()).collect();
            let takes_second = |row: usize| &choices[row * n..][..n];
            for width in WIDTHS {
                let solutions = &mut Matrix::from_fn(count, 2 * n, |_, _| f64::NAN);
                let job = Choices { matrix, right, takes_second, solutions, buffer };
                run_at(width, job).unwrap();
                for row in 0..count {
                    let own = |i: usize| 2 * i + usize::from(takes_second(row)[i]);
                    let mut alone = Matrix::from_fn(n, n, |i, j| entry(own(i), own(j)));
                    let mut plain: Vec<f64> = (0..n).map(|i| right[own(i)]).collect();
                    solve_positive_definite(&mut alone, &mut plain).unwrap();
                    for (i, plain) in plain.iter().enumerate() {
                        assert!((solutions[(row, own(i))] - plain).abs() < 1e-13, "{n} {width}");
                        assert_eq!(solutions[(row, own(i) ^ 1)], 0.0);
                    }
                }
            }
        }
    }

    #[test]
    fn only_a_choice_that_is_not_positive_definite_is_refused() {
        let matrix = Matrix::from_fn(2, 2, |i, j| [[1.0, 0.0], [0.0, -1.0]][i][j]);
        for choice in [[false], [true]] {
            let solutions = &mut Matrix::zeros(1, 2);
            let buffer = &mut Aligned::default();
            let outcome = solve_choices((&matrix, &[1.0; 2]), |_| &choice, solutions, buffer);
            assert_eq!(outcome.is_err(), choice[0]);
        }
    }
}
