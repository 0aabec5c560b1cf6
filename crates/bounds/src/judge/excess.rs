//! left − right, and its sign once rounding is allowed for.

use std::ops::Neg;

use crate::Interval;

/// Sides are taken as equal only if rounding can move their difference by no more than this.
const WIDEST_TIE: f64 = 1e-6;
/// What evaluating a formula can lose, as a share of the size of its terms.
pub(super) const ARITHMETIC: f64 = 1e-13;

/// The smaller side of an inequality less the larger.
#[derive(Clone, Copy, Debug)]
pub(super) struct Excess {
    /// From the inputs as they were computed.
    pub(super) plain: Interval,
    /// From inputs that may each be off by rounding. A root or a quotient can make it far wider.
    rounded: Interval,
}

impl Excess {
    /// `None` if the formula has no value.
    pub(super) fn new(plain: Interval, rounded: Interval) -> Option<Self> {
        let rounded = if rounded.is_defined() { rounded } else { Interval::ANY };
        plain.is_defined().then_some(Self { plain, rounded })
    }

    /// The same allowance for rounding, about a sharper interval for the same difference.
    pub(super) fn about(self, sharper: Interval) -> Option<Self> {
        let below = (-self).rounding_above();
        let above = self.rounding_above();
        Self::new(sharper, sharper + Interval::new(-below, above))
    }

    pub(super) fn plus(self, other: Self) -> Option<Self> {
        Self::new(self.plain + other.plain, self.rounded + other.rounded)
    }

    fn rounding_above(self) -> f64 {
        if self.plain.high.is_infinite() { 0.0 } else { self.rounded.high - self.plain.high }
    }

    /// Whether the inequality surely fails.
    pub(super) fn is_positive(self) -> bool {
        self.rounded.low > 0.0
    }

    /// Whether it surely holds, and not as an equality.
    pub(super) fn is_negative(self) -> bool {
        (-self).is_positive()
    }

    /// Whether the difference is at most `limit`, or above it by no more than rounding explains.
    pub(super) fn is_at_most(self, limit: f64) -> bool {
        let rounding = self.rounding_above();
        self.rounded.high <= limit
            || (rounding <= WIDEST_TIE && self.plain.high <= limit + rounding)
    }

    /// Whether rounding is magnified beyond what can count as equality.
    pub(super) fn magnifies_rounding(self) -> bool {
        self.rounding() > WIDEST_TIE
    }

    /// How far rounding can move it.
    pub(super) fn rounding(self) -> f64 {
        self.rounding_above().max((-self).rounding_above())
    }
}

impl Neg for Excess {
    type Output = Self;

    fn neg(self) -> Self {
        Self { plain: -self.plain, rounded: -self.rounded }
    }
}
