//! Reads formulas. `^` binds tightest and to the right, so `-m^2` is negative and `2^3^2` is 512.

use crate::formula::{Function, Node, Operator};
use crate::{Comparison, Formula, Moment, Relation};

/// Together these bound the depth of recursion in reading and in evaluating.
const MOST_CHARACTERS: usize = 1000;
const MOST_DEPTH: usize = 50;

const FUNCTIONS: [(&str, Function); 11] = [
    ("sqrt", Function::Sqrt),
    ("ln", Function::Ln),
    ("log", Function::Ln),
    ("log2", Function::Log2),
    ("log10", Function::Log10),
    ("exp", Function::Exp),
    ("tanh", Function::Tanh),
    ("abs", Function::Abs),
    ("ceil", Function::Ceil),
    ("floor", Function::Floor),
    ("round", Function::Round),
];

const OPERATORS: [(&str, Operator); 5] = [
    ("min", Operator::Min),
    ("max", Operator::Max),
    ("kl", Operator::Kl),
    ("kl_inverse", Operator::KlInverse),
    ("ln_choose", Operator::LnChoose),
];

/// Each sign, with its relation and whether the larger side comes first.
const SIGNS: [(&str, Relation, bool); 7] = [
    ("<=", Relation::AtMost, false),
    ("≤", Relation::AtMost, false),
    (">=", Relation::AtMost, true),
    ("≥", Relation::AtMost, true),
    ("<", Relation::Below, false),
    (">", Relation::Below, true),
    ("==", Relation::Equal, false),
];

/// Why a text is not a formula.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause} at character {column}")]
pub struct FormulaError {
    /// What is wrong.
    pub cause: String,
    /// Where, counted from 1.
    pub column: usize,
}

impl Formula {
    /// Reads a formula.
    pub fn parse(text: &str) -> Result<Self, FormulaError> {
        let mut parser = Parser::new(text)?;
        let formula = parser.formula()?;
        parser.finish().map(|()| formula)
    }
}

impl Comparison {
    /// Reads two formulas with `<=`, `>=`, `<`, `>` or `==` between them.
    pub fn parse(text: &str) -> Result<Self, FormulaError> {
        let mut parser = Parser::new(text)?;
        let comparison = parser.comparison()?;
        parser.finish().map(|()| comparison)
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    /// The names and moments of the formula that is being read.
    open: Formula,
    depth: usize,
}

type Parsed = Result<Node, FormulaError>;

fn binary(operator: Operator, a: Node, b: Node) -> Node {
    Node::Binary(operator, Box::new(a), Box::new(b))
}

impl<'a> Parser<'a> {
    fn new(text: &'a str) -> Result<Self, FormulaError> {
        if text.chars().count() > MOST_CHARACTERS {
            let cause = format!("the formula passes the limit of {MOST_CHARACTERS} characters");
            return Err(FormulaError { cause, column: MOST_CHARACTERS + 1 });
        }
        Ok(Self { text, rest: text.trim_start(), open: Formula::sum([]), depth: 0 })
    }

    fn error(&self, cause: impl Into<String>) -> FormulaError {
        FormulaError {
            cause: cause.into(),
            column: self.text[..self.text.len() - self.rest.len()].chars().count() + 1,
        }
    }

    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<(), FormulaError> {
        if self.take(token) { Ok(()) } else { Err(self.error(format!("expected `{token}`"))) }
    }

    fn finish(&self) -> Result<(), FormulaError> {
        match self.rest.chars().next() {
            None => Ok(()),
            Some(next) if next.is_alphanumeric() || next == '(' => {
                Err(self.error("expected an operator, such as `*`,"))
            }
            Some(next) => Err(self.error(format!("unexpected `{}`", next.escape_debug()))),
        }
    }

    fn formula(&mut self) -> Result<Formula, FormulaError> {
        let start = self.rest;
        let outer = std::mem::replace(&mut self.open, Formula::sum([]));
        let root = self.sum()?;
        let text = self.read_since(start).to_owned();
        Ok(Formula { text, root, ..std::mem::replace(&mut self.open, outer) })
    }

    fn read_since(&self, start: &'a str) -> &'a str {
        start[..start.len() - self.rest.len()].trim_end()
    }

    fn comparison(&mut self) -> Result<Comparison, FormulaError> {
        let first = self.formula()?;
        let Some(&(_, relation, is_reversed)) = SIGNS.iter().find(|sign| self.take(sign.0)) else {
            return Err(self.error("expected `<=`, `>=` or `==`"));
        };
        let second = self.formula()?;
        let (left, right) = if is_reversed { (second, first) } else { (first, second) };
        Ok(Comparison { left, right, relation, is_reversed })
    }

    fn sum(&mut self) -> Parsed {
        self.chain(
            &[("+", Operator::Add), ("-", Operator::Subtract), ("−", Operator::Subtract)],
            Self::product,
        )
    }

    fn product(&mut self) -> Parsed {
        self.chain(
            &[("*", Operator::Multiply), ("·", Operator::Multiply), ("/", Operator::Divide)],
            Self::signed,
        )
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Parsed,
    ) -> Parsed {
        let mut node = operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.take(token)) {
            node = binary(operator, node, operand(self)?);
        }
        Ok(node)
    }

    fn signed(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err(
                self.error(format!("the formula passes the limit of {MOST_DEPTH} nested levels"))
            );
        }

        let node = if self.take("-") || self.take("−") {
            Node::Unary(Function::Negate, Box::new(self.signed()?))
        } else if self.take("+") {
            self.signed()?
        } else {
            let base = self.atom()?;
            if self.take("^") || self.take("**") {
                binary(Operator::Power, base, self.signed()?)
            } else {
                base
            }
        };

        self.depth -= 1;
        Ok(node)
    }

    fn atom(&mut self) -> Parsed {
        if self.take("(") {
            let inner = self.sum()?;
            return self.expect(")").map(|()| inner);
        }

        if self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
            return self.number();
        }

        let length =
            self.rest.find(|c: char| !(c.is_alphanumeric() || c == '_')).unwrap_or(self.rest.len());
        let (name, after) = self.rest.split_at(length);
        if name.is_empty() {
            return Err(self.error("expected a number, a name or `(`"));
        }

        if after.trim_start().starts_with('(') {
            return self.call(name);
        } else if after.trim_start().starts_with('[') {
            return self.moment(name);
        }

        self.take(name);
        Ok(match name {
            "e" => Node::Number(std::f64::consts::E),
            "pi" => Node::Number(std::f64::consts::PI),
            _ => Node::named(name, &mut self.open.names),
        })
    }

    /// The longest start of the rest that is a number.
    fn number(&mut self) -> Parsed {
        let rest = self.rest;
        let most =
            rest.find(|c: char| !(c.is_ascii_digit() || ".eE+-".contains(c))).unwrap_or(rest.len());
        let longest =
            (1..=most).rev().find_map(|length| Some((length, rest[..length].parse::<f64>().ok()?)));
        let (length, value) = longest
            .filter(|(_, value)| value.is_finite())
            .ok_or_else(|| self.error("expected a finite number"))?;
        self.take(&rest[..length]);
        Ok(Node::Number(value))
    }

    fn moment(&mut self, name: &str) -> Parsed {
        let start = self.rest;
        let read: fn(&mut Self) -> Result<Moment, FormulaError> = match name {
            "E" => |parser| parser.formula().map(Moment::Mean),
            "Var" => |parser| parser.formula().map(Moment::Variance),
            "P" => |parser| parser.comparison().map(Moment::Probability),
            _ => return Err(self.error("only `E`, `Var` and `P` take square brackets")),
        };

        self.take(name);
        self.take("[");
        let moment = read(self)?;
        self.expect("]")?;
        let text = self.read_since(start);
        Ok(self.open.add_moment(text, moment))
    }

    fn call(&mut self, name: &str) -> Parsed {
        let function = FUNCTIONS.iter().find(|(known, _)| *known == name);
        let operator = OPERATORS.iter().find(|(known, _)| *known == name);
        if matches!(name, "E" | "Var" | "P") {
            return Err(self.error(format!("`{name}` takes square brackets, as in `{name}[…]`,")));
        } else if function.is_none() && operator.is_none() {
            let known = [&FUNCTIONS.map(|of| of.0)[..], &OPERATORS.map(|of| of.0)].concat();
            let known = known.join(", ");
            return Err(self.error(format!("`{name}` is none of the functions ({known})")));
        }

        self.take(name);
        self.take("(");
        let mut node = self.sum()?;

        if let Some(&(_, function)) = function {
            node = Node::Unary(function, Box::new(node));
        } else if let Some(&(_, operator @ (Operator::Min | Operator::Max))) = operator {
            while self.take(",") {
                node = binary(operator, node, self.sum()?);
            }
        } else if let Some(&(_, operator)) = operator {
            self.expect(",")?;
            node = binary(operator, node, self.sum()?);
        }

        self.expect(")").map(|()| node)
    }
}
