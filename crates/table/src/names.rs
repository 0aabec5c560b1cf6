//! Matches the names that a user types with those in the file.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::cell::Cell;
use crate::error::Result;
use crate::report::{listed, quoted};
use crate::spelling::Spelling;
use crate::{Column, TableError};

/// Removes the differences that cannot be seen: of spacing, and of how a letter is composed.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return text.into();
    }
    let composed: String = text.nfc().collect();
    let words = composed.split(|letter: char| letter.is_whitespace() || letter.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").into()
}

/// Also removes differences of case and of letter width.
pub(crate) fn fold(text: &str) -> String {
    if text.is_ascii() {
        tidy(text).to_ascii_lowercase()
    } else {
        tidy(text).nfkc().collect::<String>().to_lowercase()
    }
}

/// A `#` may or may not have been read as part of the first heading.
fn fold_heading(heading: &str) -> String {
    fold(heading.trim().strip_prefix('#').filter(|rest| !rest.is_empty()).unwrap_or(heading))
}

/// Whether the column can be found without a header.
pub(crate) fn is_positional(column: &Column) -> bool {
    match column {
        Column::Number(_) => true,
        Column::Name(name) => fold(name).trim_start_matches("column ").parse::<usize>().is_ok(),
    }
}

/// A test for a cell that names the column. A number proves nothing: it may be data.
pub(crate) fn heading_of(column: &Column) -> impl Fn(&str) -> bool {
    let wanted = match column {
        Column::Name(name) if Cell::parse(name.trim()) == Cell::Word => Some(fold_heading(name)),
        _ => None,
    };
    move |cell| wanted.as_ref().is_some_and(|wanted| *wanted == fold_heading(cell))
}

/// The remedy that sets `key` to the nearest choice if one is near, or else to one of a list.
pub(crate) fn suggest(say: Spelling, key: &str, wanted: &str, choices: &[String]) -> String {
    let short = |name: &str| fold(name).chars().take(100).collect::<String>();
    let wanted = short(wanted);
    let scored =
        choices.iter().map(|choice| (strsim::jaro_winkler(&wanted, &short(choice)), choice));

    let advice = match scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness > 0.75 => format!("{}, the nearest", quoted(nearest)),
        _ => format!("one of {}", listed(choices)),
    };
    format!("set {} to {advice}", say.key(key))
}

/// Finds columns by name or number.
pub(crate) struct Directory {
    names: Vec<String>,
    folded: Vec<String>,
    has_header: bool,
    say: Spelling,
}

impl Directory {
    pub fn new(names: Vec<String>, has_header: bool, say: Spelling) -> Self {
        let folded = names.iter().map(|name| fold_heading(name)).collect();
        Self { names, folded, has_header, say }
    }

    /// The column's index from 0. `key` is the study key that names it.
    pub fn find(&self, column: &Column, key: &str) -> Result<usize> {
        let name = match column {
            Column::Number(number) => return self.find_number(*number, key),
            Column::Name(name) => name,
        };
        let positions = |names: &[String], wanted: &str| -> Vec<usize> {
            (0..names.len()).filter(|&index| names[index] == wanted).collect()
        };
        let mut matches = positions(&self.names, &tidy(name));
        if matches.is_empty() {
            matches = positions(&self.folded, &fold_heading(name));
        }

        match (&matches[..], name.trim().parse()) {
            ([index], _) => Ok(*index),
            ([], Ok(number)) => self.find_number(number, key),
            ([], Err(_)) => {
                let fix = suggest(self.say, key, name, &self.names);
                Err(self.absent(&quoted(name), fix))
            }
            ([one, other, ..], _) => {
                let cause =
                    format!("columns {} and {} are both {}", one + 1, other + 1, quoted(name));
                Err(TableError::new(
                    cause,
                    format!("give {} the column's number", self.say.key(key)),
                ))
            }
        }
    }

    /// The index of each of these columns.
    pub fn find_all(&self, columns: &[Column], key: &str) -> Result<Vec<usize>> {
        columns.iter().map(|column| self.find(column, key)).collect()
    }

    /// How a setting names this column: by its heading, unless that would not find it.
    pub fn naming(&self, column: usize) -> Column {
        let name = Column::Name(self.names[column].clone());
        let is_found = self.find(&name, "") == Ok(column);
        // The command line splits some of its lists at commas.
        let is_split = self.say == Spelling::Flag && self.names[column].contains(',');
        if is_found && !is_split { name } else { Column::Number(column + 1) }
    }

    fn find_number(&self, number: usize, key: &str) -> Result<usize> {
        let count = self.names.len();
        if (1..=count).contains(&number) {
            return Ok(number - 1);
        }
        let fix = format!("give {} a number from 1 to {count}", self.say.key(key));
        Err(self.absent(&number.to_string(), fix))
    }

    fn absent(&self, column: &str, fix: String) -> TableError {
        let cause = format!("there is no column {column}");
        if self.has_header {
            TableError::new(cause, fix)
        } else {
            TableError::new(
                cause + " and no header was found",
                format!("{fix}, or set {}", self.say.setting("header", true)),
            )
        }
    }
}
