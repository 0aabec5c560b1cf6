//! What a learner is asked, and what it answers.

use std::error::Error;
use std::sync::Arc;

use stabilab_linalg::{Coded, Matrix, clip, clipped_product, vectorised};
use stabilab_sampler::{Batch, Points, Population, Row, Run, Swap};
use stabilab_settings::OwnQuantity;

use crate::{Extent, Scratch};

/// Under the zero-one loss, a prediction this near 0 is 0. One that is 0 in theory comes out as
/// ±1e-17 or so, differently after a fresh fit and after an update, and the loss jumps there.
pub const ZERO: f64 = 1e-9;

/// What a linear learner minimises: the mean of a convex loss, plus λ‖w‖².
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Objective {
    Ridge { lambda: f64 },
    Logistic { lambda: f64 },
}

/// What a learner's predictions take from the population's features, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reads {
    /// Nothing: it ignores them, or gets the table's rows as they were given.
    Nothing,
    /// What no shift or scale of a column changes.
    Order,
    /// Their values.
    Values,
}

/// A learning algorithm: a map from samples to predictors.
pub trait Learner: Send + Sync {
    /// Fits each sample, and writes its predictions at the points into its row of `predictions`,
    /// which already has the right shape.
    ///
    /// A prediction must depend on nothing but the sample, its seed and the point's features.
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError>;

    /// Whether its fits on at most `n` points take so few values, all in [-1, 1], that at so many
    /// `points` a code for each is the faster form.
    fn gives_codes(&self, n: usize, points: usize) -> bool {
        let _ = (n, points);
        false
    }

    /// If so, writes the predictions as codes. Returns false, with nothing fitted, at points where
    /// it cannot.
    fn fit_codes(&self, fits: &Fits<'_>, codes: &mut Coded, scratch: &mut Scratch) -> bool {
        let _ = (fits, codes, scratch);
        false
    }

    /// If each prediction is w·x, clipped, writes each sample's w as a row of `weights`. Otherwise
    /// returns false, with nothing fitted.
    fn fit_weights(
        &self,
        fits: &Fits<'_>,
        weights: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<bool, FitError> {
        let _ = (fits, weights, scratch);
        Ok(false)
    }

    /// The constants that its own claims name, for fits on `n` points of this population. One called
    /// `NAME_proved` is the most that its own quantity NAME can be.
    fn constants(&self, population: &Population, n: usize) -> Vec<(&'static str, f64)> {
        let _ = (population, n);
        Vec::new()
    }

    /// If its own randomness has finitely many outcomes on `n` points, all equally likely: how many,
    /// and the learner that takes the number of one for its seed.
    fn listed(&self, n: usize) -> Option<(f64, Arc<dyn Learner>)> {
        let _ = n;
        None
    }

    /// If its fits on `n` points are checkpoints of a training path: after how many steps.
    fn path_length(&self, n: usize) -> Option<usize> {
        let _ = n;
        None
    }

    /// The value at one sample of a quantity that its kind declares.
    fn measure(
        &self,
        quantity: &OwnQuantity,
        probe: &Probe<'_>,
        scratch: &mut Scratch,
    ) -> Result<f64, FitError> {
        let _ = (probe, scratch);
        Err(FitError::unmeasured(quantity))
    }

    /// Its objective, if it is a linear fit under a penalty.
    fn objective(&self) -> Option<Objective> {
        None
    }

    /// A proved bound s on how far one replaced point among `n` moves any clipped prediction,
    /// on any population with ‖x‖₂ ≤ `r`; `None` where nothing is proved.
    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        let _ = (n, r);
        None
    }

    /// About how many numbers one thread's fits hold, apart from their predictions.
    fn numbers_held(&self, extent: Extent) -> f64 {
        extent.samples() * extent.width() + extent.points
    }

    /// About how many numbers it adds to the population, for all threads.
    fn numbers_shared(&self, extent: Extent) -> f64 {
        let _ = extent;
        0.0
    }

    /// Whether every prediction lies in [-1, 1] already, and so needs no clipping.
    fn stays_within_unit(&self) -> bool {
        false
    }

    /// Whether the order of a sample never matters.
    fn ignores_order(&self) -> bool {
        false
    }

    /// Whether a fit takes the same time at any sample size, where [`Fits::runs`] are given.
    fn fits_by_counts(&self) -> bool {
        false
    }

    /// What it takes from the features.
    fn reads(&self) -> Reads {
        Reads::Values
    }

    /// If every predictor is x ↦ w·x, a proved bound on |w·x| before clipping, for ‖x‖₂ ≤ `r`.
    fn linear_reach(&self, r: f64) -> Option<f64> {
        let _ = r;
        None
    }
}

/// A sample at which a learner or a family is asked for a quantity of its own.
#[derive(Clone, Copy, Debug)]
pub struct Probe<'a> {
    /// Where the rows come from.
    pub population: &'a Population,
    /// S.
    pub sample: &'a [Row],
    /// The trial's swaps.
    pub swaps: &'a [Swap],
    /// Their weights in a mean, which add up to 1.
    pub swap_weights: &'a [f64],
    /// The seed that its fits have.
    pub seed: u64,
}

/// A request for several fits.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Fits<'a> {
    /// Where the rows come from.
    pub population: &'a Population,
    /// The samples to fit.
    pub batch: Batch<'a>,
    /// Where to predict.
    pub at: &'a Points,
    /// The rows of S with their counts, if it is a long sample of few rows. Otherwise there are none.
    pub runs: &'a [Run],
    /// Whether the run goes on if the learner's own code fails on these samples.
    pub may_be_refused: bool,
    seeds: &'a [u64],
}

impl<'a> Fits<'a> {
    /// `seeds` holds one seed for each sample, or one that they all share.
    pub fn new(
        population: &'a Population,
        batch: Batch<'a>,
        at: &'a Points,
        seeds: &'a [u64],
    ) -> Self {
        assert!(seeds.len() == 1 || seeds.len() == batch.count());
        Self { population, batch, at, runs: &[], may_be_refused: false, seeds }
    }

    /// The seed for one sample's fit. A swap leaves it alone, so that a learner's own noise is
    /// not taken for instability.
    pub fn seed(&self, index: usize) -> u64 {
        self.seeds[index % self.seeds.len()]
    }

    /// Calls `fit(its rows with their counts, its row of out)` on each sample in turn.
    pub(crate) fn for_each_counted(
        &self,
        out: &mut Matrix,
        scratch: &mut Scratch,
        mut fit: impl FnMut(&[Run], &mut [f64]) -> Result<(), FitError>,
    ) -> Result<(), FitError> {
        scratch.with(|runs: &mut Vec<Run>, _| {
            (0..self.batch.count()).try_for_each(|index| {
                self.batch.runs(index, self.runs, runs);
                fit(runs, out.row_mut(index))
            })
        })
    }

    /// Calls `fit(sample, seed, its predictions)` on each sample in turn: the plain path.
    pub fn for_each(
        &self,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
        mut fit: impl FnMut(&[Row], u64, &mut [f64]) -> Result<(), FitError>,
    ) -> Result<(), FitError> {
        scratch.with(|rows: &mut Vec<Row>, _| {
            (0..self.batch.count()).try_for_each(|index| {
                fit(self.batch.sample(index, rows), self.seed(index), predictions.row_mut(index))
            })
        })
    }
}

/// Why a sample gave no predictor, or no set of them.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FitError {
    /// A numerical method failed on this sample. The trial is counted as failed.
    #[error("no convergence")]
    NoConvergence,
    /// No hypothesis meets the family's constraints on this sample. The trial is counted as failed.
    #[error("empty set")]
    EmptySet,
    /// A prediction is NaN. The run stops.
    #[error("the learner predicted NaN")]
    NotANumber,
    /// The learner's own error. The run stops.
    #[error("{0}")]
    Other(Arc<dyn Error + Send + Sync>),
}

/// Runs a learner on samples of at most `n` points if it can write codes, and says whether it did.
pub fn predict_codes(
    learner: &dyn Learner,
    fits: &Fits<'_>,
    n: usize,
    codes: &mut Coded,
    scratch: &mut Scratch,
) -> bool {
    let is_coded =
        learner.gives_codes(n, fits.at.count()) && learner.fit_codes(fits, codes, scratch);
    scratch.fits += if is_coded { fits.batch.count() as u64 } else { 0 };
    is_coded
}

/// Runs [`Learner::fit_weights`], and counts its fits.
pub fn fit_weights(
    learner: &dyn Learner,
    fits: &Fits<'_>,
    weights: &mut Matrix,
    scratch: &mut Scratch,
) -> Result<bool, FitError> {
    let has_weights = learner.fit_weights(fits, weights, scratch)?;
    scratch.fits += if has_weights { fits.batch.count() as u64 } else { 0 };
    Ok(has_weights)
}

/// As [`predict`]. Where the predictions are clipped products with the features, it keeps their
/// `weights` too, and returns true.
pub fn predict_with_weights(
    learner: &dyn Learner,
    fits: &Fits<'_>,
    (predictions, weights): (&mut Matrix, &mut Matrix),
    scratch: &mut Scratch,
) -> Result<bool, FitError> {
    if !fit_weights(learner, fits, weights, scratch)? {
        return predict(learner, fits, predictions, scratch).map(|()| false);
    }
    clipped_product(weights, fits.at.features(), predictions);
    Ok(true)
}

/// Runs a learner, and leaves in `predictions` one row for each sample, clipped to [-1, 1].
pub fn predict(
    learner: &dyn Learner,
    fits: &Fits<'_>,
    predictions: &mut Matrix,
    scratch: &mut Scratch,
) -> Result<(), FitError> {
    predictions.reshape(fits.batch.count(), fits.at.count());
    scratch.fits += fits.batch.count() as u64;
    learner.fit_predict(fits, predictions, scratch)?;
    if learner.stays_within_unit() {
        return Ok(());
    }

    let any_nan = vectorised(
        #[inline(always)]
        || {
            let mut any_nan = false;
            for index in 0..predictions.rows() {
                for value in predictions.row_mut(index) {
                    any_nan |= value.is_nan();
                    *value = clip(*value);
                }
            }
            any_nan
        },
    );

    if any_nan { Err(FitError::NotANumber) } else { Ok(()) }
}

impl FitError {
    /// Of a kind that declares this quantity, and does not measure it.
    pub fn unmeasured(quantity: &OwnQuantity) -> Self {
        Self::saying(format!("`{}` is declared, but nothing measures it", quantity.name))
    }

    /// An error that stops the run with these words.
    pub fn saying(words: String) -> Self {
        Self::Other(Box::<dyn Error + Send + Sync>::from(words).into())
    }
}
