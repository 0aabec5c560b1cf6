//! The families of the paper, one in each file. `docs/families.md` proves their constants.

mod bagging;
mod blend;
mod distillation;
mod feature_map;
mod fixed;
mod linear_span;
mod linear_students;
mod mixture;
mod pcr;
mod singleton;
mod span_products;
mod switching;

pub use crate::family::LeftOut;
pub use bagging::{Bagging, Bags};
pub use distillation::Distillation;
pub use feature_map::{FeatureMap, Map};
pub use fixed::Fixed;
pub use linear_span::LinearSpan;
pub use linear_students::LinearStudents;
pub use mixture::Mixture;
pub use pcr::Pcr;
pub use singleton::Singleton;
pub use switching::Switching;
