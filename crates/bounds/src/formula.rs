//! Formulas over named inputs.

use std::fmt;

use crate::Interval;

/// An arithmetic expression. It prints as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(crate) text: String,
    pub(crate) names: Vec<String>,
    pub(crate) root: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
    Number(f64),
    /// An index into the formula's names.
    Name(usize),
    Unary(Function, Box<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Negate,
    Sqrt,
    Ln,
    Log2,
    Log10,
    Exp,
    Abs,
    Ceil,
    Floor,
    Round,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
}

impl Function {
    fn apply(self, x: Interval) -> Interval {
        // 0.07·100 is 7.000000000000001, whose ceiling nobody means to be 8.
        let snapped = |x: f64| if (x - x.round()).abs() <= 1e-12 * x.abs() { x.round() } else { x };
        match self {
            Self::Negate => -x,
            Self::Sqrt => x.non_negative().rising(f64::sqrt),
            Self::Ln => x.non_negative().rising(f64::ln),
            Self::Log2 => x.non_negative().rising(f64::log2),
            Self::Log10 => x.non_negative().rising(f64::log10),
            Self::Exp => x.rising(f64::exp),
            Self::Abs => x.abs(),
            Self::Ceil => x.rising(|end| snapped(end).ceil()),
            Self::Floor => x.rising(|end| snapped(end).floor()),
            Self::Round => x.rising(f64::round),
        }
    }
}

impl Operator {
    fn apply(self, a: Interval, b: Interval) -> Interval {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => a.pow(b),
            Self::Min => a.rising_with(b, f64::min),
            Self::Max => a.rising_with(b, f64::max),
        }
    }
}

impl Node {
    fn evaluate(&self, values: &[Interval]) -> Interval {
        match self {
            Self::Number(number) => Interval::point(*number),
            Self::Name(index) => values[*index],
            Self::Unary(function, x) => function.apply(x.evaluate(values)),
            Self::Binary(operator, a, b) => operator.apply(a.evaluate(values), b.evaluate(values)),
        }
    }

    fn mentions(&self, chosen: &[bool]) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Name(index) => chosen[*index],
            Self::Unary(_, x) => x.mentions(chosen),
            Self::Binary(_, a, b) => a.mentions(chosen) || b.mentions(chosen),
        }
    }

    /// Adds `factor` times the node's linear terms to `slopes`, and returns the same of the rest.
    fn split(
        &self,
        factor: f64,
        values: &[Interval],
        chosen: &[bool],
        slopes: &mut [f64],
    ) -> Interval {
        let constant = |node: &Self| {
            node.evaluate(values).as_point().filter(|x| x.is_finite() && !node.mentions(chosen))
        };
        let mut part = |node: &Self, factor: f64| node.split(factor, values, chosen, slopes);
        match self {
            Self::Unary(Function::Negate, x) => return part(x, -factor),
            Self::Binary(Operator::Add, a, b) => return part(a, factor) + part(b, factor),
            Self::Binary(Operator::Subtract, a, b) => return part(a, factor) + part(b, -factor),
            Self::Binary(Operator::Multiply, a, b) => {
                if let Some((by, other)) =
                    constant(a).map(|by| (by, b)).or(constant(b).map(|by| (by, a)))
                {
                    return part(other, factor * by);
                }
            }
            Self::Binary(Operator::Divide, a, b) => {
                if let Some(by) = constant(b).filter(|&by| by != 0.0) {
                    return part(a, factor / by);
                }
            }
            Self::Name(index) if chosen[*index] => {
                slopes[*index] += factor;
                return Interval::point(0.0);
            }
            _ => {}
        }
        Interval::point(factor) * self.evaluate(values)
    }
}

impl Formula {
    /// The names that it uses, each once, in order of appearance.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// An interval that holds every value for inputs in their intervals.
    pub fn evaluate(&self, input: impl FnMut(&str) -> Interval) -> Interval {
        let values: Vec<Interval> = self.names.iter().map(String::as_str).map(input).collect();
        self.evaluate_at(&values)
    }

    /// The value at exact inputs, if it has one.
    pub fn number(&self, mut input: impl FnMut(&str) -> Option<f64>) -> Option<f64> {
        self.evaluate(|name| input(name).map_or(Interval::UNDEFINED, Interval::point)).as_point()
    }

    /// The same as [`Self::evaluate`], with one input for each of [`Self::names`].
    pub(crate) fn evaluate_at(&self, values: &[Interval]) -> Interval {
        self.root.evaluate(values)
    }

    /// The formula as Σ slope·name over the chosen names, plus an interval for all the rest.
    pub(crate) fn linear_part(&self, values: &[Interval], chosen: &[bool]) -> (Vec<f64>, Interval) {
        let mut slopes = vec![0.0; values.len()];
        let rest = self.root.split(1.0, values, chosen, &mut slopes);
        (slopes, rest)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
