//! A quantity. A pass makes a record of any type from a trial, and names each column beside the
//! field that fills it. The quantity then has its journal, estimate, rate, figure and entry in
//! `explain`, and claims can name it.
//!
//! Without `on_request` it is measured by default, and stored runs stay whole without it. A holdout
//! measures it only if it says what it is `needing`. A worst case also needs a `WorstCase`, as in
//! `diameter.rs`. `Family::gibbs` gives a posterior over a finite class, and `Workspace::reseeded`
//! the same family with other bags and other noise.

use itertools::Itertools;

use crate::{Measurement, Quantity, Setup, Subject, names};

pub(super) const DISTINCT: Measurement<Setup> = Measurement {
    quantities: &[Quantity::sample("distinct", "share of distinct rows in S")
        .explained("How much of the sample is not a repeat.", "|{z_1, …, z_m}|/m", "")
        .on_request()],
    worst_cases: &[],
    pass: |known| {
        let m = known.count(names::M) as f64;
        Setup::pass("distinct", |trial| Ok(trial.sample.iter().unique().count()))
            .value("distinct", 0.0..=1.0, move |count| *count as f64 / m)
            .finish()
    },
};
