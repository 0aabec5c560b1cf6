//! Why a table was refused.

use std::fmt;

pub(crate) type Result<T, E = TableError> = std::result::Result<T, E>;

/// Why a table was refused, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableError {
    /// The line of the file or the row of the sheet, counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
    /// What to change, with the study key if one settles it.
    pub fix: String,
}

impl TableError {
    pub(crate) fn new(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { line: None, cause: cause.into(), fix: fix.into() }
    }

    /// Places the error on the line that holds this byte of the text.
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        Self { line: Some(line_at(text, offset)), ..self }
    }
}

/// The line of each of these rising offsets.
pub(crate) fn lines_at(text: &str, offsets: &[usize]) -> Vec<usize> {
    let advance = |(line, start): &mut (usize, usize), &offset: &usize| {
        *line = *line + line_at(&text[*start..], offset - *start) - 1;
        *start = offset;
        Some(*line)
    };
    offsets.iter().scan((1, 0), advance).collect()
}

/// Lines are counted only for messages; all else carries byte offsets.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let ends_line = |&at: &usize| {
        bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'))
    };
    1 + (0..offset).filter(ends_line).count()
}

impl fmt::Display for TableError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(formatter, "line {line}: ")?;
        }
        write!(formatter, "{}; {}", self.cause, self.fix)
    }
}

impl std::error::Error for TableError {}
