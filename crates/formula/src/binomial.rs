//! The logarithm of a binomial coefficient.

use crate::Interval;

/// Each costs a logarithm, and a formula is evaluated in every trial.
const MOST_FACTORS: f64 = 1e6;

/// ln of the number of ways to choose `k` of `n`, for whole numbers with k ≤ n.
pub fn ln_choose(n: f64, k: f64) -> f64 {
    let fewer = k.min(n - k);
    (1..=fewer as u64).map(|i| ((n - fewer + i as f64) / i as f64).ln()).sum::<f64>() + 0.0
}

impl Interval {
    /// Over the whole numbers that the two intervals hold, with the second from 0 to the first.
    pub(crate) fn ln_choose(self, chosen: Self) -> Self {
        let n = self.whole();
        let k = chosen.non_negative().whole();
        if !(n.low <= n.high && k.low <= k.high && k.low <= n.high) {
            return Self::UNDEFINED;
        }

        // It rises with n, and with k up to n/2.
        let peak = (n.high / 2.0).floor().clamp(k.low, k.high);
        if !n.high.is_finite() || peak.min(n.high - peak) > MOST_FACTORS {
            return Self::new(0.0, n.high * std::f64::consts::LN_2);
        }
        let least = ln_choose(n.low, k.low.min(n.low)).min(ln_choose(n.low, k.high.min(n.low)));
        Self::new(least, ln_choose(n.high, peak))
    }

    /// From its least whole number to its greatest. The ends cross if it has none.
    fn whole(self) -> Self {
        const ROUNDING: f64 = 1e-9;
        Self::new((self.low - ROUNDING).ceil(), (self.high + ROUNDING).floor())
    }
}
