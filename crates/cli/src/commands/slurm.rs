//! `slurm`.

use std::env;
use std::path::PathBuf;

use stabilab_engine::{SlurmOptions, write_jobs};
use stabilab_settings::shell_word;
use stabilab_study::{Error, Study};

use crate::Exit;
use crate::options::count;
use crate::terminal::{self, Grid, Progress};

/// Writes, or submits, a Slurm job array and the merge that follows it
///
/// The same command again covers only the shards that are unfinished.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  stabilab slurm wine.toml --shards 32 --out out/wine --submit -- --time=30 --cpus-per-task=4")]
pub(crate) struct Slurm {
    /// The study file
    #[arg(value_name = "STUDY.toml")]
    study: PathBuf,
    /// How many tasks share the trials
    #[arg(long, value_name = "N", value_parser = count)]
    shards: usize,
    /// The merged run folder; scripts, logs and shards go into DIR/slurm
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Trials for each cell, in place of the study's
    #[arg(long, value_name = "N", value_parser = count)]
    trials: Option<usize>,
    /// Run at most this many tasks at a time
    #[arg(long, value_name = "N", value_parser = count)]
    at_once: Option<usize>,
    /// Submit the jobs
    #[arg(long)]
    submit: bool,
    /// Delete the folder's stored trials and shards, and start over
    #[arg(long)]
    fresh: bool,
    /// Options for both calls of sbatch
    #[arg(last = true, value_name = "SBATCH-OPTIONS")]
    sbatch: Vec<String>,
}

pub(super) fn slurm(arguments: &Slurm) -> Result<Exit, Error> {
    let mut study = Study::open(&arguments.study)?;
    study.trials = arguments.trials.unwrap_or(study.trials);
    let mut options = SlurmOptions::new(&arguments.out, arguments.shards, program()?);
    options.sbatch = arguments.sbatch.clone();
    options.fresh = arguments.fresh;
    options.at_once = arguments.at_once;
    let out = arguments.out.display();
    let mut lines = Grid::default();

    if let Some(jobs) = write_jobs(&study, &options, &Progress::new(true))? {
        let what = format!("{} of {} shards and the merge", jobs.unfinished.len(), options.shards);
        lines.row([if arguments.submit {
            format!("Submitted {what}: jobs {}.", jobs.submit()?)
        } else {
            let script = shell_word(&jobs.script.to_string_lossy());
            format!("Wrote jobs for {what}. Add --submit, or run: sh {script}")
        }]);
        lines.row([format!("The results will be in {out}")]);
    } else {
        lines.row([format!("{out} is complete, so there is nothing to submit.")]);
    }

    terminal::print(&lines.to_string()).map(|()| Exit::Done)
}

/// Under the Python package the executable is the interpreter, so its entry point names itself.
fn program() -> Result<PathBuf, Error> {
    env::var_os("STABILAB_PROGRAM").map_or_else(env::current_exe, std::path::absolute).map_err(
        |error| {
            Error::Failed(format!(
                "cannot find this program's path: {error}; set STABILAB_PROGRAM to it"
            ))
        },
    )
}
