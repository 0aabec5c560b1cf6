//! The Gibbs posterior over a finite class, Q_S(h) ∝ exp(−γ·R̂_S(h)), under a uniform prior.
//!
//! A [`Class`] adds up each member's losses on a sample. [`Gibbs`] turns those totals into one
//! posterior, plainly. [`Groups`] and [`with_each_row`] make many at once, for the brackets of
//! information.

mod added_row;
mod block;
mod class;
mod groups;
mod listed;
mod near_ties;
mod posterior;
mod stumps;

pub use added_row::{Part, with_each_row};
pub use block::Tally;
pub use class::{Class, LotteryBuffers, SIDE_BY_SIDE};
pub use groups::Groups;
pub use listed::Listed;
pub use posterior::{Gibbs, Posterior};
pub use stumps::Stumps;
