//! The three formats of a workbook, behind one way to read their cells.

use std::fmt::{self, Display};
use std::io::Cursor;

use calamine::{Data, DataRef, Dimensions, Reader, Sheet, Sheets, open_workbook_from_rs};
use zip::ZipArchive;

use crate::TableError;
use crate::error::Result;
use crate::limits::{Limits, unpacked_size};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BookKind {
    Xlsx,
    Xls,
    Ods,
}

impl BookKind {
    /// `None` if the file is no workbook.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            return Some(Self::Xls);
        }
        bytes.starts_with(b"PK\x03\x04").then(|| {
            let archive = ZipArchive::new(Cursor::new(bytes));
            let is_ods =
                archive.is_ok_and(|archive| archive.index_for_name("content.xml").is_some());
            if is_ods { Self::Ods } else { Self::Xlsx }
        })
    }
}

impl Display for BookKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Xlsx => "xlsx",
            Self::Xls => "xls",
            Self::Ods => "ods",
        })
    }
}

pub(crate) fn unreadable(reason: impl Display) -> TableError {
    let cause =
        format!("the file is an archive, but no readable xlsx, xls or ods workbook ({reason})");
    TableError::new(cause, "unpack it, or save the table as CSV or xlsx")
}

/// A row and a column, both from 0.
pub(crate) type Position = (usize, usize);

pub(crate) struct Book<'a>(Sheets<Cursor<&'a [u8]>>);

impl<'a> Book<'a> {
    pub fn open(bytes: &'a [u8], kind: BookKind) -> Result<Self> {
        if kind != BookKind::Xls {
            check_unpacked_size(bytes)?;
        }
        let file = Cursor::new(bytes);
        Ok(Self(match kind {
            BookKind::Xlsx => Sheets::Xlsx(open_workbook_from_rs(file).map_err(unreadable)?),
            BookKind::Xls => Sheets::Xls(open_workbook_from_rs(file).map_err(unreadable)?),
            BookKind::Ods => Sheets::Ods(open_workbook_from_rs(file).map_err(unreadable)?),
        }))
    }

    pub fn sheets(&self) -> &[Sheet] {
        self.0.sheets_metadata()
    }

    /// Shows `visit` the sheet's cells, row by row, for as long as it returns true.
    pub fn for_each_cell(
        &mut self,
        sheet: &str,
        mut visit: impl FnMut(Position, &DataRef) -> Result<bool>,
    ) -> Result<()> {
        // Only xlsx can be read without holding the whole sheet.
        if let Sheets::Xlsx(book) = &mut self.0 {
            let mut reader = book.worksheet_cells_reader(sheet).map_err(unreadable)?;
            while let Some(cell) = reader.next_cell().map_err(unreadable)? {
                let (row, column) = cell.get_position();
                if !visit((row as usize, column as usize), cell.get_value())? {
                    break;
                }
            }
            return Ok(());
        }

        let range = self.0.worksheet_range(sheet).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            if !visit((top as usize + row, left as usize + column), &borrowed(value))? {
                break;
            }
        }
        Ok(())
    }

    /// The library does not tell those of ods.
    pub fn merged_cells(&mut self, sheet: &str) -> Result<Vec<Dimensions>> {
        match &mut self.0 {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(sheet).map_err(unreadable),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(sheet).map_err(unreadable),
            _ => Ok(Vec::new()),
        }
    }
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::Bool(truth) => DataRef::Bool(*truth),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::String(text) | Data::DateTimeIso(text) => DataRef::SharedString(text),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

fn check_unpacked_size(bytes: &[u8]) -> Result<()> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let limits = Limits::default();
    let mut total = 0;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        limits.check_size(part.size())?;
        total += unpacked_size(part).map_err(unreadable)?;
        limits.check_size(total)?;
    }
    Ok(())
}
