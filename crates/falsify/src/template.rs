//! What stays fixed in a search: the claim, the kind of family and the loss.

use std::collections::BTreeMap;

use stabilab_estimator::{Pass, Setup};
use stabilab_study::{CellPlan, CellSpec, DataSpec, Error, ReadyCell, Study};

use crate::bench::{Bench, lists};
use crate::candidate::{Candidate, Data};

/// The swaps and the sign vectors of a sampled trial.
const DRAWS: i64 = 2;
/// The posteriors in each of its brackets.
const POSTERIORS: i64 = 16;

/// What fitting a free constant takes for each sample, in plain losses.
const FITTING: f64 = 4000.0;

/// A setting that the search varies.
#[derive(Debug)]
pub(crate) struct Varied {
    pub(crate) key: String,
    /// Its value in the study, at the study's first m.
    pub(crate) own: f64,
    /// Its least and greatest positive value.
    pub(crate) range: (f64, f64),
    pub(crate) is_count: bool,
    pub(crate) takes_zero: bool,
}

/// A spec with its data, m and numbers left open.
pub(crate) struct Template<'a> {
    pub(crate) varied: Vec<Varied>,
    pub(crate) binary: bool,
    pub(crate) bench: &'a Bench<'a>,
    pub(crate) model: CellSpec,
    /// One cell of it, with its passes, which stands for all in what they cost.
    pub(crate) example: ReadyCell,
    pub(crate) passes: Vec<Pass<Setup>>,
    /// How many times the work of a plain fit one of its fits takes.
    pub(crate) expense: f64,
}

impl Template<'_> {
    /// Whether its candidates list their hypotheses.
    pub(crate) fn lists_hypotheses(&self) -> bool {
        lists(&self.model, "path")
    }

    /// Whether they also list each sample's set.
    pub(crate) fn lists_sets(&self) -> bool {
        lists(&self.model, "sets")
    }

    /// Whether an enumeration can take in its family's own randomness.
    pub(crate) fn can_be_listed(&self) -> bool {
        let is_listable =
            |setup: &Setup| setup.randomness.is_fixed() || setup.family.listed(setup.m).is_some();
        self.example.setup().is_none_or(is_listable)
    }

    /// Whether its set is proved not to move with the sample.
    pub(crate) fn ignores_the_sample(&self) -> bool {
        self.example.setup().is_some_and(|setup| setup.proved.shift == Some(0.0))
    }

    fn has_posterior(&self) -> bool {
        self.example.setup().is_some_and(|setup| setup.family.gibbs().is_some())
    }

    /// The kind of its family, with arbitrary tables as one of their own.
    pub(crate) fn sort(&self) -> (Option<String>, bool) {
        (
            self.example.settings.get("family.kind").map(|kind| kind.written.clone()),
            self.lists_sets(),
        )
    }

    /// The work of judging a candidate with this data and m, in plain losses.
    pub(crate) fn cost(&self, data: &Data, m: usize) -> f64 {
        match data {
            Data::Rows(rows) => self
                .example
                .setup()
                .map_or(0.0, |setup| self.cost_of(setup, rows.points.len(), m, &self.passes)),
            Data::Generated(of) => of.trials as f64 * self.trial_cost(of.size, m),
        }
    }

    pub(crate) fn cost_of(
        &self,
        setup: &Setup,
        rows: usize,
        m: usize,
        passes: &[Pass<Setup>],
    ) -> f64 {
        let (samples, losses) = setup.enumeration_cost(rows, m, passes);
        let fitting = if self.bench.claim.has_free_constant() { FITTING * samples } else { 0.0 };
        self.expense * losses + fitting
    }

    /// The work of one sampled trial.
    fn trial_cost(&self, rows: usize, m: usize) -> f64 {
        // Leaving each point out takes a set for each, and a minimiser, which costs more than a supremum.
        let sets = |pass: &Pass<Setup>| {
            let usual = 1.0 + DRAWS as f64 + pass.further_sets as f64;
            if pass.needs_smaller_family { 4.0 * m as f64 } else { usual }
        };
        // A posterior weighs several stumps for each row, and a bracket takes many posteriors.
        let weighing = if self.has_posterior() { 4.0 * POSTERIORS as f64 } else { 1.0 };
        weighing * self.expense * self.passes.iter().map(sets).sum::<f64>() * (rows + m) as f64
    }

    /// The candidate's spec. It has no data if the candidate lists its rows.
    pub(crate) fn spec(&self, candidate: &Candidate) -> CellSpec {
        let mut spec = self.model.clone();
        for (setting, value) in self.varied.iter().zip(&candidate.settings) {
            if let Some((value, (_, amount))) = value.zip(spec.amount_mut(&setting.key)) {
                *amount = value.into();
            }
        }

        if let Data::Generated(of) = &candidate.data {
            spec.data = DataSpec::generated(of.kind, of.size, of.dimension, of.noise);
            spec.seed = Some(i64::from(of.seed).into());
            spec.swaps = Some(DRAWS.into());
            spec.sigmas = Some(DRAWS.into());
            spec.posteriors = self.has_posterior().then(|| POSTERIORS.into());
        }
        spec
    }

    /// The study that judges the candidate.
    pub(crate) fn study(&self, candidate: &Candidate) -> &Study {
        match candidate.data {
            Data::Rows(_) => &self.bench.exact,
            Data::Generated(_) => &self.bench.sampled,
        }
    }

    /// The candidate's cell.
    pub(crate) fn cell(&self, candidate: &Candidate) -> Result<(CellPlan, ReadyCell), Error> {
        let spec = self.spec(candidate);
        let (mut plan, cell) = self.bench.cell(self.study(candidate), &spec, candidate)?;
        if let Data::Generated(generated) = &candidate.data {
            plan.trials = generated.trials;
        }
        Ok((plan, cell))
    }

    /// The files of the candidate's family, by name.
    pub(crate) fn family_files(&self, candidate: &Candidate) -> BTreeMap<String, String> {
        self.bench.family_files(&self.model, candidate)
    }
}
