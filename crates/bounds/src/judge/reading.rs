//! How a user's claim is read, in words.

use itertools::Itertools;
use stabilab_estimator::{Evidence, QuantityKind};
use stabilab_formula::Moment;

use super::Reason;
use crate::within::TailEvent;
use crate::{Claim, Formula, Statement};

pub(super) fn of(claim: &Claim, evidence: &Evidence) -> Reason {
    let Claim { left, right, .. } = claim;
    let kind = |name: &str| evidence.quantity(name).map(|quantity| quantity.kind);
    let is_sample = |name: &str| kind(name) == Some(QuantityKind::Sample);
    let is_expectation = |name: &str| kind(name) == Some(QuantityKind::Mean);
    let is_tail = !claim.statement.is_of_means();
    let names = |chosen: &dyn Fn(&str) -> bool| -> Vec<&str> {
        claim.names().into_iter().filter(|name| chosen(name)).collect()
    };
    let is_outside =
        |name: &str| [left, right].iter().any(|side| side.names().iter().any(|own| own == name));
    let is_bare = |name: &str| is_sample(name) && is_outside(name);
    let moments = claim.moments();
    let is_within = |name: &str| {
        let mut formulas = moments.iter().flat_map(|(_, moment)| moment.formulas());
        is_sample(name) && formulas.any(|formula| formula.plain_names().contains(&name))
    };
    let is_drawn = |name: &str| {
        moments.iter().any(|(_, moment)| match moment {
            Moment::Probability(event) => {
                TailEvent::of(event, &|name| evidence.quantity(name)).is_some()
                    && [&event.left, &event.right].iter().any(|side| side.as_name() == Some(name))
                    && is_expectation(name)
            }
            _ => false,
        })
    };
    let is_mean = |name: &str| {
        (is_expectation(name) && (is_outside(name) || !is_drawn(name)))
            || name.starts_with("mean_")
            || (is_bare(name) && !is_tail)
    };
    let roles = [
        (names(&|name| is_bare(name) && is_tail), "that sample's value", "that sample's values"),
        (
            names(&is_within),
            "each sample's own value within square brackets",
            "each sample's own values within square brackets",
        ),
        (
            names(&is_drawn),
            "its value in each case within P[…]",
            "their values in each case within P[…]",
        ),
        (names(&is_mean), "a mean over all samples", "means over all samples"),
        (
            names(&|name| kind(name).is_some_and(QuantityKind::is_worst_case)),
            "the worst case over all samples",
            "worst cases over all samples",
        ),
    ];
    let roles = roles.iter().filter_map(|(names, one, several)| match names.split_last()? {
        (only, []) => Some(format!("{only} is {one}")),
        (last, others) => Some(format!("{} and {last} are {several}", others.join(", "))),
    });
    let opening = if is_tail { "with probability at least 1 − δ over the sample, " } else { "" };
    let given = claim.assumptions.iter().map(|condition| format!("if {condition}, ")).join("and ");
    let sign = if claim.statement == Statement::Equality { "=" } else { "≤" };
    let mut text = format!("{given}{opening}{left} {sign} {right}");
    let named = claim.definitions.0.iter().map(|(name, formula)| format!("{name} is {formula}"));
    for (index, role) in named.chain(roles).enumerate() {
        text += &format!("{} {role}", if index == 0 { ", where" } else { ", and" });
    }

    let on_the_right = right.names().iter().find(|name| is_sample(name));
    if let Some(name) = on_the_right.filter(|_| is_tail) {
        text += &format!(
            ". On the larger side too, {name} changes from sample to sample: write mean_{name} for \
             its mean. The numbers shown have such terms moved to the smaller side"
        );
    }
    let terms: Vec<Formula> = claim.excess_terms().map(|term| term.size).collect();
    let bent = terms.iter().filter(|term| !is_tail && !term.is_linear(is_sample));
    if let Some(name) = bent.flat_map(Formula::names).find(|name| is_sample(name)) {
        text += &format!(
            ". The mean of {name} is taken first, so a power, product or function acts on that \
             mean, and not on each sample's value; for that, write it within E[…]"
        );
    }
    Reason::Reading(text)
}
