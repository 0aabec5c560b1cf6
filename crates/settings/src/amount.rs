//! A number that a study gives, which may be a formula of m.

use std::sync::Arc;

use stabilab_formula::Formula;

use crate::{Content, Fault, Key, Node, Read, Scope, Span, csv_number, nearest};

/// The name by which a schedule counts its steps, from 1.
pub(crate) const STEP_COUNT: &str = "t";

/// A formula, and the text that it was parsed from.
#[derive(Clone, Debug)]
pub struct WrittenFormula {
    /// The formula.
    pub formula: Formula,
    /// Its text.
    pub text: String,
}

impl WrittenFormula {
    /// Parses the text at `node`. A fault's advice is to write it like `example`.
    pub(crate) fn parse(text: &str, node: &Node, example: &str) -> Read<Self> {
        let formula = Formula::parse(text).map_err(|error| {
            let cause = format!("cannot read this formula: {error}");
            node.fault(cause, format!("write it like {example}"))
        })?;
        Ok(Self { formula, text: text.to_owned() })
    }

    /// Its text without spaces, as a cell's settings hold it.
    pub fn compact(&self) -> String {
        self.text.replace(' ', "")
    }
}

#[derive(Clone, Debug)]
enum Form {
    /// Apart from the reals, since a seed can be too large for one.
    Whole(i64),
    Real(f64),
    Formula(Arc<WrittenFormula>),
}

/// A number or a formula, with its place in the file.
#[derive(Clone, Debug)]
pub struct Amount {
    form: Form,
    pub(crate) span: Span,
}

impl From<f64> for Amount {
    fn from(value: f64) -> Self {
        Self { form: Form::Real(value + 0.0), span: 0..0 }
    }
}

impl From<i64> for Amount {
    fn from(value: i64) -> Self {
        Self { form: Form::Whole(value), span: 0..0 }
    }
}

impl Amount {
    /// Parses a number, or a formula in quotes.
    pub fn parse(node: &Node) -> Read<Self> {
        let form = match &node.content {
            Content::Integer(integer) => Form::Whole(*integer),
            Content::Real(real) => Form::Real(*real + 0.0),
            Content::Text(text) if text.trim() == "inf" => Form::Real(f64::INFINITY),
            Content::Text(text) => {
                let example = "\"12/m^0.25\" or \"ceil(m/2)\"";
                Form::Formula(Arc::new(WrittenFormula::parse(text, node, example)?))
            }
            Content::List(_) => {
                let fix = "to try several values, list them under [sweep]";
                return Err(node.fault("expected one number, not a list", fix));
            }
            Content::Flag(_) | Content::Table(_) => {
                let fix = "write a number, or a formula of m in quotes";
                return Err(node.fault("expected a number", fix));
            }
        };
        Ok(Self { form, span: node.span.clone() })
    }

    /// The key's default, as if it were written at `span`.
    pub(crate) fn default_of(key: Key<'_>, span: &Span) -> Read<Self> {
        Self::parse(&Node { span: span.clone(), ..key.default.into() })
    }

    /// Its exact value, if it was given as a whole number.
    pub fn whole(&self) -> Option<i64> {
        if let Form::Whole(whole) = self.form { Some(whole) } else { None }
    }

    /// Its formula, unless that is only a number in quotes.
    pub(crate) fn formula_text(&self) -> Option<String> {
        match &self.form {
            Form::Formula(of) if of.text.parse::<f64>().is_err() => Some(of.compact()),
            _ => None,
        }
    }

    /// Whether it is a formula that has this name.
    pub fn names(&self, name: &str) -> bool {
        matches!(&self.form, Form::Formula(of) if of.formula.names().iter().any(|own| own == name))
    }

    /// Its value in this scope, which must be one that the key takes.
    pub fn value(&self, key: Key<'_>, scope: &Scope) -> Read<f64> {
        let value = self.evaluate(scope)?;
        key.admit(value).map_err(|must_be| {
            let cause = format!("`{}` is {}{}", key.name, csv_number(value), self.place(scope));
            self.fault(cause, format!("{} must be {must_be}", key.meaning))
        })
    }

    /// As a study file would have it.
    pub fn to_node(&self) -> Node {
        match &self.form {
            Form::Whole(whole) => Content::Integer(*whole).into(),
            Form::Real(real) => (*real).into(),
            Form::Formula(of) => match of.text.parse::<f64>() {
                Ok(number) => number.into(),
                Err(_) => of.compact().as_str().into(),
            },
        }
    }

    fn evaluate(&self, scope: &Scope) -> Read<f64> {
        let formula = match &self.form {
            Form::Whole(whole) => return Ok(*whole as f64),
            Form::Real(real) => return Ok(*real),
            Form::Formula(written) => &written.formula,
        };

        let value_of = |name: &str| scope.variable(name);
        if let Some(name) = formula.names().iter().find(|name| value_of(name).is_none()) {
            let variables = scope.variables.borrow();
            let fix = nearest(name, variables.iter().map(|(known, _)| *known));
            return Err(self.fault(format!("`{name}` has no value here"), fix));
        }

        formula.number(value_of).filter(|value| value.is_finite()).ok_or_else(|| {
            let cause = format!("this formula has no finite value{}", self.place(scope));
            self.fault(cause, "change it, or leave out that m".into())
        })
    }

    /// Where a formula was evaluated, such as " at m = 10".
    fn place(&self, scope: &Scope) -> String {
        let Form::Formula(_) = self.form else { return String::new() };
        let value = |name: &str| Some(format!("{name} = {}", scope.variable(name)?));
        let values: Vec<String> = ["m", STEP_COUNT].into_iter().filter_map(value).collect();
        if values.is_empty() { String::new() } else { format!(" at {}", values.join(" and ")) }
    }

    fn fault(&self, cause: String, fix: String) -> Fault {
        Fault { span: self.span.clone(), cause, fix }
    }
}
