//! The distribution of a row.
//!
//! A label is a fair sign, and both queries and votes see a row only through its products
//! z_j = x_j·y. So the products, which are independent, stand for the row.

use std::f64::consts::SQRT_2;

use rand::{Rng, RngExt};
use rand_distr::StandardNormal;
use stabilab_sampler::Stream;
use statrs::function::erf::erfc;

use crate::binomial::{Counts, credit};

/// No normal draw is larger: the sampler's uniform numbers have 53 bits.
pub(crate) const LARGEST_NORMAL: f64 = 14.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Law {
    /// Whether a product is ±1. If not, it is normal with variance 1.
    pub(crate) signs: bool,
    /// The first `signal` products have mean `shift`, and the others 0.
    pub(crate) signal: usize,
    pub(crate) shift: f64,
}

/// Φ.
pub(crate) fn normal_cdf(x: f64) -> f64 {
    erfc(-x / SQRT_2) / 2.0
}

pub(crate) fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

/// The features with a weight, each with that weight.
pub(crate) fn voters(weights: &[i8]) -> impl Iterator<Item = (usize, f64)> {
    weights.iter().enumerate().filter(|(_, w)| **w != 0).map(|(j, &w)| (j, f64::from(w)))
}

impl Law {
    /// The true answer to the query for feature `j`.
    pub(crate) fn mean(&self, j: usize) -> f64 {
        if j < self.signal { self.shift } else { 0.0 }
    }

    /// The chance that a ±1 product with signal is +1.
    pub(crate) fn agreement(&self) -> f64 {
        (1.0 + self.shift) / 2.0
    }

    /// The largest |product| that can be drawn.
    pub(crate) fn reach(&self) -> f64 {
        if self.signs { 1.0 } else { LARGEST_NORMAL + self.shift }
    }

    /// Fills `row` with a fresh row's products.
    pub(crate) fn draw_row(&self, stream: &mut Stream, row: &mut [f64]) {
        if !self.signs {
            row.iter_mut().enumerate().for_each(|(j, z)| *z = self.mean(j) + normal(stream));
            return;
        }
        let (biased, fair) = row.split_at_mut(self.signal);
        biased.fill_with(|| if stream.random_bool(self.agreement()) { 1.0 } else { -1.0 });
        for block in fair.chunks_mut(32) {
            let bits = stream.next_u32();
            for (place, z) in block.iter_mut().enumerate() {
                *z = if bits & (1 << place) == 0 { -1.0 } else { 1.0 };
            }
        }
    }

    /// The true accuracy of a vote, exactly.
    pub(crate) fn accuracy(&self, weights: &[i8]) -> f64 {
        let count = |weight: i8| weights[..self.signal].iter().filter(|&&w| w == weight).count();
        let right = count(1);
        let wrong = count(-1);
        if right == wrong {
            return 0.5;
        }

        let all = voters(weights).count();
        if !self.signs {
            return normal_cdf(self.shift * (right as f64 - wrong as f64) / (all as f64).sqrt());
        }

        Counts::binomial(right, self.agreement())
            .plus(&Counts::binomial(wrong, 1.0 - self.agreement()))
            .plus(&Counts::binomial(all - right - wrong, 0.5))
            .majority(all)
    }

    /// The most that the predictions of two votes differ at any x, on the [0, 1] scale.
    pub(crate) fn largest_change(&self, before: &[i8], after: &[i8]) -> f64 {
        if before == after {
            return 0.0;
        }

        let count = |counted: fn(i8, i8) -> bool| {
            f64::from(
                before.iter().zip(after).map(|(&a, &b)| u32::from(counted(a, b))).sum::<u32>(),
            )
        };
        let shared = count(|a, b| a != 0 && a == b);
        let first = count(|a, b| a != 0 && a != b);
        let second = count(|a, b| b != 0 && a != b);

        // Every feature that is not shared pulls the votes apart, and the shared ones add this.
        let change = |common: f64| credit(common + first) - credit(common - second);
        match self.signs {
            true if shared % 2.0 == 1.0 => change(1.0).max(change(-1.0)),
            true if shared > 0.0 => change(0.0).max(change(2.0)).max(change(-2.0)),
            false if shared > 0.0 => 1.0,
            _ => change(0.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FEATURES: u32 = 5;

    fn all_weights() -> impl Iterator<Item = Vec<i8>> {
        let digits =
            |code: i32| (0..FEATURES).map(|j| (code / 3i32.pow(j) % 3 - 1) as i8).collect();
        (0..3i32.pow(FEATURES)).map(digits)
    }

    fn prediction(weights: &[i8], row: u32) -> f64 {
        credit(voters(weights).map(|(j, w)| if row >> j & 1 == 1 { w } else { -w }).sum())
    }

    #[test]
    fn accuracy_and_largest_change_match_enumeration() {
        let law = Law { signs: true, signal: 3, shift: 0.4 };
        let chance = |row: u32| -> f64 {
            let sign = |j: u32| f64::from(row >> j & 1) * 2.0 - 1.0;
            (0..FEATURES).map(|j| (1.0 + sign(j) * law.mean(j as usize)) / 2.0).product()
        };
        for a in all_weights() {
            let accuracy: f64 = (0..32).map(|row| chance(row) * prediction(&a, row)).sum();
            assert!((law.accuracy(&a) - accuracy).abs() < 1e-14, "{a:?}");
            for b in all_weights() {
                let changes = (0..32).map(|row| (prediction(&a, row) - prediction(&b, row)).abs());
                assert_eq!(law.largest_change(&a, &b), changes.fold(0.0, f64::max), "{a:?} {b:?}");
            }
        }
    }
}
