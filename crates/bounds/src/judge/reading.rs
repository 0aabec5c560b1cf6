//! How a user's claim is read, in words.

use itertools::Itertools;
use stabilab_estimator::{Evidence, QuantityKind};
use stabilab_formula::Moment;

use super::{Context, Reason};
use crate::within::TailEvent;
use crate::{Claim, Formula, Statement};

/// The claim as a sentence that says what each of its names stands for.
pub(super) fn of(claim: &Claim, context: &Context<'_>) -> Reason {
    let evidence = context.evidence;
    let names = Names { claim, evidence, is_tail: !claim.statement.is_of_means() };
    let Claim { left, right, .. } = claim;

    let given = claim.assumptions.iter().map(|condition| format!("if {condition}, ")).join("and ");
    let drawn = if context.is_reseeded { "the sample and the seed" } else { "the sample" };
    let opening = if names.is_tail {
        format!("with probability at least 1 − δ over {drawn}, ")
    } else if context.is_reseeded {
        format!("over {drawn}, ")
    } else {
        String::new()
    };
    let sign = if claim.statement == Statement::Equality { "=" } else { "≤" };
    let mut text = format!("{given}{opening}{left} {sign} {right}");

    let defined = claim.definitions.0.iter().map(|(name, formula)| format!("{name} is {formula}"));
    for (index, role) in defined.chain(names.roles()).enumerate() {
        text += &format!("{} {role}", if index == 0 { ", where" } else { ", and" });
    }

    text.extend(names.likely_misreading().map(|sentence| format!(". {sentence}")));
    Reason::Reading(text)
}

/// The names of one claim, and the part that each plays in it.
struct Names<'a> {
    claim: &'a Claim,
    evidence: &'a Evidence,
    is_tail: bool,
}

impl Names<'_> {
    fn kind(&self, name: &str) -> Option<QuantityKind> {
        self.evidence.quantity(name).map(|quantity| quantity.kind)
    }

    fn is_sample(&self, name: &str) -> bool {
        self.kind(name) == Some(QuantityKind::Sample)
    }

    fn is_expectation(&self, name: &str) -> bool {
        self.kind(name) == Some(QuantityKind::Mean)
    }

    /// Whether it stands outside all square brackets somewhere.
    fn is_outside(&self, name: &str) -> bool {
        let sides = [&self.claim.left, &self.claim.right];
        sides.iter().any(|side| side.names().iter().any(|own| own == name))
    }

    /// Whether it is a sample's value that stands there.
    fn is_bare(&self, name: &str) -> bool {
        self.is_sample(name) && self.is_outside(name)
    }

    /// Whether it is a sample's value within square brackets.
    fn is_within(&self, name: &str) -> bool {
        let moments = self.claim.moments();
        let mut formulas = moments.iter().flat_map(|(_, moment)| moment.formulas());
        self.is_sample(name) && formulas.any(|formula| formula.plain_names().contains(&name))
    }

    /// Whether it is a mean whose single cases are counted, as in P[loo_change > t].
    fn is_drawn(&self, name: &str) -> bool {
        let counts_its_cases = |moment: &Moment| {
            let Moment::Probability(event) = moment else { return false };
            TailEvent::of(event, &|name| self.evidence.quantity(name)).is_some()
                && [&event.left, &event.right].iter().any(|side| side.as_name() == Some(name))
        };
        self.is_expectation(name) && self.claim.moments().iter().any(|(_, of)| counts_its_cases(of))
    }

    fn is_mean(&self, name: &str) -> bool {
        (self.is_expectation(name) && (self.is_outside(name) || !self.is_drawn(name)))
            || name.starts_with("mean_")
            || (self.is_bare(name) && !self.is_tail)
    }

    /// One clause for each part that some name plays.
    fn roles(&self) -> impl Iterator<Item = String> {
        let clauses = [
            self.clause(
                |name| self.is_bare(name) && self.is_tail,
                ["that sample's value", "that sample's values"],
            ),
            self.clause(
                |name| self.is_within(name),
                [
                    "each sample's own value within square brackets",
                    "each sample's own values within square brackets",
                ],
            ),
            self.clause(
                |name| self.is_drawn(name),
                ["its value in each case within P[…]", "their values in each case within P[…]"],
            ),
            self.clause(
                |name| self.is_mean(name),
                ["a mean over all samples", "means over all samples"],
            ),
            self.clause(
                |name| self.kind(name).is_some_and(QuantityKind::is_worst_case),
                ["the worst case over all samples", "worst cases over all samples"],
            ),
        ];
        clauses.into_iter().flatten()
    }

    /// Says of the `chosen` names that they are `one` thing, or `several`.
    fn clause(&self, chosen: impl Fn(&str) -> bool, [one, several]: [&str; 2]) -> Option<String> {
        let names = self.claim.names().into_iter().filter(|name| chosen(name)).collect_vec();
        match names.split_last()? {
            (only, []) => Some(format!("{only} is {one}")),
            (last, others) => Some(format!("{} and {last} are {several}", others.join(", "))),
        }
    }

    /// A warning where the claim may not say what its writer meant.
    fn likely_misreading(&self) -> Option<String> {
        let is_sample = |name: &str| self.is_sample(name);

        if self.is_tail {
            let name = self.claim.right.names().iter().find(|name| is_sample(name))?;
            return Some(format!(
                "On the larger side too, {name} changes from sample to sample: write mean_{name} for \
                 its mean. The numbers shown have such terms moved to the smaller side"
            ));
        }

        let terms: Vec<Formula> = self.claim.excess_terms().map(|term| term.size).collect();
        let bent = terms.iter().filter(|term| !term.is_linear(is_sample));
        let name = bent.flat_map(Formula::names).find(|name| is_sample(name))?;
        Some(format!(
            "The mean of {name} is taken first, so a power, product or function acts on that \
             mean, and not on each sample's value; for that, write it within E[…]"
        ))
    }
}
