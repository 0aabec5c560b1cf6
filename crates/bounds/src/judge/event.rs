//! A comparison that each sample meets or does not.

use stabilab_formula::{Comparison, Formula, Relation, Term};

use super::excess::Excess;
use super::inputs::Inputs;
use crate::observed::{Allowance, Rate};

/// What the sums of a trial can lose, even at a large m.
const NOISE: f64 = 1e-11;

/// That 0 stands in `relation` to the sum of `terms`.
pub(super) struct Event<'a> {
    terms: Vec<Term>,
    relation: Relation,
    /// No larger difference is taken for a tie.
    widest_tie: f64,
    pub(super) inputs: &'a Inputs<'a>,
}

impl<'a> Event<'a> {
    /// Sides that are equal up to rounding count as equal.
    pub(super) fn new(terms: Vec<Term>, relation: Relation, inputs: &'a Inputs<'a>) -> Self {
        Self { terms, relation, inputs, widest_tie: f64::INFINITY }
    }

    pub(super) fn of(comparison: &Comparison, inputs: &'a Inputs<'a>) -> Self {
        Self::new(comparison.right.terms_less(&comparison.left), comparison.relation, inputs)
    }

    /// The same, but a difference that may be real leaves the event open. Taking it for a tie could
    /// move a probability from 0 to 1, as against a tiny mean in Markov's inequality.
    pub(super) fn with_narrow_ties(self) -> Self {
        let inputs = || self.terms.iter().flat_map(|term| self.inputs.of(&term.size));
        let is_plain = inputs().all(|input| input.is_sample() || !input.is_measured());
        let fixed = self.terms.iter().filter(|term| !self.inputs.varies(term));
        let threshold =
            self.inputs.value(&Formula::sum(fixed.cloned()), Allowance::Estimate).abs().low;
        let widest_tie =
            if is_plain && threshold == 0.0 { NOISE } else { NOISE.min(1e-6 * threshold) };
        Self { widest_tie, ..self }
    }

    /// Whether it occurs; `None` if that is open.
    fn occurs(&self, excess: Excess) -> Option<bool> {
        let [is_not_negative, is_not_positive] =
            [-excess, excess].map(|of| of.is_at_most(0.0) && of.plain.high <= self.widest_tie);
        let (yes, no) = match self.relation {
            Relation::Below => (excess.is_positive(), is_not_positive),
            Relation::AtMost => (is_not_negative, excess.is_negative()),
            Relation::Equal => {
                (is_not_negative && is_not_positive, excess.is_negative() || excess.is_positive())
            }
        };
        (yes || no).then_some(yes)
    }

    /// How often it surely occurs, and how often it may. `None` if a side has no value.
    pub(super) fn rates(&self, allowance: Allowance) -> Option<[Rate; 2]> {
        let excesses = self.inputs.excess_by_trial(&self.terms, allowance)?;
        let outcomes: Vec<Option<bool>> = excesses.into_iter().map(|of| self.occurs(of)).collect();
        let rate = |if_open| outcomes.iter().map(move |outcome| outcome.unwrap_or(if_open));
        Some([false, true].map(|if_open| self.inputs.observed.rate(rate(if_open))))
    }

    /// Whether it is true of the cell's summary; `None` if that is open.
    pub(super) fn is_true_of_the_cell(&self) -> Option<bool> {
        let excess =
            self.inputs.excess(&self.terms, |_, input| input.at(Allowance::DistributionFree));
        excess.map_or(Some(false), |excess| self.occurs(excess))
    }

    /// Whether it could not occur, whatever values the sample had.
    pub(super) fn is_impossible(&self, allowance: Allowance) -> bool {
        let Self { terms, inputs, .. } = self;
        let worst = if terms.iter().any(|term| inputs.varies(term)) {
            inputs.excess(terms, |_, input| input.in_any_trial(allowance))
        } else {
            inputs.excess_of_any_subject(terms, allowance)
        };
        worst.is_some_and(|worst| self.occurs(worst) == Some(false))
    }
}
