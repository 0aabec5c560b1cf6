//! Splits delimited text into records of trimmed cells.

use std::io::{self, Read};

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::TableError;
use crate::error::Result;
use crate::limits::{MAX_COLUMNS, MAX_ROW_BYTES};

const SAMPLE_RECORDS: usize = 400;
const SAMPLE_BYTES: usize = 4 * MAX_ROW_BYTES;

/// Hands the text to the CSV parser, and stops it before one record can fill the memory.
struct Feed<'a> {
    rest: &'a [u8],
    allowance: usize,
    tabs_as_spaces: bool,
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.rest.read(buffer)?;
        self.allowance = self.allowance.checked_sub(length).ok_or(io::ErrorKind::FileTooLarge)?;
        if self.tabs_as_spaces {
            buffer[..length].iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = b' ');
        }
        Ok(length)
    }
}

/// A cursor over the records that have something in them.
pub(crate) struct Records<'a> {
    text: &'a str,
    start: usize,
    separator: u8,
    reader: Reader<Feed<'a>>,
    record: StringRecord,
    /// Where the current record starts in the text.
    pub offset: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, start: usize, separator: u8) -> Self {
        let rest = &text.as_bytes()[start..];
        let feed = Feed { rest, allowance: 0, tabs_as_spaces: separator == b' ' };
        let mut builder = ReaderBuilder::new();
        let reader =
            builder.delimiter(separator).has_headers(false).flexible(true).from_reader(feed);
        Self { text, start, separator, reader, record: StringRecord::new(), offset: start }
    }

    fn position(&self) -> usize {
        self.start + self.reader.position().byte() as usize
    }

    /// Moves to the next record, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            let position = self.position();
            let rest = self.text.as_bytes()[position..].iter();
            self.offset = position + rest.take_while(|byte| b"\r\n".contains(byte)).count();
            self.reader.get_mut().allowance = self.offset - position + MAX_ROW_BYTES;
            let found = self.reader.read_record(&mut self.record).map_err(|_| {
                let cause = format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20);
                self.refuse(&cause, "look for a quote that is not closed, or save fewer columns")
            })?;
            if !found || self.cells().any(|cell| !cell.is_empty()) {
                return Ok(found);
            }
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty()).map(trim)
    }

    /// The parser forgives any quote, so a stray one would swallow rows or shift cells unseen.
    pub fn check_quotes(&self) -> Result<()> {
        let raw = self.text.get(self.offset..self.position()).unwrap_or_default();
        if !raw.contains('"') {
            return Ok(());
        }

        let raw = raw.replace('\t', " ");
        let mut rest = raw.as_str();
        for cell in &self.record {
            if cell.starts_with(' ')
                && trim(cell).starts_with('"')
                && cell.matches('"').count() == 1
            {
                let fix = "remove the space between the separator and the quote";
                return Err(self.refuse("a quoted cell starts with a space", fix));
            }
            if cell.contains(['\r', '\n']) {
                let written = format!(
                    "\"{}",
                    cell.replace('"', "\"\"").replace('\t', " ").trim_end_matches(' ')
                );
                let after =
                    rest.split_once(&written).map(|(_, after)| after.trim_start_matches(' '));
                if let Some(after) = after.and_then(|after| after.strip_prefix('"')) {
                    rest = after;
                    continue;
                }
                let fix = "close it, and double any quote inside the cell";
                return Err(self.refuse("a quote is not closed", fix));
            }
        }
        Ok(())
    }

    pub fn refuse(&self, cause: &str, fix: &str) -> TableError {
        TableError::new(cause, fix).at(self.text, self.offset)
    }
}

/// Also removes the quotes that the parser leaves on a cell that starts with a space.
fn trim(cell: &str) -> &str {
    let is_plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) {
        return cell;
    }
    let trimmed = cell.trim_matches(|letter: char| {
        letter.is_whitespace() || letter.is_ascii_control() || "\u{feff}\u{200b}".contains(letter)
    });
    trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(trimmed, str::trim)
}

/// A record that is kept while the layout is worked out.
pub(crate) struct Line {
    pub offset: usize,
    pub cells: Vec<String>,
}

impl Line {
    pub fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that is not empty.
    pub fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The first records of a text.
pub(crate) struct Sample {
    pub lines: Vec<Line>,
    /// The first fault met. It counts only if the separator turns out to be the right one.
    pub fault: Option<TableError>,
}

impl Sample {
    pub fn take(text: &str, start: usize, separator: u8) -> Self {
        let mut records = Records::new(text, start, separator);
        let mut lines = Vec::new();
        let mut fault = None;

        while lines.len() < SAMPLE_RECORDS && records.offset - start < SAMPLE_BYTES {
            let found = records.advance();
            if found != Ok(true) {
                return Self { lines, fault: fault.or(found.err()) };
            }
            fault = fault.or_else(|| records.check_quotes().err());
            let cells = records.cells().take(MAX_COLUMNS + 1).map(str::to_owned).collect();
            lines.push(Line { offset: records.offset, cells });
        }

        Self { lines, fault }
    }

    /// The later half, which lies below any titles and headings.
    pub fn body(&self) -> &[Line] {
        &self.lines[self.lines.len() / 2..]
    }

    /// The commonest number of cells in the body; of two, the larger.
    pub fn width(&self) -> usize {
        let widths = || self.body().iter().map(|line| line.cells.len());
        let frequency = |width: usize| widths().filter(|&other| other == width).count();
        widths().max_by_key(|&width| (frequency(width), width)).unwrap_or(0)
    }
}
