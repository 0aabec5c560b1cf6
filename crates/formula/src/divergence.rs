//! The relative entropy of two coins, and its inverse.

use crate::Interval;

/// q·ln(q/p) + (1 − q)·ln((1 − q)/(1 − p)).
fn kl(q: f64, p: f64) -> f64 {
    // Near q = p the two terms nearly cancel, so each is formed from the difference.
    let term = |a: f64, b: f64, excess: f64| match () {
        _ if a == 0.0 => 0.0,
        _ if excess.abs() < b / 2.0 => a * (excess / b).ln_1p(),
        _ => a * (a / b).ln(),
    };
    (term(q, p, q - p) + term(1.0 - q, 1.0 - p, p - q)).max(0.0)
}

/// The largest p with kl(q, p) ≤ `budget`.
pub fn kl_inverse(q: f64, budget: f64) -> f64 {
    let mut low = q;
    let mut high = 1.0;
    loop {
        let middle = low.midpoint(high);
        if middle == low || middle == high {
            return low;
        }
        *(if kl(q, middle) <= budget && budget > 0.0 { &mut low } else { &mut high }) = middle;
    }
}

impl Interval {
    /// The part within [0, 1].
    fn probability(self) -> Self {
        let is_at_most_one = self.low <= 1.0 + 1e-12;
        if is_at_most_one {
            self.non_negative().rising(|end| end.min(1.0))
        } else {
            Self::UNDEFINED
        }
    }

    pub(crate) fn kl(self, other: Self) -> Self {
        let q = self.probability();
        let p = other.probability();
        // It grows as the two move apart.
        let least = match () {
            _ if !(q.is_defined() && p.is_defined()) => return Self::UNDEFINED,
            _ if q.high < p.low => kl(q.high, p.low),
            _ if p.high < q.low => kl(q.low, p.high),
            _ => 0.0,
        };
        Self::new(least, kl(q.low, p.high).max(kl(q.high, p.low)))
    }

    pub(crate) fn kl_inverse(self, budget: Self) -> Self {
        self.probability().rising_with(budget.non_negative(), kl_inverse)
    }
}
