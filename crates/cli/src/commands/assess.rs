//! `assess`.

use std::path::{Path, PathBuf};

use stabilab_assess::{Assessment, BuiltIn, Fitter, Task};
use stabilab_engine::{AssessmentJob, RunOptions};
use stabilab_report::assessment::Subject;
use stabilab_study::{Error, table_bytes};

use super::labelled_table::LabelledTable;
use super::table_keys::TableKeys;
use crate::options::stop_on_signal;
use crate::terminal::{self, BOLD, Progress, printable};
use crate::{Exit, Working};

#[derive(Debug, clap::Args)]
pub(crate) struct Assess {
    #[command(flatten)]
    table: LabelledTable,
    /// ridge, logistic, kernel-ridge, sgd, knn, tree, or one of those after bagged-, with any settings
    /// as in knn:k=1; may be repeated [default: ridge or logistic, and bagged-tree]
    #[arg(long, value_name = "KIND")]
    learner: Vec<String>,
    /// What ranks the models: brier, error_rate, log_loss, balanced_error, auc, sensitivity or
    /// specificity; rmse, mae or r2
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
    /// Delete the fits that a stopped assessment has stored, and start over
    #[arg(long)]
    fresh: bool,
    /// Forecast the fits, time and memory, and store nothing
    #[arg(long)]
    plan: bool,
    #[command(flatten)]
    working: Working,
    #[command(flatten)]
    keys: TableKeys,
}

impl Assess {
    /// Refuses a folder in which a result would replace the table itself.
    fn run_options(&self) -> Result<RunOptions, Error> {
        let out = self.out.clone().unwrap_or_else(|| self.table.usual_out("assessment"));
        if let (Ok(file), Ok(folder)) = (self.table.file.canonicalize(), out.canonicalize())
            && is_replaced(&file, &folder)
        {
            let file = self.table.file.display();
            return Err(Error::Input(format!(
                "a result would replace {file}; choose another --out"
            )));
        }

        let mut options = RunOptions::new(out);
        options.threads = self.working.threads;
        options.fresh = self.fresh;
        Ok(options)
    }
}

pub(super) fn assess(arguments: &Assess, typed: &str) -> Result<Exit, Error> {
    let Assess { table, keys, working, .. } = arguments;
    let bytes = table_bytes(&table.file)?;
    let (task, features) = Task::read(&table.name(), &bytes, table.options(keys, typed)?)?;
    let task =
        Task { average: arguments.average.parse()?, ..task.with_threshold(table.threshold)? };
    let subject = Subject::new(&task, Some(table.name()), &bytes);
    drop(bytes);

    // The screen opens with these, if there is one.
    let is_unsaid = |_: &&String| working.quiet || arguments.plan;
    task.leading_notices.iter().filter(is_unsaid).for_each(|notice| terminal::note(notice));
    task.notices.iter().for_each(|notice| terminal::note(notice));

    let names = if arguments.learner.is_empty() {
        BuiltIn::usual(&task)
    } else {
        arguments.learner.clone()
    };
    let learners = names.iter().map(|name| BuiltIn::named(name, &task, &features));
    let learners = learners.collect::<Result<Vec<_>, _>>()?;
    let models: Vec<&dyn Fitter> = learners.iter().map(|learner| learner as _).collect();
    let mut assessment = Assessment::new(task.clone(), arguments.seed, &names)?;
    if let Some(metric) = &arguments.metric {
        assessment.rank_by(metric)?;
    }

    let mut options = arguments.run_options()?;
    let job = AssessmentJob { assessment: &mut assessment, subject, models: &models };
    if arguments.plan {
        let forecast = job.forecast(&options, &Progress::counting("fits", working.quiet))?;
        terminal::print(&terminal::forecast::of_assessment(&forecast))?;
        return Ok(Exit::Done);
    }

    options.stop = stop_on_signal();
    let assessed = job.run(&options, &Progress::counting("fits", working.quiet))?;
    if assessed.is_stopped {
        terminal::warn(
            "stopped early; the finished fits are stored, and the same command carries on",
        );
        return Ok(Exit::Failed);
    }
    if let Some(earlier) = assessed.earlier {
        terminal::note(&format!("The earlier assessment is kept in {}.", earlier.display()));
    }
    if assessment.assessed().next().is_some() {
        show(&assessment, &options.out, working)?;
    }
    assessed.failures.into_iter().next().map_or(Ok(Exit::Done), |(_, failure)| Err(failure))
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
