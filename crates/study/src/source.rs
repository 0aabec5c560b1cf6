//! The text of a study: TOML in and out, and faults shown at their line.

use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use stabilab_settings::{Content, Entry, Fault, Node, Read};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Error;

fn node(spanned: &Spanned<DeValue<'_>>) -> Read<Node> {
    let bad = |cause: &str, fix: &str| Fault {
        span: spanned.span(),
        cause: cause.into(),
        fix: fix.into(),
    };

    let content = match spanned.get_ref() {
        DeValue::String(text) => Content::Text(text.to_string()),
        DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
            .map(Content::Integer)
            .map_err(|_| bad("this whole number is too large", "use one below 2^63"))?,
        DeValue::Float(real) => (real.as_str().parse().ok().filter(|real: &f64| real.is_finite()))
            .map(Content::Real)
            .ok_or_else(|| bad("this number is not finite", "use a finite number"))?,
        DeValue::Boolean(flag) => Content::Flag(*flag),
        DeValue::Datetime(date) => Content::Text(date.to_string()),
        DeValue::Array(items) => Content::List(items.iter().map(node).collect::<Read<_>>()?),
        DeValue::Table(table) => entries(table)?,
    };
    Ok(Node { content, span: spanned.span() })
}

/// A node without its places.
pub fn to_toml(node: &Node) -> toml::Value {
    match &node.content {
        Content::Text(text) => text.as_str().into(),
        Content::Integer(integer) => (*integer).into(),
        Content::Real(real) => (*real).into(),
        Content::Flag(flag) => (*flag).into(),
        Content::List(items) => toml::Value::Array(items.iter().map(to_toml).collect()),
        Content::Table(entries) => toml::Value::Table(
            entries.iter().map(|entry| (entry.key.clone(), to_toml(&entry.node))).collect(),
        ),
    }
}

/// A value as a table of results shows it: text as it is, and anything else as TOML.
pub(crate) fn shown(node: &Node) -> String {
    node.text("").unwrap_or_else(|_| to_toml(node).to_string())
}

fn entries(table: &DeTable<'_>) -> Read<Content> {
    let entry = |(key, value): (&Spanned<std::borrow::Cow<'_, str>>, _)| {
        Ok(Entry { key: key.get_ref().to_string(), key_span: key.span(), node: node(value)? })
    };
    table.iter().map(entry).collect::<Read<_>>().map(Content::Table)
}

/// The text of a study, and the name that errors give it.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub(crate) text: String,
    pub(crate) path: PathBuf,
}

impl Source {
    pub(crate) fn new(text: &str, path: &Path) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Self { text, path: path.to_owned() }
    }

    pub(crate) fn parse(&self) -> Read<Node> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            let cause = format!("this is not valid TOML: {}", error.message());
            Fault { fix: syntax_advice(self.line_at(span.start).1).to_owned(), span, cause }
        })?;
        Ok(Node { content: entries(table.get_ref())?, span: 0..0 })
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
