//! Many small positive definite systems, one in each SIMD lane.

use pulp::{Arch, Simd, WithSimd};

use crate::{LANES, Matrix, NotPositiveDefinite, solve_positive_definite};

/// With more unknowns than this, a system fills the registers by itself.
pub(crate) const MOST_IN_LANES: usize = 48;
/// The rows of a register tile, which is two columns wide.
pub(crate) const TILE: usize = 4;

/// Solves each system. Its bits do not depend on the others, which may differ in size.
///
/// A system of k unknowns is the lower triangle of a square matrix of k + 1 rows, the last of which
/// starts with the right-hand side. The solution replaces that, and the rest is left unspecified.
pub fn solve_systems(
    systems: &mut [Matrix],
    buffer: &mut Vec<f64>,
) -> Result<(), NotPositiveDefinite> {
    for system in systems.iter_mut().filter(|system| unknowns(system) > MOST_IN_LANES) {
        let size = unknowns(system);
        system.row(size)[..size].clone_into(buffer);
        solve_positive_definite(system, buffer)?;
        system.row_mut(size)[..size].copy_from_slice(buffer);
    }
    Arch::new().dispatch(InLanes { systems, buffer })
}

fn unknowns(system: &Matrix) -> usize {
    system.rows() - 1
}

struct InLanes<'a> {
    systems: &'a mut [Matrix],
    buffer: &'a mut Vec<f64>,
}

impl WithSimd for InLanes<'_> {
    type Output = Result<(), NotPositiveDefinite>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let lanes = S::F64_LANES;
        for group in self.systems.chunks_mut(lanes) {
            // A lane without a small system gets one of no unknowns.
            let mut sizes = [0; LANES];
            for (size, system) in sizes.iter_mut().zip(&*group) {
                *size = if unknowns(system) <= MOST_IN_LANES { unknowns(system) } else { 0 };
            }
            let size = sizes.into_iter().fold(0, usize::max).next_multiple_of(2);
            self.buffer.resize(size * (size + TILE) * lanes, 0.0);
            interleave::<S>(group, &sizes, size, self.buffer);

            let (registers, _) = S::as_mut_simd_f64s(self.buffer);
            eliminate(simd, registers, size);
            substitute_back(simd, registers, size);

            for (j, column) in self.buffer.chunks_exact((size + TILE) * lanes).enumerate() {
                if !column[j * lanes..][..lanes].iter().all(|scale| scale.is_finite()) {
                    return Err(NotPositiveDefinite);
                }
                for (lane, (system, &own)) in group.iter_mut().zip(&sizes).enumerate() {
                    if j < own {
                        system[(own, j)] = column[size * lanes + lane];
                    }
                }
            }
        }
        Ok(())
    }
}

/// Lays out the systems column by column, with the right-hand side in row `size` and zeros for the
/// rest of a last tile. Smaller systems are padded with the identity, which adds only exact zeros.
#[inline(always)]
fn interleave<S: Simd>(group: &[Matrix], sizes: &[usize; LANES], size: usize, out: &mut [f64]) {
    let lanes = S::F64_LANES;
    let column_length = (size + TILE) * lanes;
    for i in 0..size {
        let mut rows = [&[0.0; MOST_IN_LANES][..=i]; LANES];
        for lane in (0..lanes).filter(|&lane| i < sizes[lane]) {
            rows[lane] = &group[lane].row(i)[..=i];
        }
        for j in 0..i + 1 {
            let entries = &mut out[j * column_length + i * lanes..][..lanes];
            entries.iter_mut().zip(rows).for_each(|(entry, row)| *entry = row[j]);
        }
    }

    for (j, column) in out.chunks_exact_mut(column_length).enumerate() {
        // A pair of columns is worked on from the same row, so the second needs one entry more.
        column[(j & !1) * lanes..j * lanes].fill(0.0);
        column[size * lanes..][..TILE * lanes].fill(0.0);
        for (lane, &own) in sizes[..lanes].iter().enumerate() {
            if j < own {
                column[size * lanes + lane] = group[lane][(own, j)];
            } else {
                column[j * lanes + lane] = 1.0;
            }
        }
    }
}

/// Leaves the Cholesky factor with its diagonal inverted, and the forward solution below it.
#[inline(always)]
pub(crate) fn eliminate<S: Simd>(simd: S, entries: &mut [S::f64s], size: usize) {
    let height = size + TILE;
    let one = simd.splat_f64s(1.0);
    for j in (0..size).step_by(2) {
        let (earlier, later) = entries.split_at_mut(j * height);
        let (left, right) = later[..2 * height].split_at_mut(height);
        let mut left_scale = one;
        let mut right_scale = one;
        let mut link = one;
        for top in (j..=size).step_by(TILE) {
            let left = &mut left[top..][..TILE];
            let right = &mut right[top..][..TILE];
            let mut rest: [_; TILE] = std::array::from_fn(|i| [left[i], right[i]]);
            let mut columns = &*earlier;
            while let Some((column, later)) = columns.split_at_checked(height) {
                let across = &column[j..][..2];
                columns = later;
                for (rest, &entry) in rest.iter_mut().zip(&column[top..][..TILE]) {
                    rest[0] = simd.negate_mul_add_e_f64s(entry, across[0], rest[0]);
                    rest[1] = simd.negate_mul_add_e_f64s(entry, across[1], rest[1]);
                }
            }
            if top == j {
                left_scale = simd.div_f64s(one, simd.sqrt_f64s(rest[0][0]));
                link = simd.mul_f64s(rest[1][0], left_scale);
                let pivot = simd.negate_mul_add_e_f64s(link, link, rest[1][1]);
                right_scale = simd.div_f64s(one, simd.sqrt_f64s(pivot));
            }
            for i in 0..TILE {
                left[i] = simd.mul_f64s(rest[i][0], left_scale);
                let unscaled = simd.negate_mul_add_e_f64s(left[i], link, rest[i][1]);
                right[i] = simd.mul_f64s(unscaled, right_scale);
            }
        }
        left[j] = left_scale;
        right[j + 1] = right_scale;
    }
}

#[inline(always)]
pub(crate) fn substitute_back<S: Simd>(simd: S, entries: &mut [S::f64s], size: usize) {
    let height = size + TILE;
    let mut solution = [simd.splat_f64s(0.0); MOST_IN_LANES];

    // Two columns at a time, so that one sum moves while the other waits.
    for pair in (0..size / 2).rev() {
        let j = 2 * pair;
        let (left, right) = entries[j * height..].split_at_mut(height);
        let left = &mut left[..=size];
        let right = &mut right[..=size];
        let solution = &mut solution[..size];
        let mut rest = [left[size], right[size]];
        // The newest unknown comes last, so that the rest of the sum need not wait for it.
        for i in (j + 2..size).rev() {
            rest[0] = simd.negate_mul_add_e_f64s(left[i], solution[i], rest[0]);
            rest[1] = simd.negate_mul_add_e_f64s(right[i], solution[i], rest[1]);
        }
        solution[j + 1] = simd.mul_f64s(rest[1], right[j + 1]);
        rest[0] = simd.negate_mul_add_e_f64s(left[j + 1], solution[j + 1], rest[0]);
        solution[j] = simd.mul_f64s(rest[0], left[j]);
        left[size] = solution[j];
        right[size] = solution[j + 1];
    }
}
