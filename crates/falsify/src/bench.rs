//! Builds the cells on which one claim is tried.

use std::collections::BTreeMap;

use itertools::Itertools;
use stabilab_bounds::Claim;
use stabilab_estimator::{Mode, names};
use stabilab_study::{CellPlan, CellSpec, Error, Extensions, ReadyCell, Study};

use crate::candidate::{Candidate, Rows};
use crate::document::{HYPOTHESES, SETS};

/// What all candidates of a search share.
pub(crate) struct Bench<'a> {
    pub(crate) claim: &'a Claim,
    /// A study of that claim alone, which lists every sample.
    pub(crate) exact: Study,
    /// The same by Monte Carlo.
    pub(crate) sampled: Study,
    pub(crate) extensions: &'a Extensions,
}

impl<'a> Bench<'a> {
    pub(crate) fn new(study: &Study, claim: &'a Claim, extensions: &'a Extensions) -> Self {
        let exact = study.only_about(claim, Mode::Exhaustive);
        let sampled = study.only_about(claim, Mode::MonteCarlo);
        Self { claim, exact, sampled, extensions }
    }

    /// The cell that one of its studies makes of `spec`, with the candidate's rows and m.
    pub(crate) fn cell(
        &self,
        study: &Study,
        spec: &CellSpec,
        candidate: &Candidate,
    ) -> Result<(CellPlan, ReadyCell), Error> {
        let population = candidate.rows().and_then(Rows::population);
        let mut extensions = self.extensions.clone();
        extensions.files = self.family_files(spec, candidate);
        extensions.data = population.map(|population| (population, None));
        study.cell(spec, candidate.m, &extensions)
    }

    /// The files that the spec's family names, as the candidate fills them.
    pub(crate) fn family_files(
        &self,
        spec: &CellSpec,
        candidate: &Candidate,
    ) -> BTreeMap<String, String> {
        let mut files = BTreeMap::new();
        let Some(rows) = candidate.rows() else { return files };

        if lists(spec, "path") {
            files.insert(HYPOTHESES.to_owned(), rows.hypothesis_table());
        }
        if lists(spec, "sets") {
            let m = candidate.m;
            let leaves_one_out = m > 1 && self.claim.inputs().contains(names::RISK_LOO);
            files.insert(SETS.to_owned(), rows.set_table(m - usize::from(leaves_one_out)..=m));
        }
        files
    }
}

/// Whether the spec's family names a file at this key.
pub(crate) fn lists(spec: &CellSpec, key: &str) -> bool {
    spec.subject.as_ref().is_some_and(|family| family.get(key).is_some())
}
