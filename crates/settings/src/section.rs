//! One table of a document, while it is parsed.

use crate::faults::{default_word, missing_key, unknown_key, word_among};
use crate::{Amount, Content, Domain, Fault, Key, Node, Read, Scope};

/// Takes the values of one table, and refuses those of the wrong sort.
#[derive(Clone)]
pub struct Section<'a> {
    /// The table.
    pub node: &'a Node,
    /// Its dotted key followed by a dot; empty at the top.
    prefix: String,
    /// The keys that belong at the top of the file.
    pub top_keys: &'static [&'static str],
}

impl<'a> Section<'a> {
    /// The top of a file that can have these keys.
    pub fn top(node: &'a Node, top_keys: &'static [&'static str]) -> Self {
        Self { node, prefix: String::new(), top_keys }
    }

    /// The table at `node`, which stands at `key` in this one.
    pub fn within(&self, key: &str, node: &'a Node) -> Read<Self> {
        match node.content {
            Content::Table(_) | Content::Text(_) => {
                Ok(Self { node, prefix: format!("{}{key}.", self.prefix), ..*self })
            }
            _ => Err(node.fault(
                format!("`{}{key}` must be a table", self.prefix),
                "write it as { kind = \"…\" } or under its own [heading]",
            )),
        }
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
        self.get(key).ok_or_else(|| missing_key(&self.prefix, key, example, &self.node.span))
    }

    /// Refuses any key but these.
    pub fn allow<'k>(&self, keys: impl IntoIterator<Item = &'k str>) -> Read<()> {
        let keys: Vec<&str> = keys.into_iter().collect();
        match self.node.entries().iter().find(|entry| !keys.contains(&entry.key.as_str())) {
            Some(entry) => {
                Err(unknown_key(&self.prefix, &entry.key, &entry.key_span, keys, self.top_keys))
            }
            None => Ok(()),
        }
    }

    /// A number or a formula.
    pub fn amount(&self, key: &str) -> Read<Option<Amount>> {
        self.get(key).map(Amount::parse).transpose()
    }

    /// The number at `node`, which is the same at every m, and which the key must take.
    pub fn check(&self, key: Key<'_>, node: &Node) -> Read<f64> {
        Amount::parse(node)?.value(key, &Scope::default())
    }

    /// The key's number or its default, which is the same at every m.
    pub fn constant(&self, key: Key<'_>) -> Read<f64> {
        self.check(key, self.get(key.name).unwrap_or(&key.default.into()))
    }

    /// `true` or `false`.
    pub fn flag(&self, key: &str) -> Read<Option<bool>> {
        self.get(key).map(|node| node.flag(key)).transpose()
    }

    /// Free text.
    pub fn text(&self, key: &str) -> Read<Option<String>> {
        self.get(key).map(|node| node.text(key)).transpose()
    }

    /// The one of the key's words that `node` names.
    pub fn choose<'k>(&self, key: Key<'k>, node: &Node) -> Read<&'k str> {
        let words = if let Domain::Choice(words) = key.domain { words } else { &[] };
        word_among(words, &node.text(key.name)?, &self.prefix, key.name, &node.span)
    }

    /// One of the key's words, or its default.
    pub fn choice<'k>(&self, key: Key<'k>) -> Read<&'k str> {
        match self.get(key.name) {
            Some(node) => self.choose(key, node),
            None => default_word(key, &self.prefix, &self.node.span),
        }
    }
}
