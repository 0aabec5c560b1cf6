//! Learners, each with its proved sensitivity. Internal to stabilab.
//!
//! A [`Learner`] is handed [`Fits`]: a batch of samples and the points at which to predict. It
//! answers with one row of predictions for each sample. Callers go through [`predict`], which
//! checks the answer and clips it to [-1, 1]. A [`Network`] learns features instead of predictions.
//!
//! The learners trust their fields to be in range. `docs/proofs/constants.md` proves the sensitivities.
//!
//! ```
//! use stabilab_learner::{Fits, Learner, Ridge, Scratch, predict};
//! use stabilab_linalg::Matrix;
//! use stabilab_sampler::{Batch, Generator, GeneratorKind, Purpose, stream};
//!
//! let population = Generator::new(GeneratorKind::Linear).population(1)?;
//! let (m, mut sample) = (100, Vec::new());
//! population.draw_sample(m, &mut stream(1, Purpose::Sample, m, 0), &mut sample);
//! let swaps = [population.draw_swap(m, &mut stream(1, Purpose::Swaps, m, 0))];
//!
//! // Fit the sample and its neighbour, and predict at every row.
//! let ridge = Ridge { lambda: 0.5 };
//! let batch = Batch::Neighbours { sample: &sample, swaps: &swaps };
//! let fits = Fits::new(&population, batch, population.points(), &[0]);
//! let mut predictions = Matrix::default();
//! predict(&ridge, &fits, &mut predictions, &mut Scratch::default())?;
//!
//! let proved = ridge.sensitivity(m, population.radius()).unwrap();
//! let (before, after) = (predictions.row(0), predictions.row(1));
//! assert!(before.iter().zip(after).all(|(a, b)| (a - b).abs() <= proved));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// So that a learner which is missing from `LEARNERS` does not compile.
#![deny(dead_code)]

mod conditioning;
mod descent;
mod design;
mod extent;
mod kernel;
mod kernel_ridge;
mod kind;
mod knn;
mod langevin;
mod learner;
mod least_norm;
mod least_squares;
mod linear;
mod logistic;
mod mean;
mod network;
mod own_quantities;
mod ridge;
mod scratch;
mod sgd;
mod sites;
mod tree;

pub use descent::{Order, Rule, Schedule, Slope};
pub use design::{Design, to_probabilities};
pub use extent::Extent;
pub use kernel::{Kernel, is_narrow};
pub use kernel_ridge::{FAINT_SIGNS, KernelRidge, NarrowKernelRidge};
pub use kind::{LearnerKind, SampleSize};
pub use knn::Knn;
pub use langevin::Langevin;
pub use learner::{
    FitError, Fits, Learner, Objective, Probe, Reads, ZERO, fit_weights, predict, predict_codes,
    predict_with_weights,
};
pub use least_norm::LeastNorm;
pub use linear::is_wide;
pub use logistic::Logistic;
pub use mean::Mean;
pub use network::Network;
pub use ridge::Ridge;
pub use scratch::Scratch;
pub use sgd::{Length, Sgd};
pub use tree::Tree;

/// The learners that a study can name.
pub const LEARNERS: &[LearnerKind] = &[
    ridge::KIND,
    mean::KIND,
    kernel_ridge::KIND,
    logistic::KIND,
    sgd::KIND,
    knn::KIND,
    tree::KIND,
    langevin::KIND,
];

/// The name of each of [`LEARNERS`], with its keys.
pub fn learner_keys() -> Vec<(&'static str, &'static [stabilab_settings::Key<'static>])> {
    stabilab_settings::keys_by_kind(LEARNERS)
}
