//! Chooses what a cell measures and judges, from what its study asks for.

use stabilab_bounds::{Claim, every_claim};
use stabilab_estimator::{Count, Group, Needs, Quantity, names};

use crate::{CellPlan, Check, Named, Nature, Pilot, Selection, Study};

impl Study {
    /// Whether its `measure` lists this quantity.
    pub fn names(&self, quantity: &Quantity) -> bool {
        self.measure.iter().flatten().any(|name| name == quantity.name)
    }

    /// Whether it asks for this quantity by name: under `measure`, or in a figure.
    pub fn asks_for(&self, quantity: &Quantity) -> bool {
        self.names(quantity) || self.draws(Named::Quantity(quantity.name))
    }

    /// Whether it asks for this claim by name.
    pub fn asks_about(&self, id: &str) -> bool {
        self.verify.iter().any(|(own, _)| own == id)
            || self.draws(Named::Bound(id))
            || self.own_claims().any(|claim| claim.id == id)
    }

    /// Whether it would measure this quantity if it had no `measure`.
    fn has_by_default(&self, quantity: &Quantity) -> bool {
        match &self.defaults {
            Some(names) => names.iter().any(|name| name == quantity.name),
            None => quantity.is_default,
        }
    }

    /// The names of those quantities.
    pub fn default_names(&self) -> Vec<String> {
        let defaults = self.analysis.quantities().filter(|quantity| self.has_by_default(quantity));
        defaults.map(|quantity| quantity.name.to_owned()).collect()
    }

    /// The same study, with only the default quantities that `other` has too.
    pub fn limited_to(&self, other: &Self) -> Self {
        let others = other.default_names();
        let mut shared = self.default_names();
        shared.retain(|name| others.contains(name));
        Self { defaults: Some(shared), ..self.clone() }
    }

    /// The quantities and claims of a cell with these traits.
    pub(crate) fn choose(
        &self,
        traits: &[String],
        nature: Nature,
    ) -> (Vec<&'static Quantity>, Vec<&Claim>) {
        let is_hidden = |claim: &Claim| self.own_claims().any(|own| own.id == claim.id);
        let about: Vec<&Claim> =
            every_claim().filter(|claim| claim.is_about(traits) && !is_hidden(claim)).collect();
        let about = || about.iter().copied();
        let is_default = |claim: &Claim| {
            self.measure.is_none() && nature.design.is_independent && claim.is_default_for(traits)
        };
        let is_verified = |claim: &&Claim| is_default(claim) || self.asks_about(&claim.id);
        let is_asked = |quantity: &Quantity| {
            (self.has_by_default(quantity) && self.measure.is_none())
                || self.asks_for(quantity)
                || about()
                    .filter(is_verified)
                    .chain(self.own_claims())
                    .any(|claim| claim.needs(quantity))
                || (quantity.name == names::GAP_SUP && self.precision.is_some())
        };

        let mut measured = Vec::new();
        let mut absent = Vec::new();
        for together in (self.analysis.catalogue.quantities)() {
            for quantity in together {
                let qualifies = quantity.group == Group::Qualifier && together.iter().any(is_asked);
                if !(qualifies || is_asked(quantity)) {
                    absent.push(quantity);
                } else if nature.suits(quantity) {
                    measured.push(quantity);
                }
            }
        }

        measured.extend(self.reported());

        let is_free = |claim: &Claim| {
            claim.simulation.is_none() && !absent.iter().any(|quantity| claim.needs(quantity))
        };
        let checked = about().filter(|claim| is_verified(claim) || is_free(claim));
        (measured, checked.chain(self.own_claims()).collect())
    }

    /// What a cell of this study measures and judges.
    pub fn selection(&self, cell: &CellPlan) -> Selection<'_> {
        let (quantities, claims) = self.choose(&cell.traits, cell.nature);
        let constants = cell.constants.clone();
        let names: Vec<&str> = quantities.iter().map(|quantity| quantity.name).collect();
        let mut layouts = (self.analysis.catalogue.layouts)(&names, &constants, self.mode);
        let mut further: Vec<_> = self.reported.iter().map(|(of, _)| of.pass()).collect();
        layouts.extend(further.iter().map(|pass| pass.layout.clone()));
        let main_passes = layouts.len();
        let mut checks = Vec::new();

        // The family's own numbers, such as how many bags are given, hide its learner's.
        let mut shared = cell.settings.clone();
        cell.settings.iter().for_each(|(name, _)| shared.set(name, constants.get(name)));

        for claim in claims {
            let settings = cell
                .parameters
                .get(&claim.id)
                .into_iter()
                .fold(shared.clone(), |all, own| all.with(own));
            let is_simulated = cell.nature.design.is_independent;
            let pass = claim.simulation.filter(|_| is_simulated).map(|pass| {
                let pass = pass(&constants.clone().with(&settings));
                layouts.iter().position(|known| known.name == pass.layout.name).unwrap_or_else(
                    || {
                        layouts.push(pass.layout.clone());
                        further.push(pass);
                        layouts.len() - 1
                    },
                )
            });
            checks.push(Check { claim, settings, pass });
        }

        Selection {
            quantities,
            layouts,
            main_passes,
            checks,
            moments: self.figures().flat_map(|figure| &figure.moments).collect(),
            further,
            constants,
            row_weights: cell.row_weights.clone(),
            mode: self.mode,
            design: cell.nature.design,
            count: if Pilot::may_stop_early(self, cell) { Count::ByPilot } else { Count::Fixed },
            lacks_ghost: cell.nature.offers < Needs::GhostSample && self.measure.is_none(),
        }
    }
}
