//! Typed, checked access to the keys of one table.

use std::cell::RefCell;
use std::collections::BTreeMap;

use stabilab_bounds::Formula;

use super::document::{Fault, Node, Read, Value};
use crate::{csv_number, nearest};

/// A setting as it was written, and what that comes to in one cell.
#[derive(Clone, Debug)]
pub(crate) struct Setting {
    pub(crate) written: String,
    pub(crate) resolved: String,
    pub(crate) number: Option<f64>,
}

/// What formulas may name, and every setting read so far, by its dotted key.
#[derive(Debug, Default)]
pub(crate) struct Scope {
    pub(crate) variables: RefCell<Vec<(&'static str, f64)>>,
    pub(crate) settings: RefCell<BTreeMap<String, Setting>>,
}

/// The values that a real setting can take.
#[derive(Clone, Copy)]
pub(crate) struct Allowed(pub(crate) &'static str, pub(crate) fn(f64) -> bool);

pub(crate) const POSITIVE: Allowed =
    Allowed("between 1e-30 and 1e30", |x| (1e-30..=1e30).contains(&x));
pub(crate) const NOT_NEGATIVE: Allowed =
    Allowed("between 0 and 1e30", |x| (0.0..=1e30).contains(&x));
pub(crate) const PROBABILITY: Allowed = Allowed("above 0 and below 1", |x| 0.0 < x && x < 1.0);

/// Kinds are the same in any case, and with `_` or a space for `-`.
pub fn canonical(word: &str) -> String {
    word.trim().to_lowercase().replace(['_', ' '], "-")
}

#[derive(Clone)]
pub(crate) struct Reader<'a> {
    pub(crate) node: &'a Node,
    /// The table's dotted key followed by a dot; empty at the top.
    prefix: String,
    pub(crate) scope: &'a Scope,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(node: &'a Node, scope: &'a Scope) -> Self {
        Self { node, prefix: String::new(), scope }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&'a Node> {
        match self.node.value {
            // A bare word is short for a table with only that kind.
            Value::Text(_) if key == "kind" => Some(self.node),
            _ => self.node.get(key),
        }
    }

    /// A fault at the key's value, or at the table if the key is absent.
    pub(crate) fn fault(
        &self,
        key: &str,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> Fault {
        self.get(key).unwrap_or(self.node).fault(cause, fix)
    }

    pub(crate) fn require(&self, key: &str, example: &str) -> Read<&'a Node> {
        let missing = || {
            self.node.fault(
                format!("`{}{key}` is missing", self.prefix),
                format!("add it, as in {example}"),
            )
        };
        self.get(key).ok_or_else(missing)
    }

    /// Refuses any key but these.
    pub(crate) fn allow(&self, keys: &[&str]) -> Read<()> {
        let Some(entry) =
            self.node.entries().iter().find(|entry| !keys.contains(&entry.key.as_str()))
        else {
            return Ok(());
        };
        let fix = match !self.prefix.is_empty() && super::STUDY_KEYS.contains(&entry.key.as_str()) {
            true => "it belongs at the top of the file, above the first [table]".to_owned(),
            false => nearest(&entry.key, keys.iter().copied()),
        };
        Err(Fault {
            span: entry.key_span.clone(),
            cause: format!("unknown key `{}{}`", self.prefix, entry.key),
            fix,
        })
    }

    /// A reader for `node`, which stands at `key` in this table.
    pub(crate) fn within(&self, key: &str, node: &'a Node) -> Read<Self> {
        match node.value {
            Value::Table(_) | Value::Text(_) => {
                Ok(Self { node, prefix: format!("{}{key}.", self.prefix), scope: self.scope })
            }
            _ => Err(node.fault(
                format!("`{}{key}` must be a table", self.prefix),
                "write it as { kind = \"…\" } or under its own [heading]",
            )),
        }
    }

    pub(crate) fn record(&self, key: &str, text: impl Into<String>) {
        let written: String = text.into();
        self.store(key, Setting { resolved: written.clone(), written, number: None });
    }

    fn store(&self, key: &str, setting: Setting) {
        self.scope.settings.borrow_mut().insert(format!("{}{key}", self.prefix), setting);
    }

    /// The value of a number, or of a formula in quotes.
    pub(crate) fn evaluate(&self, node: &Node) -> Read<f64> {
        let text = match &node.value {
            Value::Integer(integer) => return Ok(*integer as f64),
            Value::Real(real) => return Ok(*real + 0.0),
            Value::Text(text) => text,
            Value::List(_) => {
                return Err(node.fault(
                    "expected one number, not a list",
                    "to try several values, list them under [sweep]",
                ));
            }
            _ => {
                return Err(
                    node.fault("expected a number", "write a number, or a formula of m in quotes")
                );
            }
        };
        let formula = Formula::parse(text).map_err(|error| {
            node.fault(
                format!("cannot read this formula: {error}"),
                "write it like \"12/m^0.25\" or \"ceil(m/2)\"",
            )
        })?;
        let variables = self.scope.variables.borrow();
        let value_of = |name: &str| {
            variables.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
        };
        if let Some(name) = formula.names().iter().find(|name| value_of(name).is_none()) {
            return Err(node.fault(
                format!("`{name}` has no value here"),
                nearest(name, variables.iter().map(|(known, _)| *known)),
            ));
        }
        let undefined = || {
            node.fault(
                format!("this formula has no finite value{}", self.at_m(node)),
                "change it, or leave out that m",
            )
        };
        formula.number(value_of).filter(|value| value.is_finite()).ok_or_else(undefined)
    }

    fn at_m(&self, node: &Node) -> String {
        let m =
            self.scope.variables.borrow().iter().find(|(name, _)| *name == "m").map(|&(_, m)| m);
        m.filter(|_| matches!(node.value, Value::Text(_)))
            .map_or(String::new(), |m| format!(" at m = {m}"))
    }

    /// Reads and records a number. The default is a formula.
    fn number(
        &self,
        key: &str,
        default: &str,
        check: impl Fn(&Node, f64) -> Read<f64>,
    ) -> Read<f64> {
        let fallback =
            Node { value: Value::Text(default.to_owned()), span: self.node.span.clone() };
        let node = self.get(key).unwrap_or(&fallback);
        let value = check(node, self.evaluate(node)?)?;
        let resolved = csv_number(value);
        let written = match &node.value {
            Value::Text(text) if text.parse::<f64>().is_err() => text.replace(' ', ""),
            _ => resolved.clone(),
        };
        self.store(key, Setting { written, resolved, number: Some(value) });
        Ok(value)
    }

    pub(crate) fn real(
        &self,
        key: &str,
        default: &str,
        Allowed(range, allows): Allowed,
    ) -> Read<f64> {
        self.number(key, default, |node, value| match allows(value) {
            true => Ok(value),
            false => Err(node.fault(
                format!("`{key}` is {}{}", csv_number(value), self.at_m(node)),
                format!("it must be {range}"),
            )),
        })
    }

    pub(crate) fn count(&self, key: &str, default: &str, least: usize, most: usize) -> Read<usize> {
        self.number(key, default, |node, value| self.whole(key, node, value, least, most))
            .map(|count| count as usize)
    }

    pub(crate) fn whole(
        &self,
        key: &str,
        node: &Node,
        value: f64,
        least: usize,
        most: usize,
    ) -> Read<f64> {
        let cause = format!("`{key}` is {}{}", csv_number(value), self.at_m(node));
        if (value - value.round()).abs() > 1e-12 * value.abs() {
            Err(node
                .fault(cause, "it must be a whole number; in a formula, use ceil(…) or floor(…)"))
        } else if !(least as f64..=most as f64).contains(&value.round()) {
            Err(node.fault(cause, format!("it must be from {least} to {most}")))
        } else {
            Ok(value.round() + 0.0)
        }
    }

    pub(crate) fn flag(&self, key: &str) -> Read<Option<bool>> {
        self.get(key)
            .map(|node| match node.value {
                Value::Flag(flag) => Ok(flag),
                _ => Err(node.fault(
                    format!("`{key}` must be true or false"),
                    "write it in lower case, without quotes",
                )),
            })
            .transpose()
    }

    /// Free text. A number or a flag is taken as it is spelled.
    pub(crate) fn text(&self, key: &str) -> Read<Option<String>> {
        self.get(key).map(|node| text_of(key, node)).transpose()
    }

    /// Reads and records one of `choices`. Without a default, the key must be there.
    pub(crate) fn choice<'c>(
        &self,
        key: &str,
        default: Option<&'c str>,
        choices: &[&'c str],
    ) -> Read<&'c str> {
        let chosen = match default.filter(|_| self.get(key).is_none()) {
            Some(default) => default,
            None => {
                choose(key, self.require(key, &format!("{key} = \"{}\"", choices[0]))?, choices)?
            }
        };
        self.record(key, chosen);
        Ok(chosen)
    }
}

pub(crate) fn text_of(key: &str, node: &Node) -> Read<String> {
    match node.value {
        Value::List(_) | Value::Table(_) => {
            Err(node.fault(format!("`{key}` must be text"), "write one value, in quotes"))
        }
        _ => Ok(node.shown()),
    }
}

pub(crate) fn choose<'c>(key: &str, node: &Node, choices: &[&'c str]) -> Read<&'c str> {
    let word = text_of(key, node)?;
    let found = choices.iter().find(|choice| canonical(choice) == canonical(&word));
    found.copied().ok_or_else(|| {
        node.fault(
            format!("`{word}` is not known for `{key}`"),
            nearest(&word, choices.iter().copied()),
        )
    })
}
