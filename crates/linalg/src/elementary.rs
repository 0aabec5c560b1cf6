//! Elementary functions without branches or tables, so that loops over them become SIMD.
//!
//! They use no fused operations: a value has the same bits in any lane and on any CPU.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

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

/// The logarithm of a positive number that is not subnormal, to a few units in the last place.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const FRACTION_BITS: u64 = (1 << 52) - 1;
    // A float with these bits and a small whole number in its lowest is 2^52 plus that number.
    const TWO_TO_52: f64 = (1_u64 << 52) as f64;
    // The series of atanh(s)/s in s².
    const SERIES: [f64; 10] = {
        let mut terms = [0.0; 10];
        let mut k = 0;
        while k < terms.len() {
            terms[k] = 1.0 / (2 * k + 1) as f64;
            k += 1;
        }
        terms
    };

    // x is 2^exponent times a fraction from 1/√2 to √2.
    let shifted = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(TWO_TO_52.to_bits() | shifted >> 52) - (TWO_TO_52 + 1023.0);
    let fraction = f64::from_bits((shifted & FRACTION_BITS) + FRAC_1_SQRT_2.to_bits());

    let s = (fraction - 1.0) / (fraction + 1.0);
    let t = s * s;
    let t2 = t * t;
    let tail = cubic(&SERIES[2..], t, t2) + (t2 * t2) * cubic(&SERIES[6..], t, t2);
    exponent * LN_2 + 2.0 * s * (1.0 + SERIES[1] * t + t2 * tail)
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
