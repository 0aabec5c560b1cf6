//! A search for a counterexample, as Python asks for it.

use std::path::PathBuf;
use std::time::Duration;

use pyo3::prelude::*;
use stabilab_falsify::{Effort, FalsifyOptions, Instance};

use crate::server::{Identities, serve};
use crate::study::Study;

/// The attributes of Python's `Search`.
#[derive(FromPyObject)]
pub(crate) struct Search {
    claim: String,
    form: Option<String>,
    any_family: bool,
    candidates: Option<usize>,
    duration: Option<Duration>,
    keep: Vec<String>,
    seed: Option<u64>,
    threads: Option<usize>,
}

/// An instance's m, kinds and settings; its two sides, and the free constant that it needs.
type Found = (usize, Vec<String>, Vec<(String, f64)>, [Option<f64>; 3]);

/// Writes an instance into `out`. Returns whether it is a counterexample, how many candidates were
/// tried, tested and broke the claim by too little to count, and the instance.
#[pyfunction]
pub(crate) fn falsify(
    study: &Study,
    identities: Identities,
    search: Search,
    out: PathBuf,
    host: &Bound<'_, PyAny>,
) -> PyResult<(bool, [usize; 3], Option<Found>)> {
    let Search { claim, form, any_family, candidates, duration, keep, seed, threads } = search;
    let mut options = FalsifyOptions::new(claim, out);
    let candidates = candidates.unwrap_or(FalsifyOptions::usual_candidates(any_family));
    options.effort = duration.map_or(Effort::Candidates(candidates), Effort::Time);
    options.form = form;
    options.any_family = any_family;
    options.keep = keep;
    options.seed = seed;
    options.threads = threads;
    let found =
        serve(study, identities, host, options.stop.clone(), move |study, extensions, line| {
            stabilab_falsify::falsify(study, extensions, &options, line)
        })?;
    let instance = found.instance.map(|Instance { m, kinds, settings, judgement, .. }| {
        let (left, right) = judgement.sides().unzip();
        let needed = judgement.needed_constant.map(|needed| needed.possible);
        (m, kinds, settings, [left, right, needed])
    });

    Ok((
        found.refuted,
        [found.tally.candidates, found.tally.tested, found.tally.marginal],
        instance,
    ))
}
