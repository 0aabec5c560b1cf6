//! A table that holds nothing but numbers, all of which are used.

use crate::cell::Cell;
use crate::error::Result;
use crate::grid::no_rows;
use crate::records::Records;
use crate::report::{counted, quoted};
use crate::source::{self, Format};
use crate::{Column, TableError, TableOptions, separator};

/// Reads the rows of numbers. A first line of words is a header, and so is 0, 1, 2, … above exactly
/// `rows` others, as pandas writes it. A first column under an empty heading names the rows.
pub fn read_numbers(bytes: &[u8], rows: Option<usize>) -> Result<Vec<Vec<f64>>> {
    let options = TableOptions::new(Column::Number(1));
    let source = source::open(bytes, &options, &mut Vec::new())?;
    let separator = match source.format {
        Format::Delimited { .. } => {
            separator::detect(&source.text, 0, &options).map_err(|error| {
                TableError::new(error.cause, "save it with commas between the cells")
            })?
        }
        Format::Workbook { .. } => b'\t',
        Format::Rewritten(_) | Format::Frame(_) => b',',
    };

    let number = |text: &str| match Cell::parse(text) {
        Cell::Number([point, comma]) if separator == b';' => {
            comma.filter(|_| text.contains(',')).or(point)
        }
        Cell::Number([point, _]) => point,
        Cell::YesNo(yes) => Some(f64::from(yes)),
        _ => None,
    };

    let mut records = Records::new(&source.text, 0, separator);
    let mut all = Vec::new();
    let mut width = None;
    let mut names = 0;

    while records.advance()? {
        records.check_quotes()?;
        let mut cells: Vec<&str> = records.cells().collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        if cells.is_empty() {
            continue;
        }
        let is_first = width.is_none();
        let usual = *width.get_or_insert(cells.len());
        if is_first && (cells[0].is_empty() || cells.iter().all(|cell| number(cell).is_none())) {
            names = usize::from(cells[0].is_empty());
        } else if cells.len() != usual {
            let cause = format!("the row has {}, not {usual}", counted(cells.len(), "cell"));
            return Err(records.refuse(&cause, "complete or delete it"));
        } else {
            let value = |cell: &&str| {
                let refusal =
                    || records.refuse(&format!("{} is no number", quoted(cell)), "correct it");
                number(cell).filter(|value| value.is_finite()).ok_or_else(refusal)
            };
            all.push(cells[names..].iter().map(value).collect::<Result<Vec<f64>>>()?);
        }
    }

    let first = all.first().filter(|first| !first.is_empty()).ok_or_else(no_rows)?;
    if rows == Some(all.len() - 1)
        && first.iter().zip(0..).all(|(&value, place)| value == f64::from(place))
    {
        all.remove(0);
    }
    Ok(all)
}
