//! What the judge says of one claim in one cell.

use stabilab_estimator::Grounds;

use super::{Guarantee, NeededConstant, Reason, Standing, Verdict};
use crate::{Claim, Form, Interval};

/// One row of the verdicts.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// The claim's id.
    pub claim: String,
    /// What a reader calls it.
    pub title: String,
    /// Its form.
    pub form: Form,
    /// Whether it is true here.
    pub verdict: Verdict,
    /// What the verdict rests on; `None` if it decides nothing.
    pub grounds: Option<Grounds>,
    /// Whether it promises anything.
    pub guarantee: Guarantee,
    /// The left side; for a tail claim, its 1 − δ quantile if the trials reach that far.
    pub measured: Option<f64>,
    /// The bound, with every uncertainty of its inputs.
    pub bound: Option<Interval>,
    /// If each sample has its own bound: the two sides at the sample that decides the verdict.
    pub deciding: Option<(f64, f64)>,
    /// For a tail claim, the probability with which it may fail.
    pub level: Option<f64>,
    /// How many trials are surely above the bound.
    pub violations: Option<usize>,
    /// How many trials were looked at.
    pub trials: usize,
    /// Why this is the verdict, or what would settle it.
    pub reasons: Vec<Reason>,
    /// For a vacuous guarantee, about the least m at which it would not be.
    pub guarantee_from_m: Option<f64>,
    /// The bound at some larger m, each with its m, where it follows from proofs alone.
    pub beyond: Vec<(f64, f64)>,
    /// For a claim with a free constant, the value that this cell needs.
    pub needed_constant: Option<NeededConstant>,
    /// For a bound that can be ranked among its rivals, what it comes to.
    pub standing: Option<Standing>,
}

impl Judgement {
    /// The slack: the lower end of the bound over what was measured, if that is positive.
    pub fn ratio(&self) -> Option<f64> {
        // Anything smaller is a zero that has been rounded.
        Some(self.bound?.low / self.measured.filter(|&measured| measured > 1e-13)?)
    }

    /// The left side and the right, of which the first is the greater if the claim fails.
    pub fn sides(&self) -> Option<(f64, f64)> {
        self.deciding.or_else(|| Some((self.measured?, self.bound?.high)))
    }

    /// The slack as it is shown. Below 1 it would read as a violation, so only a refuted claim has that.
    pub fn shown_slack(&self) -> Option<f64> {
        self.ratio().filter(|&ratio| ratio > 0.999 || self.verdict == Verdict::Refuted)
    }

    /// The reasons, in words.
    pub fn note(&self) -> String {
        self.reasons.iter().map(Reason::to_string).collect::<Vec<_>>().join("; ")
    }

    /// How a user's claim was read, in words.
    pub fn reading(&self) -> Option<&str> {
        self.reasons.iter().find_map(|reason| match reason {
            Reason::Reading(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Withdraws a verdict on the truth of the claim, and keeps the numbers.
    pub fn withdraw(&mut self, reason: impl FnOnce(Verdict) -> Reason) {
        self.reasons.retain(|reason| !matches!(reason, Reason::NeededConstant(_)));
        if matches!(
            self.verdict,
            Verdict::Refuted | Verdict::Tight | Verdict::Holds | Verdict::Fitted
        ) {
            self.reasons.insert(0, reason(self.verdict));
            self.verdict = Verdict::Inconclusive;
            self.grounds = None;
        }
        self.needed_constant = None;
        self.standing = None;
    }

    pub(super) fn open(claim: &Claim, trials: usize) -> Self {
        Self {
            claim: claim.id.clone(),
            title: claim.title.clone(),
            form: claim.form,
            verdict: Verdict::Inconclusive,
            grounds: None,
            guarantee: Guarantee::None,
            measured: None,
            bound: None,
            deciding: None,
            level: None,
            violations: None,
            trials,
            reasons: Vec::new(),
            guarantee_from_m: None,
            beyond: Vec::new(),
            needed_constant: None,
            standing: None,
        }
    }

    pub(super) fn decided(self, verdict: Verdict, grounds: Grounds) -> Self {
        Self { verdict, grounds: Some(grounds), ..self }
    }

    pub(super) fn because(mut self, reason: Reason) -> Self {
        self.reasons.push(reason);
        self
    }

    pub(super) fn not_applicable(self, reason: Reason) -> Self {
        Self { verdict: Verdict::NotApplicable, ..self }.because(reason)
    }
}
