//! Rewrites one sheet of a workbook as tab-separated text, a line for each row.

use std::collections::BTreeSet;

use calamine::{DataRef, Dimensions};
use jiff::SignedDuration;

use crate::book::{Book, unreadable};
use crate::error::Result;
use crate::limits::Limits;
use crate::rewritten::text_cell;

/// The cells of a sheet as they will be written.
#[derive(Default)]
pub(crate) struct Cells {
    /// Each row's cells, each followed by a tab, which none holds.
    rows: Vec<String>,
    width: usize,
    size: u64,
    limits: Limits,
}

impl Cells {
    pub fn read(workbook: &mut Book, sheet: &str, decimal: char) -> Result<Self> {
        let (cells, clocks) = Self::read_with(workbook, sheet, decimal, &BTreeSet::new())?;
        if clocks.is_empty() {
            Ok(cells)
        } else {
            Ok(Self::read_with(workbook, sheet, decimal, &clocks)?.0)
        }
    }

    /// Also returns the clocks: columns with times of day that reach 24:00, which alone would be
    /// taken for a date in 1900.
    fn read_with(
        workbook: &mut Book,
        sheet: &str,
        decimal: char,
        clocks: &BTreeSet<usize>,
    ) -> Result<(Self, BTreeSet<usize>)> {
        let mut cells = Self::default();
        let mut previous = None;
        let mut next_column = 0;
        // The columns with a time on day 0, on day 1, and on any later day.
        let mut days: [BTreeSet<usize>; 3] = Default::default();
        workbook.for_each_cell(sheet, |(row, column), value| {
            let Some(written) = write_cell(value, decimal, clocks.contains(&column)) else {
                return Ok(true);
            };
            if previous.replace((row, column)) >= Some((row, column)) {
                return Err(unreadable("its cells are out of order"));
            } else if row >= cells.rows.len() {
                next_column = 0;
            }

            cells.make_room(row, column, &written)?;
            cells.rows[row].extend(["\t".repeat(column - next_column), written, "\t".into()]);
            next_column = column + 1;
            if let DataRef::DateTime(time) = value
                && !time.is_duration()
            {
                days[(time.as_f64() as usize).min(2)].insert(column);
            }
            Ok(true)
        })?;
        Ok((cells, &(&days[0] & &days[1]) - &days[2]))
    }

    fn make_room(&mut self, row: usize, column: usize, written: &str) -> Result<()> {
        self.width = self.width.max(column + 1);
        self.size += written.len() as u64;
        let rows = self.rows.len().max(row + 1);
        self.limits.check_source_shape(rows, self.width)?;
        self.limits.check_size(self.size)?;
        self.rows.resize(rows, String::new());
        Ok(())
    }

    /// A merged cell's value is stored in its corner. This repeats it down the rows that have other
    /// cells, and unless it is text, which would be a title, across the columns. Returns how often.
    pub fn fill_merged(&mut self, merged: &[Dimensions]) -> Result<usize> {
        let mut filled = 0;
        let mut visited = 0;
        for &Dimensions { start, end } in merged {
            let top = start.0 as usize;
            let left = start.1 as usize;
            let corner = self.rows.get(top).and_then(|row| row.split('\t').nth(left));
            let Some(value) = corner.filter(|value| !value.is_empty()).map(str::to_owned) else {
                continue;
            };
            let right = if value.starts_with('"') {
                left
            } else {
                (end.1 as usize).clamp(left, self.width - 1)
            };
            for row in top..self.rows.len().min(end.0 as usize + 1) {
                // Only ranges that overlap, which no spreadsheet writes, can cover more than the sheet.
                visited += right + 1 - left;
                if visited > self.rows.len() * self.width {
                    return Err(unreadable("its merged cells overlap"));
                } else if self.rows[row].is_empty() {
                    continue;
                }
                let mut cells: Vec<&str> = self.rows[row].split_terminator('\t').collect();
                cells.resize(cells.len().max(right + 1), "");
                for cell in cells[left..=right].iter_mut().filter(|cell| cell.is_empty()) {
                    *cell = &value;
                    filled += 1;
                    self.size += value.len() as u64;
                }
                self.limits.check_size(self.size)?;
                self.rows[row] = cells.join("\t") + "\t";
            }
        }
        Ok(filled)
    }

    pub fn into_text(self) -> String {
        let mut text = String::new();
        for row in self.rows {
            text.extend([&row, "\t".repeat(self.width - row.matches('\t').count()).as_str()]);
            text.pop();
            text.push('\n');
        }
        text
    }
}

fn write_cell(value: &DataRef, decimal: char, is_clock: bool) -> Option<String> {
    let number = |number: f64| {
        let mut written = number.to_string();
        // A fourth decimal keeps 1.234 from being taken for a thousand and more.
        if written.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) {
            written.push('0');
        }
        written.replace('.', &decimal.to_string())
    };

    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(value) => value.to_string(),
        DataRef::Float(value) => number(*value),
        DataRef::Bool(value) => value.to_string(),
        DataRef::SharedString(value) => text_cell(value),
        DataRef::String(value) | DataRef::DateTimeIso(value) => text_cell(value),
        DataRef::DurationIso(value) => match value.parse::<SignedDuration>() {
            Ok(duration) => number(duration.as_secs_f64() / 86_400.0),
            Err(_) => text_cell(value),
        },
        DataRef::Error(error) => text_cell(&error.to_string()),
        // Durations and times of day stay numbers of days, as does what is past the year 9999.
        DataRef::DateTime(time)
            if is_clock || time.is_duration() || !(1.0..2.9e6).contains(&time.as_f64()) =>
        {
            number(time.as_f64())
        }
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}")
        }
    })
}
