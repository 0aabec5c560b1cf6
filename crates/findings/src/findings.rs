//! What a study found.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use stabilab_bounds::{
    Bounded, Context, Form, Guarantee, Interval, Judgement, Reason, Verdict, estimate_left, judge,
};
use stabilab_estimator::{Constants, Estimate, Evidence, Layout, Quantity, Status, Witness, names};
use stabilab_memory::Footprint;
use stabilab_store::Provenance;
use stabilab_study::{CellPlan, Check, DataPlan, Selection, Study};

use crate::{Ranged, Ranked, RiskBound, Tail, ranking};

/// The estimates and verdicts of every cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The study.
    pub study: Study,
    /// The keys that the study sweeps.
    pub swept_keys: Vec<String>,
    /// The populations.
    pub data: Vec<DataPlan>,
    /// The cells: for each combination of swept values, each m in rising order.
    pub cells: Vec<CellFindings>,
    /// A sentence for each figure that was asked of the stored run, and that its study no longer allows.
    pub undrawn: Vec<String>,
}

/// The estimates and verdicts of one cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CellFindings {
    /// The cell.
    pub plan: CellPlan,
    /// One for each quantity.
    pub estimates: Vec<Estimate>,
    /// One for each form of each claim.
    pub judgements: Vec<Judgement>,
    /// For each of those, what it says of the true risk.
    risk_bounds: Vec<Option<RiskBound>>,
    /// Its bounds on the gap: those on each subject together, and the least first.
    pub ranking: Vec<Ranked>,
    /// The worst cases found.
    pub witnesses: Vec<Witness>,
    /// The tail of the gap, if that is measured.
    pub tail: Option<Tail>,
    /// A sentence for each stated worst case that a witness exceeds.
    pub refuted_statements: Vec<String>,
    /// The moments that figures name, by their text.
    pub(crate) moments: BTreeMap<String, Ranged>,
    pub(crate) is_enumerated: bool,
    pub(crate) lacks_ghost: bool,
    /// Whether its samples are drawn, with replacement, from a table of the user's.
    pub(crate) is_on_own_table: bool,
    /// How many trials the study asks for.
    pub planned: usize,
    /// How many have been run.
    pub done: usize,
    /// How many of those met an empty set.
    pub empty: usize,
    /// How many of those did not converge.
    pub unconverged: usize,
    /// Whether every trial and the last stage are done.
    pub complete: bool,
    /// How its evidence came about.
    pub provenance: Provenance,
}

impl CellFindings {
    /// Estimates and judges a cell. `alpha` is the error allowed to each verdict.
    pub fn new(
        plan: &CellPlan,
        selection: &Selection<'_>,
        evidence: &Evidence,
        provenance: Provenance,
        alpha: f64,
        outlook: &[Constants],
    ) -> Self {
        let outlook = &outlook
            [outlook.partition_point(|larger| larger.get(names::M) <= Some(plan.m as f64))..];
        let planned = evidence.planned;
        let done = planned - evidence.count(Status::Missing);

        let context = Context {
            evidence,
            settings: &plan.settings,
            alpha,
            searched: provenance.is_searched,
            has_stated_proofs: plan.nature.is_custom,
            is_reseeded: plan.is_reseeded(),
            outlook,
        };
        let moments = selection.moments.iter().filter_map(|moment| {
            let [estimate, Interval { low, high }] = estimate_left(moment, &context)?;
            Some((moment.id.clone(), Ranged { value: estimate.low, low, high }))
        });

        let at_once = if has_threads_to_judge(evidence) { 1 } else { usize::MAX };
        let judgements = selection.checks.par_iter().with_min_len(at_once).map(|check| {
            let mut row = judge(check.claim, &Context { settings: &check.settings, ..context });
            row.reasons.extend(shadowed(plan, check));
            if provenance.flaw.is_some_and(|flaw| flaw.spoils_verdicts) {
                row.withdraw(Reason::FlawedTrials);
                row.guarantee = Guarantee::None;
            }
            row
        });

        let judgements: Vec<Judgement> = judgements.collect();
        let refuted = evidence.refuted_proofs().map(|(name, stated, witness)| {
            format!(
                "What was stated is refuted: it gives {name} ≤ {stated:.3e}, but a witness has \
                 {witness:.3e}. No bound that rests on it is a guarantee."
            )
        });

        let estimates = evidence.estimates();
        let delta = plan.settings.get(names::DELTA);

        Self {
            plan: plan.clone(),
            ranking: ranking::of_cell(&judgements, &estimates, evidence, delta),
            estimates,
            risk_bounds: judgements.iter().map(|row| RiskBound::of(row, evidence)).collect(),
            judgements,
            witnesses: evidence.witnesses.clone(),
            tail: delta.and_then(|delta| Tail::of(evidence, delta)),
            refuted_statements: refuted.collect(),
            moments: moments.collect(),
            is_enumerated: evidence.scheme.is_exact(),
            lacks_ghost: selection.lacks_ghost,
            is_on_own_table: false,
            planned,
            done,
            empty: evidence.count(Status::EmptySet),
            unconverged: evidence.count(Status::NoConvergence),
            complete: provenance.is_finished && done == planned,
            provenance,
        }
    }

    /// What to call the risk that it measures, so that nobody takes it for another.
    pub fn risk_name(&self) -> &'static str {
        match (self.plan.nature.scores_rows_left_out(), self.is_on_own_table) {
            (true, _) => "risk on unseen rows",
            (false, true) => "risk on the table itself",
            (false, false) => "true risk",
        }
    }

    /// What a legend or a table calls one of its quantities.
    pub fn symbol(&self, quantity: &Quantity) -> &'static str {
        match quantity.name {
            names::RISK_ERM => self.risk_name(),
            names::ERROR_RATE if self.is_on_own_table => "error rate on the table itself",
            names::ERROR_RATE if self.plan.nature.scores_rows_left_out() => {
                "error rate on unseen rows"
            }
            _ => quantity.symbol,
        }
    }

    /// The minimiser's risk on rows that it has not seen, by which learning is judged. `None` unless
    /// it is measured, and some sample left a row unseen.
    pub fn unseen_risk(&self) -> Option<&Estimate> {
        let in_holdout =
            || self.estimate(names::RISK_ERM).filter(|_| self.plan.nature.scores_rows_left_out());
        self.estimate(names::RISK_UNSEEN).or_else(in_holdout).filter(|row| row.estimate.is_some())
    }

    /// The minimiser's risk on all rows, its sample's included. A holdout has none.
    pub fn whole_risk(&self) -> Option<&Estimate> {
        self.estimate(names::RISK_ERM).filter(|_| !self.plan.nature.scores_rows_left_out())
    }

    /// Whether its trials are all the samples that there are.
    pub fn is_enumerated(&self) -> bool {
        self.is_enumerated
    }

    /// The estimate of a quantity, if the cell measures it.
    pub fn estimate(&self, quantity: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.quantity.name == quantity)
    }

    /// Its proved bounds on the gap that fail with probability δ at most, vacuous or not.
    pub fn guarantees(&self) -> impl Iterator<Item = &Judgement> {
        let delta = self.plan.settings.get(names::DELTA);
        self.judgements
            .iter()
            .filter(move |row| row.guarantee != Guarantee::None && row.level <= delta)
    }

    /// Whether it ranks any claim of the atlas. Only then is its ranking shown.
    pub fn is_on_the_atlas(&self) -> bool {
        self.ranking.iter().any(|ranked| ranked.standing.is_of_the_atlas)
    }

    /// Its bounds on one subject, the least first.
    pub fn ranked(&self, bounded: Bounded) -> impl Iterator<Item = &Ranked> {
        self.ranking.iter().filter(move |ranked| ranked.standing.bounded == bounded)
    }

    /// The verdict of one of them.
    pub fn judgement_of(&self, ranked: &Ranked) -> &Judgement {
        &self.judgements[ranked.index]
    }

    /// Whether the gap's own quantile is too large for any bound on it to be informative at a
    /// typical sample.
    pub fn is_beyond_any_bound(&self) -> bool {
        let least = || {
            let (train, _) = self.estimate(names::RISK_TRAIN)?.interval?;
            Some(
                train + self.tail.as_ref()?.quantile?.low
                    - self.plan.constants.get(names::CONSTANT_RISK)?,
            )
        };
        least().is_some_and(|excess| excess >= 0.0)
    }

    /// For a proved bound on the gap, if the sample risk is measured.
    pub fn risk_bound(&self, row: &Judgement) -> Option<RiskBound> {
        let is_it = |own: &Judgement| (&own.claim, own.form) == (&row.claim, row.form);
        self.risk_bounds[self.judgements.iter().position(is_it)?]
    }
}

/// Whether the trials are so many that threads repay, and there is room for each one's copies of them.
fn has_threads_to_judge(evidence: &Evidence) -> bool {
    const MANY_TRIALS: usize = 2000;
    let layouts = evidence.tables.iter().map(|table| table.layout.clone());
    let needed = || {
        let trials = evidence.planned as f64;
        let shared = trials * Layout::bytes_for_each_trial(&layouts.collect_vec());
        Footprint { shared, each_thread: trials * Layout::bytes_for_each_trial(&[]) }
    };
    evidence.planned >= MANY_TRIALS && needed().check(rayon::current_num_threads()).is_ok()
}

/// Says which is meant where a user's claim has a name that both the family and its learner have.
fn shadowed<'a>(plan: &'a CellPlan, check: &'a Check<'_>) -> impl Iterator<Item = Reason> + 'a {
    check.claim.names().into_iter().filter(|_| check.claim.form == Form::User).filter_map(|name| {
        let learners = plan.number(&format!("family.learner.{name}"))?;
        let value = check.settings.get(name).filter(|&value| value != learners)?;
        Some(Reason::Shadowed { name: name.to_owned(), value })
    })
}

/// Holds each projected `guarantee_from_m` to what the larger cells of its line have shown.
pub fn reconcile_outlooks(cells: &mut [CellFindings]) {
    for line in cells.chunk_by_mut(|a, b| a.plan.line == b.plan.line) {
        for index in 0..line[0].judgements.len() {
            let rows = line
                .iter_mut()
                .filter_map(|cell| Some((cell.plan.m, cell.judgements.get_mut(index)?)));
            stabilab_bounds::reconcile_outlooks(rows);
        }
    }
}

impl Findings {
    /// What its cells call their risk.
    pub fn risk_name(&self) -> &'static str {
        self.cells.iter().map(CellFindings::risk_name).all_equal_value().unwrap_or("risk")
    }

    /// Whether every cell is complete.
    pub fn is_complete(&self) -> bool {
        self.cells.iter().all(|cell| cell.complete)
    }

    /// The cells of each combination of swept values, in rising order of m.
    pub fn lines(&self) -> Vec<&[CellFindings]> {
        self.cells.chunk_by(|a, b| a.plan.line == b.plan.line).collect()
    }

    /// Each refuted claim, with its cell.
    pub fn refuted(&self) -> impl Iterator<Item = (&CellFindings, &Judgement)> {
        let all = self
            .cells
            .iter()
            .flat_map(|cell| cell.judgements.iter().map(move |judgement| (cell, judgement)));
        all.filter(|(_, judgement)| judgement.verdict == Verdict::Refuted)
    }
}
