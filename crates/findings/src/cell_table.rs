//! Tidy CSV files, each of which starts with the columns that name a cell.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stabilab_store::{Output, Pending};
use stabilab_study::{CellPlan, Error};

use crate::{CsvRow, CsvTable, csv_text};

/// The headings that name a cell, and then a table's own. One of those that a swept key has taken
/// gets `.value`.
pub(crate) fn header(swept: &[String], columns: &[impl AsRef<str>]) -> Vec<String> {
    let own = columns.iter().map(AsRef::as_ref).map(|name| {
        if swept.iter().any(|key| key == name) { format!("{name}.value") } else { name.to_owned() }
    });
    ["cell".to_owned(), "m".to_owned()]
        .into_iter()
        .chain(swept.iter().cloned())
        .chain(own)
        .collect()
}

/// The fields that name a cell.
pub(crate) fn leading(cell: &CellPlan) -> impl Iterator<Item = String> {
    [cell.name(), cell.m.to_string()]
        .into_iter()
        .chain(cell.swept.iter().map(|value| csv_text(value)))
}

/// A table with some rows for each line of a sweep. Each row comes with a cell of its line.
pub(crate) fn over_lines<'a, R: CsvRow>(
    swept: &[String],
    rows: impl Iterator<Item = (&'a CellPlan, R)>,
) -> CsvTable {
    let mut table =
        CsvTable::new(swept.iter().map(String::as_str).chain(R::COLUMNS.iter().copied()));
    for (cell, row) in rows {
        table.push(cell.swept.iter().map(|value| csv_text(value)).chain(row.fields()));
    }
    table
}

pub(crate) struct CellTable {
    path: PathBuf,
    file: Pending,
    /// The leading fields of the current cell.
    leading: Vec<String>,
}

impl CellTable {
    pub(crate) fn create<T: AsRef<str>>(
        folder: &Path,
        output: Output<'_>,
        swept: &[String],
        columns: &[T],
    ) -> Result<Self, Error> {
        let path = &output.check(folder)?;
        let mut table =
            Self { path: path.to_owned(), file: Pending::create(path)?, leading: Vec::new() };
        table.row(header(swept, columns))?;
        Ok(table)
    }

    /// The rows that follow are this cell's.
    pub(crate) fn of(&mut self, cell: &CellPlan) -> &mut Self {
        self.leading = leading(cell).collect();
        self
    }

    pub(crate) fn rows(&mut self, rows: impl Iterator<Item = impl CsvRow>) -> Result<(), Error> {
        self.write(self.lines(rows.map(|row| row.fields())))
    }

    pub(crate) fn row<T: AsRef<[u8]>>(
        &mut self,
        fields: impl IntoIterator<Item = T>,
    ) -> Result<(), Error> {
        self.write(self.lines([fields]))
    }

    /// A row for each of these trials. Their numbers are put into words on every thread.
    pub(crate) fn trial_rows<Fields: IntoIterator<Item = String>>(
        &mut self,
        trials: &[usize],
        fields: impl Fn(usize) -> Fields + Sync,
    ) -> Result<(), Error> {
        const AT_ONCE: usize = 1024;
        for round in trials.chunks(4 * AT_ONCE * rayon::current_num_threads()) {
            let lines = |trials: &[usize]| self.lines(trials.iter().map(|&trial| fields(trial)));
            let parts: Vec<_> = round.par_chunks(AT_ONCE).map(lines).collect();
            parts.into_iter().try_for_each(|part| self.write(part))?;
        }
        Ok(())
    }

    fn lines<T: AsRef<[u8]>>(
        &self,
        rows: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    ) -> io::Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for fields in rows {
            self.leading.iter().try_for_each(|field| writer.write_field(field))?;
            writer.write_record(fields)?;
        }
        writer.into_inner().map_err(|error| error.into_error())
    }

    fn write(&mut self, lines: io::Result<Vec<u8>>) -> Result<(), Error> {
        lines.and_then(|lines| self.file.write_all(&lines)).map_err(Error::writing(&self.path))
    }

    pub(crate) fn commit(self) -> Result<(), Error> {
        self.file.commit(false)
    }
}
