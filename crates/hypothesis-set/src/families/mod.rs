//! The families of the paper, one in each file. `docs/proofs/constants.md` proves their constants.

// So that a family which is missing from `FAMILIES` does not compile.
#![deny(dead_code)]

mod bagging;
mod bagging_keys;
mod blend;
mod distillation;
mod feature_map;
mod finite;
mod fixed;
mod gibbs;
mod linear_span;
mod linear_students;
mod members;
mod mixed_bags;
mod mixture;
mod pcr;
mod prepared;
mod singleton;
mod span_products;
mod stump_count;
mod switching;

pub use crate::family::LeftOut;
pub use bagging::{Bagging, Bags};
pub use distillation::Distillation;
pub use feature_map::{FeatureMap, Map};
pub use fixed::Fixed;
pub use gibbs::Drawn;
pub use linear_span::LinearSpan;
pub use linear_students::LinearStudents;
pub use mixture::Mixture;
pub use pcr::Pcr;
pub use prepared::PreparedOnSample;
pub use singleton::Singleton;
pub use switching::Switching;

/// The families that a study can name.
pub const FAMILIES: &[crate::FamilyKind] = &[
    singleton::KIND,
    fixed::KIND,
    linear_span::KIND,
    distillation::KIND,
    distillation::ANTI_KIND,
    bagging_keys::KIND,
    mixture::KIND,
    feature_map::KIND,
    pcr::KIND,
    switching::KIND,
    finite::KIND,
    gibbs::KIND,
];
