//! Every statement of the sources that the product checks. `docs/claims.md` explains each.

// So that claims which are missing from the list do not compile.
#![deny(dead_code)]

mod any_learner;
mod applications;
mod derived;
mod entry;
mod general;
mod lecture;
mod paths;
mod posterior;
mod privacy;
mod stored;
mod transductive;
mod weak_stability;

use std::sync::LazyLock;

use self::entry::Part;
use crate::Claim;

const PARTS: &[Part] = &[
    general::PART,
    transductive::PART,
    privacy::PART,
    weak_stability::PART,
    applications::PART,
    lecture::PART,
    derived::PART,
    posterior::PART,
    paths::PART,
    any_learner::PART,
];

/// The built-in claims, in the order of the output.
pub fn ledger() -> &'static [Claim] {
    static LEDGER: LazyLock<Vec<Claim>> =
        LazyLock::new(|| PARTS.iter().flat_map(Part::explained).collect());
    &LEDGER
}

/// Those, and then the forms that only a stored study can ask for.
pub fn every_claim() -> impl Iterator<Item = &'static Claim> + Clone {
    static STORED: LazyLock<Vec<Claim>> = LazyLock::new(|| stored::PART.explained().collect());
    ledger().iter().chain(STORED.iter())
}
