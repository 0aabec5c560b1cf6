//! Headings that stand among the rows: below the header, or again in a joined file.

use std::collections::HashSet;

use itertools::Itertools;

use crate::cell::Cell;
use crate::records::Line;

/// A survey tool may write the questions and their codes below the names.
const MOST_FURTHER_ROWS: usize = 2;
/// A first row of texts is headings if a row of data is less likely than this to be so unlike the rest.
const LARGEST_CHANCE: f64 = 0.002;
/// A column of texts is one of classes if fewer than this share of its cells stand alone.
const LONE_SHARE: f64 = 0.25;

/// How many of these lines, which follow the header, are headings too.
///
/// `holds_values` says of each column whether it is mostly numbers, dates or yes/no.
pub(crate) fn count_further(lines: &[Line], holds_values: &[Option<bool>]) -> usize {
    let is_headings = |(index, line): &(usize, &Line)| {
        // A joined file repeats the line, and that must not make it look like data.
        let below =
            lines[index + 1..].iter().filter(|other| other.cells != line.cells).collect_vec();
        let is_usual_row = lines.len() - index - 1 > below.len() + below.len() / 10;
        !is_usual_row && is_unlike(line, &below, holds_values)
    };
    lines.iter().enumerate().take(MOST_FURTHER_ROWS).take_while(is_headings).count()
}

/// Whether the line holds only words that its columns do not, and could hardly be data.
fn is_unlike(line: &Line, below: &[&Line], holds_values: &[Option<bool>]) -> bool {
    if below.is_empty() || line.cells.len() != holds_values.len() {
        return false;
    }

    let mut chance = 1.0;
    for (column, cell) in line.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
        let counts = below.iter().filter_map(|row| row.cells.get(column)).counts();
        if Cell::parse(cell) != Cell::Word || counts.contains_key(cell) {
            return false;
        }

        // Good and Turing's estimate of the chance of a new text.
        let lone = counts.values().filter(|&&count| count == 1).count();
        let of_new_text = (lone + 1) as f64 / (below.len() + 1) as f64;
        chance *= match holds_values[column] {
            Some(true) => 0.0,
            Some(false) if of_new_text < LONE_SHARE => of_new_text.max(2.0 * LARGEST_CHANCE),
            _ => 1.0,
        };
    }
    chance < LARGEST_CHANCE
}

/// The rows of headings at the top, by which their copies are known.
#[derive(Default)]
pub(crate) struct HeaderRows {
    rows: Vec<Vec<String>>,
    /// The cells of the header itself.
    names: HashSet<String>,
}

impl HeaderRows {
    /// A row of nothing but numbers could come again as data, so it is passed over.
    pub fn new<'a>(lines: impl Iterator<Item = &'a Line>) -> Self {
        let has_words = |line: &&Line| line.filled().any(|cell| Cell::parse(cell) == Cell::Word);
        let cells = |line: &Line| line.cells[..line.reach()].to_vec();
        let rows = lines.filter(has_words).map(cells).collect_vec();
        let names = rows.first().into_iter().flatten().cloned().collect();
        Self { rows, names }
    }

    /// Whether the row is one of them again.
    pub fn is_repeated_by(&self, cells: &[&str]) -> bool {
        self.rows.iter().any(|row| {
            let is_same = |(cell, heading): (&&str, &String)| cell.eq_ignore_ascii_case(heading);
            cells.len() >= row.len()
                && cells.iter().zip(row).all(is_same)
                && cells[row.len()..].iter().all(|cell| cell.is_empty())
        })
    }

    /// Whether the row has the header's cells in another order.
    pub fn is_reordered_by(&self, cells: &[&str]) -> bool {
        self.names.len() > 1
            && cells.iter().all(|&cell| cell.is_empty() || self.names.contains(cell))
            && self.names.iter().all(|name| cells.contains(&name.as_str()))
    }
}
