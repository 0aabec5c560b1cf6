//! What is left of a format that has been rewritten with commas and no header.

/// What a file's format says that a column holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Declared {
    Number,
    Text,
    /// Numbers that name something.
    Identifier,
    /// The index of a data frame.
    RowNames,
}

pub(crate) struct Rewritten {
    /// The format's name.
    pub name: &'static str,
    pub headings: Vec<String>,
    /// What the file declares of each column.
    pub kinds: Vec<Option<Declared>>,
    /// What it writes for a missing cell, if it has a rule.
    pub missing: Option<Vec<String>>,
    /// The columns whose cells would mean something else without the format's own rules.
    pub interpreted: Vec<usize>,
}

impl Rewritten {
    pub fn new(name: &'static str, headings: Vec<String>, kinds: Vec<Option<Declared>>) -> Self {
        Self { name, headings, kinds, missing: None, interpreted: Vec::new() }
    }
}

/// A text as one quoted cell on one line.
pub(crate) fn text_cell(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n', '\t'], " "))
}
