//! A table that a program holds as typed columns, and so need not write as text.

use crate::cell::Written;

/// The columns of a data frame. Each has a cell for every row.
#[derive(Clone, Debug)]
pub struct Frame {
    /// Each heading, with its cells.
    pub columns: Vec<(String, FrameCells)>,
    /// How many rows there are.
    pub rows: usize,
}

/// The cells of one column.
#[derive(Clone, Debug)]
pub enum FrameCells {
    /// NaN is a missing cell.
    Numbers(Vec<f64>),
    /// The different texts, and the place of each row's among them. They are read as a file's would be.
    Texts(Vec<String>, Vec<u32>),
}

impl Frame {
    /// Whether every column has a cell for each row, and every text is there.
    pub(crate) fn is_whole(&self) -> bool {
        self.columns.iter().all(|(_, cells)| match cells {
            FrameCells::Numbers(numbers) => numbers.len() == self.rows,
            FrameCells::Texts(texts, places) => {
                places.len() == self.rows
                    && places.iter().all(|&place| (place as usize) < texts.len())
            }
        })
    }

    pub(crate) fn has_text(&self, wanted: &str) -> bool {
        let has = |cells: &FrameCells| matches!(cells, FrameCells::Texts(texts, _) if texts.iter().any(|text| text.contains(wanted)));
        self.columns.iter().any(|(_, cells)| has(cells))
    }

    pub(crate) fn row(&self, row: usize) -> impl Iterator<Item = Written<'_>> {
        self.columns.iter().map(move |(_, cells)| match cells {
            FrameCells::Numbers(numbers) if numbers[row].is_nan() => Written::Text("NA"),
            FrameCells::Numbers(numbers) => Written::Number(numbers[row]),
            FrameCells::Texts(texts, places) => Written::Text(texts[places[row] as usize].trim()),
        })
    }
}
