//! A small CSV file, held in memory.

use std::io;
use std::path::Path;

use stabilab_store::Output;
use stabilab_study::{Error, csv_number};

use crate::CsvRow;

/// The columns and rows of a CSV file.
#[derive(Clone, Debug, Default)]
pub struct CsvTable {
    /// The header.
    pub columns: Vec<String>,
    /// The rows, each as long as the header.
    pub rows: Vec<Vec<String>>,
}

impl CsvTable {
    /// A table with no rows.
    pub fn new(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// A table of these rows.
    pub fn of<R: CsvRow>(rows: impl IntoIterator<Item = R>) -> Self {
        let rows = rows.into_iter().map(|row| row.fields()).collect();
        Self { rows, ..Self::new(R::COLUMNS.iter().copied()) }
    }

    /// Reads a file that the product wrote.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut reader = csv::Reader::from_path(path).map_err(Error::reading(path))?;
        let mut table = Self::new(reader.headers().map_err(Error::reading(path))?);
        for record in reader.records() {
            table.push(&record.map_err(Error::reading(path))?);
        }
        Ok(table)
    }

    /// Adds a row.
    pub fn push(&mut self, fields: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(fields.into_iter().map(Into::into).collect());
    }

    /// A row's field in the named column; empty if there is no such column.
    pub fn field<'a>(&self, row: &'a [String], column: &str) -> &'a str {
        self.columns.iter().position(|name| name == column).map_or("", |index| &row[index])
    }

    /// The same as a number.
    pub fn number(&self, row: &[String], column: &str) -> Option<f64> {
        self.field(row, column).parse().ok()
    }

    /// Writes it as this file of the folder.
    pub fn write(&self, folder: &Path, output: Output<'_>) -> Result<(), Error> {
        output.write(folder, self.bytes().map_err(Error::writing(&folder.join(output.name)))?)
    }

    /// The content of its file.
    pub fn bytes(&self) -> io::Result<Vec<u8>> {
        csv_bytes(&self.columns, &self.rows)
    }
}

/// The content of a file whose rows are too many to be held as a table.
pub fn csv_bytes<Field: AsRef<[u8]>>(
    columns: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = impl IntoIterator<Item = Field>>,
) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns.iter().map(AsRef::as_ref))?;
    rows.into_iter().try_for_each(|row| writer.write_record(row))?;
    writer.into_inner().map_err(|error| error.into_error())
}

/// A number, or an empty field.
pub fn optional(value: Option<f64>) -> String {
    value.map_or(String::new(), csv_number)
}
