//! `reproduce`.

mod finished;
mod pages;
mod publish;
mod searches;
mod summary;
mod tables;

use std::path::{Path, PathBuf};

use itertools::Itertools;
use stabilab_cli::terminal::{self, Grid, Progress};
use stabilab_cli::{Exit, Experiments, Working, pick};
use stabilab_engine::RunOptions;
use stabilab_report::{Drawn, write_figures, write_paper};
use stabilab_store::{Output, RunFolder, write_atomically};
use stabilab_study::{Error, Extensions, Study};

use self::finished::Finished;
use self::searches::STOPPED;
use crate::catalogue::EXPERIMENTS;
use crate::experiment::{Experiment, Outcome, Outcomes, needed};

#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  stabilab reproduce --quick
  stabilab reproduce bagging counterexamples --out out/two

Each experiment goes into DIR/NAME, and DIR/index.html leads to them all.
`stabilab init --example STUDY` prints any of their studies, to copy and edit.")]
pub(crate) struct Reproduce {
    /// The experiments to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Where the results go
    #[arg(long, value_name = "DIR", default_value = "out/reproduce")]
    out: PathBuf,
    /// Run about a tenth of the trials, with no search for worst cases
    #[arg(long)]
    quick: bool,
    /// List the experiments and their studies, and run nothing
    #[arg(long)]
    list: bool,
    /// Delete the stored trials first
    #[arg(long)]
    fresh: bool,
    /// Exit with status 3 if a claim is refuted that is not known to be false
    #[arg(long)]
    check: bool,
    /// Also write the tables, the SVG figures and a README of the findings here
    #[arg(long, value_name = "DIR")]
    publish: Option<PathBuf>,
    #[command(flatten)]
    working: Working,
}

impl Experiments for Reproduce {
    fn examples() -> Vec<(&'static str, &'static str)> {
        EXPERIMENTS.iter().flat_map(|experiment| experiment.studies).copied().collect()
    }

    fn reproduce(&self) -> Result<Exit, Error> {
        reproduce(self)
    }
}

fn reproduce(arguments: &Reproduce) -> Result<Exit, Error> {
    let names = || EXPERIMENTS.iter().map(|experiment| experiment.name);
    let asked: Vec<&str> =
        arguments.names.iter().map(|name| pick("experiment", name, names())).try_collect()?;
    let is_asked = |experiment: &&Experiment| asked.is_empty() || asked.contains(&experiment.name);
    let chosen = EXPERIMENTS.iter().filter(is_asked).collect_vec();
    if arguments.list {
        return terminal::print(&list(&chosen)).map(|()| Exit::Done);
    }

    check_places(arguments, &chosen)?;
    let mut options = arguments.working.options(arguments.out.clone());
    options.fresh = arguments.fresh;
    let mut finished = Vec::new();

    for (index, experiment) in chosen.iter().enumerate() {
        if !arguments.working.quiet {
            let name = experiment.name;
            terminal::note(&format!("Running {name} ({} of {}).", index + 1, chosen.len()));
        }
        finished.push(run_experiment(experiment, arguments, &options)?);
    }

    let earlier = names().filter(|name| {
        finished.iter().all(|done| done.experiment.name != *name)
            && arguments.out.join(name).join(pages::REPORT).is_file()
    });
    let index = arguments.out.join(pages::INDEX);
    write_atomically(&index, pages::index(&finished, &earlier.collect_vec(), arguments.quick))?;
    if let Some(folder) = &arguments.publish {
        publish::write(folder, &arguments.out, &finished, arguments.quick)?;
    }

    if !arguments.working.quiet {
        terminal::print(&summary::render(&finished, &index, arguments.quick))?;
    }

    let mut exit = Exit::Done;
    for done in &finished {
        for claim in done.surprises() {
            terminal::note(&format!(
                "{} refutes {claim}, which is not known to be false.",
                done.experiment.name
            ));
            exit = if arguments.check { Exit::Refuted } else { exit };
        }
    }
    Ok(exit)
}

fn list(experiments: &[&Experiment]) -> String {
    let mut grid = Grid::default();
    for experiment in experiments {
        grid.row([experiment.name, experiment.question]);
        grid.row([
            "",
            &format!("studies: {}", experiment.studies.iter().map(|(name, _)| name).join(", ")),
        ]);
    }
    grid.to_string()
}

/// Refuses, before any work, to write over what `reproduce` did not make.
fn check_places(arguments: &Reproduce, experiments: &[&Experiment]) -> Result<(), Error> {
    let refuse = |path: &Path, cause: &str, flag: &str| {
        Err(Error::Input(format!("{} {cause}; choose another {flag}", path.display())))
    };
    let places = [
        (Some(&arguments.out), pages::INDEX, pages::INDEX_TITLE, "--out"),
        (arguments.publish.as_ref(), publish::README, publish::HEADING, "--publish"),
    ];

    for (folder, file, mark, flag) in places {
        let Some(folder) = folder else { continue };
        let is_ours = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).contains(mark);
        if folder.exists() && !folder.is_dir() {
            return refuse(folder, "is not a folder", flag);
        } else if !std::fs::read(folder.join(file)).map_or(true, is_ours) {
            return refuse(&folder.join(file), "was not written by `reproduce`", flag);
        }
        let mut own = experiments.iter().map(|experiment| folder.join(experiment.name));
        if let Some(taken) = own.find(|path| path.join("manifest.json").exists()) {
            return refuse(&taken, "holds the run of another study", flag);
        }
        for own in experiments.iter().map(|experiment| folder.join(experiment.name)) {
            let page = (file == publish::README).then_some(publish::PAGE);
            tables::FILES
                .into_iter()
                .chain(page)
                .try_for_each(|file| file.check(&own).map(drop))?;
        }
    }
    Ok(())
}

/// A shipped study can change between releases. The run of an earlier version is then kept, whole,
/// under another name.
fn set_aside_if_changed(study: &Study, path: &Path) -> Result<(), Error> {
    let Some(folder) = path.exists().then(|| RunFolder::inspect(path)).transpose()?.flatten()
    else {
        return Ok(());
    };
    let is_shipped = folder.stored_study().is_ok_and(|(stored, _)| stored.name == study.name);

    if !is_shipped
        || folder.check_continues(study, &study.cells(&Extensions::default())?.plan).is_ok()
    {
        return Ok(());
    }

    // This fails while another run holds the folder.
    drop(RunFolder::open(path)?);
    let mut names =
        (1..).map(|number| path.with_file_name(format!("{}-earlier-{number}", study.name)));
    let aside = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    std::fs::rename(path, &aside).map_err(Error::writing(&aside))?;

    terminal::note(&format!(
        "The study {} has changed since it last ran here. That run is now in {}.",
        study.name,
        aside.display()
    ));
    Ok(())
}

fn run_experiment(
    experiment: &'static Experiment,
    arguments: &Reproduce,
    options: &RunOptions,
) -> Result<Finished, Error> {
    let folder = arguments.out.join(experiment.name);
    let mut outcomes = Vec::new();
    let mut borrowed = Vec::new();

    for &(name, text) in experiment.studies {
        let mut study = Study::parse(text, format!("{name}.toml").as_ref())?;
        if arguments.quick {
            study.trials = (study.trials / 10).max(experiment.quick_trials).min(study.trials);
            // A study that spells out its search depends on it.
            study.search = study.search && study.document().get("search").is_some();
        }
        let mut options = options.clone();
        options.out = folder.join(name);
        if !arguments.fresh {
            set_aside_if_changed(&study, &options.out)?;
        }
        let progress = Progress::new(arguments.working.quiet);
        let findings = stabilab_engine::run(&study, &Extensions::default(), &options, &progress)?;
        if !findings.is_complete() {
            return Err(Error::Failed(STOPPED.to_owned()));
        }
        searches::run(experiment, &study, &folder, &options, arguments.quick, &progress)?;
        let figures = stabilab_report::figures(&findings).into_iter();
        let chosen = figures.filter(|figure| {
            experiment.figures.contains(&format!("{name}/{}", figure.name()).as_str())
        });
        borrowed.extend(chosen.map(|figure| figure.from_study(name)));
        outcomes.push(Outcome { findings, folder: options.out });
    }

    // Few trials can leave a figure with nothing to show.
    let is_missing = borrowed.len() < experiment.figures.len() && !arguments.quick;
    needed((!is_missing).then_some(()), "figure under one of the names that it lists")?;
    let outcomes = Outcomes { experiment, all: outcomes };
    let mut story = (experiment.story)(&outcomes)?;
    let figures = [std::mem::take(&mut story.figures), borrowed].concat();

    write_paper(
        &folder,
        &figures,
        &outcomes.all.iter().map(|outcome| &outcome.findings).collect_vec(),
    )?;

    let finished = Finished {
        experiment,
        story,
        figures: stabilab_engine::pool(None)?.install(|| Drawn::all(&figures))?,
        tables: tables::joined(&outcomes.all)?,
        outcomes,
    };

    finished.tables.iter().try_for_each(|(output, table)| table.write(&folder, *output))?;
    write_figures(&folder.join("figures"), &finished.figures)?;
    Output::PAGE.write(&folder, pages::experiment(&finished, arguments.quick))?;
    Ok(finished)
}
