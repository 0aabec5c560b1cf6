//! The probability of some counts, in a time that does not grow with them.
//!
//! It takes Loader's saddle-point form. A sum of the logarithms of factorials would lose seven
//! digits at a million points.

use std::f64::consts::TAU;

use stabilab_sampler::{Run, for_each_multiset};

/// From here on, four terms of Stirling's series are exact to rounding.
const LEAST_FOR_SERIES: u32 = 30;

/// ln of the probability that independent draws of rows with these weights give these counts.
pub(crate) fn ln_probability(runs: &[Run], weights: &[f64]) -> f64 {
    let m: u32 = runs.iter().map(|&(_, count)| count).sum();
    let count_of = |row: usize| runs.iter().find(|run| run.0.index() == row).map_or(0, |run| run.1);
    let of_row = |(row, weight): (usize, &f64)| {
        let count = count_of(row);
        beyond_the_power(count) + deviance(f64::from(count), f64::from(m) * weight)
    };
    beyond_the_power(m) - weights.iter().enumerate().map(of_row).sum::<f64>()
}

/// The same of each multiset of `m` rows, in the order in which they are listed.
pub(crate) fn ln_probabilities(weights: &[f64], m: usize) -> Vec<f64> {
    let mut all = Vec::new();
    for_each_multiset(weights.len(), m, |runs| all.push(ln_probability(runs, weights)));
    all
}

/// ln n! − (n·ln n − n).
fn beyond_the_power(n: u32) -> f64 {
    let x = f64::from(n);
    if n < LEAST_FOR_SERIES {
        return (1..=n).map(|factor| f64::from(factor) / x).product::<f64>().ln() + x;
    }
    let square = x * x;
    let series =
        1.0 / 12.0 - (1.0 / 360.0 - (1.0 / 1260.0 - 1.0 / 1680.0 / square) / square) / square;
    0.5 * (TAU * x).ln() + series / x
}

/// count·ln(count/expected) − (count − expected).
fn deviance(count: f64, expected: f64) -> f64 {
    let surplus = count - expected;
    if count == 0.0 { expected } else { count * (surplus / expected).ln_1p() - surplus }
}
