//! What a study found.

use stabilab_bounds::{Context, Judgement, Verdict, judge};
use stabilab_estimator::{Constants, Estimate, Evidence, Status, Witness};

use crate::{CellPlan, DataPlan, Selection};

/// The estimates and verdicts of every cell.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The study's name.
    pub name: String,
    /// Whether every sample was enumerated.
    pub exhaustive: bool,
    /// The keys that the study sweeps.
    pub swept_keys: Vec<String>,
    /// The populations.
    pub data: Vec<DataPlan>,
    /// The cells: for each combination of swept values, each m in rising order.
    pub cells: Vec<CellFindings>,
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
    /// The worst cases found.
    pub witnesses: Vec<WitnessRow>,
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
}

/// A witness with the id that `stabilab replay` takes.
#[derive(Clone, Debug)]
pub struct WitnessRow {
    /// The cell's id, a dash and the quantity.
    pub id: String,
    /// The witness.
    pub witness: Witness,
}

impl CellFindings {
    /// Estimates and judges a cell. `alpha` is the error allowed to each verdict, and `finished`
    /// says whether the evidence includes the last stage.
    pub fn new(
        plan: &CellPlan,
        selection: &Selection<'_>,
        evidence: &Evidence,
        finished: bool,
        alpha: f64,
        outlook: &[Constants],
    ) -> Self {
        let outlook =
            &outlook[outlook.partition_point(|larger| larger.get("m") <= Some(plan.m as f64))..];
        let planned = evidence.planned_trials();
        let done = planned - evidence.count(Status::Missing);
        let judgements = selection.checks.iter().map(|check| {
            judge(check.claim, &Context { evidence, settings: &check.settings, alpha, outlook })
        });
        let with_id = |witness: &Witness| WitnessRow {
            id: plan.witness_id(witness),
            witness: witness.clone(),
        };
        Self {
            plan: plan.clone(),
            estimates: evidence.estimates(),
            judgements: judgements.collect(),
            witnesses: evidence.witnesses.iter().map(with_id).collect(),
            planned,
            done,
            empty: evidence.count(Status::EmptySet),
            unconverged: evidence.count(Status::NoConvergence),
            complete: finished && done == planned,
        }
    }

    /// The estimate of a quantity, if the cell measures it.
    pub fn estimate(&self, quantity: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.quantity == quantity)
    }

    /// What a reader must know before trusting the cell's numbers, in sentences.
    pub fn cautions(&self) -> Vec<String> {
        let (m, done, planned) = (self.plan.m, self.done, self.planned);
        let mut cautions = Vec::new();
        if !self.complete {
            cautions.push(format!(
                "Partial: {done} of {planned} trials are done, and worst cases are not yet sought."
            ));
        }
        for (count, what) in
            [(self.empty, "met an empty set"), (self.unconverged, "did not converge")]
        {
            if count > 0 {
                cautions.push(format!("{count} of {done} trials {what}; each estimate is over the trials that gave it a value."));
            }
        }
        let sampled = self.plan.resolved.get("mode").is_some_and(|mode| mode != "exhaustive");
        if let Some(rows) =
            self.plan.constants.get("rows").filter(|&rows| sampled && 4.0 * m as f64 > rows)
        {
            cautions.push(format!("m = {m} is above a quarter of the {rows} rows, so rows repeat: this describes the table, not the world behind it."));
        }
        if let Some(slack) = self
            .estimate("erm_slack")
            .and_then(|slack| slack.estimate)
            .filter(|&slack| slack > 1e-6)
        {
            cautions.push(format!("The empirical minimiser is the best member found; its sample risk is up to {slack:.1e} above the least."));
        }
        cautions
    }
}

impl Findings {
    /// Whether every cell is complete.
    pub fn is_complete(&self) -> bool {
        self.cells.iter().all(|cell| cell.complete)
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
