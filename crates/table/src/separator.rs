//! Finds the character between the cells.

use std::cmp::Reverse;

use crate::cell::Cell;
use crate::error::Result;
use crate::names::heading_of;
use crate::records::{Line, Sample};
use crate::{TableError, TableOptions};

/// Spaces come last, so that they lose a tie against a tab.
const CANDIDATES: [u8; 5] = *b"\t;|, ";

pub(crate) fn describe(separator: u8) -> String {
    match separator {
        b',' => "comma-separated".to_owned(),
        b';' => "semicolon-separated".to_owned(),
        b'\t' => "tab-separated".to_owned(),
        b'|' => "pipe-separated".to_owned(),
        b' ' => "space-aligned".to_owned(),
        other => format!("{:?}-separated", other as char),
    }
}

/// The value of the `separator` key.
fn word_for(separator: u8) -> String {
    match separator {
        b'\t' => "tab".to_owned(),
        b' ' => "space".to_owned(),
        other => char::from(other).to_string(),
    }
}

/// How well one separator splits the first lines.
struct Fit {
    separator: u8,
    /// Whether the target's name becomes a cell, and how many lines have the usual width.
    shape: (bool, usize),
    /// The length of the cells in those lines that are numbers, dates or the like.
    value_bytes: usize,
    has_words: bool,
    /// Whether each of those lines has a cell that is several values with spaces between.
    joins_values: bool,
}

impl Fit {
    fn measure(sample: &Sample, separator: u8, options: &TableOptions) -> Option<Self> {
        let width = Some(sample.width()).filter(|&width| width > 1)?;
        let regular = || sample.lines.iter().filter(|line| line.cells.len() == width);

        // In "1, 2, 3" the spaces only pad another separator.
        let is_padded = |line: &Line| line.filled().any(|cell| cell.ends_with([',', ';', '|']));
        if separator == b' ' && regular().all(is_padded) {
            return None;
        }

        let is_target = heading_of(&options.target);
        let names_target = (sample.lines.iter().filter(|line| line.cells.len() + 1 >= width))
            .any(|line| line.cells.len() > 1 && line.filled().any(&is_target));
        let is_word = |cell: &&str| Cell::parse(cell) == Cell::Word;
        let cells = || regular().flat_map(|line| line.filled());

        Some(Self {
            separator,
            shape: (names_target, regular().count()),
            value_bytes: cells().filter(|cell| !is_word(cell)).map(str::len).sum(),
            has_words: cells().any(|cell| is_word(&cell)),
            joins_values: sample.body().iter().all(|line| {
                line.filled()
                    .filter(is_word)
                    .any(|cell| !cell.split_whitespace().any(|part| is_word(&part)))
            }),
        })
    }
}

pub(crate) fn detect(text: &str, start: usize, options: &TableOptions) -> Result<u8> {
    let measure = |&mark: &u8| Fit::measure(&Sample::take(text, start, mark), mark, options);
    let mut fits: Vec<Fit> = CANDIDATES.iter().filter_map(measure).collect();
    fits.sort_by_key(|fit| Reverse((fit.shape, fit.value_bytes)));

    match &fits[..] {
        [best, next, ..] if best.shape == next.shape && !is_clear_winner(best, next) => {
            let one = describe(best.separator);
            let other = describe(next.separator);
            let cause = format!("the text could be {one} or {other}");
            let marks = [best, next].map(|fit| word_for(fit.separator));
            let fix = format!("set {}", options.spelling.either("separator", marks));
            Err(TableError::new(cause, fix))
        }
        [best, ..] => Ok(best.separator),
        // The caller then finds one column or none, and says so.
        [] => Ok(b','),
    }
}

fn is_clear_winner(best: &Fit, next: &Fit) -> bool {
    match (best.separator, next.separator) {
        // Spaces would also cut a number out of "room 101".
        (b' ', _) => !best.has_words || next.joins_values,
        (_, b' ') => true,
        _ => best.value_bytes > next.value_bytes,
    }
}
