//! Many small positive definite systems, one in each SIMD lane.

use pulp::{Arch, Simd, WithSimd};

use crate::{Matrix, NotPositiveDefinite, solve_positive_definite};

/// With more unknowns than this, a system fills the registers by itself.
const MOST_IN_LANES: usize = 48;
/// The rows of a register tile, which is two columns wide.
const TILE: usize = 4;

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
        let is_small = |system: &Matrix| unknowns(system) <= MOST_IN_LANES;
        for group in self.systems.chunks_mut(lanes) {
            let small = || group.iter().filter(|system| is_small(system));
            let Some(size) = small().map(unknowns).max() else { continue };
            // Column by column, with the right-hand side in row `size` and room for a last tile.
            let size = size.next_multiple_of(2);
            let height = size + TILE;
            let place = |i: usize, j: usize| (j * height + i) * lanes;
            // Smaller systems are padded with the identity, which adds only exact zeros.
            self.buffer.clear();
            self.buffer.resize(size * height * lanes, 0.0);
            let entries = self.buffer.as_mut_slice();
            (0..size).for_each(|j| entries[place(j, j)..][..lanes].fill(1.0));
            for (lane, system) in small().enumerate() {
                let last = unknowns(system);
                for i in 0..=last {
                    let (row, length) = if i < last { (i, i + 1) } else { (size, last) };
                    for (j, &entry) in system.row(i)[..length].iter().enumerate() {
                        entries[place(row, j) + lane] = entry;
                    }
                }
            }

            let (registers, _) = S::as_mut_simd_f64s(entries);
            eliminate(simd, registers, size);
            substitute_back(simd, registers, size);

            if !(0..size).flat_map(|j| &entries[place(j, j)..][..lanes]).all(|x| x.is_finite()) {
                return Err(NotPositiveDefinite);
            }
            for (lane, system) in group.iter_mut().filter(|system| is_small(system)).enumerate() {
                let last = unknowns(system);
                for (j, entry) in system.row_mut(last)[..last].iter_mut().enumerate() {
                    *entry = entries[place(size, j) + lane];
                }
            }
        }
        Ok(())
    }
}

/// Leaves the Cholesky factor with its diagonal inverted, and the forward solution below it.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, entries: &mut [S::f64s], size: usize) {
    let height = size + TILE;
    let one = simd.splat_f64s(1.0);
    for j in (0..size).step_by(2) {
        let (earlier, later) = entries.split_at_mut(j * height);
        let (left, right) = later[..2 * height].split_at_mut(height);
        let (mut left_scale, mut right_scale, mut link) = (one, one, one);
        for top in (j..=size).step_by(TILE) {
            let (left, right) = (&mut left[top..][..TILE], &mut right[top..][..TILE]);
            let mut rest: [_; TILE] = std::array::from_fn(|i| [left[i], right[i]]);
            for k in 0..j {
                let across = &earlier[k * height + j..][..2];
                for (rest, &entry) in rest.iter_mut().zip(&earlier[k * height + top..][..TILE]) {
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
        (left[j], right[j + 1]) = (left_scale, right_scale);
    }
}

#[inline(always)]
fn substitute_back<S: Simd>(simd: S, entries: &mut [S::f64s], size: usize) {
    let height = size + TILE;
    let mut solution = [simd.splat_f64s(0.0); MOST_IN_LANES];
    for j in (0..size).rev() {
        let column = &mut entries[j * height..][..=size];
        let mut rest = column[size];
        // The newest unknown comes last, so that the rest of the sum need not wait for it.
        for i in (j + 1..size).rev() {
            rest = simd.negate_mul_add_e_f64s(column[i], solution[i], rest);
        }
        solution[j] = simd.mul_f64s(rest, column[j]);
        column[size] = solution[j];
    }
}
