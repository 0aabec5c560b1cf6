//! Elementary functions without branches or tables, so that loops over them become SIMD.
//!
//! They use no fused operations: a value has the same bits in any lane and on any CPU.

use std::f64::consts::LOG2_E;

/// e^x for x ≤ 0, to a few units in the last place. Values below about 1e-308 become 0.
#[inline(always)]
pub fn exp_of_negative(x: f64) -> f64 {
    let (power, excess) = split_exp(x);
    power * (1.0 + excess)
}

/// The hyperbolic tangent, to a few units in the last place.
#[inline(always)]
pub fn tanh(x: f64) -> f64 {
    let (power, excess) = split_exp(-2.0 * x.abs());
    let exp_minus_one = power * excess + (power - 1.0);
    (exp_minus_one / (2.0 + exp_minus_one)).copysign(x)
}

/// 1/(1 + e^−x), to a few units in the last place.
#[inline(always)]
pub fn sigmoid(x: f64) -> f64 {
    let odds = exp_of_negative(-x.abs());
    (if x < 0.0 { odds } else { 1.0 }) / (1.0 + odds)
}

/// Writes e^x, for x ≤ 0, as `power · (1 + excess)` with a power of two.
#[inline(always)]
fn split_exp(x: f64) -> (f64, f64) {
    // Adding this rounds to an integer, and leaves it in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    // ln 2 in two parts, the first so short that its multiples are exact.
    const LN_2_HEAD: f64 = 0.693_147_180_369_123_8;
    const LN_2_TAIL: f64 = 1.908_214_929_270_587_7e-10;
    const TAYLOR: [f64; 14] = {
        let mut terms = [1.0; 14];
        let mut k = 1;
        while k < terms.len() {
            terms[k] = terms[k - 1] / k as f64;
            k += 1;
        }
        terms
    };

    // At −709 the exponent field below is 0, and so is the power.
    let x = if x < -709.0 { -709.0 } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let exponent = rounded - ROUNDER;
    let t = (x - exponent * LN_2_HEAD) - exponent * LN_2_TAIL;
    let t2 = t * t;
    let t4 = (t * t) * (t * t);
    let tail = cubic(&TAYLOR[2..], t, t2)
        + t4 * (cubic(&TAYLOR[6..], t, t2) + t4 * cubic(&TAYLOR[10..], t, t2));
    (f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52), t + t2 * tail)
}

#[inline(always)]
fn cubic(terms: &[f64], t: f64, t2: f64) -> f64 {
    (terms[0] + terms[1] * t) + t2 * (terms[2] + terms[3] * t)
}
