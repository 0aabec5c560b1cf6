//! Learners that answer with a distribution over a finite class, and not with one hypothesis.

mod distribution;
mod gibbs_stumps;

pub use distribution::{Distribution, Members, Problem, RandomisedLearner};
pub use gibbs_stumps::GibbsStumps;
