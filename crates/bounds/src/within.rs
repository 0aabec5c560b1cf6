//! What a name means within `E[…]`, `Var[…]` or `P[…]`.
//!
//! A trial only estimates an expectation such as `chi_bar`, so no sample has a value of its own to
//! put there. Where a reader would take the name for such a value, the claim is refused.

use stabilab_estimator::{Quantity, QuantityKind, Variable};
use stabilab_formula::{Comparison, Formula, Moment, Relation};

use crate::Claim;

/// A mean or a worst case that stands in a moment as though it changed from sample to sample.
#[derive(Clone, Debug, PartialEq)]
pub struct MisusedMean {
    moment: String,
    quantity: &'static Quantity,
}

impl MisusedMean {
    /// What is wrong.
    pub fn cause(&self) -> String {
        let what = if self.quantity.kind.is_worst_case() { "worst case" } else { "mean" };
        format!(
            "only the {what} of `{}` is measured, and {} would need each of its values",
            self.quantity.name, self.moment
        )
    }

    /// What to write.
    pub fn fix(&self) -> String {
        let name = self.quantity.name;
        match self.quantity.variable {
            _ if self.quantity.kind.is_worst_case() => {
                format!("write {name} outside the brackets, or use an average such as `beta_mean`")
            }
            Some(Variable::Tail(_)) => {
                format!("write P[{name} > t] with a number for t, or mean_{name} for the mean")
            }
            _ => format!(
                "write mean_{name} for the mean, or use a sample's own value such as `gap_sup`"
            ),
        }
    }
}

/// `P[X > t]` or the like, for a variable X whose tail is recorded and a threshold that is not measured.
pub(crate) struct TailEvent<'a> {
    /// How the columns of its tail begin.
    pub(crate) prefix: &'static str,
    pub(crate) threshold: &'a Formula,
    /// Whether the event is that X is large, and not that it is small.
    pub(crate) is_upper: bool,
    /// Whether X = t belongs to the upper side.
    pub(crate) upper_has_tie: bool,
}

impl<'a> TailEvent<'a> {
    pub(crate) fn of(
        event: &'a Comparison,
        quantity: &impl Fn(&str) -> Option<&'static Quantity>,
    ) -> Option<Self> {
        let sides = [(&event.right, &event.left, true), (&event.left, &event.right, false)];
        sides.into_iter().find_map(|(variable, threshold, is_upper)| {
            let Some(Variable::Tail(prefix)) = quantity(variable.as_name()?)?.variable else {
                return None;
            };
            let is_measured = |name: &&str| quantity(name.trim_start_matches("mean_")).is_some();
            let is_plain = !threshold.plain_names().iter().any(is_measured);
            let upper_has_tie = is_upper == (event.relation == Relation::AtMost);
            (is_plain && event.relation != Relation::Equal).then_some(Self {
                prefix,
                threshold,
                is_upper,
                upper_has_tie,
            })
        })
    }
}

impl Claim {
    /// The first name that stands in one of its moments for values that no trial has.
    pub fn misused_mean(
        &self,
        quantity: impl Fn(&str) -> Option<&'static Quantity>,
    ) -> Option<MisusedMean> {
        self.moments().into_iter().find_map(|(name, moment)| {
            Some(MisusedMean { moment: name.to_owned(), quantity: misused(moment, &quantity)? })
        })
    }
}

fn misused(
    moment: &Moment,
    quantity: &impl Fn(&str) -> Option<&'static Quantity>,
) -> Option<&'static Quantity> {
    let names = moment.formulas().into_iter().flat_map(Formula::names);
    let within: Vec<&Quantity> = names.filter_map(|name| quantity(name)).collect();
    let is_averaged = |of: &Quantity| matches!(of.kind, QuantityKind::Sample | QuantityKind::Mean);

    let is_exact = match moment {
        // The mean of a sum is the sum of the means.
        Moment::Mean(of) => {
            within.iter().any(|of| is_averaged(of))
                && of.is_linear(|name| quantity(name).is_some_and(is_averaged))
        }
        Moment::Variance(_) => false,
        Moment::Probability(event) => TailEvent::of(event, quantity).is_some(),
    };
    if is_exact {
        return None;
    }

    // Beside a sample's own value, a name such as `chi_bar` is plainly the number that it is.
    let has_a_sample = within.iter().any(|of| of.kind == QuantityKind::Sample);
    within.into_iter().find(|of| match of.kind {
        QuantityKind::Sample | QuantityKind::Constant => false,
        _ => of.variable.is_some() || !has_a_sample,
    })
}
