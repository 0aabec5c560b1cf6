//! A learner of one's own.

use std::sync::Arc;

use stabilab_learner::{FitError, Fits, Probe, Scratch};
use stabilab_linalg::Matrix;
use stabilab_study::{ClipCounter, Custom, OwnQuantity};

use crate::error::fit_error;
use crate::statements::Statements;
use crate::{BoxError, Sample};

/// A learning algorithm, which a study can use as a singleton, a teacher, or a member of a bag or
/// mixture. [`Study::with_learner`](crate::Study::with_learner) adds it.
///
/// A model must depend on nothing but the sample and its [seed](Sample::seed).
///
/// ```
#[doc = include_str!("../examples/own_learner.rs")]
/// ```
pub trait Learner: Send + Sync + 'static {
    /// What a fit gives.
    type Model;

    /// Text that differs whenever the fit, the sensitivity or a quantity does, such as the settings and a
    /// version. A stored run is continued only with the same.
    fn identity(&self) -> String;

    /// Learns from a sample.
    ///
    /// # Errors
    ///
    /// Any error stops the run, and is the source of the one that the run returns.
    fn fit(&self, sample: &Sample<'_>) -> Result<Self::Model, BoxError>;

    /// The prediction at `x`. It is clipped to [-1, 1], and clips are counted. NaN stops the run.
    fn predict(&self, model: &Self::Model, x: &[f64]) -> f64;

    /// A proved bound on how far one replaced point among `n` moves any clipped prediction, if
    /// ‖x‖₂ ≤ `r` on every row. It is checked against the witnesses. By default nothing is proved.
    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        let _ = (n, r);
        None
    }

    /// The value at a model of a quantity that the study declares, such as a norm with
    /// `quantities = { norm = [0, 10] }`. `None`, or a value outside that range, stops the run.
    fn quantity(&self, model: &Self::Model, name: &str) -> Option<f64> {
        let _ = (model, name);
        None
    }
}

struct Adapter<L> {
    learner: Arc<L>,
    statements: Statements,
    count: ClipCounter,
}

pub(crate) fn adapt<L: Learner>(
    learner: Arc<L>,
    statements: Statements,
) -> Custom<dyn stabilab_learner::Learner> {
    Custom::new(learner.identity(), move |_, count| {
        Arc::new(Adapter { learner: learner.clone(), statements: statements.clone(), count }) as _
    })
}

impl<L: Learner> stabilab_learner::Learner for Adapter<L> {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        let population = fits.population;
        fits.for_each(predictions, scratch, |rows, seed, out| {
            let model = self.learner.fit(&Sample { population, rows, seed }).map_err(fit_error)?;
            for (prediction, &row) in out.iter_mut().zip(fits.at.rows()) {
                *prediction = self.learner.predict(&model, population.x(row));
            }
            (self.count)(out);
            Ok(())
        })
    }

    fn measure(
        &self,
        quantity: &OwnQuantity,
        &Probe { population, sample, seed, .. }: &Probe<'_>,
        _: &mut Scratch,
    ) -> Result<f64, FitError> {
        let model =
            self.learner.fit(&Sample { population, rows: sample, seed }).map_err(fit_error)?;
        self.learner.quantity(&model, quantity.name).ok_or_else(|| FitError::unmeasured(quantity))
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        self.statements.check("sensitivity", n, self.learner.sensitivity(n, r))
    }
}
