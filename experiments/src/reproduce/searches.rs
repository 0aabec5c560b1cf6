//! An experiment's searches for counterexamples.

use std::path::Path;
use std::sync::atomic::Ordering;

use stabilab_engine::{Observer, RunOptions};
use stabilab_falsify::{Effort, FalsifyOptions, falsify};
use stabilab_findings::{CsvTable, optional};
use stabilab_store::Output;
use stabilab_study::{Error, Extensions, Study};

use crate::experiment::Experiment;

pub(super) const STOPPED: &str = "stopped early; the same command carries on";
/// Holds what each search found, in a folder named after its claim.
pub(super) const FOLDER: &str = "falsify";
pub(super) const TABLE: Output<'_> = Output::new("falsify.csv", ",claim,refuted,measured,");

/// Writes `falsify.csv` into the study's run folder, if its experiment searches from it.
pub(super) fn run(
    experiment: &Experiment,
    study: &Study,
    folder: &Path,
    running: &RunOptions,
    quick: bool,
    observer: &dyn Observer,
) -> Result<(), Error> {
    let mut table = CsvTable::new([
        "m",
        "claim",
        "refuted",
        "measured",
        "bound_high",
        "candidates",
        "tested",
        "largest_m",
    ]);

    for &(_, claim, candidates) in
        experiment.searches.iter().filter(|search| search.0 == study.name)
    {
        let mut options = FalsifyOptions::new(claim, folder.join(FOLDER).join(claim));
        options.effort = Effort::Candidates(if quick { candidates / 10 } else { candidates });
        options.threads = running.threads;
        options.stop = running.stop.clone();
        let found = falsify(study, &Extensions::default(), &options, observer)?;
        if running.stop.load(Ordering::Relaxed) {
            return Err(Error::Failed(STOPPED.to_owned()));
        }
        let row = found.instance.as_ref().map(|instance| &instance.judgement);
        let sides = [row.and_then(|row| row.measured), row.and_then(|row| Some(row.bound?.high))];
        let leading = [
            found.instance.as_ref().map_or(String::new(), |instance| instance.m.to_string()),
            claim.to_owned(),
            if found.refuted { "TRUE" } else { "FALSE" }.to_owned(),
        ];
        let counts = [found.tally.candidates, found.tally.tested, found.tally.largest_m];
        let sides = sides.map(optional);
        table.push(leading.into_iter().chain(sides).chain(counts.map(|count| count.to_string())));
    }

    if table.rows.is_empty() { Ok(()) } else { table.write(&running.out, TABLE) }
}
