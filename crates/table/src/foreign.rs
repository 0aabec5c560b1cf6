//! Names the formats that are not read, which would otherwise be taken for text.

use crate::error::Result;
use crate::{TableError, TableOptions};

/// Refuses the files of statistics programs, with the Python that converts them.
pub(crate) fn refuse_binary(bytes: &[u8], options: &TableOptions) -> Result<()> {
    let (program, reader) = match bytes {
        [b'$', b'F', b'L', b'2' | b'3', ..] => ("an SPSS", "read_spss"),
        // Before its release 13: the version, the byte order, and the kind of file.
        [102..=115, 1 | 2, 1, 0, ..] => ("a Stata", "read_stata"),
        _ if bytes.starts_with(b"<stata_dta>") => ("a Stata", "read_stata"),
        _ => return Ok(()),
    };

    // A string of JSON is one of Python too.
    let path = serde_json::Value::from(options.path.as_deref().unwrap_or("FILE"));
    let frame = format!("pandas.{reader}({path})");
    let fix = format!(
        "in Python, pass {frame} as the data, or save it with:\n    \
         import pandas; {frame}.to_csv(\"table.csv\", index=False)"
    );
    Err(TableError::new(format!("this is {program} file, which is not read directly"), fix))
}

/// JSON and markup would otherwise split at their commas into columns of text.
pub(crate) fn refuse_text(text: &str, options: &TableOptions) -> Result<()> {
    let visible = |letter: &char| !letter.is_whitespace() && *letter != '\u{feff}';
    let start: String = text.chars().filter(visible).take(1000).collect::<String>().to_lowercase();
    let starts_with = |signs: &[&str]| signs.iter().any(|sign| start.starts_with(sign));
    let controls = start.chars().filter(|letter| letter.is_ascii_control()).count();

    let what = if controls > 2 + start.len() / 20 {
        let encoding = options.spelling.setting("encoding", "utf-16le");
        format!("binary data, or text that needs a setting such as {encoding}")
    } else if starts_with(&["{\"", "[{", "[[", "[\""]) {
        "JSON".to_owned()
    } else if starts_with(&["<?xml", "<!", "<html", "<table"]) {
        "HTML or XML".to_owned()
    } else {
        return Ok(());
    };
    Err(TableError::new(format!("the file holds {what}"), "save the table as UTF-8 CSV or xlsx"))
}
