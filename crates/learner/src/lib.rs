//! Learners, each with its proved sensitivity. Internal to stabilab.
//!
//! A [`Learner`] is handed [`Fits`]: a batch of samples and the points at which to predict. It
//! answers with one row of predictions for each sample. Callers go through [`predict`], which
//! checks the answer and clips it to [-1, 1].

mod learner;
mod mean;
mod scratch;

pub use learner::{FitError, Fits, Learner, predict};
pub use mean::Mean;
pub use scratch::Scratch;
