//! Refuses claims that no cell of their study could judge.

use itertools::Itertools;
use stabilab_bounds::{Claim, FREE_CONSTANT, Formula};
use stabilab_estimator::{Quantity, QuantityKind};
use stabilab_settings::{Fault, Read, nearest};

use crate::{CellPlan, Study};

impl Study {
    /// Checks its claims against all of its cells. Where only some cells lack a name, the claim is
    /// not applicable in those.
    pub(crate) fn check_claims(&self, cells: &[CellPlan]) -> Read<()> {
        let vocabulary = Vocabulary::of(self, cells);
        for (claim, span) in &self.claims {
            if let Some([cause, fix]) = vocabulary.objection(claim) {
                return Err(Fault { span: span.clone(), cause, fix });
            }
        }
        self.check_verified(cells)
    }

    /// Each claim under `verify` must be about some cell.
    fn check_verified(&self, cells: &[CellPlan]) -> Read<()> {
        let is_checked = |id: &str| {
            cells.iter().any(|cell| {
                self.choose(&cell.traits, cell.nature).1.iter().any(|claim| claim.id == id)
            })
        };
        if let Some((id, span)) = self.verify.iter().find(|(id, _)| !is_checked(id)) {
            let cause = format!("`{id}` is not about this {}", self.analysis.subject);
            let fix = "`stabilab claims` says what each claim is about".into();
            return Err(Fault { span: span.clone(), cause, fix });
        }
        Ok(())
    }
}

/// The names that a user's claim may use.
pub(crate) struct Vocabulary<'a> {
    study: &'a Study,
    /// The quantities, and the constants of any cell.
    pub(crate) known: Vec<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub(crate) fn of(study: &'a Study, cells: &'a [CellPlan]) -> Self {
        let numbers =
            cells.iter().flat_map(|cell| cell.settings.iter().chain(cell.constants.iter()));
        let constants = numbers.map(|(name, _)| name).unique();
        let quantities = study.quantities().map(|quantity| quantity.name);
        let others = study.analysis.optional.iter().copied().chain([FREE_CONSTANT]);
        Self { study, known: quantities.chain(constants).chain(others).collect() }
    }

    fn quantity(&self, name: &str) -> Option<&'static Quantity> {
        self.study.quantities().find(|quantity| quantity.name == name)
    }

    /// The quantity whose mean this name is.
    fn averaged(&self, name: &str) -> Option<&'static Quantity> {
        self.quantity(name.strip_prefix("mean_")?)
    }

    /// The first thing that is wrong with the claim's names, and what to do about it.
    pub(crate) fn objection(&self, claim: &Claim) -> Option<[String; 2]> {
        // A stored study may define a name that has since become a quantity on request.
        let is_taken = |name: &&str| match self.quantity(name).or(self.averaged(name)) {
            Some(quantity) => quantity.is_default,
            None => self.known.contains(name),
        };
        if let Some(name) = claim.definitions.0.iter().map(|(name, _)| name.as_str()).find(is_taken)
        {
            let cause = format!("`let` defines `{name}`, which already has a meaning here");
            return Some([cause, "choose another name".into()]);
        }

        let is_of_a_sample =
            |name: &&String| self.quantity(name).is_some_and(|of| of.kind == QuantityKind::Sample);
        let sides = claim.assumptions.iter().flat_map(|given| [&given.left, &given.right]);
        if let Some(name) = sides.flat_map(Formula::names).find(is_of_a_sample) {
            return Some([
                format!(
                    "`given` is a condition on the whole cell, and `{name}` changes from sample to sample"
                ),
                format!("write mean_{name} for its mean, or P[…] for the chance of an event"),
            ]);
        }

        if let Some(misuse) = claim.misused_mean(|name| self.quantity(name)) {
            return Some([misuse.cause(), misuse.fix()]);
        }
        claim.names().into_iter().find_map(|name| self.objection_to_name(name))
    }

    pub(crate) fn objection_to_name(&self, name: &str) -> Option<[String; 2]> {
        match self.averaged(name) {
            _ if self.known.contains(&name) => None,
            Some(quantity) if !quantity.kind.is_worst_case() => None,
            Some(Quantity { name: worst, .. }) => Some([
                format!("`{worst}` is a worst case over all samples, so it has no mean"),
                format!(
                    "write `{worst}`, or an average such as `chi_bar`, `diameter_bar` or `beta_mean`"
                ),
            ]),
            None => Some([
                format!("`{name}` is neither a quantity nor a setting of this study"),
                nearest(name, self.known.iter().copied()),
            ]),
        }
    }
}
