//! How a study names a learner.

use std::sync::Arc;

use stabilab_settings::{Key, Kind, POSITIVE, Read, Reader};

use crate::Learner;

/// A learner, or what is wrong with its table.
pub type Built = Read<Arc<dyn Learner>>;
/// A learner's name, keys and builder.
pub type LearnerKind = Kind<'static, fn(&Reader<'_>, SampleSize) -> Built>;

/// The largest sample that a learner will be fitted on.
#[derive(Clone, Copy, Debug)]
pub struct SampleSize {
    /// Its points.
    pub points: usize,
    /// How many of them can differ. It is 0 if only the learner's proofs are wanted.
    pub distinct: usize,
    /// The largest ‖x‖₂, if the labels have their usual scale, on which [`ZERO`](crate::ZERO) is rounding.
    pub radius: Option<f64>,
}

pub(crate) const LAMBDA: Key = Key::real("lambda", "0.01", POSITIVE, "the penalty");
