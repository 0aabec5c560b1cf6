//! Kernels on slices.

use pulp::{Arch, Simd};

/// How many partial results a reduction keeps, so that the compiler can hold them in registers.
pub const LANES: usize = 8;

/// Runs `work` compiled for the widest SIMD of this CPU.
///
/// Mark the closure, and all that it calls, `#[inline(always)]`: only inlined code gains.
#[inline(always)]
pub fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// The larger number, in one instruction: unlike `f64::max` it does not look for NaN.
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The smaller number; see [`greater`].
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The nearest number in [-1, 1].
#[inline(always)]
pub fn clip(value: f64) -> f64 {
    lesser(greater(value, -1.0), 1.0)
}

/// Folds `term` over two slices with `join`, whose neutral element is 0.
#[inline(always)]
fn reduce(
    a: &[f64],
    b: &[f64],
    term: impl Fn(f64, f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    assert_eq!(a.len(), b.len());
    let (a_blocks, a_rest) = a.as_chunks::<16>();
    let (b_blocks, b_rest) = b.as_chunks::<16>();
    let rest = (a_rest.iter().zip(b_rest)).fold(0.0, |total, (&x, &y)| join(total, term(x, y)));
    if a_blocks.is_empty() {
        return rest;
    }

    let partial = vectorised(
        #[inline(always)]
        || {
            let mut partial = [0.0; 16];
            for (x, y) in a_blocks.iter().zip(b_blocks) {
                for lane in 0..16 {
                    partial[lane] = join(partial[lane], term(x[lane], y[lane]));
                }
            }
            partial
        },
    );

    let quarter =
        |k: usize| join(join(partial[k], partial[k + 4]), join(partial[k + 8], partial[k + 12]));
    join(join(join(quarter(0), quarter(2)), join(quarter(1), quarter(3))), rest)
}

/// The inner product.
#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    reduce(a, b, |x, y| x * y, |x, y| x + y)
}

/// The sum of the entries.
pub fn sum(a: &[f64]) -> f64 {
    reduce(a, a, |x, _| x, |x, y| x + y)
}

/// The largest absolute value, or 0 for no entries.
pub fn max_abs(a: &[f64]) -> f64 {
    reduce(a, a, |x, _| x.abs(), greater)
}

/// The Euclidean norm.
pub fn norm(a: &[f64]) -> f64 {
    dot(a, a).sqrt()
}

/// Adds `factor · source` to `target`.
#[inline]
pub fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    assert_eq!(target.len(), source.len());
    vectorised(
        #[inline(always)]
        || target.iter_mut().zip(source).for_each(|(t, s)| *t += factor * s),
    );
}

/// Adds `factor` times two registers to one row of a tile.
#[inline(always)]
pub(crate) fn add_multiple<S: Simd>(
    simd: S,
    sums: &mut [S::f64s; 2],
    factor: f64,
    terms: &[S::f64s],
) {
    let factor = simd.splat_f64s(factor);
    sums[0] = simd.mul_add_e_f64s(factor, terms[0], sums[0]);
    sums[1] = simd.mul_add_e_f64s(factor, terms[1], sums[1]);
}
