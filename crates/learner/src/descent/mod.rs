//! What the learners that train in steps share.

mod memory;
mod rule;
mod visits;

pub(crate) use memory::{Memory, Path, numbers_kept};
pub(crate) use rule::{MOST_STEPS, OBJECTIVE};
pub use rule::{Rule, Schedule, Slope};
pub use visits::Order;
pub(crate) use visits::Visits;
