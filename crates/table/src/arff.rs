//! Rewrites Weka's ARFF as comma-separated text, line for line.

use crate::cell::Cell;
use crate::date_pattern::DatePattern;
use crate::error::Result;
use crate::limits::Limits;
use crate::names::{Directory, tidy};
use crate::report::{counted, quoted};
use crate::rewritten::{Declared, Rewritten, text_cell};
use crate::spelling::Spelling;
use crate::text::lines;
use crate::{TableError, TableOptions};

const MISSING: &str = "?";
/// What a quoted question mark becomes, since it is a value like any other.
const QUESTION_MARK: &str = "'?'";

struct Attribute {
    name: String,
    kind: Option<Declared>,
    /// The value of a sparse row that leaves it out.
    absent: String,
    /// The format of its dates, if it declares one.
    pattern: Option<DatePattern>,
    /// Whether the user wants its cells read as those of any text file.
    is_as_is: bool,
    /// Whether some cell would then have meant something else.
    is_interpreted: bool,
}

impl Attribute {
    /// The cell as it is rewritten.
    fn interpret(&mut self, cell: String, say: Spelling) -> Result<String> {
        let pattern = self.pattern.as_ref().filter(|_| cell != MISSING && !self.is_as_is);
        if let Some(pattern) = pattern {
            let date = pattern.to_iso(&cell).ok_or_else(|| {
                let format = quoted(&pattern.declared);
                let cause =
                    format!("{} cannot be read by the declared format {format}", quoted(&cell));
                let undo = say.setting("as_is", vec![self.name.as_str()]);
                TableError::new(
                    cause,
                    format!("correct it, or to pass over the format, set {undo}"),
                )
            })?;
            self.is_interpreted |= Cell::parse(&cell) != Cell::parse(&date);
            return Ok(date);
        }

        let is_question_mark = cell == QUESTION_MARK;
        self.is_interpreted |= is_question_mark && !self.is_as_is;
        Ok(if is_question_mark && self.is_as_is { MISSING.to_owned() } else { cell })
    }
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('%')
}

/// What follows a keyword, which may be in any case.
fn after<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

pub(crate) fn is_arff(text: &str) -> bool {
    let mut content = lines(text).map(|(_, line)| line).filter(|line| is_content(line));
    ["@relation", "@attribute"]
        .iter()
        .all(|keyword| content.next().and_then(|line| after(line, keyword)).is_some())
}

pub(crate) fn to_text(text: &str, options: &TableOptions) -> Result<(String, Rewritten)> {
    let mut attributes: Vec<Attribute> = Vec::new();
    let mut rewritten = String::new();
    let limits = Limits::default();
    // `None` until the line with @data.
    let mut rows = None;
    for (offset, line) in lines(text) {
        let refuse = |cause: String| {
            TableError::new(format!("{cause} in this ARFF file"), "correct it").at(text, offset)
        };
        match &mut rows {
            _ if !is_content(line) => {}
            Some(count) => {
                *count += 1;
                limits.check_source_shape(*count, attributes.len())?;
                let cells = row(line.trim(), &attributes).map_err(refuse)?;
                let cells = rewrite(cells, &mut attributes, options.spelling);
                rewritten += &cells.map_err(|error| error.at(text, offset))?;
                limits.check_size(rewritten.len() as u64)?;
            }
            None => match after(line, "@attribute") {
                Some(declaration) => attributes.push(attribute(declaration).map_err(refuse)?),
                None if after(line, "@data").is_some() => {
                    mark_as_is(&mut attributes, options)?;
                    rows = Some(0);
                }
                None if after(line, "@relation").is_some() => {}
                None => return Err(refuse(format!("{} stands before @data", quoted(line)))),
            },
        }
        rewritten.push('\n');
    }

    let interpreted = (0..attributes.len()).filter(|&at| attributes[at].is_interpreted).collect();
    let (headings, kinds) = attributes.into_iter().map(|of| (of.name, of.kind)).unzip();
    let plain = Rewritten::new("ARFF text", headings, kinds);
    Ok((rewritten, Rewritten { missing: Some(vec![MISSING.into()]), interpreted, ..plain }))
}

fn mark_as_is(attributes: &mut [Attribute], options: &TableOptions) -> Result<()> {
    let names = attributes.iter().map(|attribute| attribute.name.clone()).collect();
    let directory = Directory::new(names, true, options.spelling);
    for column in directory.find_all(&options.as_is, "as_is")? {
        attributes[column].is_as_is = true;
    }
    Ok(())
}

fn rewrite(cells: Vec<String>, attributes: &mut [Attribute], say: Spelling) -> Result<String> {
    let mut rewritten = Vec::new();
    for (cell, attribute) in cells.into_iter().zip(attributes) {
        rewritten.push(text_cell(&attribute.interpret(cell, say)?));
    }
    Ok(rewritten.join(","))
}

fn attribute(declaration: &str) -> Result<Attribute, String> {
    let (name, declared) = word(declaration, |letter| letter.is_whitespace() || letter == '{')?;
    let is_any = |names: &[&str]| names.iter().any(|name| after(declared, name).is_some());
    let (kind, absent) = match declared.strip_prefix('{') {
        Some(values) => (Some(Declared::Text), word(values, |letter| ",}".contains(letter))?.0),
        None if is_any(&["numeric", "real", "integer"]) => (Some(Declared::Number), "0".into()),
        None if is_any(&["string"]) => (Some(Declared::Text), MISSING.into()),
        None if is_any(&["date"]) => (None, MISSING.into()),
        None => return Err(format!("the type {} cannot be read", quoted(declared))),
    };

    let pattern = match after(declared, "date").filter(|format| is_content(format)) {
        Some(format) => Some(DatePattern::new(word(format, |letter| letter == '%')?.0)),
        None => None,
    };
    let name = tidy(&name).into_owned();
    Ok(Attribute { name, kind, absent, pattern, is_as_is: false, is_interpreted: false })
}

/// The cells of a row, which is dense or else `{index value, …}`.
fn row(line: &str, attributes: &[Attribute]) -> Result<Vec<String>, String> {
    let is_sparse = line.starts_with('{');
    let mut cells: Vec<String> =
        attributes.iter().filter(|_| is_sparse).map(|of| of.absent.clone()).collect();
    let mut rest = line[usize::from(is_sparse)..].trim_start();

    while !(rest.is_empty() || rest.starts_with('%') || is_sparse && rest.starts_with('}')) {
        if is_sparse {
            let (index, value) = word(rest, char::is_whitespace)?;
            let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
            (*cell.ok_or_else(|| format!("{} is no attribute's index", quoted(&index)))?, rest) =
                word(value, |letter| ",}".contains(letter))?;
        } else if rest.starts_with('{') {
            return Err("a row has a weight".to_owned());
        } else {
            let (cell, others) =
                word(rest, |letter| ",%".contains(letter) || letter.is_whitespace())?;
            cells.push(cell);
            rest = others;
        }
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }

    match rest.strip_prefix('}') {
        Some(weight) if is_content(weight) => Err("a row has a weight".to_owned()),
        _ if cells.len() == attributes.len() => Ok(cells),
        _ => Err(format!("the row has {}, not {}", counted(cells.len(), "cell"), attributes.len())),
    }
}

/// The first word, which is quoted or runs up to a letter that `ends` it, and the rest.
fn word(text: &str, ends: impl Fn(char) -> bool) -> Result<(String, &str), String> {
    let text = text.trim_start();
    let Some(quote) = text.chars().next().filter(|first| "'\"".contains(*first)) else {
        let (word, rest) = text.split_at(text.find(ends).unwrap_or(text.len()));
        return Ok((word.trim().to_owned(), rest.trim_start()));
    };
    let mut word = String::new();
    let mut letters = text[1..].chars();

    loop {
        match letters.next() {
            Some('\\') => word.extend(
                letters.next().map(|letter| if "nrt".contains(letter) { ' ' } else { letter }),
            ),
            Some(letter) if letter == quote => {
                let word = if word == MISSING { QUESTION_MARK.to_owned() } else { word };
                return Ok((word, letters.as_str().trim_start()));
            }
            Some(letter) => word.push(letter),
            None => return Err("a quote is not closed".to_owned()),
        }
    }
}
