//! A formula's values and slopes over a range of one input.

use std::f64::consts::{LN_2, LN_10};

use crate::formula::{Function, Node, Operator};
use crate::{Formula, Interval};

const FLAT: Interval = Interval { low: 0.0, high: 0.0 };

/// What is certain of a function over an interval.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    /// It holds every value. It is undefined if the function may lack one somewhere.
    pub value: Interval,
    /// It holds the slope of every chord.
    pub slope: Interval,
}

impl Formula {
    /// Its enclosure with one value for each of [`Self::names`], of which only that at the index
    /// `along` is more than a point.
    pub fn enclose(&self, values: &[Interval], along: usize) -> Enclosure {
        enclose(&self.root, values, along)
    }
}

fn enclose(node: &Node, values: &[Interval], along: usize) -> Enclosure {
    let (value, slope) = match node {
        Node::Number(number) => (Interval::point(*number), FLAT),
        Node::Name(index) => (values[*index], Interval::point(f64::from(*index == along))),
        Node::Unary(function, x) => unary(*function, enclose(x, values, along)),
        Node::Binary(operator, a, b) => {
            binary(*operator, enclose(a, values, along), enclose(b, values, along))
        }
    };
    Enclosure { value, slope: if slope.is_defined() { slope } else { Interval::ANY } }
}

/// `value`, unless the argument may be negative by more than rounding.
fn unless_negative(argument: Interval, value: Interval) -> Interval {
    if argument.low >= -1e-12 { value } else { Interval::UNDEFINED }
}

fn unary(function: Function, Enclosure { value: x, slope }: Enclosure) -> (Interval, Interval) {
    let value = function.apply(x);
    let logarithm =
        |unit: f64| (unless_negative(x, value), slope / (Interval::point(unit) * x.non_negative()));

    let (value, outer) = match function {
        Function::Negate => (value, -slope),
        Function::Sqrt => (unless_negative(x, value), slope / (value + value)),
        Function::Ln => logarithm(1.0),
        Function::Log2 => logarithm(LN_2),
        Function::Log10 => logarithm(LN_10),
        Function::Exp => (value, slope * value),
        Function::Tanh => (value, slope * (Interval::point(1.0) - value.pow(Interval::point(2.0)))),
        Function::Abs if x.low >= 0.0 => (value, slope),
        Function::Abs if x.high <= 0.0 => (value, -slope),
        Function::Abs => (value, slope.hull(-slope)),
        Function::Ceil | Function::Floor | Function::Round => {
            (value, value.as_point().map_or(Interval::ANY, |_| FLAT))
        }
    };

    (value, if slope == FLAT { FLAT } else { outer })
}

fn binary(operator: Operator, a: Enclosure, b: Enclosure) -> (Interval, Interval) {
    let value = operator.apply(a.value, b.value);
    let unless_zero = |x: Interval| if x.abs().low > 0.0 { value } else { Interval::UNDEFINED };
    let lesser_of = |a_is_less, b_is_less| match (a_is_less, b_is_less) {
        (true, _) => a.slope,
        (_, true) => b.slope,
        _ => a.slope.hull(b.slope),
    };
    let a_is_less = a.value.high <= b.value.low;
    let b_is_less = b.value.high <= a.value.low;

    let (value, slope) = match (operator, b.value.as_point()) {
        (Operator::Add, _) => (value, a.slope + b.slope),
        (Operator::Subtract, _) => (value, a.slope - b.slope),
        (Operator::Multiply, _) => (value, a.slope * b.value + a.value * b.slope),
        (Operator::Divide, _) => (unless_zero(b.value), (a.slope - value * b.slope) / b.value),
        (Operator::Power, Some(power)) => {
            let value = if power < 0.0 { unless_zero(a.value) } else { value };
            let value = if power.fract() == 0.0 { value } else { unless_negative(a.value, value) };
            (value, b.value * a.value.pow(Interval::point(power - 1.0)) * a.slope)
        }
        (Operator::Power, None) => {
            let rate = b.slope * a.value.rising(f64::ln) + b.value * a.slope / a.value;
            (if a.value.low > 0.0 { value } else { Interval::UNDEFINED }, value * rate)
        }
        (Operator::Min, _) => (value, lesser_of(a_is_less, b_is_less)),
        (Operator::Max, _) => (value, lesser_of(b_is_less, a_is_less)),
        (Operator::Kl | Operator::KlInverse | Operator::LnChoose, _) => (value, Interval::ANY),
    };

    (value, if a.slope == FLAT && b.slope == FLAT { FLAT } else { slope })
}
