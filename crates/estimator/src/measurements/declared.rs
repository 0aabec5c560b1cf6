//! The quantities that learners and families declare and measure themselves. Each has a pass of its own.

use std::sync::LazyLock;

use itertools::Itertools;
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_learner::{FitError, LEARNERS, Probe};
use stabilab_settings::OwnQuantity;

use crate::{Needs, Pass, Quantity, Setup, Subject, Trial};

pub(super) static DECLARED: LazyLock<Vec<(Quantity, Pass<Setup>)>> = LazyLock::new(|| {
    let of_learners = LEARNERS.iter().flat_map(|kind| kind.quantities);
    let of_families = FAMILIES.iter().flat_map(|kind| kind.quantities);
    let all = of_learners.chain(of_families).unique_by(|own| own.name);
    all.map(|own| (quantity(own), pass(own))).collect()
});

fn quantity(own: &OwnQuantity) -> Quantity {
    let of_kind = if own.is_over_swaps { Quantity::mean } else { Quantity::sample };
    // It is a value of the sample and its swaps, which every design draws.
    let quantity = of_kind(own.name, own.meaning).on_request().needing(Needs::UnseenRows);
    Quantity { about: own.about, ..quantity }
}

fn pass(own: &'static OwnQuantity) -> Pass<Setup> {
    let [least, most] = own.range;
    let pass = Setup::pass(format!("own-{}", own.name), move |trial| measure(own, trial))
        .value(own.name, least..=most, |value| *value)
        .finish();
    if own.is_over_swaps { pass.for_each_swap() } else { pass }
}

fn measure(own: &OwnQuantity, trial: &mut Trial<'_>) -> Result<f64, FitError> {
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
    let [least, most] = own.range;
    if value.is_finite() && (least..=most).contains(&value) {
        return Ok(value);
    }
    Err(FitError::saying(format!(
        "`{}` is {value}, and is declared to lie from {least} to {most}",
        own.name
    )))
}
