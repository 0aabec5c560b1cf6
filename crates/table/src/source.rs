//! Turns the bytes of any supported format into delimited text, line for line.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::UTF_8;
use flate2::bufread::MultiGzDecoder;

use crate::book::BookKind;
use crate::error::Result;
use crate::limits::{Limits, unpacked_size};
use crate::report::quoted;
use crate::rewritten::Rewritten;
use crate::text::decode;
use crate::{Frame, TableError, TableOptions, arff, foreign, libsvm, parquet, separator, workbook};

pub(crate) enum Format<'a> {
    Delimited {
        encoding: &'static str,
    },
    /// Rewritten with tabs.
    Workbook {
        kind: BookKind,
        sheet: String,
    },
    Rewritten(Rewritten),
    /// The text is then an empty line for the header and for each row, by which a message finds a row.
    Frame(&'a Frame),
}

pub(crate) struct Source<'a> {
    pub text: Cow<'a, str>,
    pub format: Format<'a>,
    gzipped: bool,
}

impl<'a> Source<'a> {
    pub fn of_frame(frame: &'a Frame) -> Result<Self> {
        if !frame.is_whole() {
            return Err(TableError::new(
                "the columns differ in length",
                "give each a cell for every row",
            ));
        }
        Ok(Self {
            text: "\n".repeat(frame.rows + 1).into(),
            format: Format::Frame(frame),
            gzipped: false,
        })
    }

    /// Whether this text occurs in it.
    pub fn holds(&self, text: &str) -> bool {
        if let Format::Frame(frame) = self.format {
            frame.has_text(text)
        } else {
            self.text.contains(text)
        }
    }

    pub fn missing_values(&self) -> Option<&[String]> {
        if let Format::Rewritten(of) = &self.format { of.missing.as_deref() } else { None }
    }

    pub fn interpreted_columns(&self) -> &[usize] {
        if let Format::Rewritten(of) = &self.format { &of.interpreted } else { &[] }
    }

    pub fn describe(&self, separator: u8, has_header: bool) -> String {
        let header = if has_header { "with a header" } else { "without a header" };
        let format = match &self.format {
            Format::Delimited { encoding } => {
                format!("{} text, {encoding}, {header}", separator::describe(separator))
            }
            Format::Workbook { kind, sheet } => format!("{kind} sheet {}, {header}", quoted(sheet)),
            Format::Rewritten(of) => of.name.to_owned(),
            Format::Frame(_) => "a data frame".to_owned(),
        };
        if self.gzipped { format!("gzipped {format}") } else { format }
    }
}

pub(crate) fn open<'a>(
    bytes: &'a [u8],
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<Source<'a>> {
    Limits::default().check_size(bytes.len() as u64)?;
    let gzipped = bytes.starts_with(b"\x1f\x8b");
    let bytes = if gzipped { Cow::Owned(gunzip(bytes)?) } else { Cow::Borrowed(bytes) };
    let rewritten = |(text, of): (String, Rewritten)| Source {
        text: text.into(),
        format: Format::Rewritten(of),
        gzipped,
    };

    if let Some(kind) = BookKind::of(&bytes) {
        let (text, sheet) = workbook::to_text(&bytes, kind, options, notices)?;
        return Ok(Source { text: text.into(), format: Format::Workbook { kind, sheet }, gzipped });
    }
    if options.sheet.is_some() {
        let fix = format!("remove {}", options.spelling.key("sheet"));
        return Err(TableError::new("the file is no workbook", fix));
    }
    if parquet::is_parquet(&bytes) {
        return parquet::to_text(bytes.into_owned(), options).map(rewritten);
    }
    foreign::refuse_binary(&bytes, options)?;

    let (text, encoding) = as_text(bytes, options, notices)?;
    if matches!(options.separator, None | Some(' ')) && libsvm::is_libsvm(&text) {
        libsvm::to_text(&text, options.spelling).map(rewritten)
    } else if options.separator.is_none() && options.header != Some(false) && arff::is_arff(&text) {
        arff::to_text(&text, options).map(rewritten)
    } else {
        Ok(Source { text, format: Format::Delimited { encoding }, gzipped })
    }
}

/// The text, and the name of its encoding.
fn as_text<'a>(
    bytes: Cow<'a, [u8]>,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<(Cow<'a, str>, &'static str)> {
    let (text, encoding, is_malformed) = match &bytes {
        Cow::Borrowed(bytes) => decode(bytes, options.encoding),
        Cow::Owned(bytes) => {
            let (text, encoding, is_malformed) = decode(bytes, options.encoding);
            (text.into_owned().into(), encoding, is_malformed)
        }
    };
    foreign::refuse_text(&text, options)?;

    let name = encoding.name();
    if is_malformed {
        let cause = format!("the text is taken as {name} but does not keep to it");
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(TableError::new(cause, "save it again as UTF-8").at(&text, offset));
    }
    if encoding != UTF_8 {
        notices.push(format!(
            "Read the text as {name}; {} sets another.",
            options.spelling.key("encoding")
        ));
    }
    Ok((text, name))
}

fn gunzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let damaged =
        |error| TableError::new(format!("the gzip file is damaged ({error})"), "fetch it again");
    let size = unpacked_size(MultiGzDecoder::new(bytes)).map_err(damaged)?;
    Limits::default().check_size(size)?;
    let mut unpacked = Vec::with_capacity(size as usize);
    MultiGzDecoder::new(bytes).read_to_end(&mut unpacked).map_err(damaged)?;
    Ok(unpacked)
}
