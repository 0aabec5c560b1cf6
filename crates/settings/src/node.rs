//! A document that remembers where each part was written.

use std::ops::Range;

use crate::csv_number;

/// Bytes of the file; `0..0` for what no file holds.
pub type Span = Range<usize>;

/// Something wrong at one place in the file.
#[derive(Debug)]
pub struct Fault {
    /// Where.
    pub span: Span,
    /// What is wrong.
    pub cause: String,
    /// What to do about it.
    pub fix: String,
}

/// What reading gives.
pub type Read<T> = Result<T, Fault>;

/// A value with its place.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// The value.
    pub content: Content,
    /// The place.
    pub span: Span,
}

/// The values of TOML.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Content {
    Text(String),
    Integer(i64),
    Real(f64),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

/// One key of a table, with its value.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    /// One that no file holds.
    pub fn new(key: &str, node: Node) -> Self {
        Self { key: key.to_owned(), key_span: 0..0, node }
    }
}

impl From<Content> for Node {
    fn from(content: Content) -> Self {
        Self { content, span: 0..0 }
    }
}

impl From<&str> for Node {
    fn from(text: &str) -> Self {
        Content::Text(text.to_owned()).into()
    }
}

impl From<f64> for Node {
    fn from(value: f64) -> Self {
        let is_whole = value.fract() == 0.0 && value.abs() < 1e15;
        if is_whole { Content::Integer(value as i64) } else { Content::Real(value) }.into()
    }
}

impl Node {
    /// An empty table.
    pub fn table() -> Self {
        Content::Table(Vec::new()).into()
    }

    /// A fault here.
    pub fn fault(&self, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
        Fault { span: self.span.clone(), cause: cause.into(), fix: fix.into() }
    }

    /// The value of a table's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    /// Takes a key out of a table.
    pub fn remove(&mut self, key: &str) {
        if let Content::Table(entries) = &mut self.content {
            entries.retain(|entry| entry.key != key);
        }
    }

    /// The entries of a table. Anything else has none.
    pub fn entries(&self) -> &[Entry] {
        if let Content::Table(entries) = &self.content { entries } else { &[] }
    }

    /// The items of a list. Anything else is a list of one.
    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { std::slice::from_ref(self) }
    }

    /// Free text, which stands at `key`. A number or a flag is taken as it is spelled.
    pub fn text(&self, key: &str) -> Read<String> {
        match &self.content {
            Content::Text(text) => Ok(text.clone()),
            Content::Integer(integer) => Ok(integer.to_string()),
            Content::Real(real) => Ok(csv_number(*real)),
            Content::Flag(flag) => Ok(flag.to_string()),
            _ => Err(self.fault(format!("`{key}` must be text"), "write one value, in quotes")),
        }
    }

    /// On one line, with text as it is.
    pub(crate) fn spelled(&self) -> String {
        let entry = |Entry { key, node, .. }: &Entry| format!("{key} = {}", node.spelled());
        match &self.content {
            Content::List(items) => {
                format!("[{}]", items.iter().map(Self::spelled).collect::<Vec<_>>().join(", "))
            }
            Content::Table(entries) => {
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(", "))
            }
            _ => self.text("").unwrap_or_default(),
        }
    }

    /// `true` or `false`, which stands at `key`.
    pub fn flag(&self, key: &str) -> Read<bool> {
        match self.content {
            Content::Flag(flag) => Ok(flag),
            _ => Err(self.fault(
                format!("`{key}` must be true or false"),
                "write it in lower case, without quotes",
            )),
        }
    }

    /// Puts `node` at a dotted path, making tables on the way. A number counts a list's items from 1.
    pub fn set(&mut self, path: &str, key_span: &Span, node: Self) -> Read<()> {
        if let Content::Text(_) = self.content {
            // `learner = "ridge"` is short for a table with that kind.
            let kind =
                Entry { key: "kind".into(), key_span: self.span.clone(), node: self.clone() };
            self.content = Content::Table(vec![kind]);
        }

        let (key, rest) =
            path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let inner = match &mut self.content {
            Content::Table(entries) => {
                let index =
                    entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
                        let node = Self { span: key_span.clone(), ..Self::table() };
                        entries.push(Entry {
                            key: key.to_owned(),
                            key_span: key_span.clone(),
                            node,
                        });
                        entries.len() - 1
                    });
                Some(&mut entries[index].node)
            }
            Content::List(items) => {
                key.parse().ok().and_then(|place: usize| items.get_mut(place.checked_sub(1)?))
            }
            _ => None,
        };

        let inner = inner.ok_or_else(|| Fault {
            span: key_span.clone(),
            cause: format!("`{path}` is sought inside something that is not a table"),
            fix: "sweep the whole value instead".into(),
        })?;
        match rest {
            Some(rest) => return inner.set(rest, key_span, node),
            None => *inner = node,
        }
        Ok(())
    }
}
