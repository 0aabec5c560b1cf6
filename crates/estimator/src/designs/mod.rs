//! The designs that a study can name under `sampling`, one in each file.

// So that a design which is missing from the list does not compile.
#![deny(dead_code)]

mod holdout;
mod independent;

pub use holdout::DESIGN as HOLDOUT;
pub use independent::DESIGN as INDEPENDENT;
pub(crate) use independent::WithReplacement;

use crate::Design;

/// The first is the default.
pub const DESIGNS: &[&Design] = &[&independent::DESIGN, &holdout::DESIGN];

/// The design of this name.
pub fn named(name: &str) -> Option<&'static Design> {
    DESIGNS.iter().copied().find(|design| design.name == name)
}
