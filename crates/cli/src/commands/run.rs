//! `run`, `merge` and `report`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use stabilab_engine::RunOptions;
use stabilab_findings::{Findings, Topic};
use stabilab_store::Shard;
use stabilab_study::{Error, Extensions, Study};

use crate::Exit;
use crate::options::{Working, count, stop_on_signal};
use crate::terminal::{self, Progress, details, overview, printable};

/// These go to standard error, so that they are seen even in a quiet run.
const FAILURES: [Topic; 3] = [Topic::EmptySets, Topic::Unconverged, Topic::Flawed];

#[derive(Debug, clap::Args)]
pub(crate) struct Run {
    /// The study file
    #[arg(value_name = "STUDY.toml")]
    study: PathBuf,
    /// The run folder [default: out/NAME]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Trials for each cell, in place of the study's
    #[arg(long, value_name = "N", value_parser = count)]
    trials: Option<usize>,
    /// Compute only the trials whose number is I modulo N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Delete the folder's stored trials and start over
    #[arg(long)]
    fresh: bool,
    /// Forecast the cells, fits, time and memory, and store nothing
    #[arg(long, conflicts_with = "check")]
    plan: bool,
    /// Exit with status 3 if a claim is refuted
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    working: Working,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Merge {
    /// The shards' folders
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The merged folder
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    view: View,
    #[command(flatten)]
    working: Working,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Report {
    /// The run folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Also write DIR/paper: figures at column width, and tables for LaTeX and Markdown
    #[arg(long)]
    paper: bool,
    #[command(flatten)]
    view: View,
}

#[derive(Debug, clap::Args)]
struct View {
    /// Print every quantity and verdict, in place of one screen
    #[arg(long)]
    details: bool,
}

impl View {
    fn render(&self, found: &Findings, folder: &Path, told: &[Topic]) -> String {
        if self.details {
            details::render(found, folder)
        } else {
            overview::render(found, folder, told)
        }
    }
}

pub(super) fn run(arguments: &Run) -> Result<Exit, Error> {
    let mut study = Study::open(&arguments.study)?;
    study.trials = arguments.trials.unwrap_or(study.trials);
    let out = arguments.out.clone().unwrap_or_else(|| Path::new("out").join(study.folder_name()));
    let mut options = RunOptions::new(out);
    options.threads = arguments.working.threads;
    options.shard = arguments.shard;
    options.fresh = arguments.fresh;

    if arguments.plan {
        let progress = Progress::new(arguments.working.quiet);
        let forecast =
            stabilab_engine::forecast(&study, &Extensions::default(), &options, &progress)?;
        drop(progress);
        return terminal::print(&terminal::forecast::of_study(&forecast)).map(|()| Exit::Done);
    }

    options.stop = stop_on_signal();
    let found = stabilab_engine::run(
        &study,
        &Extensions::default(),
        &options,
        &Progress::new(arguments.working.quiet),
    )?;

    let stopped = options.stop.load(Ordering::Relaxed);
    if let Some(shard) = arguments.shard.filter(|_| !stopped && !found.is_complete())
        && stabilab_engine::did_its_trials(&found, &options)?
    {
        note_failures(&found);
        if !arguments.working.quiet {
            terminal::print(&format!(
                "Shard {shard} is in {}. `stabilab merge` joins the shards.\n",
                options.out.display()
            ))?;
        }
        return Ok(Exit::Done);
    }

    let exit = conclude(
        &found,
        &options,
        (&arguments.working, &arguments.view),
        if stopped {
            "stopped early; the results are partial, and the same command carries on"
        } else {
            "the results are partial, for want of memory"
        },
    )?;

    Ok(if exit == Exit::Done && arguments.check && found.refuted().next().is_some() {
        Exit::Refuted
    } else {
        exit
    })
}

pub(super) fn merge(arguments: &Merge) -> Result<Exit, Error> {
    let options = arguments.working.options(arguments.out.clone());
    let found = stabilab_engine::merge(
        &arguments.shards,
        &options,
        &Progress::new(arguments.working.quiet),
    )?;
    conclude(
        &found,
        &options,
        (&arguments.working, &arguments.view),
        "the merged results are partial",
    )
}

pub(super) fn report(arguments: &Report) -> Result<String, Error> {
    let found = stabilab_engine::report(&arguments.folder, arguments.paper)?;
    let mut text = arguments.view.render(&found, &arguments.folder, &[]);
    if arguments.paper {
        let folder = arguments.folder.join("paper").display().to_string();
        text += &format!("Figures and tables for a paper are in {}\n", printable(&folder));
    }
    Ok(text)
}

fn note_failures(found: &Findings) {
    let all = stabilab_report::cautions(found);
    all.iter()
        .filter(|(topic, _)| FAILURES.contains(topic))
        .for_each(|(_, text)| terminal::note(text));
}

fn conclude(
    found: &Findings,
    options: &RunOptions,
    (working, view): (&Working, &View),
    if_partial: &str,
) -> Result<Exit, Error> {
    note_failures(found);
    if !working.quiet {
        terminal::print(&view.render(found, &options.out, &FAILURES))?;
    }
    if found.is_complete() {
        return Ok(Exit::Done);
    }
    terminal::complain(if_partial);
    Ok(Exit::Failed)
}
