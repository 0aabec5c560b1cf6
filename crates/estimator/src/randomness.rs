//! A family's own randomness: its bags, and its learners' visits and noise.

use std::sync::Arc;

use stabilab_hypothesis_set::Family;

/// Builds a family again from another seed.
pub type Reseed = Arc<dyn Fn(u64) -> Arc<dyn Family> + Send + Sync>;

/// What becomes of it from trial to trial.
#[derive(Clone)]
pub enum Randomness {
    /// It is drawn once, and is part of the family.
    Fixed,
    /// Each trial draws it anew.
    Fresh,
    /// An enumeration has each sample with each of its outcomes.
    Listed {
        /// How many there are. They are equally likely.
        outcomes: usize,
        /// The family that takes the number of one for its seed.
        family: Arc<dyn Family>,
    },
}

impl Randomness {
    /// That of a family, listed at samples of size `m`. `None` if it cannot be.
    pub fn listed(family: &dyn Family, m: usize) -> Option<Self> {
        let (outcomes, listed) = family.listed(m)?;
        // The cast saturates, and an enumeration of so many is refused.
        Some(Self::Listed { outcomes: outcomes as usize, family: listed.into() })
    }

    /// Whether it stays as it is.
    pub fn is_fixed(&self) -> bool {
        matches!(self, Self::Fixed)
    }

    /// How many trials an enumeration has for each sample.
    pub(crate) fn outcomes(&self) -> usize {
        if let Self::Listed { outcomes, .. } = self { *outcomes } else { 1 }
    }
}
