//! The first pass over the rows: what each column holds.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use crate::TableError;
use crate::cell::{Cell, Readings, Written};
use crate::error::Result;
use crate::grid::{Grid, Skipped, no_rows};
use crate::limits::{Limits, MAX_LEVELS};
use crate::names::{fold, tidy};
use crate::report::quoted;
use crate::rewritten::Declared;

/// Up to this many different numbers can be the names of classes, as in 2, 3, 4, "more".
const FEW_VALUES: usize = 10;
const TOTALS: [&str; 7] = ["total", "totals", "grand total", "sum", "subtotal", "mean", "average"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Number,
    Text,
    YesNo,
    Date,
    Empty,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Number => "number",
            Self::Text => "text",
            Self::YesNo => "yes/no",
            Self::Date => "date",
            Self::Empty => "empty",
        }
    }
}

/// A cell to show in a message.
pub(crate) struct Example {
    pub offset: usize,
    pub quoted: String,
}

/// What a column's numbers or dates say about their convention.
#[derive(Default)]
pub(crate) struct Evidence {
    /// For each convention, the first cell that only it can read.
    pub only: [Option<Example>; 2],
    /// The first cell that the two read differently.
    pub ambiguous: Option<Example>,
}

impl Evidence {
    fn add(&mut self, readings: Readings, offset: usize, written: Written) {
        let slot = match readings {
            [Some(_), None] => &mut self.only[0],
            [None, Some(_)] => &mut self.only[1],
            [one, other] if one != other => &mut self.ambiguous,
            _ => return,
        };
        slot.get_or_insert_with(|| Example { offset, quoted: quoted(&written.text()) });
    }
}

/// How a column's numbers are written.
#[derive(Default)]
pub(crate) struct Digits {
    /// The first with a leading zero, and how many have one.
    pub first_padded: Option<String>,
    padded: usize,
    /// The length of the first, and whether another has a different one.
    length: Option<usize>,
    vary_in_length: bool,
}

impl Digits {
    fn add(&mut self, text: &str) {
        self.vary_in_length |= *self.length.get_or_insert(text.len()) != text.len();
        if let [b'0', b'0'..=b'9', ..] = text.as_bytes() {
            self.padded += 1;
            self.first_padded.get_or_insert_with(|| text.to_owned());
        }
    }
}

#[derive(Default)]
pub(crate) struct Profile {
    pub missing: usize,
    numbers: usize,
    dates: usize,
    yes_no: usize,
    words: usize,
    /// The different words, and the different other values, up to one more than matter.
    distinct_words: HashSet<String>,
    distinct_values: Vec<f64>,
    /// The usual words for a missing cell that the user has not listed, and how many cells hold one.
    unlisted: (HashSet<String>, usize),
    /// The different texts of its missing cells.
    pub markers: BTreeSet<String>,
    pub digits: Digits,
    declared: Option<Declared>,
    pub decimal: Evidence,
    pub date_order: Evidence,
    /// Whether some number is whole under neither decimal mark.
    has_fractions: bool,
    /// The first number less its row's index, and whether another row's differs.
    origin: Option<f64>,
    skips: bool,
}

impl Profile {
    fn add(&mut self, row: usize, offset: usize, (written, cell): (Written, Cell)) {
        // A typed number has no text to speak of, unless it stands for a missing cell.
        let text = &*if matches!((written, cell), (Written::Number(_), Cell::Number(_))) {
            "".into()
        } else {
            written.text()
        };
        let readings = match cell {
            Cell::Missing => {
                if !self.markers.contains(text) {
                    self.markers.insert(text.to_owned());
                }
                return self.missing += 1;
            }
            Cell::Unlisted => {
                self.unlisted.0.insert(text.to_owned());
                return self.unlisted.1 += 1;
            }
            Cell::Word => {
                self.words += 1;
                if self.distinct_words.len() <= MAX_LEVELS && !self.distinct_words.contains(text) {
                    self.distinct_words.insert(tidy(text).into_owned());
                }
                return;
            }
            Cell::YesNo(yes) => {
                self.yes_no += 1;
                [Some(f64::from(yes)); 2]
            }
            Cell::Date(readings) => {
                self.dates += 1;
                self.date_order.add(readings, offset, written);
                readings
            }
            Cell::Number(readings) => {
                self.numbers += 1;
                self.decimal.add(readings, offset, written);
                self.follow_count(readings, row);
                self.digits.add(text);
                readings
            }
        };

        // NaN differs from itself, so cells without a reading never pass for a constant.
        let value = readings[0].or(readings[1]).unwrap_or(f64::NAN);
        if self.distinct_values.len() <= FEW_VALUES && !self.distinct_values.contains(&value) {
            self.distinct_values.push(value);
        }
    }

    /// Takes what the file declares, and settles what unlisted words are.
    fn finish(&mut self, declared: Option<Declared>) {
        // Two declared answers are still one yes/no.
        self.declared =
            declared.filter(|&kind| kind != Declared::Text || self.kind() != Kind::YesNo);
        let (words, count) = std::mem::take(&mut self.unlisted);
        if self.kind() == Kind::Text {
            self.words += count;
            self.distinct_words.extend(words);
        } else {
            self.missing += count;
        }
    }

    /// Whether it is nothing but two different numbers.
    pub fn has_two_numbers(&self) -> bool {
        self.numbers == self.filled() && self.distinct() == 2
    }

    /// Whether it mixes whole numbers with many words that seldom repeat, as ticket numbers do.
    pub fn mixes_codes(&self) -> bool {
        let words = self.words;
        let distinct = self.distinct_words.len();
        self.kind() == Kind::Number
            && !self.has_fractions
            && (words >= 5 && 10 * words >= self.filled())
            && (2 * distinct > words || distinct > MAX_LEVELS)
    }

    /// Whether its cells could be names: texts, or whole numbers.
    pub fn may_identify(&self) -> bool {
        self.kind() == Kind::Text || (self.kind() == Kind::Number && !self.has_fractions)
    }

    /// Whether it is whole numbers whose leading zeros are a habit, as in postcodes, and no slip.
    pub fn is_padded(&self) -> bool {
        let Digits { padded, vary_in_length, .. } = self.digits;
        let is_habit = padded > 0 && (!vary_in_length || 2 * padded > self.numbers);
        is_habit && self.is_whole() && self.declared.is_none()
    }

    /// The unit, if its words are all numbers with the same one, as in 12.5 kg.
    pub fn unit(&self) -> Option<&str> {
        let mut units = self.distinct_words.iter().map(|word| {
            let unit = word
                .trim_start_matches(|sign: char| sign.is_ascii_digit() || "+-., ".contains(sign));
            (unit.len() < word.len() && !unit.is_empty()).then_some(unit)
        });
        units.all_equal_value().ok().flatten()
    }

    pub fn is_row_names(&self) -> bool {
        self.declared == Some(Declared::RowNames)
    }

    pub fn is_identifier(&self) -> bool {
        self.declared == Some(Declared::Identifier)
    }

    fn follow_count(&mut self, readings: Readings, row: usize) {
        if self.has_fractions {
            return;
        }
        let whole = || readings.into_iter().flatten().filter(|value| value.fract() == 0.0);
        let Some(first) = whole().next() else { return self.has_fractions = true };
        let origin = *self.origin.get_or_insert(first - row as f64);
        self.skips |= !whole().any(|value| value == origin + row as f64);
    }

    pub fn filled(&self) -> usize {
        self.numbers + self.dates + self.yes_no + self.words
    }

    /// Exact for text up to `MAX_LEVELS`, and for other values up to `FEW_VALUES`.
    pub fn distinct(&self) -> usize {
        self.distinct_words.len() + self.distinct_values.len()
    }

    pub fn is_whole(&self) -> bool {
        self.numbers == self.filled() && !self.has_fractions
    }

    /// Whether the cells are 0, 1, 2, … or 1, 2, 3, ….
    pub fn counts_rows(&self) -> bool {
        let starts_low = self.origin == Some(0.0) || self.origin == Some(1.0);
        self.is_whole() && self.missing == 0 && !self.skips && starts_low
    }

    /// A few words do not make text of a column of numbers; they are refused when it is read.
    pub fn kind(&self) -> Kind {
        let values = self.numbers + self.dates;
        let words = self.words + self.yes_no;
        let are_classes =
            self.distinct_values.len() <= FEW_VALUES && words >= 5 && 4 * words >= values;
        let are_codes = words > values && self.distinct_words.len() >= self.distinct_values.len();

        match () {
            _ if self.filled() == 0 => Kind::Empty,
            _ if self.declared == Some(Declared::Text) => Kind::Text,
            _ if matches!(self.declared, Some(Declared::Number | Declared::Identifier)) => {
                Kind::Number
            }
            _ if self.yes_no == self.filled() => Kind::YesNo,
            _ if values == 0 || are_classes || are_codes => Kind::Text,
            _ if self.dates > self.numbers => Kind::Date,
            _ => Kind::Number,
        }
    }
}

/// What the first pass has found.
pub(crate) struct Survey {
    /// One for each column.
    pub profiles: Vec<Profile>,
    pub rows: usize,
    pub skipped: Skipped,
}

pub(crate) fn survey(grid: &Grid) -> Result<Survey> {
    let mut profiles: Vec<Profile> = grid.headings.iter().map(|_| Profile::default()).collect();
    let mut rows = 0;
    let mut total = None;
    let mut row_names = HashSet::new();
    let limits = Limits::default();

    let skipped = grid.for_each_row(|offset, cells| {
        limits.check_source_shape(rows + 1, cells.len())?;
        if grid.short_header && rows < MAX_LEVELS && !row_names.insert(cells[0].text().into_owned())
        {
            return Err(no_row_names().at(grid.text, offset));
        }
        total =
            total_label(cells, &profiles).map(|label| Example { offset, quoted: quoted(label) });
        for (column, (profile, &cell)) in profiles.iter_mut().zip(cells).enumerate() {
            profile.add(rows, offset, (cell, grid.markers.parse(column, cell)));
        }
        rows += 1;
        Ok(())
    })?;

    if rows == 0 {
        return Err(no_rows());
    }

    for (column, profile) in profiles.iter_mut().enumerate() {
        profile.finish(grid.declared.get(column).copied().flatten());
    }

    if grid.short_header && profiles[0].kind() == Kind::Number && profiles[0].has_fractions {
        return Err(no_row_names());
    }

    if let Some(Example { offset, quoted }) = total.filter(|_| grid.declared.is_empty()) {
        return Err(total_row(&format!("is headed {quoted}")).at(grid.text, offset));
    }
    Ok(Survey { profiles, rows, skipped })
}

/// The row's first filled cell, if it is a word such as "Total" that no row above has there.
fn total_label<'a>(cells: &[Written<'a>], profiles: &[Profile]) -> Option<&'a str> {
    let first = cells.iter().zip(profiles).find(|(cell, _)| !matches!(cell, Written::Text("")))?;
    let (&Written::Text(cell), profile) = first else { return None };
    let is_new_word =
        cell.starts_with(char::is_alphabetic) && !profile.distinct_words.contains(cell);
    (is_new_word && TOTALS.contains(&fold(cell).trim_end_matches(':'))).then_some(cell)
}

pub(crate) fn total_row(sign: &str) -> TableError {
    let cause = format!("the last row {sign}, so it looks like a row of totals");
    TableError::new(cause, "delete it, or move it up if it is data")
}

fn no_row_names() -> TableError {
    let cause = "the header is one cell short, but the first column does not hold row names";
    TableError::new(cause, "give each column a heading, and quote cells that hold the separator")
}
