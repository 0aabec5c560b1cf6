//! A TOML document that remembers where each part was written.

use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

pub(crate) type Span = Range<usize>;

/// Something wrong at one place in the file.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) span: Span,
    pub(crate) cause: String,
    pub(crate) fix: String,
}

pub(crate) type Read<T> = Result<T, Fault>;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub(crate) value: Value,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Text(String),
    Integer(i64),
    Real(f64),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) key: String,
    pub(crate) key_span: Span,
    pub(crate) node: Node,
}

impl Node {
    pub(crate) fn fault(&self, cause: impl Into<String>, fix: impl Into<String>) -> Fault {
        Fault { span: self.span.clone(), cause: cause.into(), fix: fix.into() }
    }

    fn of(spanned: &Spanned<DeValue<'_>>) -> Read<Self> {
        let span = spanned.span();
        let bad = |cause: &str, fix: &str| Fault {
            span: span.clone(),
            cause: cause.into(),
            fix: fix.into(),
        };
        let value = match spanned.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
                .map(Value::Integer)
                .map_err(|_| bad("this whole number is too large", "use one below 2^63"))?,
            DeValue::Float(real) => {
                (real.as_str().parse().ok().filter(|real: &f64| real.is_finite()))
                    .map(Value::Real)
                    .ok_or_else(|| bad("this number is not finite", "use a finite number"))?
            }
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => Value::List(items.iter().map(Self::of).collect::<Read<_>>()?),
            DeValue::Table(table) => entries(table)?,
        };
        Ok(Self { value, span })
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    /// The items of a list. Anything else is a list of one.
    pub(crate) fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    /// Puts `node` at a dotted path, making tables on the way.
    pub(crate) fn set(&mut self, path: &str, key_span: &Span, node: Self) -> Read<()> {
        if let Value::Text(_) = self.value {
            // `learner = "ridge"` is short for a table with that kind.
            let kind =
                Entry { key: "kind".into(), key_span: self.span.clone(), node: self.clone() };
            self.value = Value::Table(vec![kind]);
        }
        let Value::Table(entries) = &mut self.value else {
            let cause = format!("`{path}` is sought inside something that is not a table");
            return Err(Fault {
                span: key_span.clone(),
                cause,
                fix: "sweep the whole value instead".into(),
            });
        };
        let (key, rest) =
            path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
        let index = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
            let node = Self { value: Value::Table(Vec::new()), span: key_span.clone() };
            entries.push(Entry { key: key.to_owned(), key_span: key_span.clone(), node });
            entries.len() - 1
        });
        match rest {
            Some(rest) => return entries[index].node.set(rest, key_span, node),
            None => entries[index].node = node,
        }
        Ok(())
    }

    pub(crate) fn to_toml(&self) -> toml::Value {
        match &self.value {
            Value::Text(text) => text.as_str().into(),
            Value::Integer(integer) => (*integer).into(),
            Value::Real(real) => (*real).into(),
            Value::Flag(flag) => (*flag).into(),
            Value::List(items) => toml::Value::Array(items.iter().map(Self::to_toml).collect()),
            Value::Table(entries) => toml::Value::Table(
                entries.iter().map(|entry| (entry.key.clone(), entry.node.to_toml())).collect(),
            ),
        }
    }

    /// The value as a table of results shows it: text as it is, and anything else as TOML.
    pub(crate) fn shown(&self) -> String {
        match &self.value {
            Value::Text(text) => text.clone(),
            Value::Real(real) => crate::csv_number(*real),
            _ => self.to_toml().to_string(),
        }
    }
}

fn entries(table: &DeTable<'_>) -> Read<Value> {
    let entry = |(key, value): (&Spanned<std::borrow::Cow<'_, str>>, _)| {
        Ok(Entry { key: key.get_ref().to_string(), key_span: key.span(), node: Node::of(value)? })
    };
    table.iter().map(entry).collect::<Read<_>>().map(Value::Table)
}

/// The text of a study, and the name that errors give it.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) text: String,
    pub(crate) path: PathBuf,
}

impl Source {
    pub(crate) fn parse(&self) -> Read<Node> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let cause = format!("this is not valid TOML: {}", error.message());
            Fault { fix: syntax_advice(self.line_at(span.start).1).to_owned(), span, cause }
        })?;
        Ok(Node { value: entries(table.get_ref())?, span: 0..0 })
    }

    /// The folder that paths in the file are relative to.
    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The line that holds a byte, and where it starts.
    fn line_at(&self, offset: usize) -> (usize, &str) {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        (start, self.text[start..].lines().next().unwrap_or(""))
    }

    /// The fault, shown at its line.
    pub(crate) fn error(&self, fault: Fault) -> Error {
        let path = self.path.display().to_string();
        let start = self.text.floor_char_boundary(fault.span.start);
        let (line_start, line) = self.line_at(start);
        let number = self.text[..start].matches('\n').count() + 1;
        let within = |offset: usize| line.floor_char_boundary(offset.saturating_sub(line_start));
        if fault.span == (0..0)
            || !line.chars().all(|c| c == '\t' || !c.is_control())
            || line.len() > 200
        {
            let place = if fault.span == (0..0) { path } else { format!("{path}:{number}") };
            return Error::Input(format!("{place}: {}; {}", fault.cause, fault.fix));
        }
        let marked = AnnotationKind::Primary.span(within(start)..within(fault.span.end.max(start)));
        let report = (Level::ERROR.no_name().primary_title(&fault.cause))
            .element(Snippet::source(line).line_start(number).path(&path).annotation(marked))
            .element(Level::HELP.message(&fault.fix));
        Error::Input(Renderer::plain().render(&[report]))
    }
}

/// The likeliest way to mend a line that is not TOML.
fn syntax_advice(line: &str) -> &'static str {
    if line.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        "this line has a space that is not an ordinary one; type it again"
    } else if line.starts_with("```") {
        "remove the Markdown fences around the study"
    } else if line.contains('\\') {
        "put a Windows path in single quotes"
    } else {
        "write each key once, as key = value, with text and formulas in straight quotes: p = \"ceil(m/2)\""
    }
}
