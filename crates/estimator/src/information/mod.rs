//! The information in a Gibbs posterior. `docs/proofs/atlas.md` says why each end lies on its side.
//!
//! [`ends`] turns laws into the two ends of a bracket, `sampled` draws the laws of one trial, and
//! [`exact`] lists them all.

pub mod ends;
pub mod exact;
pub(crate) mod sampled;

pub(crate) use ends::DECODER_DOUBT;
pub use ends::PRIOR_SHARE;
