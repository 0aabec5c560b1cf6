//! Formulas over named inputs.

use std::fmt;

use crate::Interval;

/// An arithmetic expression. It prints as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    pub(crate) text: String,
    pub(crate) names: Vec<String>,
    /// What those names stand for that are moments. A term or a sum of terms keeps only the names.
    pub(crate) moments: Vec<(String, Moment)>,
    pub(crate) root: Node,
}

/// `E[…]`, `Var[…]` or `P[…]`. To the formula around it, it is one more name.
#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    /// The mean of a formula.
    Mean(Formula),
    /// Its variance.
    Variance(Formula),
    /// The probability of an event.
    Probability(Comparison),
}

/// How the left side of a [`Comparison`] stands to the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Relation {
    AtMost,
    Below,
    Equal,
}

/// Two formulas with a relation. It prints as it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The smaller side, wherever it was written.
    pub left: Formula,
    /// The larger side.
    pub right: Formula,
    /// How they are to stand.
    pub relation: Relation,
    /// Whether the larger side was written first.
    pub(crate) is_reversed: bool,
}

/// One term of a sum.
#[derive(Clone, Debug)]
pub struct Term {
    /// Whether its sign is minus.
    pub subtracted: bool,
    /// The term without that sign.
    pub size: Formula,
}

impl Term {
    /// The term as it stands after crossing to the other side of an inequality.
    pub fn moved(self) -> Self {
        Self { subtracted: !self.subtracted, ..self }
    }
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
    Tanh,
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
    Kl,
    KlInverse,
    LnChoose,
}

impl Function {
    pub(crate) fn apply(self, x: Interval) -> Interval {
        // 0.07·100 is 7.000000000000001, whose ceiling nobody means to be 8.
        let snapped = |x: f64| if (x - x.round()).abs() <= 1e-12 * x.abs() { x.round() } else { x };
        match self {
            Self::Negate => -x,
            Self::Sqrt => x.non_negative().rising(f64::sqrt),
            Self::Ln => x.non_negative().rising(f64::ln),
            Self::Log2 => x.non_negative().rising(f64::log2),
            Self::Log10 => x.non_negative().rising(f64::log10),
            Self::Exp => x.rising(f64::exp),
            Self::Tanh => x.rising(f64::tanh),
            Self::Abs => x.abs(),
            Self::Ceil => x.rising(|end| snapped(end).ceil()),
            Self::Floor => x.rising(|end| snapped(end).floor()),
            Self::Round => x.rising(f64::round),
        }
    }
}

impl Operator {
    pub(crate) fn apply(self, a: Interval, b: Interval) -> Interval {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => a.pow(b),
            Self::Min => a.rising_with(b, f64::min),
            Self::Max => a.rising_with(b, f64::max),
            Self::Kl => a.kl(b),
            Self::KlInverse => a.kl_inverse(b),
            Self::LnChoose => a.ln_choose(b),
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

    /// Lists the terms of a sum, each with whether it is subtracted.
    fn terms(&self, negated: bool, out: &mut Vec<(bool, Self)>) {
        match self {
            Self::Unary(Function::Negate, x) => x.terms(!negated, out),
            Self::Binary(operator @ (Operator::Add | Operator::Subtract), a, b) => {
                a.terms(negated, out);
                b.terms(negated ^ (*operator == Operator::Subtract), out);
            }
            product => {
                let (negative, unsigned) = product.unsigned();
                out.push((negated ^ negative, unsigned));
            }
        }
    }

    /// Takes the minus signs out of a product, so that `-2*x` is the term `2*x`, subtracted.
    fn unsigned(&self) -> (bool, Self) {
        match self {
            Self::Unary(Function::Negate, x) => {
                let (negative, x) = x.unsigned();
                (!negative, x)
            }
            Self::Binary(operator @ (Operator::Multiply | Operator::Divide), a, b) => {
                let (first, a) = a.unsigned();
                let (second, b) = b.unsigned();
                (first ^ second, Self::Binary(*operator, Box::new(a), Box::new(b)))
            }
            other => (false, other.clone()),
        }
    }

    /// The node with its names, which index `old`, looked up in or added to `new`.
    fn renamed(&self, old: &[String], new: &mut Vec<String>) -> Self {
        let mut inner = |node: &Self| Box::new(node.renamed(old, new));
        match self {
            Self::Number(number) => Self::Number(*number),
            Self::Unary(function, x) => Self::Unary(*function, inner(x)),
            Self::Binary(operator, a, b) => Self::Binary(*operator, inner(a), inner(b)),
            Self::Name(index) => Self::named(&old[*index], new),
        }
    }

    /// The node for a name, which is added to `names` if it is new.
    pub(crate) fn named(name: &str, names: &mut Vec<String>) -> Self {
        Self::Name(names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.to_owned());
            names.len() - 1
        }))
    }

    /// Whether the chosen names are only added, and scaled by what has none of them.
    fn is_linear(&self, chosen: &[bool]) -> bool {
        let scaled = |x: &Self, by: &Self| x.is_linear(chosen) && !by.mentions(chosen);
        match self {
            Self::Name(_) => true,
            Self::Unary(Function::Negate, x) => x.is_linear(chosen),
            Self::Binary(Operator::Add | Operator::Subtract, a, b) => {
                a.is_linear(chosen) && b.is_linear(chosen)
            }
            Self::Binary(Operator::Multiply, a, b) => scaled(a, b) || scaled(b, a),
            Self::Binary(Operator::Divide, a, b) => scaled(a, b),
            other => !other.mentions(chosen),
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
    pub fn evaluate_at(&self, values: &[Interval]) -> Interval {
        self.root.evaluate(values)
    }

    /// The terms that it is the sum of.
    pub fn terms(&self) -> Vec<Term> {
        let mut nodes = Vec::new();
        self.root.terms(false, &mut nodes);
        let term = |(subtracted, node): (bool, Node)| {
            let mut names = Vec::new();
            let root = node.renamed(&self.names, &mut names);
            Term {
                subtracted,
                size: Self { text: String::new(), names, moments: Vec::new(), root },
            }
        };
        nodes.into_iter().map(term).collect()
    }

    /// The sum of some terms, to evaluate and not to print.
    pub fn sum(terms: impl IntoIterator<Item = Term>) -> Self {
        let mut names = Vec::new();
        let root = terms.into_iter().fold(Node::Number(0.0), |sum, Term { subtracted, size }| {
            let operator = if subtracted { Operator::Subtract } else { Operator::Add };
            let size = size.root.renamed(&size.names, &mut names);
            Node::Binary(operator, Box::new(sum), Box::new(size))
        });
        Self { text: String::new(), names, moments: Vec::new(), root }
    }

    /// The terms of this formula less another.
    pub fn terms_less(&self, other: &Self) -> Vec<Term> {
        self.terms().into_iter().chain(other.terms().into_iter().map(Term::moved)).collect()
    }

    /// This formula plus a number.
    pub fn plus(&self, number: f64) -> Self {
        let own = Box::new(self.root.clone());
        let added = Box::new(Node::Number(number));
        let root = Node::Binary(Operator::Add, own, added);
        Self { text: format!("{self} + {number:e}"), root, ..self.clone() }
    }

    /// The node for a moment, which is added to the names if it is new.
    pub(crate) fn add_moment(&mut self, name: &str, moment: Moment) -> Node {
        if self.moment(name).is_none() {
            self.moments.push((name.to_owned(), moment));
        }
        Node::named(name, &mut self.names)
    }

    /// One less this formula.
    pub fn complement(&self) -> Self {
        let is_sum = self.terms().len() > 1;
        let text = if is_sum { format!("1 - ({self})") } else { format!("1 - {self}") };
        let one = Box::new(Node::Number(1.0));
        let own = Box::new(self.root.clone());
        Self { text, root: Node::Binary(Operator::Subtract, one, own), ..self.clone() }
    }

    /// The name that it is, if it is nothing else.
    pub fn as_name(&self) -> Option<&str> {
        if let Node::Name(index) = self.root { Some(&self.names[index]) } else { None }
    }

    /// The name that it is the absolute value of, if it is nothing else.
    pub fn as_size_of_name(&self) -> Option<&str> {
        let Node::Unary(Function::Abs, within) = &self.root else { return None };
        if let Node::Name(index) = **within { Some(&self.names[index]) } else { None }
    }

    /// If one of its names is `E[x]`, that x.
    pub fn mean_of_name(&self, name: &str) -> Option<&str> {
        if let Moment::Mean(of) = self.moment(name)? { of.as_name() } else { None }
    }

    /// Whether its mean is what it gives at the means of the names for which `varies` holds.
    pub fn is_linear(&self, varies: impl Fn(&str) -> bool) -> bool {
        self.root.is_linear(&self.names.iter().map(|name| varies(name)).collect::<Vec<_>>())
    }

    /// The formula as Σ slope·name over the chosen names, plus an interval for all the rest.
    pub fn linear_part(&self, values: &[Interval], chosen: &[bool]) -> (Vec<f64>, Interval) {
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
