//! What a single cell could mean.

use std::borrow::Cow;

use crate::date;

const MISSING: [&str; 9] = ["", "NA", "N/A", "NaN", "-NaN", "?", "null", "#N/A", "<NA>"];

/// A value under each of two conventions, where it has one: a decimal point and a decimal comma,
/// or the day first and the month first.
pub(crate) type Readings = [Option<f64>; 2];

/// A cell as its table has it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Written<'a> {
    Text(&'a str),
    /// Only a data frame has these.
    Number(f64),
}

impl<'a> Written<'a> {
    pub fn text(self) -> Cow<'a, str> {
        match self {
            Self::Text(text) => text.into(),
            Self::Number(number) => number.to_string().into(),
        }
    }

    /// What it could mean, before any word or number is taken for a missing cell.
    pub fn parse(self) -> Cell {
        match self {
            Self::Text(text) => Cell::parse(text),
            Self::Number(number) => Cell::Number([Some(number); 2]),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell {
    Missing,
    /// A usual word for that, which the user has not listed. Among texts it is a text.
    Unlisted,
    /// With no reading at all, it is a number with a unit or an unusual sign, such as 12% or (5).
    Number(Readings),
    /// In days since 1970.
    Date(Readings),
    YesNo(bool),
    Word,
}

impl Cell {
    pub fn parse(text: &str) -> Self {
        if let Some(readings) = plain_number(text) {
            return Self::Number(readings);
        }

        let is_any = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if is_any(&MISSING) {
            Self::Missing
        } else if is_any(&["yes", "true"]) {
            Self::YesNo(true)
        } else if is_any(&["no", "false"]) {
            Self::YesNo(false)
        } else if text.len() > 400 || !text.bytes().any(|byte| byte.is_ascii_digit()) {
            Self::Word
        } else if let readings @ ([Some(_), _] | [_, Some(_)]) = number(text) {
            Self::Number(readings)
        } else if let Some(readings) = date::parse(text) {
            Self::Date(readings)
        } else if number(text.trim_matches(|sign: char| "$€£¥%()- \u{a0}".contains(sign)))
            != [None; 2]
        {
            Self::Number([None; 2])
        } else {
            Self::Word
        }
    }

    pub fn is_value(&self) -> bool {
        !matches!(self, Self::Missing | Self::Unlisted | Self::Word)
    }
}

/// Whether a cell with this text is taken to have no value.
pub fn is_missing(text: &str) -> bool {
    Cell::parse(text.trim()) == Cell::Missing
}

/// The fast path, for numbers as programs write them.
fn plain_number(text: &str) -> Option<Readings> {
    let value = text.parse::<f64>().ok().filter(|value| !value.is_nan())?;
    let with_comma = match text.bytes().position(|byte| byte == b'.') {
        None => Some(value),
        Some(point) if text.len() - point == 4 => localised(text, ',', '.'),
        Some(_) => None,
    };
    Some([Some(value), with_comma])
}

fn number(text: &str) -> Readings {
    [localised(text, '.', ','), localised(text, ',', '.')]
}

/// Thousands are set apart by `grouping`, spaces or apostrophes.
fn localised(text: &str, decimal: char, grouping: char) -> Option<f64> {
    let unsigned = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == decimal) {
        return None;
    }

    let (whole, fraction) = unsigned.split_once(decimal).unwrap_or((unsigned, "0"));
    let is_grouping = |mark: char| mark == grouping || mark.is_whitespace() || "'’".contains(mark);
    let value: f64 = if let Some(mark) = whole.chars().find(|&mark| is_grouping(mark)) {
        let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
        let (first, rest) = whole.split_once(mark)?;
        let is_grouped = (first.len() <= 3 && !first.starts_with('0') && is_digits(first))
            && rest.split(mark).all(|group| group.len() == 3 && is_digits(group))
            && is_digits(fraction);
        is_grouped.then(|| [&whole.replace(mark, ""), fraction].join("."))?.parse().ok()?
    } else if fraction.is_empty() {
        return None;
    } else {
        unsigned.replace(decimal, ".").parse().ok()?
    };
    Some(if text.starts_with(['-', '−']) { -value } else { value })
}
