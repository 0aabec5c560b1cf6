//! How the sum of a list's least entries moves when a few entries are replaced.
//!
//! Putting `new` for `old` moves the sum of the s least by min(new, t) − min(old, t), where t is
//! the sth least of the others. One replacement moves an entry by one rank at most, so c of them
//! need only the c entries on each side of the cut.

use pulp::{Arch, Simd, WithSimd};

use crate::Lanes;

/// The entries that stand near some cuts in many sorted lists, one list in each lane of each block.
#[derive(Debug, Default)]
pub struct LeastSums {
    /// How many entries lie below each cut.
    cuts: Vec<usize>,
    reach: usize,
    blocks: usize,
    /// For each block and cut, `reach` entries from each side. Infinities stand beyond a list's ends.
    windows: Vec<Lanes>,
    /// One window, after some of the replacements.
    window: Vec<Lanes>,
    shifts: Vec<Lanes>,
}

impl LeastSums {
    /// The comparisons and choices that so many replacements take, for one list and one cut.
    pub fn cost(replacements: usize) -> usize {
        replacements * (4 * replacements + 2)
    }

    /// Starts again with no lists, for up to `reach` replacements. Each cut has entries on both sides.
    pub fn reset(&mut self, cuts: impl Iterator<Item = usize>, reach: usize) {
        self.cuts.clear();
        self.cuts.extend(cuts);
        self.windows.clear();
        self.reach = reach;
        self.blocks = 0;
    }

    /// Adds a block of lists, each in rising order.
    pub fn push(&mut self, sorted: &[Lanes]) {
        let Self { cuts, reach, windows, .. } = self;
        let beyond = |side: &[Lanes], end: f64| {
            std::iter::repeat_n(Lanes([end; Lanes::WIDTH]), reach.saturating_sub(side.len()))
        };
        for (below, above) in cuts.iter().map(|&cut| sorted.split_at(cut)) {
            windows.extend(beyond(below, f64::NEG_INFINITY));
            windows.extend_from_slice(&below[below.len().saturating_sub(*reach)..]);
            windows.extend_from_slice(&above[..above.len().min(*reach)]);
            windows.extend(beyond(above, f64::INFINITY));
        }
        self.blocks += 1;
    }

    /// Tells `each` block how far `count` replacements move the sum of a whole list, and then the sum
    /// below each cut. The lists stay as they are.
    ///
    /// `rows(i)` are the old and the new entries of the ith replacement, padded to whole blocks. Mark
    /// both closures `#[inline(always)]`.
    pub fn for_each_shift<'a>(
        &mut self,
        count: usize,
        rows: impl Fn(usize) -> [&'a [f64]; 2],
        each: impl FnMut(usize, &[Lanes]),
    ) {
        assert!(count <= self.reach);
        Arch::new().dispatch(Shifts { sums: self, count, rows, each });
    }
}

struct Shifts<'a, R, E> {
    sums: &'a mut LeastSums,
    count: usize,
    rows: R,
    each: E,
}

impl<'r, R: Fn(usize) -> [&'r [f64]; 2], E: FnMut(usize, &[Lanes])> WithSimd for Shifts<'_, R, E> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { sums, count, rows, mut each } = self;
        let LeastSums { ref cuts, reach, blocks, ref windows, ref mut window, ref mut shifts } =
            *sums;
        window.resize(2 * count, Lanes::default());
        shifts.resize(1 + cuts.len(), Lanes::default());

        for block in 0..blocks {
            let mut total = Lanes::default();
            for i in 0..count {
                let [old, new] = rows(i);
                let old = Lanes(old.as_chunks().0[block]);
                let new = Lanes(new.as_chunks().0[block]);
                total = total.with(new.with(old, |new, old| new - old), |sum, step| sum + step);
            }
            shifts[0] = total;
            for (cut, shift) in shifts[1..].iter_mut().enumerate() {
                let middle = (2 * (block * cuts.len() + cut) + 1) * reach;
                // Copied by registers: a call of `memcpy` for so few entries costs more.
                for (own, kept) in window.iter_mut().zip(&windows[middle - count..]) {
                    for part in 0..Lanes::WIDTH / S::F64_LANES {
                        S::as_mut_simd_f64s(&mut own.0).0[part] = S::as_simd_f64s(&kept.0).0[part];
                    }
                }
                let mut sum = Lanes::default();
                for i in 0..count {
                    let [old, new] = rows(i);
                    let entries = [&old.as_chunks().0[block], &new.as_chunks().0[block]];
                    replace(simd, &mut window[..2 * (count - i)], entries, &mut sum);
                }
                *shift = sum;
            }
            each(block, shifts);
        }
    }
}

/// Adds to `shift` how far one replacement moves the sum below the middle of the window. The window
/// loses its first and last rank, which are no longer known, and moves down one place.
#[inline(always)]
fn replace<S: Simd>(
    simd: S,
    window: &mut [Lanes],
    [old, new]: [&[f64; Lanes::WIDTH]; 2],
    shift: &mut Lanes,
) {
    let old = S::as_simd_f64s(old).0;
    let new = S::as_simd_f64s(new).0;
    let half = window.len() / 2;
    let mut below = Lanes::default();

    for part in 0..Lanes::WIDTH / S::F64_LANES {
        let limit = without(simd, old[part], window, half - 1, part);
        let step = simd.sub_f64s(simd.min_f64s(new[part], limit), simd.min_f64s(old[part], limit));
        let shift = &mut S::as_mut_simd_f64s(&mut shift.0).0[part];
        *shift = simd.add_f64s(*shift, step);
        S::as_mut_simd_f64s(&mut below.0).0[part] = without(simd, old[part], window, 0, part);
    }

    for place in 1..window.len() - 1 {
        for part in 0..Lanes::WIDTH / S::F64_LANES {
            let above = without(simd, old[part], window, place, part);
            let below = std::mem::replace(&mut S::as_mut_simd_f64s(&mut below.0).0[part], above);
            S::as_mut_simd_f64s(&mut window[place - 1].0).0[part] =
                simd.max_f64s(below, simd.min_f64s(new[part], above));
        }
    }
}

/// One register of what stands at a place once `old` is taken out.
#[inline(always)]
fn without<S: Simd>(simd: S, old: S::f64s, window: &[Lanes], place: usize, part: usize) -> S::f64s {
    let here = S::as_simd_f64s(&window[place].0).0[part];
    let next = S::as_simd_f64s(&window[place + 1].0).0[part];
    simd.select_f64s(simd.less_than_f64s(here, old), here, next)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::Matrix;
    use crate::widths::{WIDTHS, run_at};

    /// Every cut and every width of register. Whole numbers make ties, and keep the sums exact.
    #[test]
    fn shifts_equal_those_of_the_lists_sorted_again() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let sums = &mut LeastSums::default();
        for (length, count) in (1..12).flat_map(|length| (0..=length).map(move |c| (length, c))) {
            let mut draw = |_, _| f64::from(rng.random_range(-6..6));
            let before = Matrix::from_fn(length, 2 * Lanes::WIDTH, &mut draw);
            let entry = |i, j| if i < count { draw(i, j) } else { before[(i, j)] };
            let after = Matrix::from_fn(length, 2 * Lanes::WIDTH, entry);
            let sorted = |lists: &Matrix, block: usize, lane: usize| {
                let mut list: Vec<f64> =
                    (0..length).map(|i| Lanes::of(lists, i, block).0[lane]).collect();
                list.sort_by(f64::total_cmp);
                list
            };
            sums.reset(1..length, count + length % 3);
            for block in 0..2 {
                let rank =
                    |rank| Lanes(std::array::from_fn(|lane| sorted(&before, block, lane)[rank]));
                sums.push(&(0..length).map(rank).collect::<Vec<_>>());
            }
            for width in WIDTHS {
                let mut found = Vec::new();
                let rows = |i| [before.padded_row(i), after.padded_row(i)];
                let each = |block, shifts: &[Lanes]| found.push((block, shifts.to_vec()));
                let job = Shifts { sums, count, rows, each };
                run_at(width, job);
                let plain = |block: usize, cut: usize| {
                    let sum = |lists, lane| sorted(lists, block, lane)[..cut].iter().sum::<f64>();
                    Lanes(std::array::from_fn(|lane| sum(&after, lane) - sum(&before, lane)))
                };
                let cuts = || [length].into_iter().chain(1..length);
                let plain =
                    [0, 1].map(|block| (block, cuts().map(|cut| plain(block, cut)).collect()));
                assert_eq!(found, plain, "{length} {count} {width}");
            }
        }
    }
}
