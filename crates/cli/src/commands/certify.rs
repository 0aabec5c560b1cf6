//! `certify`.

use std::path::PathBuf;

use stabilab_assess::{CERTIFICATES, Certification};
use stabilab_report::assessment::{Folder, Subject, certification};
use stabilab_study::{Error, table_bytes};
use stabilab_table::Column;

use super::labelled_table::LabelledTable;
use super::table_keys::TableKeys;
use crate::terminal::{self, BOLD, printable};

/// Says what can be guaranteed of a fitted model, from its predictions on rows that it never saw
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stabilab certify test.csv --target cured --prediction predicted
  stabilab certify test.csv --target cured --prediction risk --threshold 0.1 --group patient")]
pub(crate) struct Certify {
    #[command(flatten)]
    table: LabelledTable,
    /// The column of the model's classes or amounts, or of its probabilities of the positive class
    #[arg(long, value_name = "COLUMN")]
    prediction: String,
    /// The folder for certificates.csv [default: out/NAME-certificate]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print only notes and errors
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten)]
    keys: TableKeys,
}

pub(super) fn certify(arguments: &Certify, typed: &str) -> Result<String, Error> {
    let Certify { table, keys, quiet, .. } = arguments;
    let bytes = table_bytes(&table.file)?;
    let column = Column::Name(arguments.prediction.clone());
    let options = table.options(keys, typed)?;
    let found = Certification::read(&table.name(), &bytes, options, &column, table.threshold)?;

    // The screen opens with the leading notices, if there is one.
    let task = &found.task;
    let unsaid = task.leading_notices.iter().filter(|_| *quiet);
    unsaid.chain(&task.notices).for_each(|notice| terminal::note(notice));

    let out = arguments.out.clone().unwrap_or_else(|| table.usual_out("certificate"));
    let subject = Subject::new(task, Some(table.name()), &bytes).certifying(&found.model);
    if let Some(earlier) = certification::write(&Folder::claim(&out, subject, 0)?, &found)? {
        terminal::note(&format!("The earlier certificate is kept in {}.", earlier.display()));
    }

    if *quiet {
        found.cautions.iter().for_each(|caution| terminal::warn(caution));
        return Ok(String::new());
    }
    let file = printable(&out.join(CERTIFICATES.name).display().to_string());
    Ok(format!(
        "{}{BOLD}Wrote {file}{BOLD:#}\n",
        terminal::assessment::render_certification(&found)
    ))
}
