//! `falsify`.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use itertools::Itertools;
use stabilab_bounds::{Direction, NeededConstant, STUDY_ERROR, Statement};
use stabilab_falsify::{Effort, Falsification, FalsifyOptions, Instance, Tally};
use stabilab_settings::shell_word;
use stabilab_study::{Error, Extensions, Study, csv_number};

use crate::Exit;
use crate::options::{Working, count, stop_on_signal};
use crate::terminal::{self, Grid, Progress};

/// Searches for a counterexample to a claim
///
/// The study gives the family, the loss and the kind of labels. The search varies the data, m,
/// delta and every number of the family. It judges a few rows by listing all their samples, and a
/// generated population by sampling it twice. It follows an instance along m while its ratio grows,
/// which finds a wrong rate. With a free C, it seeks the instance that needs the largest.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  stabilab falsify wine.toml --claim my-guess --out found
  stabilab run found/study.toml

Exit status: 3 for a find, 0 for none.")]
pub(crate) struct Falsify {
    /// The study file
    #[arg(value_name = "STUDY.toml")]
    study: PathBuf,
    /// The id of a [[claim]] in the study, or one from `stabilab claims`
    #[arg(long, value_name = "ID")]
    claim: String,
    /// Which form, where a claim has two [default: printed]
    #[arg(long, value_name = "FORM")]
    form: Option<String>,
    /// Search every built-in family and learner too, and arbitrary finite families
    #[arg(long)]
    any_family: bool,
    /// Give up after this many candidates [default: 2000, or 10000 with --any-family]
    #[arg(long, value_name = "N", value_parser = count)]
    candidates: Option<usize>,
    /// Give up after about this long instead
    #[arg(long, value_name = "N", value_parser = seconds, conflicts_with = "candidates")]
    seconds: Option<Duration>,
    /// Leave this setting as the study has it, such as family.gamma or delta; may be repeated
    #[arg(long, value_name = "KEY")]
    keep: Vec<String>,
    /// The seed of the search [default: the study's]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The folder for the instance's study.toml and tables [default: out/NAME-ID]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    working: Working,
}

fn seconds(text: &str) -> Result<Duration, String> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|time| !time.is_zero()).ok_or_else(|| "it must be a number above 0".to_owned())
}

pub(super) fn falsify(arguments: &Falsify) -> Result<Exit, Error> {
    let study = Study::open(&arguments.study)?;
    let beside_the_runs =
        || Path::new("out").join(format!("{}-{}", study.folder_name(), arguments.claim));
    let out = arguments.out.clone().unwrap_or_else(beside_the_runs);
    let mut options = FalsifyOptions::new(&arguments.claim, out);
    let candidates =
        arguments.candidates.unwrap_or(FalsifyOptions::usual_candidates(arguments.any_family));
    options.effort = arguments.seconds.map_or(Effort::Candidates(candidates), Effort::Time);
    options.form = arguments.form.clone();
    options.keep = arguments.keep.clone();
    options.seed = arguments.seed;
    options.threads = arguments.working.threads;
    options.any_family = arguments.any_family;
    options.stop = stop_on_signal();
    let progress = Progress::new(arguments.working.quiet);
    let found = stabilab_falsify::falsify(&study, &Extensions::default(), &options, &progress)?;
    drop(progress);

    if found.tally.marginal > 0 && !found.refuted {
        terminal::note(&format!(
            "{} candidates break the claim by less than 1e-6, which is too little to count.",
            found.tally.marginal
        ));
    }

    if !arguments.working.quiet {
        terminal::print(&render(&found))?;
    } else if found.tally.tested == 0 {
        terminal::note(&outcome(&found));
    }

    if found.refuted {
        return Ok(Exit::Refuted);
    }

    if options.stop.load(Ordering::Relaxed) {
        terminal::complain("stopped early; the result covers only the candidates tried so far");
        return Ok(Exit::Failed);
    }
    Ok(Exit::Done)
}

fn outcome(found: &Falsification) -> String {
    let Tally { candidates, tested, sampled, undecided, largest_m, .. } = found.tally;
    if found.refuted {
        return format!("Refuted: a counterexample turned up within {candidates} candidates.");
    }

    if tested == 0 {
        return format!(
            "The claim was not tested: it is vacuous or does not apply on all {candidates} candidates."
        );
    }

    let open = match undecided {
        0 => String::new(),
        _ => format!(" Brackets left {undecided} undecided."),
    };
    let kinds = if found.kinds > 1 { format!(" of {} kinds", found.kinds) } else { String::new() };
    let sampled =
        if sampled > 0 { format!(", and {sampled} of those were sampled") } else { String::new() };
    format!(
        "No counterexample in {candidates} candidates{kinds}. {tested} were not vacuous, with m up to {largest_m}{sampled}.{open}"
    )
}

fn number(value: f64) -> String {
    if value == 0.0 || value.abs() >= 1e-4 { format!("{value:.6}") } else { format!("{value:.5e}") }
}

/// Any stronger constant is refuted.
fn constant_in_words(needed: NeededConstant) -> String {
    let sign = if needed.direction == Direction::Least { "≥" } else { "≤" };
    format!("C {sign} {}", number(needed.possible))
}

fn render(found: &Falsification) -> String {
    let claim = &found.claim;
    let mut grid = Grid::default();
    grid.heading([format!("{} ({}): {claim}", claim.id, claim.form.name())]);
    grid.row([outcome(found)]);

    let Some(Instance {
        study,
        table,
        family_files,
        kinds,
        m,
        settings,
        judgement,
        needed_earlier,
        ..
    }) = &found.instance
    else {
        let lack = if claim.has_free_constant() {
            "asked anything of C"
        } else {
            "had both sides above 0.01"
        };
        grid.row([format!("No candidate {lack}, so nothing was written.")]);
        return grid.to_string();
    };

    grid.row([""]);
    grid.heading([match judgement.needed_constant.map(|needed| needed.direction) {
        _ if found.refuted => "The counterexample",
        Some(Direction::Least) => "The instance that needs the largest C",
        Some(Direction::Greatest) => "The instance that needs the smallest C",
        None => "The tightest instance",
    }]);
    grid.row([format!("  {} loss", kinds.join(", "))]);
    let settings = settings.iter().map(|(key, value)| format!(", {key} = {}", csv_number(*value)));
    grid.row([format!("  m = {m}{}", settings.format(""))]);
    let mut hypotheses =
        family_files.get("hypotheses.csv").into_iter().flat_map(|text| text.lines());
    for line in table.lines() {
        let line = [line].into_iter().chain(hypotheses.next()).join(",");
        grid.row(format!("  {line}").split(','));
    }

    if family_files.contains_key("sets.csv") {
        grid.row(["  sets.csv says which of these hypotheses each sample gets"]);
    }

    if let Some((left, right)) = judgement.sides() {
        let what = match claim.statement {
            _ if judgement.deciding.is_some() => "at the sample that decides it: left side",
            Statement::Tail(_) => "left side's quantile",
            _ => "left side",
        };
        let share =
            if found.refuted { String::new() } else { format!(", ratio {:.4}", left / right) };
        grid.row([format!("  {what} {}, right side {}{share}", number(left), number(right))]);
    }

    if let Some(needed) = judgement.needed_constant {
        grid.row([format!("  it needs {}", constant_in_words(needed))]);
    } else if found.refuted && claim.has_free_constant() {
        grid.row(["  no C from 0 to 1e9 makes the claim true here"]);
    }
    if let Some((earlier, needed)) = needed_earlier {
        let needed = constant_in_words(*needed);
        grid.row([format!(
            "  at m = {earlier} it needs {needed}; under the right rate, C settles as m grows"
        )]);
    }

    if table.is_empty() {
        grid.row([format!(
            "  These are estimates from {} trials with a fresh seed.",
            judgement.trials
        )]);
        grid.row([format!(
            "  A search finds one like it for a true claim with probability at most {STUDY_ERROR}."
        )]);
    }

    grid.row([""]);
    grid.row([format!("Replay it with: stabilab run {}", shell_word(&study.to_string_lossy()))]);
    grid.to_string()
}
