//! Normal draws with the same bits on every platform.
//!
//! A cell's id covers its population's bits. So stored runs on generated data need exactly these
//! draws, and shards from different machines could not be merged without them.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use rand::RngExt;
use rand_distr::{Open01, StandardNormal};

use crate::Stream;

/// Where the tail of rand_distr's ziggurat starts.
const TAIL: f64 = 3.654_152_885_361_009;

/// rand_distr's standard normal draw. In the tail that comes from the system's logarithm of the last
/// uniform but one, so there it is computed again.
pub fn normal(stream: &mut Stream) -> f64 {
    let drawn: f64 = stream.sample(StandardNormal);
    if drawn.abs() < TAIL {
        return drawn;
    }
    let mut again = stream.clone();
    again.set_word_pos(stream.get_word_pos() - 4);
    (TAIL - rounded_ln(again.sample(Open01)) / TAIL).copysign(drawn)
}

/// A number as the sum of two, which has twice the digits.
type Pair = (f64, f64);

fn add(a: Pair, b: Pair) -> Pair {
    let sum = a.0 + b.0;
    let part = sum - a.0;
    let error = (a.0 - (sum - part)) + (b.0 - part) + a.1 + b.1;
    (sum + error, error - ((sum + error) - sum))
}

fn multiply(a: Pair, b: Pair) -> Pair {
    let product = a.0 * b.0;
    add((product, 0.0), (libm::fma(a.0, b.0, -product) + a.0 * b.1 + a.1 * b.0, 0.0))
}

fn divide(a: f64, b: Pair) -> Pair {
    let first = a / b.0;
    (first, add((a, 0.0), multiply((-first, 0.0), b)).0 / b.0)
}

/// ln x to the nearest number, which is what good system libraries nearly always give too.
fn rounded_ln(x: f64) -> f64 {
    const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
    let (fraction, power) = libm::frexp(x);
    let (m, power) =
        if fraction < FRAC_1_SQRT_2 { (2.0 * fraction, power - 1) } else { (fraction, power) };
    // ln m = 2·(s + s³/3 + s⁵/5 + …), where |s| is below 0.18.
    let s = divide(m - 1.0, add((m, 0.0), (1.0, 0.0)));
    let term =
        |sum, k: i32| add(multiply(sum, multiply(s, s)), divide(2.0, (f64::from(2 * k + 1), 0.0)));
    let series = (0..22).rev().fold((0.0, 0.0), term);
    add(multiply(series, s), multiply((f64::from(power), 0.0), (LN_2, LN_2_REST))).0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Purpose, stream};

    #[test]
    fn it_is_the_librarys_draw_up_to_the_last_bit() {
        let [mut own, mut theirs] = [0; 2].map(|seed| stream(seed, Purpose::Population, 0, 0));
        let pairs =
            (0..2_000_000).map(|_| (normal(&mut own), theirs.sample::<f64, _>(StandardNormal)));
        let tail: Vec<_> =
            pairs.filter(|(own, theirs)| own != theirs || own.abs() > TAIL).collect();
        assert!(tail.len() > 400 && tail.iter().all(|(own, theirs)| (own - theirs).abs() < 1e-15));
    }

    /// From Python's `decimal`, at 60 digits.
    #[test]
    fn the_logarithm_is_rounded_correctly() {
        for (x, expected) in [
            (1e-16, -36.841361487904734),
            (0.001, -6.907755278982137),
            (0.3, -1.2039728043259361),
            (0.70703125, -0.3466804132137367),
            (0.75, -0.2876820724517809),
            (0.9999999, -1.0000000494736474e-07),
        ] {
            assert_eq!(rounded_ln(x), expected);
        }
    }
}
