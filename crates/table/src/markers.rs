//! Which cells are missing, where the user, the format or an inference says so.

use crate::cell::{Cell, Written};
use crate::error::Result;
use crate::names::{Directory, fold};
use crate::report::quoted;
use crate::{Column, TableError};

/// The marks of a missing cell, besides or in place of the usual words.
#[derive(Default)]
pub(crate) struct Markers {
    /// In place of the usual words.
    listed: Option<Listed>,
    /// For each column, numbers that are missing there alone.
    codes: Vec<Vec<f64>>,
}

#[derive(Default)]
struct Listed {
    words: Vec<String>,
    numbers: Vec<f64>,
}

impl Markers {
    /// An item such as `age=999` holds for that column alone.
    pub fn new(items: Option<&[String]>, directory: &Directory) -> Result<Self> {
        let mut markers = Self::default();
        let Some(items) = items else { return Ok(markers) };

        let mut listed = Listed::default();
        for item in items {
            if let Some((name, number)) = of_one_column(item) {
                let column = directory.find(&Column::Name(name.to_owned()), "missing_values")?;
                markers.add_code(column, number);
            } else {
                listed.words.push(fold(item));
                listed.numbers.extend(item.trim().parse::<f64>());
            }
        }
        markers.listed = Some(listed);
        Ok(markers)
    }

    pub fn add_code(&mut self, column: usize, code: f64) {
        self.codes.resize(self.codes.len().max(column + 1), Vec::new());
        self.codes[column].push(code);
    }

    /// Every number that is missing in this column.
    pub fn numbers(&self, column: usize) -> Vec<f64> {
        let listed = self.listed.iter().flat_map(|listed| &listed.numbers);
        self.codes(column).iter().chain(listed).copied().collect()
    }

    fn codes(&self, column: usize) -> &[f64] {
        self.codes.get(column).map_or(&[], Vec::as_slice)
    }

    /// A number is matched by its value, so that -999 covers -999.0 and -999,0.
    pub fn parse(&self, column: usize, written: Written) -> Cell {
        let cell = written.parse();
        let is_among = |numbers: &[f64]| matches!(cell, Cell::Number([Some(value), _] | [_, Some(value)]) if numbers.contains(&value));
        if is_among(self.codes(column)) {
            return Cell::Missing;
        }

        let Some(Listed { words, numbers }) = &self.listed else { return cell };
        let is_plain_number = matches!(cell, Cell::Number([Some(_), _]));
        match cell {
            _ if is_among(numbers) => Cell::Missing,
            _ if !is_plain_number && words.contains(&fold(&written.text())) => Cell::Missing,
            Cell::Missing => Cell::Unlisted,
            other => other,
        }
    }
}

/// The column and the number of an item such as `age=999`. A text such as `>=5` is none.
fn of_one_column(item: &str) -> Option<(&str, f64)> {
    let (name, number) = item.rsplit_once('=')?;
    let is_name = name.contains(char::is_alphanumeric) && !name.ends_with(['<', '>']);
    Some((name.trim(), number.trim().parse().ok().filter(|_| is_name)?))
}

/// Refuses an item that is a list, or a piece of one, unless the table `holds` that text.
pub(crate) fn check_items(
    items: &[String],
    holds: impl Fn(&str) -> bool,
    example: &str,
) -> Result<()> {
    let is_piece_of_list = |item: &str| {
        let parts = item.split([',', ';', ' ']).filter(|part| !part.is_empty());
        let has_several = parts.clone().count() > 1
            && parts.clone().all(|part| Cell::parse(part) != Cell::Word)
            && !Cell::parse(item).is_value();
        has_several || item.starts_with(['[', '"', '\'']) || item.ends_with([']', '"', '\''])
    };
    let is_cell = |item: &str| !item.contains('"') && holds(item);

    let mut items = items.iter().map(|item| item.trim());
    match items.find(|item| is_piece_of_list(item) && !is_cell(item)) {
        None => Ok(()),
        Some(item) => Err(TableError::new(
            format!("the missing value {} is no single value, and matches no cell", quoted(item)),
            format!("give each on its own, as in {example}"),
        )),
    }
}
