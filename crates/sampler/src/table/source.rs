//! Turns the bytes of any supported format into delimited text, line for line.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use flate2::bufread::MultiGzDecoder;

use super::limits::{MAX_TABLE_BYTES, check_size};
use super::report::quoted;
use super::{Result, TableError, TableOptions, libsvm, separator, workbook};

pub(super) enum Format {
    Delimited {
        encoding: &'static str,
    },
    /// Rewritten with tabs.
    Workbook {
        sheet: String,
    },
    /// Rewritten with commas and no header.
    Libsvm {
        headings: Vec<String>,
    },
}

pub(super) struct Source<'a> {
    pub text: Cow<'a, str>,
    pub format: Format,
    gzipped: bool,
}

impl Source<'_> {
    pub fn describe(&self, separator: u8, has_header: bool) -> String {
        let header = if has_header { "with a header" } else { "without a header" };
        let format = match &self.format {
            Format::Delimited { encoding } => {
                format!("{} text, {encoding}, {header}", separator::describe(separator))
            }
            Format::Workbook { sheet } => format!("xlsx sheet {}, {header}", quoted(sheet)),
            Format::Libsvm { .. } => "LIBSVM text".to_owned(),
        };
        if self.gzipped { format!("gzipped {format}") } else { format }
    }
}

pub(super) fn open<'a>(bytes: &'a [u8], options: &TableOptions) -> Result<Source<'a>> {
    check_size(bytes.len() as u64)?;
    let gzipped = bytes.starts_with(b"\x1f\x8b");
    let bytes = if gzipped { Cow::Owned(gunzip(bytes)?) } else { Cow::Borrowed(bytes) };
    if bytes.starts_with(b"PK\x03\x04") {
        let (text, sheet) = workbook::to_text(&bytes, options)?;
        return Ok(Source { text: text.into(), format: Format::Workbook { sheet }, gzipped });
    }
    if options.sheet.is_some() {
        return Err(TableError::new("the file is no xlsx workbook", "remove `sheet`"));
    }
    let (text, encoding) = decode(bytes)?;
    refuse_other_formats(&text)?;
    if matches!(options.separator, None | Some(' ')) && libsvm::is_libsvm(&text) {
        let (text, headings) = libsvm::to_text(&text)?;
        return Ok(Source { text: text.into(), format: Format::Libsvm { headings }, gzipped });
    }
    Ok(Source { text, format: Format::Delimited { encoding }, gzipped })
}

/// Measures a stream without keeping it, since the size that an archive states may be false.
pub(super) fn unpacked_size(stream: impl Read) -> io::Result<u64> {
    io::copy(&mut stream.take(MAX_TABLE_BYTES + 1), &mut io::sink())
}

fn gunzip(bytes: &[u8]) -> Result<Vec<u8>> {
    let damaged =
        |error| TableError::new(format!("the gzip file is damaged ({error})"), "fetch it again");
    let size = unpacked_size(MultiGzDecoder::new(bytes)).map_err(damaged)?;
    check_size(size)?;
    let mut unpacked = Vec::with_capacity(size as usize);
    MultiGzDecoder::new(bytes).read_to_end(&mut unpacked).map_err(damaged)?;
    Ok(unpacked)
}

/// Valid UTF-8 is never copied, and keeps its byte-order mark.
fn decode(bytes: Cow<'_, [u8]>) -> Result<(Cow<'_, str>, &'static str)> {
    let stated = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding).or(match *bytes {
        [1..=255, 0, 1..=255, 0, ..] => Some(UTF_16LE),
        [0, 1..=255, 0, 1..=255, ..] => Some(UTF_16BE),
        _ => None,
    });
    let is_utf8 = stated.is_none_or(|encoding| encoding == UTF_8) && str::from_utf8(&bytes).is_ok();
    if is_utf8 {
        let text = match bytes {
            Cow::Borrowed(bytes) => String::from_utf8_lossy(bytes),
            Cow::Owned(bytes) => String::from_utf8(bytes).expect("checked above").into(),
        };
        return Ok((text, "UTF-8"));
    }
    let encoding = stated.unwrap_or(WINDOWS_1252);
    let (text, malformed) = encoding.decode_with_bom_removal(&bytes);
    if malformed {
        let cause = format!("the text starts as {} but does not keep to it", encoding.name());
        let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        return Err(TableError::new(cause, "save it again as UTF-8").at(&text, offset));
    }
    Ok((text.into_owned().into(), if stated.is_some() { "UTF-16" } else { "Windows-1252" }))
}

/// JSON and markup would otherwise split at their commas into columns of text.
fn refuse_other_formats(text: &str) -> Result<()> {
    let visible = |letter: &char| !letter.is_whitespace() && *letter != '\u{feff}';
    let start: String = text.chars().filter(visible).take(1000).collect::<String>().to_lowercase();
    let starts_with = |signs: &[&str]| signs.iter().any(|sign| start.starts_with(sign));
    let controls = start.chars().filter(|letter| letter.is_ascii_control()).count();
    let what = if controls > 2 + start.len() / 20 {
        "binary data, such as xls or Parquet, or text in an unknown encoding"
    } else if starts_with(&["{\"", "[{", "[[", "[\""]) {
        "JSON"
    } else if starts_with(&["<?xml", "<!", "<html", "<table"]) {
        "HTML or XML"
    } else {
        return Ok(());
    };
    Err(TableError::new(format!("the file holds {what}"), "save the table as UTF-8 CSV or xlsx"))
}

/// Each line without its end, and the offset of its start.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    std::iter::from_fn(move || {
        let (start, rest) = (next, &text[next..]);
        let length = rest.find(['\r', '\n']).unwrap_or(rest.len());
        let end = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        next = text.len().min(start + length + end);
        (!rest.is_empty()).then(|| (start, &rest[..length]))
    })
}
