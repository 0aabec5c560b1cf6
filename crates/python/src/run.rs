//! A run, as Python asks for it.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use pyo3::prelude::*;
use stabilab_engine::RunOptions;
use stabilab_study::{Error, Extensions};

use crate::bridge::{Line, Message};
use crate::forecast::forecast;
use crate::server::{Identities, serve};
use crate::study::Study;

/// Runs a study into `out`. Returns what a reader must know before trusting it, and apart from
/// that, what was stated and is refuted.
#[pyfunction]
pub(crate) fn run(
    study: &Study,
    identities: Identities,
    out: PathBuf,
    threads: Option<usize>,
    fresh: bool,
    host: &Bound<'_, PyAny>,
) -> PyResult<(Vec<String>, Vec<String>)> {
    let mut options = RunOptions::new(out);
    options.threads = threads;
    options.fresh = fresh;
    let rehearses = !host.getattr("quiet")?.is_truthy()?;
    serve(study, identities, host, options.stop.clone(), move |study, extensions, line| {
        compute(study, extensions, &options, line, rehearses)
    })
}

fn compute(
    study: &stabilab_study::Study,
    extensions: &Extensions,
    options: &RunOptions,
    line: &Line,
    rehearses: bool,
) -> Result<(Vec<String>, Vec<String>), Error> {
    if !extensions.learners.is_empty() {
        // This asks for every sensitivity, so that a bad one is met before anything is written.
        study.cells(extensions)?;
        if rehearses {
            // The global pool's threads would not survive a later fork of the interpreter.
            let pool = stabilab_engine::pool(None)?;
            line.tell(Message::Forecast(
                pool.install(|| forecast(study, extensions, &options.stop))?,
            ));
        }
        if options.stop.load(Ordering::Relaxed) {
            return Err(Error::Failed("the run was stopped".to_owned()));
        }
    }

    let findings = stabilab_engine::run(study, extensions, options, line);
    // A failed run keeps its finished trials, so it keeps their clips too.
    let clips = stabilab_engine::settle_clips(extensions, &options.out, options.fresh);
    let findings = findings?;
    let mut cautions = clips?;
    cautions.extend(findings.undrawn.iter().cloned());
    let mut refuted = Vec::new();

    for cell in &findings.cells {
        let swept = findings.swept_keys.iter().zip(&cell.plan.swept);
        let swept: String = swept.map(|(key, value)| format!(", {key} = {value}")).collect();
        let placed = |text: String| format!("At m = {}{swept}: {text}", cell.plan.m);
        for (topic, text) in cell.cautions() {
            let text = if topic.is_of_the_design() { text } else { placed(text) };
            if !cautions.contains(&text) {
                cautions.push(text);
            }
        }
        refuted.extend(cell.refuted_statements.iter().cloned().map(placed));
    }
    Ok((cautions, refuted))
}
