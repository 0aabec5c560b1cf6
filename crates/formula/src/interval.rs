//! Interval arithmetic. Rounding is not directed: verdicts allow for it in their inputs.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// The numbers from `low` to `high`. NaN ends mean that a formula has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// No value at all.
    pub const UNDEFINED: Self = Self { low: f64::NAN, high: f64::NAN };
    /// Every number.
    pub const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    /// The interval with these ends.
    pub fn new(low: f64, high: f64) -> Self {
        if low.is_nan() || high.is_nan() { Self::UNDEFINED } else { Self { low, high } }
    }

    /// One number.
    pub fn point(value: f64) -> Self {
        Self::new(value, value)
    }

    /// Whether it has a value.
    pub fn is_defined(self) -> bool {
        !self.low.is_nan()
    }

    /// The number, if there is only one.
    pub fn as_point(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    /// The upper end alone.
    pub fn upper_end(self) -> Self {
        Self::point(self.high)
    }

    /// The interval with `room` more on either side.
    pub fn widened(self, room: f64) -> Self {
        Self::new(self.low - room, self.high + room)
    }

    /// The least interval that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.rising_with(other, f64::min).low, self.rising_with(other, f64::max).high)
    }

    /// The part that `other` holds too. If they do not meet, it stays as it is.
    pub fn narrowed_by(self, other: Self) -> Self {
        let common = Self::new(self.low.max(other.low), self.high.min(other.high));
        if self.is_defined() && common.low <= common.high { common } else { self }
    }

    /// The image under a function that never falls.
    pub fn rising(self, function: impl Fn(f64) -> f64) -> Self {
        if self.is_defined() { Self::new(function(self.low), function(self.high)) } else { self }
    }

    /// The image of a pair under a function that never falls in either argument.
    pub fn rising_with(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        if self.is_defined() && other.is_defined() {
            Self::new(function(self.low, other.low), function(self.high, other.high))
        } else {
            Self::UNDEFINED
        }
    }

    /// The part at or above 0. Any value that the formula really takes has its input there.
    pub(crate) fn non_negative(self) -> Self {
        // A mean that is 0 in theory can come out as −1e-17.
        if self.high >= -1e-12 { self.rising(|end| end.max(0.0)) } else { Self::UNDEFINED }
    }

    /// The sizes of its values.
    pub fn abs(self) -> Self {
        self.rising_with(-self, f64::max).rising(|end| end.max(0.0))
    }

    pub(crate) fn pow(self, exponent: Self) -> Self {
        match exponent.as_point() {
            _ if !self.is_defined() => Self::UNDEFINED,
            Some(power) if power < 0.0 => Self::point(1.0) / self.pow(-exponent),
            Some(power) if power % 2.0 == 0.0 => self.abs().rising(|end| end.powf(power)),
            Some(power) if power % 1.0 == 0.0 => self.rising(|end| end.powf(power)),
            Some(power) => self.non_negative().rising(|end| end.powf(power)),
            None if self.low < 0.0 => Self::ANY,
            None => (exponent * self.rising(f64::ln)).rising(f64::exp),
        }
    }

    fn corners(self, other: Self, operation: impl Fn(f64, f64) -> f64) -> Self {
        if !(self.is_defined() && other.is_defined()) {
            return Self::UNDEFINED;
        }
        let values =
            [self.low, self.high].map(|a| [other.low, other.high].map(|b| operation(a, b)));
        let values = values.as_flattened().iter().copied();
        Self::new(values.clone().fold(f64::NAN, f64::min), values.fold(f64::NAN, f64::max))
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.high, -self.low)
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.low + other.low, self.high + other.high)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.low - other.high, self.high - other.low)
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // An infinite end stands for numbers as large as you like, and 0 times those is 0.
        self.corners(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
    }
}

impl Div for Interval {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        match (other.low, other.high) {
            (0.0, 0.0) => Self::UNDEFINED,
            (0.0, high) => self * Self::new(1.0 / high, f64::INFINITY),
            (low, 0.0) => self * Self::new(f64::NEG_INFINITY, 1.0 / low),
            (low, high) if low < 0.0 && high > 0.0 => self * Self::ANY,
            _ => self.corners(other, |a, b| a / b),
        }
    }
}
