//! `randomness`: whether a family's own seed stays, is drawn in each trial, or is enumerated.

use std::sync::Arc;

use stabilab_estimator::{Mode, Randomness, Reseed, Setup};
use stabilab_hypothesis_set::Family;
use stabilab_settings::Read;

use crate::Extensions;
use crate::extensions::Place;
use crate::keys::RANDOMNESS;
use crate::sampling::Scaling;
use crate::spec_at::SpecAt;

/// That of a cell. It is part of the cell's id only if the family takes a seed.
pub(crate) fn of_cell(cell: &SpecAt<'_>, setup: &Setup, mode: Mode) -> Read<Randomness> {
    let takes_seed = || setup.custom_reseed.is_some() || setup.family.reseeded(0).is_some();
    if !(cell.spec.is_reseeded && takes_seed()) {
        return Ok(Randomness::Fixed);
    }

    cell.scope.record(RANDOMNESS.name, "fresh");
    if mode != Mode::Exhaustive {
        return Ok(Randomness::Fresh);
    }
    Randomness::listed(&*setup.family, setup.m).ok_or_else(|| {
        let cause = "of a family's own randomness, an exhaustive study can list only the visits of one `sgd`";
        cell.fault(RANDOMNESS.name, cause, "remove `randomness`, or use mode = \"monte-carlo\"")
    })
}

/// How a user's family is built again. It gets its seed only then.
pub(crate) fn of_custom_family(
    cell: &SpecAt<'_>,
    setup: &Setup,
    scaling: Scaling,
    extensions: &Extensions,
) -> Option<Reseed> {
    let kind = cell.scope.settings.borrow().get("family.kind")?.written.clone();
    let custom = extensions.families.get(&kind)?.clone();
    let population = setup.population.clone();
    let loss = setup.loss;

    let build = move |seed| -> Arc<dyn Family> {
        scaling.apply(custom.at(Place::new(seed, loss)), &population)
    };
    Some(Arc::new(build))
}
