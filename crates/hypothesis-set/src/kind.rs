//! How a study names a family.

use std::sync::Arc;

use stabilab_learner::{Learner, learner_keys};
use stabilab_linalg::Matrix;
use stabilab_sampler::Population;
use stabilab_settings::{Domain, Key, Kind, POSITIVE, Read, Reader};

use crate::{Family, Loss};

/// A family, or what is wrong with its table.
pub type Built = Read<Arc<dyn Family>>;
/// A family's name, keys and builder.
pub type FamilyKind = Kind<'static, fn(&Reader<'_>, &Site<'_>) -> Built>;

pub(crate) const LEARNER: Key = Key::of("learner", Domain::Part(learner_keys), "the algorithm");
pub(crate) const RADIUS: Key = Key::real("radius", "1", POSITIVE, "the radius");

/// What a family's file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A row of predictions for each row of the population. They come on the scale of its labels.
    Predictions,
    /// Whole numbers from 0 up.
    Counts,
}

/// What a family is built for.
#[allow(clippy::type_complexity)]
pub struct Site<'a> {
    /// The sample size.
    pub m: usize,
    /// The seed of its own randomness, apart from every other stream.
    pub seed: u64,
    /// The population.
    pub population: &'a Population,
    /// The study's loss.
    pub loss: Loss,
    /// Reads the file that a key of the family's table names.
    pub read_file: &'a dyn Fn(&Reader<'_>, &str, Content) -> Read<Matrix>,
    /// False if only its proofs are wanted, so that limits on size do not matter.
    pub will_run: bool,
    /// Reads a learner's table, given the most points that it will be fitted on.
    pub read_learner: &'a dyn Fn(&Reader<'_>, usize) -> Read<Arc<dyn Learner>>,
}

impl Site<'_> {
    /// The family's `learner`, which will be fitted on `points` points at most.
    pub(crate) fn learner(&self, table: &Reader<'_>, points: usize) -> Read<Arc<dyn Learner>> {
        let example = "learner = { kind = \"ridge\", lambda = 0.01 }";
        let learner = table.part(LEARNER).ok_or_else(|| table.missing(LEARNER.name, example))?;
        (self.read_learner)(&learner, points)
    }
}
