//! Dates in a format that ARFF declares, which is that of Java's `SimpleDateFormat`.

use itertools::Itertools;
use jiff::fmt::strtime;
use jiff::tz::Offset;

/// A declared format.
pub(crate) struct DatePattern {
    pub declared: String,
    /// The same, as `strptime` takes it; `None` if it has a letter that is not known here.
    format: Option<String>,
}

impl DatePattern {
    pub fn new(declared: String) -> Self {
        Self { format: translated(&declared), declared }
    }

    /// The date as in 2024-01-31T09:30:00Z. Parts that the format lacks are those of 1970-01-01.
    pub fn to_iso(&self, text: &str) -> Option<String> {
        let mut parts = strtime::parse(self.format.as_ref()?, text).ok()?;
        parts.set_year(parts.year().or(Some(1970))).ok()?;
        if parts.day_of_year().is_none() {
            parts.set_month(parts.month().or(Some(1))).ok()?;
            parts.set_day(parts.day().or(Some(1))).ok()?;
        }
        let offset = parts.offset().unwrap_or(Offset::UTC);
        Some(offset.to_timestamp(parts.to_datetime().ok()?).ok()?.to_string())
    }
}

fn translated(declared: &str) -> Option<String> {
    let mut format = String::new();
    // Every second piece stands between quotes, and is literal.
    for (piece, is_literal) in declared.split('\'').zip([false, true].into_iter().cycle()) {
        for (count, letter) in piece.chars().dedup_with_count() {
            if letter.is_ascii_alphabetic() && !is_literal {
                format += directive(letter, count)?;
            } else {
                format += &letter.to_string().replace('%', "%%").repeat(count);
            }
        }
    }
    Some(format)
}

fn directive(letter: char, count: usize) -> Option<&'static str> {
    Some(match (letter, count) {
        ('y', 2) => "%y",
        ('y', _) => "%Y",
        ('M', 1 | 2) => "%m",
        ('M', 3) => "%b",
        ('M', _) => "%B",
        ('d', _) => "%d",
        ('D', _) => "%j",
        ('E', 1..=3) => "%a",
        ('E', _) => "%A",
        ('H', _) => "%H",
        ('h', _) => "%I",
        ('a', _) => "%p",
        ('m', _) => "%M",
        ('s', _) => "%S",
        ('S', _) => "%f",
        ('X', 3) => "%:z",
        ('Z' | 'X', _) => "%z",
        _ => return None,
    })
}
