//! The names that a user's own quantity, or a parameter of a user's learner, must not take over.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use stabilab_bounds::{FREE_CONSTANT, every_claim};
use stabilab_estimator::{Setup, Subject, names};
use stabilab_hypothesis_set::families::FAMILIES;
use stabilab_learner::LEARNERS;

/// What a figure calls the 1 − δ quantile of the gap.
pub const GAP_QUANTILE: &str = "gap_quantile";
/// What a figure calls the population's dimension, for short.
pub(crate) const D: &str = "d";
/// The columns that the files of trials have besides those of the quantities.
const COLUMNS: [&str; 7] =
    ["cell", "trial", "status", "weight", "loss_rise", "set_distance", "norm_product"];

/// Whether a claim of the ledger, or a table of results, would take this name for something of its own.
pub(crate) fn is_reserved(name: &str) -> bool {
    static RESERVED: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
        // A claim that names a key, such as `gamma`, is only about the kind that has it.
        let keys = FAMILIES.iter().flat_map(|kind| kind.keys);
        let keys = keys.chain(LEARNERS.iter().flat_map(|kind| kind.keys));
        let keys: BTreeSet<&str> = keys.map(|key| key.name).collect();
        let of_claims = every_claim().flat_map(|claim| {
            let is_parameter = |name: &str| claim.parameters.iter().any(|own| own.name == name);
            claim.names().into_iter().filter(move |name| !is_parameter(name))
        });

        let quantities = Setup::MEASUREMENTS.iter().flat_map(|of| of.quantities);
        let quantities = quantities.chain(Setup::declared()).map(|quantity| quantity.name);
        (of_claims.filter(|name| !keys.contains(name)).chain(quantities).chain(COLUMNS))
            .chain([FREE_CONSTANT, GAP_QUANTILE, D, names::M, names::DELTA])
            .collect()
    });

    let is_derived = ["_upper", "_proved", "_found"].iter().any(|end| name.ends_with(end));
    is_derived || name.starts_with("mean_") || RESERVED.contains(name)
}
