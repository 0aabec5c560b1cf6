//! `assess`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use stabilab_assess::{Assessment, BuiltIn, Task};
use stabilab_engine::{Observer, pool};
use stabilab_report::assessment::{Folder, Subject, write};
use stabilab_study::{Error, table_bytes};
use stabilab_table::{Column, Missing, Order, Search, Stated, TableOptions};

use super::table_keys::TableKeys;
use crate::Working;
use crate::terminal::{self, BOLD, Progress, printable};

#[derive(Debug, clap::Args)]
pub(crate) struct Assess {
    /// A table
    file: PathBuf,
    /// The column to predict: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// ridge, logistic, kernel-ridge, sgd, knn, tree, or one of those after bagged-, with any settings
    /// as in knn:k=1; may be repeated [default: ridge or logistic, and bagged-tree]
    #[arg(long, value_name = "KIND")]
    learner: Vec<String>,
    /// The column of times, or rows if they are in time order as they stand, or none [default: found]
    #[arg(long, value_name = "COLUMN")]
    order: Option<String>,
    /// What ranks the models: brier, error_rate, log_loss or auc; rmse, mae or r2
    /// [default: brier if all give probabilities, else error_rate or rmse]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// What counts alike in a score, where groups differ in size: groups or rows
    #[arg(long, value_name = "WHAT", default_value = "groups")]
    average: String,
    /// The seed of the splits
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The folder for the results [default: out/NAME-assessment]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    working: Working,
    #[command(flatten)]
    keys: TableKeys,
}

impl Assess {
    fn table_options(&self, typed: &str) -> Result<TableOptions, Error> {
        let mut options = self.keys.options(&self.target, typed)?;
        options.path = Some(self.file.display().to_string());
        if options.missing == Missing::Unstated {
            options.missing = Missing::Mark;
        }
        let order = match self.order.as_deref() {
            None => Stated::Nothing,
            Some("none") => Stated::None,
            Some("rows") => Stated::Is(Order::Rows),
            Some(column) => Stated::Is(Order::By(Column::Name(column.to_owned()))),
        };
        options.search = Some(Search { order });
        Ok(options)
    }
}

pub(super) fn assess(arguments: &Assess, typed: &str) -> Result<(), Error> {
    let Assess { file, working, .. } = arguments;
    let [name, stem] =
        [file.file_name(), file.file_stem()].map(|part| part.unwrap_or_default().to_string_lossy());
    let out = arguments
        .out
        .clone()
        .unwrap_or_else(|| Path::new("out").join(format!("{stem}-assessment")));
    let (options, bytes) = (arguments.table_options(typed)?, table_bytes(file)?);
    let (mut task, features) = Task::read(&name, &bytes, options)?;
    task.average = arguments.average.parse()?;
    // The screen opens with these, if there is one.
    let is_unsaid = |_: &&String| working.quiet;
    task.structure_notices.iter().filter(is_unsaid).for_each(|notice| terminal::note(notice));
    task.notices.iter().for_each(|notice| terminal::note(notice));
    let names = if arguments.learner.is_empty() {
        BuiltIn::usual(&task)
    } else {
        arguments.learner.clone()
    };
    let models = names.iter().map(|name| BuiltIn::named(name, &task, &features));
    let (models, pool) = (models.collect::<Result<Vec<_>, _>>()?, pool(working.threads)?);
    let mut assessment = Assessment::new(task.clone(), arguments.seed, &names)?;
    if let Some(metric) = &arguments.metric {
        assessment.rank_by(metric)?;
    }
    if file
        .canonicalize()
        .is_ok_and(|file| out.canonicalize().is_ok_and(|out| is_replaced(&file, &out)))
    {
        return Err(Error::Input(format!(
            "a result would replace {}; choose another --out",
            file.display()
        )));
    }
    let subject = Subject::new(&task, Some(name.into_owned()), &bytes);
    let folder = Folder::claim(&out, subject, names.len())?;

    let mut failures = Vec::new();
    for (name, model) in names.iter().zip(models) {
        let (schedule, progress) =
            (&assessment.schedule, Progress::counting("fits", working.quiet));
        progress.expect(schedule.fits().len() as u64);
        progress.stage(&printable(name));
        let fit = |fit: &stabilab_assess::Fit| {
            let outcome = model.fit(&schedule.training_rows(fit), fit.seed);
            progress.advance();
            outcome
        };
        let outcomes = pool.install(|| schedule.fits().par_iter().map(fit).collect());
        failures.extend(assessment.add(name, outcomes).err());
    }
    if assessment.assessed().next().is_some() {
        let left_out = failures.iter().map(|failure| format!("{failure}, so it is left out."));
        assessment.cautions.extend(left_out);
        if let Some(aside) = pool.install(|| write(&folder, &assessment))? {
            terminal::note(&format!("The earlier assessment is kept in {}.", aside.display()));
        }
        show(&assessment, &out, working)?;
    }
    failures.into_iter().next().map_or(Ok(()), Err)
}

fn show(assessment: &Assessment, out: &Path, working: &Working) -> Result<(), Error> {
    if working.quiet {
        assessment.cautions.iter().for_each(|caution| terminal::warn(caution));
        return Ok(());
    }
    let page = printable(&out.join("report.html").display().to_string());
    terminal::print(&format!(
        "{}{BOLD}Open {page}{BOLD:#}\n",
        terminal::assessment::render(assessment)
    ))
}

/// Whether the table is itself a result of an earlier assessment in this folder.
fn is_replaced(file: &Path, out: &Path) -> bool {
    let mut own = stabilab_assess::TABLES
        .iter()
        .map(|(output, _)| out.join(output.name))
        .chain(stabilab_report::figures_in(out));
    own.any(|path| path == file)
}
