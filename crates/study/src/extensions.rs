//! What a program can add to a study that no file can hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use stabilab_hypothesis_set::Family;
use stabilab_learner::Learner;
use stabilab_sampler::{Population, TableReport};

/// Learners, families and data that a program supplies.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Extensions {
    /// Learners, by the `kind` that the study calls them.
    pub learners: BTreeMap<String, Custom<dyn Learner>>,
    /// Families, by the `kind` that the study calls them.
    pub families: BTreeMap<String, Custom<dyn Family>>,
    /// The data of a study that has no `[data]`, and how it was read if it came from a table.
    pub data: Option<(Arc<Population>, Option<TableReport>)>,
}

/// A learner or family from outside.
pub struct Custom<T: ?Sized> {
    /// Text that differs whenever the behaviour does. A stored run is continued only with the same.
    pub identity: String,
    /// Builds it for a sample size and a seed.
    pub build: Arc<dyn Fn(usize, u64) -> Arc<T> + Send + Sync>,
}

impl<T: ?Sized> Clone for Custom<T> {
    fn clone(&self) -> Self {
        Self { identity: self.identity.clone(), build: self.build.clone() }
    }
}
