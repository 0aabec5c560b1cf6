//! Text on its way to the two streams.

use std::io::{ErrorKind, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use stabilab_study::Error;
use stabilab_table::TableReport;

const WIDTH: usize = 100;

/// The style of headings.
pub const BOLD: Style = Style::new().bold();
pub(crate) const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();

/// Writes to standard output.
pub fn print(text: &str) -> Result<(), Error> {
    written(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// A reader that has gone away, as `head` does, is no failure.
pub(crate) fn written(result: std::io::Result<()>) -> Result<(), Error> {
    match result {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::Failed(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a note to standard error.
pub fn note(text: &str) {
    tell(&format!("{BOLD}note:{BOLD:#}"), text);
}

pub(crate) fn warn(text: &str) {
    tell(&format!("{YELLOW}warning:{YELLOW:#}"), text);
}

/// All that there is to say of how a table was read.
pub(crate) fn tell_of(report: &TableReport) {
    report.notices.iter().for_each(|notice| note(notice));
}

pub(crate) fn complain(text: &str) {
    tell(&format!("{RED}error:{RED:#}"), text);
}

fn tell(label: &str, text: &str) {
    let lines: Vec<String> = text.lines().map(printable).collect();
    // With nowhere to write, there is nobody to tell.
    let _ = writeln!(anstream::stderr(), "{label} {}", lines.join("\n"));
}

/// Users' text, with nothing in it that a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// Text in lines that fit a terminal, the first after one margin and the rest after another.
pub fn wrapped(text: &str, first: &str, rest: &str) -> String {
    // A program that reads the output finds each sentence on one line.
    let width = if std::io::stdout().is_terminal() { WIDTH } else { usize::MAX };
    let options = textwrap::Options::new(width).initial_indent(first).subsequent_indent(rest);
    let options = options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation);
    if text.is_empty() { String::new() } else { textwrap::fill(&printable(text), options) + "\n" }
}

/// A number to three significant digits.
pub(crate) fn significant(value: f64) -> String {
    match value.abs() {
        size if size < 1e-13 => "0".to_owned(),
        size if !(1e-4..1e5).contains(&size) => format!("{value:.1e}"),
        size => format!("{value:.*}", (2.0 - (size * 1.0005).log10().floor()).max(0.0) as usize),
    }
}

/// A length of time, in the unit that suits it.
pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..120.0 => format!("{:.0} s", seconds.ceil()),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} h", seconds / 3600.0),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}
