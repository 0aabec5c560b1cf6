//! Typed, checked access to the keys of one table.

use std::cell::RefCell;
use std::collections::BTreeMap;

use stabilab_formula::Formula;

use crate::{Content, Domain, Fault, Key, Kind, Node, Read, Setting, Value};
use crate::{canonical, csv_number, nearest};

/// What the tables of one cell share.
#[derive(Debug, Default)]
pub struct Scope {
    /// What formulas may name.
    pub variables: RefCell<Vec<(&'static str, f64)>>,
    /// Every setting read so far, by its dotted key.
    pub settings: RefCell<BTreeMap<String, Setting>>,
    /// The keys that belong at the top of the file.
    pub top_keys: &'static [&'static str],
}

impl Scope {
    /// The scope of a cell with this sample size.
    pub fn at(m: usize, top_keys: &'static [&'static str]) -> Self {
        Self { variables: vec![("m", m as f64)].into(), top_keys, ..Self::default() }
    }

    /// The value of a name in a formula.
    pub fn variable(&self, name: &str) -> Option<f64> {
        self.variables.borrow().iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }
}

/// Reads one table.
#[derive(Clone)]
pub struct Reader<'a> {
    /// The table.
    pub node: &'a Node,
    /// Its dotted key followed by a dot; empty at the top.
    prefix: String,
    /// Where it records what it reads.
    pub scope: &'a Scope,
}

impl<'a> Reader<'a> {
    /// A reader for the top of a file.
    pub fn new(node: &'a Node, scope: &'a Scope) -> Self {
        Self { node, prefix: String::new(), scope }
    }

    /// A key's value. A bare word is short for a table with only that kind.
    pub fn get(&self, key: &str) -> Option<&'a Node> {
        match self.node.content {
            Content::Text(_) if key == "kind" => Some(self.node),
            _ => self.node.get(key),
        }
    }

    /// A fault at the key's value, or at the table if the key is absent.
    pub fn fault(&self, key: &str, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
        self.get(key).unwrap_or(self.node).fault(cause, fix)
    }

    /// The value of a key that must be there.
    pub fn require(&self, key: &str, example: &str) -> Read<&'a Node> {
        let cause = || format!("`{}{key}` is missing", self.prefix);
        self.get(key).ok_or_else(|| self.node.fault(cause(), format!("add it, as in {example}")))
    }

    /// Refuses any key but these.
    pub fn allow<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> Read<()> {
        let keys: Vec<&str> = keys.into_iter().collect();
        let unknown = self.node.entries().iter().find(|entry| !keys.contains(&entry.key.as_str()));
        let Some(entry) = unknown else { return Ok(()) };
        let fix = if !self.prefix.is_empty() && self.scope.top_keys.contains(&&*entry.key) {
            "it belongs at the top of the file, above the first [table]".to_owned()
        } else {
            nearest(&entry.key, keys)
        };
        let cause = format!("unknown key `{}{}`", self.prefix, entry.key);
        Err(Fault { span: entry.key_span.clone(), cause, fix })
    }

    /// Refuses any key but `kind` and these.
    pub fn allow_only(&self, keys: &[Key<'_>]) -> Read<()> {
        self.allow(["kind"].into_iter().chain(keys.iter().map(|key| key.name)))
    }

    /// A reader for `node`, which stands at `key` in this table.
    pub fn within(&self, key: &str, node: &'a Node) -> Read<Self> {
        match node.content {
            Content::Table(_) | Content::Text(_) => {
                Ok(Self { node, prefix: format!("{}{key}.", self.prefix), scope: self.scope })
            }
            _ => Err(node.fault(
                format!("`{}{key}` must be a table", self.prefix),
                "write it as { kind = \"…\" } or under its own [heading]",
            )),
        }
    }

    /// Records something that the cell's trials depend on, and how a study would spell it out.
    pub fn record(&self, key: &str, text: impl ToString, spelled: Option<Node>) {
        let written = text.to_string();
        self.store(key, Setting { value: Value::Text(written.clone()), written, spelled });
    }

    /// Records a setting.
    pub fn store(&self, key: &str, setting: Setting) {
        self.scope.settings.borrow_mut().insert(format!("{}{key}", self.prefix), setting);
    }

    /// The value of a number, or of a formula in quotes.
    pub fn evaluate(&self, node: &Node) -> Read<f64> {
        let text = match &node.content {
            Content::Integer(integer) => return Ok(*integer as f64),
            Content::Real(real) => return Ok(*real + 0.0),
            Content::Text(text) => text,
            Content::List(_) => {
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
        let value_of = |name: &str| self.scope.variable(name);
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
        self.scope
            .variable("m")
            .filter(|_| matches!(node.content, Content::Text(_)))
            .map_or(String::new(), |m| format!(" at m = {m}"))
    }

    /// The number at `node`, which must be one that the key takes.
    pub fn check(&self, key: Key<'_>, node: &Node) -> Read<f64> {
        let value = self.evaluate(node)?;
        let must_be = match key.domain {
            Domain::Real(range) if !range.1(value) => range.0.to_owned(),
            Domain::Count(..) if (value - value.round()).abs() > 1e-12 * value.abs() => {
                "a whole number; in a formula, use ceil(…) or floor(…)".to_owned()
            }
            Domain::Count(least, most) => match value.round() + 0.0 {
                whole if (least as f64..=most as f64).contains(&whole) => return Ok(whole),
                _ => format!("from {least} to {most}"),
            },
            _ => return Ok(value),
        };

        let cause = format!("`{}` is {}{}", key.name, csv_number(value), self.at_m(node));
        Err(node.fault(cause, format!("{} must be {must_be}", key.meaning)))
    }

    /// Reads and records a number.
    pub fn real(&self, key: Key<'_>) -> Read<f64> {
        let default = Node { span: self.node.span.clone(), ..key.default.into() };
        let node = self.get(key.name).unwrap_or(&default);
        let number = self.check(key, node)?;
        let value = match key.domain {
            Domain::Count(..) => Value::Whole(number as u64),
            _ => Value::Real(number),
        };
        let formula = match &node.content {
            Content::Text(text) if text.parse::<f64>().is_err() => Some(text.replace(' ', "")),
            _ => None,
        };
        let spelled = Some(formula.as_deref().map_or(number.into(), Node::from));
        let written = formula.unwrap_or_else(|| value.to_string());
        self.store(key.name, Setting { written, value, spelled });
        Ok(number)
    }

    /// Reads and records a whole number.
    pub fn count(&self, key: Key<'_>) -> Read<usize> {
        self.real(key).map(|count| count as usize)
    }

    /// Reads `true` or `false`.
    pub fn flag(&self, key: &str) -> Read<Option<bool>> {
        let flag = |node: &Node| match node.content {
            Content::Flag(flag) => Ok(flag),
            _ => Err(node.fault(
                format!("`{key}` must be true or false"),
                "write it in lower case, without quotes",
            )),
        };
        self.get(key).map(flag).transpose()
    }

    /// Reads free text.
    pub fn text(&self, key: &str) -> Read<Option<String>> {
        self.get(key).map(|node| node.text(key)).transpose()
    }

    /// The one of the key's words that `node` names.
    pub fn choose<'k>(&self, key: Key<'k>, node: &Node) -> Read<&'k str> {
        let words = if let Domain::Choice(words) = key.domain { words } else { &[] };
        let word = node.text(key.name)?;
        let found = words.iter().copied().find(|known| canonical(known) == canonical(&word));
        let cause = || match key.name {
            "kind" => format!("`{word}` is not a kind of `{}`", self.prefix.trim_end_matches('.')),
            name => format!("`{word}` is not a choice for `{}{name}`", self.prefix),
        };
        found.ok_or_else(|| node.fault(cause(), nearest(&word, words.iter().copied())))
    }

    /// Reads and records one of the key's words.
    pub fn choice<'k>(&self, key: Key<'k>) -> Read<&'k str> {
        let chosen = match (self.get(key.name), key.domain) {
            (Some(node), _) => self.choose(key, node)?,
            (None, Domain::Choice([first, ..])) if key.default.is_empty() => {
                self.choose(key, self.require(key.name, &format!("{} = {first:?}", key.name))?)?
            }
            (None, _) => key.default,
        };
        self.record(key.name, chosen, Some(chosen.into()));
        Ok(chosen)
    }

    /// Reads and records `kind`, and refuses the keys that it does not have. Of two with one name,
    /// the later is taken.
    pub fn kind<B>(&self, kinds: impl IntoIterator<Item = Kind<'a, B>>) -> Read<B> {
        let kinds: Vec<_> = kinds.into_iter().collect();
        let names: Vec<&str> = kinds.iter().map(|kind| kind.name).collect();
        let name = self.choice(Key { default: "", ..Key::choice("kind", &names, "the kind") })?;
        let kind =
            kinds.into_iter().rfind(|kind| kind.name == name).expect("it was chosen from these");
        self.allow_only(kind.keys).map(|()| kind.build)
    }
}
