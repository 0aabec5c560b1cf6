//! Numbers beyond the range of a float, as exp(2·m·gap²) is at a rare sample.

use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::formula::{Function, Node, Operator};
use crate::{Formula, Interval};

/// A number, as its sign and the logarithm of its size.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    is_negative: bool,
    ln_size: f64,
}

impl Wide {
    /// e to this power.
    pub fn exp(power: f64) -> Self {
        Self { is_negative: false, ln_size: power }
    }

    /// The nearest float, which may be 0 or infinite.
    pub fn to_float(self) -> f64 {
        if self.is_negative { -self.ln_size.exp() } else { self.ln_size.exp() }
    }

    /// Whether it has a value, however large.
    pub fn is_finite(self) -> bool {
        self.ln_size < f64::INFINITY
    }

    fn ln(self) -> f64 {
        if self.is_negative && self.ln_size > f64::NEG_INFINITY { f64::NAN } else { self.ln_size }
    }

    fn pow(self, exponent: f64) -> Self {
        if exponent == 0.0 {
            Self::exp(0.0)
        } else if exponent % 1.0 == 0.0 {
            let is_negative = self.is_negative && exponent % 2.0 != 0.0;
            Self { is_negative, ln_size: self.ln_size * exponent }
        } else {
            Self::exp(self.ln() * exponent)
        }
    }
}

impl From<f64> for Wide {
    fn from(value: f64) -> Self {
        Self { is_negative: value < 0.0, ln_size: value.abs().ln() }
    }
}

impl Neg for Wide {
    type Output = Self;

    fn neg(self) -> Self {
        Self { is_negative: !self.is_negative, ..self }
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (large, small) =
            if self.ln_size < other.ln_size { (other, self) } else { (self, other) };
        if small.ln_size == f64::NEG_INFINITY {
            return large;
        }
        let share = (small.ln_size - large.ln_size).exp();
        let change = if small.is_negative == large.is_negative { share } else { -share };
        Self { ln_size: large.ln_size + change.ln_1p(), ..large }
    }
}

impl Sub for Wide {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let is_negative = self.is_negative != other.is_negative;
        Self { is_negative, ln_size: self.ln_size + other.ln_size }
    }
}

impl Div for Wide {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self * other.pow(-1.0)
    }
}

/// A value in the making. It stays a float for as long as it can, and so keeps its last digits.
#[derive(Clone, Copy)]
enum Value {
    Float(f64),
    Wide(Wide),
}

impl Value {
    fn wide(self) -> Wide {
        match self {
            Self::Float(value) => value.into(),
            Self::Wide(value) => value,
        }
    }

    fn float(self) -> f64 {
        match self {
            Self::Float(value) => value,
            Self::Wide(value) => value.to_float(),
        }
    }

    /// The `plain` result of a step, unless that or an input is out of range and `wide` has one.
    fn of_step(inputs: &[Self], plain: Interval, wide: Option<Wide>) -> Self {
        let plain = plain.as_point().unwrap_or(f64::NAN);
        let are_floats = inputs.iter().all(|input| matches!(input, Self::Float(_)));
        match wide {
            Some(wide) if !(are_floats && plain.is_normal()) => Self::Wide(wide),
            _ => Self::Float(plain),
        }
    }
}

impl Node {
    fn evaluate_widely(&self, values: &[f64]) -> Value {
        match self {
            Self::Number(number) => Value::Float(*number),
            Self::Name(index) => Value::Float(values[*index]),
            Self::Unary(function, x) => {
                let x = x.evaluate_widely(values);
                let plain = function.apply(Interval::point(x.float()));
                Value::of_step(&[x], plain, function.apply_widely(x))
            }
            Self::Binary(operator, a, b) => {
                let [a, b] = [a, b].map(|node| node.evaluate_widely(values));
                let plain = operator.apply(Interval::point(a.float()), Interval::point(b.float()));
                Value::of_step(&[a, b], plain, operator.apply_widely(a, b))
            }
        }
    }
}

impl Function {
    /// `None` if the function is of no use beyond the range of a float.
    fn apply_widely(self, x: Value) -> Option<Wide> {
        let ln = x.wide().ln();
        Some(match self {
            Self::Negate => -x.wide(),
            Self::Abs => Wide::exp(x.wide().ln_size),
            Self::Exp => Wide::exp(x.float()),
            Self::Sqrt => Wide::exp(ln / 2.0),
            Self::Ln => ln.into(),
            Self::Log2 => (ln / std::f64::consts::LN_2).into(),
            Self::Log10 => (ln / std::f64::consts::LN_10).into(),
            Self::Tanh | Self::Ceil | Self::Floor | Self::Round => return None,
        })
    }
}

impl Operator {
    fn apply_widely(self, a: Value, b: Value) -> Option<Wide> {
        let [first, second] = [a.wide(), b.wide()];
        let difference = first - second;
        Some(match self {
            Self::Add => first + second,
            Self::Subtract => difference,
            Self::Multiply => first * second,
            Self::Divide => first / second,
            Self::Power => first.pow(b.float()),
            Self::Min | Self::Max if difference.ln_size.is_nan() => return None,
            Self::Min | Self::Max if difference.is_negative == (self == Self::Min) => first,
            Self::Min | Self::Max => second,
            Self::Kl | Self::KlInverse | Self::LnChoose => return None,
        })
    }
}

impl Formula {
    /// Its value at one input for each of [`Self::names`], even if no float can hold that.
    pub fn evaluate_widely(&self, values: &[f64]) -> Wide {
        self.root.evaluate_widely(values).wide()
    }
}
