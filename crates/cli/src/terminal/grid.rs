//! Text in aligned columns.

use std::fmt;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::{BOLD, printable};

/// Rows of cells. A row of one cell is a line that takes no part in the alignment.
#[derive(Default)]
pub struct Grid {
    rows: Vec<Vec<(String, Style)>>,
}

impl Grid {
    pub(crate) fn styled_row(&mut self, cells: impl IntoIterator<Item = (impl AsRef<str>, Style)>) {
        self.rows.push(
            cells.into_iter().map(|(text, style)| (printable(text.as_ref()), style)).collect(),
        );
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.styled_row(cells.into_iter().map(|text| (text, Style::new())));
    }

    /// Adds a row in bold.
    pub fn heading(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.styled_row(cells.into_iter().map(|text| (text, BOLD)));
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let aligned = || self.rows.iter().filter(|row| row.len() > 1);
        let width = |column: usize| {
            aligned().filter_map(|row| row.get(column)).map(|(text, _)| text.width()).max()
        };
        let widths: Vec<usize> = (0..).map_while(width).collect();

        for row in &self.rows {
            let used =
                row.iter().rposition(|(text, _)| !text.is_empty()).map_or(0, |last| last + 1);
            for (column, (text, style)) in row[..used].iter().enumerate() {
                let padding = if column + 1 < used { widths[column] + 2 - text.width() } else { 0 };
                write!(formatter, "{style}{text}{style:#}{:padding$}", "")?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}
