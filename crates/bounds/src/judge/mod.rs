//! Sets a claim against the evidence of one cell. `docs/verdicts.md` gives the rules.

mod derived;
mod inputs;
mod least_constant;
mod rules;

use stabilab_estimator::{Constants, Evidence, Status};

use self::inputs::{Inputs, Unavailable};
pub use self::least_constant::LeastConstant;
use crate::{Claim, FREE_CONSTANT, Form, Interval};

/// The chance that sampling error makes any verdict of a whole study wrong.
pub const STUDY_ERROR: f64 = 0.001;
/// "Above" means by more than this, so that rounding refutes nothing.
const TOLERANCE: f64 = 1e-9;

/// Whether a statement is true in a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
}

impl Verdict {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::NotApplicable => "not-applicable",
            Self::Refuted => "refuted",
            Self::Vacuous => "vacuous",
            Self::Tight => "tight",
            Self::Holds => "holds",
            Self::Inconclusive => "inconclusive",
        }
    }
}

/// Whether the upper end of a bound promises anything about the gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Guarantee {
    /// It is below 1.
    Proved,
    /// It is not below 1.
    Vacuous,
    /// An input has no proof, or the claim is no proved bound on the gap.
    None,
}

impl Guarantee {
    /// The word that files use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Vacuous => "vacuous",
            Self::None => "none",
        }
    }
}

/// What a claim is judged on.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The cell's measurements.
    pub evidence: &'a Evidence,
    /// δ, the family's settings and the claim's parameters.
    pub settings: &'a Constants,
    /// This row's share of [`STUDY_ERROR`].
    pub alpha: f64,
    /// The constants and settings that larger samples would have, in rising order of m.
    pub outlook: &'a [Constants],
}

/// One row of the verdicts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// The claim's id.
    pub claim: String,
    /// Its form.
    pub form: Form,
    /// Whether it is true here.
    pub verdict: Verdict,
    /// Whether it promises anything.
    pub guarantee: Guarantee,
    /// The left side; for a tail claim, its 1 − δ quantile.
    pub measured: Option<f64>,
    /// The bound, with every uncertainty of its inputs.
    pub bound: Option<Interval>,
    /// How many trials are surely above the bound.
    pub violations: Option<usize>,
    /// How many trials were looked at.
    pub trials: usize,
    /// What the verdict rests on, or what would settle it.
    pub note: String,
    /// For a vacuous guarantee, about the least m at which it would not be.
    pub guarantee_from_m: Option<f64>,
    /// For a claim with a free constant, the least value that the measurements allow.
    pub least_constant: Option<LeastConstant>,
}

impl Judgement {
    /// The slack: the lower end of the bound over what was measured, if that is positive.
    pub fn ratio(&self) -> Option<f64> {
        Some(self.bound?.low / self.measured.filter(|&measured| measured > 0.0)?)
    }

    fn undecided(claim: &Claim, verdict: Verdict, note: String, trials: usize) -> Self {
        Self {
            claim: claim.id.clone(),
            form: claim.form,
            verdict,
            guarantee: Guarantee::None,
            measured: None,
            bound: None,
            violations: None,
            trials,
            note,
            guarantee_from_m: None,
            least_constant: None,
        }
    }

    fn add_note(&mut self, note: &str) {
        if !(self.note.is_empty() || note.is_empty()) {
            self.note.push_str("; ");
        }
        self.note.push_str(note);
    }
}

/// Judges one claim in one cell. Nothing here knows what the verdict ought to be.
pub fn judge(claim: &Claim, context: &Context<'_>) -> Judgement {
    let evidence = context.evidence;
    let trials = evidence.planned_trials() - evidence.count(Status::Missing);
    let undecided = |verdict, note| Judgement::undecided(claim, verdict, note, trials);
    if trials == 0 || (evidence.probabilities().is_some() && trials < evidence.planned_trials()) {
        return undecided(Verdict::Inconclusive, "the run is not finished".to_owned());
    }
    let empty = evidence.count(Status::EmptySet);
    if empty > 0 {
        return undecided(
            Verdict::NotApplicable,
            format!("a hypothesis set is empty in {empty} trials"),
        );
    }
    let mut inputs = match Inputs::gather(claim, context) {
        Ok(inputs) => inputs,
        Err(Unavailable::Assumption(note)) => return undecided(Verdict::NotApplicable, note),
        Err(Unavailable::Evidence(note)) => return undecided(Verdict::Inconclusive, note),
    };
    let mut judgement =
        match claim.assumptions.iter().find(|(left, right)| !inputs.surely_ordered(left, right)) {
            Some((left, right)) => {
                undecided(Verdict::NotApplicable, format!("it needs {left} <= {right}"))
            }
            None if claim.names().contains(&FREE_CONSTANT) => {
                least_constant::judge(claim, &mut inputs)
            }
            None => rules::apply(claim, &inputs),
        };
    if claim.guarantees && judgement.verdict != Verdict::Refuted {
        assess_guarantee(claim, &inputs, context.outlook, &mut judgement);
    }
    let parameters = claim.parameters.iter().filter_map(|parameter| {
        Some(format!("{} = {}", parameter.name, rules::brief(inputs.constant(parameter.name)?)))
    });
    judgement.add_note(&parameters.collect::<Vec<_>>().join(", "));
    let failed = evidence.count(Status::NoConvergence);
    if failed > 0 {
        judgement.add_note(&format!(
            "{failed} trials did not converge, and count as any possible value"
        ));
    }
    judgement
}

/// A quantity whose witness is above the value that was given as proved.
fn refuted_proof(evidence: &Evidence) -> Option<&'static str> {
    ["beta", "diameter"].into_iter().find(|name| {
        let found = evidence.quantity(name).and_then(|quantity| evidence.supremum(quantity));
        let stated = evidence.constants.get(&format!("{name}_proved"));
        found.zip(stated).is_some_and(|(found, stated)| found.witness > stated + TOLERANCE)
    })
}

fn assess_guarantee(
    claim: &Claim,
    inputs: &Inputs<'_>,
    outlook: &[Constants],
    judgement: &mut Judgement,
) {
    let Some(bound) = judgement.bound else { return };
    if let Some(name) = refuted_proof(inputs.evidence) {
        judgement.add_note(&format!("no guarantee, as a witness refutes the stated {name}"));
    } else if let Some(name) = inputs.unproved_in(&claim.right) {
        judgement.add_note(&format!("no guarantee, as nothing is proved about {name}"));
    } else if bound.high < 1.0 {
        judgement.guarantee = Guarantee::Proved;
    } else {
        judgement.guarantee = Guarantee::Vacuous;
        let informative =
            outlook.iter().find(|larger| inputs.projected(&claim.right, larger) < 1.0);
        judgement.guarantee_from_m = informative.and_then(|larger| larger.get("m"));
        if let Some(m) = judgement.guarantee_from_m {
            judgement.add_note(&format!("a guarantee from about m = {m}"));
        } else if let Some(m) = outlook.last().and_then(|largest| largest.get("m")) {
            judgement.add_note(&format!("no guarantee up to m = {m:e}"));
        }
    }
}
