//! The quantities that learners and families declare and measure themselves. Each has a pass of its own.

use std::sync::LazyLock;

use itertools::Itertools;
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_learner::{FitError, LEARNERS, Probe};
use stabilab_settings::OwnQuantity;

use crate::{Constants, Needs, Pass, Quantity, Setup, Subject, Trial};

/// A proved end of a range is widened by this share, for rounding.
const ROUNDING: f64 = 1e-9;

pub(super) static DECLARED: LazyLock<Vec<Quantity>> =
    LazyLock::new(|| all().map(quantity).collect());

fn all() -> impl Iterator<Item = &'static OwnQuantity> {
    let of_learners = LEARNERS.iter().flat_map(|kind| kind.quantities);
    let of_families = FAMILIES.iter().flat_map(|kind| kind.quantities);
    of_learners.chain(of_families).unique_by(|own| own.name)
}

pub(super) fn quantity(own: &OwnQuantity) -> Quantity {
    let of_kind = if own.is_over_swaps { Quantity::mean } else { Quantity::sample };
    // It is a value of the sample and its swaps, which every design draws.
    let quantity = of_kind(own.name, own.meaning).on_request().needing(Needs::UnseenRows);
    Quantity { about: own.about, ..quantity }
}

pub(super) fn pass(name: &str, known: &Constants) -> Option<Pass<Setup>> {
    let own = all().find(|own| own.name == name)?;
    let [least, most] = own.range;
    let most = known.proved_bound(name).map_or(most, |proved| most.min(proved * (1.0 + ROUNDING)));

    let pass = Setup::pass(format!("own-{name}"), move |trial| measure(own, [least, most], trial))
        .value(name, least..=most, |value| *value)
        .finish();
    Some(if own.is_over_swaps { pass.for_each_swap() } else { pass })
}

pub(super) fn measure(
    own: &OwnQuantity,
    [least, most]: [f64; 2],
    trial: &mut Trial<'_>,
) -> Result<f64, FitError> {
    let probe = Probe {
        population: &trial.setup.population,
        sample: &trial.sample,
        swaps: &trial.swaps.swaps,
        swap_weights: &trial.swaps.weights,
        // A family has its own seed, and puts that here for its learner.
        seed: 0,
    };
    let value = trial.setup.family.measure(own, &probe, &mut trial.workspace.scratch)?;

    // The limits of its mean rest on the range.
    if value.is_finite() && (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(FitError::saying(format!(
        "`{}` is {value}, and is declared to lie from {least} to {most}",
        own.name
    )))
}
