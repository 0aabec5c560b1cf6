//! Tells titles, the header and the first row of data apart.

use crate::cell::Cell;
use crate::error::Result;
use crate::names::{heading_of, is_positional};
use crate::records::{Line, Sample};
use crate::report::{counted, quoted};
use crate::spelling::Spelling;
use crate::{TableError, TableOptions};

/// The top of a table, by positions in the sample.
pub(crate) struct Top<'a> {
    pub header: Option<&'a Line>,
    /// The number of lines of titles.
    pub titles: usize,
    pub first_row: usize,
}

/// What the body of the sample says about the columns.
pub(crate) struct Shape<'a> {
    text: &'a str,
    lines: &'a [Line],
    /// The usual number of cells.
    pub width: usize,
    /// The same without the cells that only trailing separators make.
    pub reach: usize,
    /// For each column, whether it holds mostly numbers, dates or yes/no; `None` if nothing.
    pub holds_values: Vec<Option<bool>>,
    say: Spelling,
}

impl<'a> Shape<'a> {
    pub fn of(text: &'a str, sample: &'a Sample, say: Spelling) -> Self {
        let width = sample.width();
        let body = || sample.body().iter().filter(|line| line.cells.len() == width);
        let holds_values = |column: usize| {
            let cells = || body().map(|line| Cell::parse(&line.cells[column]));
            let values = cells().filter(Cell::is_value).count();
            let words = cells().filter(|cell| *cell == Cell::Word).count();
            (values + words > 0).then_some(values >= words)
        };
        let regular = sample.lines.iter().filter(|line| line.cells.len() == width);
        let reach = regular.map(Line::reach).max().unwrap_or(0);
        let holds_values = (0..width).map(holds_values).collect();
        Self { text, lines: &sample.lines, width, reach, holds_values, say }
    }

    /// `comment` is the last comment above the sample: NumPy writes its header there.
    pub fn top(&self, comment: Option<&'a Line>, options: &TableOptions) -> Result<Top<'a>> {
        let first_row = self.lines.iter().position(|line| !self.is_title(line)).unwrap_or(0);
        let plain = Top { header: None, titles: first_row, first_row };
        if options.header == Some(false) {
            return Ok(plain);
        }

        let is_target = heading_of(&options.target);
        let comment = comment.filter(|line| self.fits(line) && !line.filled().any(is_value));
        let headings = || self.lines.iter().position(|line| self.is_headings(line));
        let found = self.line_naming(&is_target).or_else(headings);

        if let Some(index) =
            found.filter(|&index| !self.lines[..index].iter().any(|line| self.is_full_row(line)))
        {
            return self.with_header(index);
        }

        if comment.is_some_and(|line| self.has_values() || line.filled().any(&is_target)) {
            return Ok(Top { header: comment, ..plain });
        }

        if options.header == Some(true) || !(self.has_values() || is_positional(&options.target)) {
            let is_wide = |line: &Line| self.fits_as_header(line) && line.filled().count() > 1;
            return self.with_header(self.lines.iter().position(is_wide).unwrap_or(0));
        }

        self.check_headless(first_row)?;
        Ok(plain)
    }

    fn with_header(&self, index: usize) -> Result<Top<'a>> {
        let header = &self.lines[index];
        if !self.fits_as_header(header) {
            return Err(self.misfit(header));
        }
        Ok(Top { header: Some(header), titles: index, first_row: index + 1 })
    }

    fn misfit(&self, line: &Line) -> TableError {
        let found = counted(line.cells.len(), "cell");
        let usual = self.reach;
        let cause = format!("this line has {found}, but the rows below have {usual}");
        let [separator, header] = ["separator", "header"].map(|key| self.say.key(key));
        let fix = format!("give each column one heading, or set {separator} or {header}");
        TableError::new(cause, fix).at(self.text, line.offset)
    }

    fn has_values(&self) -> bool {
        self.holds_values.contains(&Some(true))
    }

    fn fits(&self, line: &Line) -> bool {
        line.cells.len() >= self.reach && line.reach() <= self.width
    }

    /// R gives the column of row names no heading.
    pub fn lacks_first_heading(&self, line: &Line) -> bool {
        let is_one_short = [self.reach, self.width].contains(&(line.cells.len() + 1));
        is_one_short && line.reach() + 1 == self.reach && line.reach() > 1
    }

    fn fits_as_header(&self, line: &Line) -> bool {
        self.fits(line) || self.lacks_first_heading(line)
    }

    /// The cells of a line that stand above numbers, dates or yes/no.
    fn above_values(&self, line: &'a Line) -> impl Iterator<Item = Cell> {
        let columns = self.holds_values.iter().skip(self.lacks_first_heading(line).into());
        let cells = line.cells.iter().zip(columns);
        cells.filter(|(_, holds)| **holds == Some(true)).map(|(cell, _)| Cell::parse(cell))
    }

    /// A row that is only too short or too long is no title: it must be refused, not skipped.
    fn is_title(&self, line: &Line) -> bool {
        let values = line.filled().filter(|cell| is_value(cell)).count();
        if self.fits(line) {
            line.reach() == 1 && Cell::parse(&line.cells[0]) == Cell::Word
        } else {
            2 * values < line.filled().count()
        }
    }

    /// Two cells are as likely to be a detail of the export, such as "Rows, 200".
    fn is_full_row(&self, line: &Line) -> bool {
        line.filled().count() > 2.max(self.reach / 2)
            && self.fits(line)
            && self.has_values()
            && self.above_values(line).all(|cell| cell != Cell::Word)
            && self.above_values(line).any(|cell| cell.is_value())
            || line.cells.len() > 1 && line.cells.iter().all(|cell| is_value(cell))
    }

    fn is_headings(&self, line: &Line) -> bool {
        let below = self.holds_values.iter().skip(self.lacks_first_heading(line).into());
        let mut columns = line.cells.iter().zip(below).skip(1);
        self.fits_as_header(line)
            && columns.all(|(cell, holds)| !cell.is_empty() || holds.is_none())
            && self.above_values(line).any(|cell| cell == Cell::Word)
            && self.above_values(line).all(|cell| !cell.is_value())
    }

    /// The fullest line with the target's name, unless that is a value which its column repeats.
    fn line_naming(&self, is_target: &impl Fn(&str) -> bool) -> Option<usize> {
        let names_target = |(index, line): &(usize, &Line)| {
            let column = line.cells.iter().position(|cell| is_target(cell));
            let is_possible = self.fits_as_header(line) && line.filled().count() > 1;
            column.is_some_and(|column| {
                is_possible && (self.is_headings(line) || !self.recurs(*index, column))
            })
        };
        let candidates = self.lines.iter().enumerate().filter(names_target);
        let rank = |line: &Line| (self.fits(line), line.filled().count());
        candidates.rev().max_by_key(|(_, line)| rank(line)).map(|(index, _)| index)
    }

    fn recurs(&self, index: usize, column: usize) -> bool {
        let cell = self.lines[index].cells.get(column);
        self.lines.iter().filter(|line| line.cells.get(column) == cell).count() > 1
    }

    /// Whether two neighbouring cells are years, above columns that are not.
    fn heads_years(&self, line: &Line) -> bool {
        let has_year = |line: &Line, column: usize| {
            let number = line.cells.get(column).and_then(|cell| cell.parse::<u16>().ok());
            number.is_some_and(|number| (1900..2100).contains(&number))
        };
        let below = || self.lines.iter().filter(|other| other.offset > line.offset);
        let is_heading =
            |column| has_year(line, column) && !below().all(|row| has_year(row, column));
        (1..self.width).any(|column| is_heading(column - 1) && is_heading(column))
    }

    /// Refuses a first row that could as well be a header.
    fn check_headless(&self, first_row: usize) -> Result<()> {
        let line = &self.lines[first_row];
        let is_near_header = |above: &&Line| 2 * above.filled().count() > self.reach.max(2);
        if let Some(above) = self.lines[..first_row].last().filter(is_near_header) {
            return Err(self.misfit(above));
        }

        // pandas heads unnamed columns 0, 1, 2 and so on.
        let counts_up = line.filled().enumerate().all(|(index, cell)| cell == index.to_string());
        let is_doubtful = if self.has_values() {
            self.above_values(line).any(|cell| cell == Cell::Word)
                || self.heads_years(line)
                || counts_up && (line.reach() > 2 && line.filled().count() > 1)
        } else {
            !(0..self.reach).all(|column| self.recurs(first_row, column))
        };

        if is_doubtful && self.fits(line) {
            let cause = format!("{} could be headings or data", quoted(&line.cells.join(", ")));
            let fix = format!("set {}", self.say.either("header", [true, false]));
            return Err(TableError::new(cause, fix).at(self.text, line.offset));
        }
        Ok(())
    }
}

fn is_value(cell: &str) -> bool {
    Cell::parse(cell).is_value()
}
