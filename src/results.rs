//! What a study found. The fields follow the columns of the run folder's CSV files.

use stabilab_bounds::{Guarantee, Judgement};
use stabilab_findings::{CellFindings, Findings, RiskBound};

/// What a study found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Results {
    /// For each combination of swept values, each m in rising order.
    pub cells: Vec<Cell>,
    /// A sentence for each thing dropped, left out, recoded or clipped.
    pub notices: Vec<String>,
}

/// The results at one sample size and one combination of swept values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cell {
    /// The `cell` of the CSV files.
    pub id: String,
    /// The sample size.
    pub m: usize,
    /// Each swept key, with its value as written.
    pub swept: Vec<(String, String)>,
    /// One for each quantity measured.
    pub estimates: Vec<Estimate>,
    /// One for each form of each claim checked.
    pub claims: Vec<Claim>,
    /// Whether every trial, and the search for worst cases, is done.
    pub complete: bool,
    /// Whether a witness exceeds what a stated sensitivity or width allows.
    pub refutes_stated: bool,
    /// What a reader must know before trusting these numbers, in sentences.
    pub cautions: Vec<String>,
}

/// One quantity, with all that is uncertain about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// Its name, such as `gap_sup`.
    pub quantity: String,
    /// The estimate, or by `basis` a lower bound; `None` if no trial gave a value.
    pub value: Option<f64>,
    /// The standard error of `value`, where sampling has one.
    pub std_error: Option<f64>,
    /// The 95 % sampling interval of `value`.
    pub interval: Option<(f64, f64)>,
    /// The upper end of what stays open apart from sampling. The lower end is `value`.
    pub upper: Option<f64>,
    /// What the two ends mean.
    pub basis: Basis,
    /// The number of trials that gave a value.
    pub trials: usize,
}

/// What the `value` and `upper` of an [`Estimate`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Basis {
    /// Both are the quantity itself, by enumeration.
    Exact,
    /// Both are the mean of values that are exact in each trial.
    Mean,
    /// They are the ends of a bracket, left open by a solver or by trials that failed.
    Bracket,
    /// They are the largest value shown to occur, and a proved or trivial bound.
    Witness,
    /// They are of the best member found, which is not shown to be the empirical minimiser.
    BestFound,
}

/// A statement, set against the measurements.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Claim {
    /// Its id, such as `thm7`.
    pub id: String,
    /// `printed`, `corrected`, `derived` or `user`.
    pub form: String,
    /// Whether it is true here.
    pub verdict: Verdict,
    /// The bound on the gap that it guarantees, if its inputs are proved and that is below 1.
    pub guarantee: Option<f64>,
    /// The left side; for a tail claim, its 1 − δ quantile.
    pub measured: Option<f64>,
    /// The least and the most that the right side can be, given the uncertainty of its inputs.
    pub bound: Option<(f64, f64)>,
    /// Why this is the verdict or what would settle it, and how a user's claim was read.
    pub note: String,
    /// What the verdict rests on: `exact`, `distribution-free`, `approximate` or `no-violation`.
    pub evidence: Option<String>,
    /// For a proved bound on the gap, the mean of `risk_train` plus its upper end. This is a
    /// typical value: what is proved of a fit is its own training risk plus the bound.
    pub risk_bound: Option<f64>,
    /// Whether that is below the true risk of the best constant.
    pub informative: Option<bool>,
    /// The share of samples whose own training risk plus the bound is below that risk.
    pub informative_share: Option<f64>,
}

/// Whether a [`Claim`] is true in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// An assumption fails.
    NotApplicable,
    /// It is false.
    Refuted,
    /// It is true of anything whatever.
    Vacuous,
    /// Its two sides may be equal, and are within 10 %.
    Tight,
    /// It is true.
    Holds,
    /// The evidence does not settle it.
    Inconclusive,
    /// It has a free constant, which is fitted. The run folder's `free_constants.csv` has that.
    Fitted,
}

impl Results {
    pub(crate) fn new(findings: &Findings, notices: Vec<String>) -> Self {
        let cell = |cell| Cell::new(cell, &findings.swept_keys);
        Self { cells: findings.cells.iter().map(cell).collect(), notices }
    }
}

impl Cell {
    fn new(found: &CellFindings, swept_keys: &[String]) -> Self {
        let refuted = found.refuted_statements.clone();
        let claim =
            |judgement| Claim::new(judgement, found.risk_bound(judgement), refuted.is_empty());

        Self {
            id: found.plan.name(),
            m: found.plan.m,
            swept: swept_keys.iter().cloned().zip(found.plan.swept.iter().cloned()).collect(),
            estimates: found.estimates.iter().map(Estimate::new).collect(),
            claims: found.judgements.iter().map(claim).collect(),
            complete: found.complete,
            refutes_stated: !refuted.is_empty(),
            cautions: [refuted, found.cautions().into_iter().map(|(_, text)| text).collect()]
                .concat(),
        }
    }

    /// The estimate of a quantity, if it is measured.
    pub fn estimate(&self, quantity: &str) -> Option<&Estimate> {
        self.estimates.iter().find(|estimate| estimate.quantity == quantity)
    }

    /// The first form of a claim, if it is checked. A printed form comes before its correction.
    pub fn claim(&self, id: &str) -> Option<&Claim> {
        self.claims.iter().find(|claim| claim.id == id)
    }
}

impl Estimate {
    fn new(found: &stabilab_estimator::Estimate) -> Self {
        use stabilab_estimator::Basis as Found;
        Self {
            quantity: found.quantity.name.to_owned(),
            value: found.estimate,
            std_error: found.std_error,
            interval: found.interval,
            upper: found.upper,
            basis: match found.basis {
                Found::Exact => Basis::Exact,
                Found::Mean => Basis::Mean,
                Found::Bracket => Basis::Bracket,
                Found::BestFound => Basis::BestFound,
                _ => Basis::Witness,
            },
            trials: found.trials,
        }
    }
}

impl Claim {
    fn new(found: &Judgement, risk: Option<RiskBound>, proofs_stand: bool) -> Self {
        use stabilab_bounds::Verdict as Found;
        let is_guarantee = proofs_stand && found.guarantee == Guarantee::Proved;
        Self {
            id: found.claim.clone(),
            form: found.form.name().to_owned(),
            verdict: match found.verdict {
                Found::NotApplicable => Verdict::NotApplicable,
                Found::Refuted => Verdict::Refuted,
                Found::Vacuous => Verdict::Vacuous,
                Found::Tight => Verdict::Tight,
                Found::Holds => Verdict::Holds,
                Found::Fitted => Verdict::Fitted,
                _ => Verdict::Inconclusive,
            },
            guarantee: found.bound.filter(|_| is_guarantee).map(|bound| bound.high),
            measured: found.measured,
            bound: found.bound.map(|bound| (bound.low, bound.high)),
            note: found.note(),
            risk_bound: risk.map(|risk| risk.typical),
            informative_share: risk.map(|risk| risk.informative_share.value),
            informative: risk.map(RiskBound::is_informative),
            evidence: found.grounds.map(|grounds| grounds.name().to_owned()),
        }
    }
}
