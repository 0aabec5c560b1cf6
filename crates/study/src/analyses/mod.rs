//! The kinds of study, one in each file.

// So that an analysis which is missing from the list does not compile.
#![deny(dead_code)]

mod adaptive;
mod sets;

use stabilab_bounds::every_claim;
use stabilab_estimator::{Constants, Curve, Layout};

use crate::Analysis;

/// A study is of the last whose table it has, or else of the first.
pub const ANALYSES: &[Analysis] = &[sets::ANALYSIS, adaptive::ANALYSIS];

/// Every pass that some study can have, at its default parameters, with its curve.
pub fn known_passes() -> impl Iterator<Item = (Layout, Option<Curve>)> {
    let simulated =
        every_claim().filter_map(|claim| Some(claim.simulation?(&Constants::default())));
    let measured = ANALYSES.iter().flat_map(|analysis| (analysis.catalogue.every_pass)());
    measured.chain(simulated.map(|pass| (pass.layout, pass.curve)))
}
