//! The rectangle of cells within the text, and its headings.

use crate::cell::Written;
use crate::error::Result;
use crate::header::Shape;
use crate::limits::Limits;
use crate::markers::Markers;
use crate::more_headers::{HeaderRows, count_further};
use crate::names::{Directory, tidy};
use crate::options::can_separate;
use crate::records::{Line, Records, Sample};
use crate::report::{counted, quoted};
use crate::rewritten::Declared;
use crate::source::{Format, Source};
use crate::spelling::Spelling;
use crate::text::lines;
use crate::{Frame, TableError, TableOptions, separator};

pub(crate) struct Grid<'a> {
    pub text: &'a str,
    pub separator: u8,
    pub has_header: bool,
    /// Whether the header is one cell short, as R writes it above row names.
    pub short_header: bool,
    /// One for each column; empty where there is none.
    pub headings: Vec<String>,
    /// The kind that the file declares for each column, if it declares any.
    pub declared: &'a [Option<Declared>],
    pub directory: Directory,
    pub markers: Markers,
    /// How the user types a setting.
    pub say: Spelling,
    /// The cells, if they are not in the text.
    frame: Option<&'a Frame>,
    /// The rows that are no data wherever they stand.
    header_rows: HeaderRows,
    /// The offset of the first row.
    start: usize,
    /// The fewest cells that a row may have.
    reach: usize,
}

/// The rows that are no data.
#[derive(Default)]
pub(crate) struct Skipped {
    pub comments: usize,
    /// The offset of each further row of headings.
    pub headers: Vec<usize>,
}

impl<'a> Grid<'a> {
    pub fn find(
        source: &'a Source<'a>,
        options: &TableOptions,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let text = &*source.text;
        let mut grid = match &source.format {
            Format::Rewritten(rewritten) => Self::of_columns(
                text,
                rewritten.headings.clone(),
                &rewritten.kinds,
                options.spelling,
            ),
            Format::Frame(frame) => {
                let headings =
                    frame.columns.iter().map(|(name, _)| tidy(name).into_owned()).collect();
                Self {
                    has_header: true,
                    frame: Some(frame),
                    ..Self::of_columns(text, headings, &[], options.spelling)
                }
            }
            Format::Workbook { .. } => {
                Self::of_lines(text, &Preamble::default(), b'\t', options, notices)?
            }
            Format::Delimited { .. } => {
                let preamble = Preamble::of(text);
                let separator = match options.separator.or(preamble.separator) {
                    Some(separator) => separator as u8,
                    None => separator::detect(text, preamble.end, options)?,
                };
                Self::of_lines(text, &preamble, separator, options, notices)?
            }
        };

        let listed = options.missing_values.as_deref().or(source.missing_values());
        grid.markers = Markers::new(listed, &grid.directory)?;
        Ok(grid)
    }

    /// Of a format that says what its columns are.
    fn of_columns(
        text: &'a str,
        headings: Vec<String>,
        declared: &'a [Option<Declared>],
        say: Spelling,
    ) -> Self {
        Self {
            text,
            separator: b',',
            has_header: false,
            short_header: false,
            directory: Directory::new(names(&headings), true, say),
            reach: headings.len(),
            headings,
            declared,
            markers: Markers::default(),
            say,
            frame: None,
            header_rows: HeaderRows::default(),
            start: 0,
        }
    }

    fn of_lines(
        text: &'a str,
        preamble: &Preamble,
        separator: u8,
        options: &TableOptions,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let say = options.spelling;
        let sample = Sample::take(text, preamble.end, separator);
        if let Some(fault) = sample.fault {
            return Err(fault);
        }
        let shape = Shape::of(text, &sample, say);
        check_width(shape.width, say)?;

        let comment = (preamble.last_comment)
            .and_then(|start| Sample::take(&text[..preamble.end], start, separator).lines.pop());
        let top = shape.top(comment.as_ref(), options)?;
        if top.titles > 0 {
            let first: Vec<&str> = sample.lines[0].filled().collect();
            let count = counted(top.titles, "line");
            notices.push(format!(
                "Skipped {count} above the table, from {}.",
                quoted(&first.join(" "))
            ));
        }

        let short_header = top.header.is_some_and(|line| shape.lacks_first_heading(line));
        let mut headings = vec![String::new(); short_header.into()];
        headings
            .extend(top.header.iter().flat_map(|line| &line.cells).map(|cell| tidy(cell).into()));
        headings.resize(shape.width, String::new());

        let below = sample.lines.get(top.first_row..).unwrap_or_default();
        let has_header = top.header.is_some();
        Ok(Self {
            text,
            separator,
            has_header,
            short_header,
            directory: Directory::new(names(&headings), has_header, say),
            headings,
            declared: &[],
            markers: Markers::default(),
            say,
            frame: None,
            header_rows: header_rows(top.header, below, &shape, options),
            start: below.first().ok_or_else(no_rows)?.offset,
            reach: shape.reach,
        })
    }

    pub fn name(&self, column: usize) -> String {
        name(column, &self.headings[column])
    }

    /// Shows `visit` the offset and the cells of each row of data.
    pub fn for_each_row(
        &self,
        mut visit: impl FnMut(usize, &[Written]) -> Result<()>,
    ) -> Result<Skipped> {
        let Some(frame) = self.frame else { return self.for_each_record(visit) };

        let mut cells = Vec::new();
        for row in 0..frame.rows {
            cells.clear();
            cells.extend(frame.row(row));
            visit(row + 1, &cells)?;
        }
        Ok(Skipped::default())
    }

    fn for_each_record(
        &self,
        mut visit: impl FnMut(usize, &[Written]) -> Result<()>,
    ) -> Result<Skipped> {
        let width = self.headings.len();
        let mut records = Records::new(self.text, self.start, self.separator);
        let mut skipped = Skipped::default();
        while records.advance()? {
            records.check_quotes()?;
            let mut cells = Vec::with_capacity(width);
            cells.extend(records.cells());

            let fits =
                cells.len() >= self.reach && cells.iter().skip(width).all(|cell| cell.is_empty());
            if self.header_rows.is_repeated_by(&cells) {
                skipped.headers.push(records.offset);
            } else if self.header_rows.is_reordered_by(&cells) {
                let fix = format!(
                    "join the files by their headings, or if it is data, set {}",
                    self.say.setting("one_header", true)
                );
                return Err(records.refuse("the row has the headings in another order", &fix));
            } else if fits {
                cells.resize(width, "");
                visit(records.offset, &cells.into_iter().map(Written::Text).collect::<Vec<_>>())?;
            } else if is_comment(cells[0]) {
                skipped.comments += 1;
            } else {
                let cause =
                    format!("the row has {}, not {}", counted(cells.len(), "cell"), self.reach);
                let fix = format!(
                    "complete or delete it, quote cells that hold the separator, or set {}",
                    self.say.key("separator")
                );
                return Err(records.refuse(&cause, &fix));
            }
        }
        Ok(skipped)
    }
}

/// The header, and those of the lines `below` it that are headings too.
fn header_rows(
    header: Option<&Line>,
    below: &[Line],
    shape: &Shape,
    options: &TableOptions,
) -> HeaderRows {
    let Some(header) = header.filter(|_| !options.one_header) else { return HeaderRows::default() };

    let further = &below[..count_further(below, &shape.holds_values)];
    HeaderRows::new([header].into_iter().chain(further))
}

fn check_width(width: usize, say: Spelling) -> Result<()> {
    match width {
        0 => Err(no_rows()),
        1 => Err(TableError::new(
            "only one column was found",
            format!(
                "a table needs a target and a feature; if it has both, set {}",
                say.key("separator")
            ),
        )),
        _ => Limits::default().check_source_shape(0, width),
    }
}

fn name(column: usize, heading: &str) -> String {
    match heading {
        "" => format!("column {}", column + 1),
        heading => heading.to_owned(),
    }
}

fn names(headings: &[String]) -> Vec<String> {
    headings.iter().enumerate().map(|(column, heading)| name(column, heading)).collect()
}

pub(crate) fn no_rows() -> TableError {
    TableError::new("the table has no rows of data", "check that the file was saved in full")
}

/// "#N/A", "#12" and "#,name" are cells.
fn is_comment(line: &str) -> bool {
    line == "#" || ["# ", "##", "% ", "```"].iter().any(|sign| line.starts_with(sign))
}

/// The comments and the `sep=` line at the very top.
#[derive(Default)]
struct Preamble {
    end: usize,
    separator: Option<char>,
    /// Where the words of the last comment start.
    last_comment: Option<usize>,
}

impl Preamble {
    fn of(text: &str) -> Self {
        let mut preamble = Self { end: text.len(), ..Self::default() };
        for (offset, line) in lines(text) {
            if let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark] =
                *line.trim_matches('"').as_bytes()
                && can_separate(mark as char)
            {
                preamble.separator = Some(mark as char);
            } else if is_comment(line) {
                let words = line.trim_start_matches(['#', '%', '`']);
                preamble.last_comment = Some(offset + line.len() - words.len());
            } else if !line.trim().is_empty() {
                preamble.end = offset;
                break;
            }
        }
        preamble
    }
}
