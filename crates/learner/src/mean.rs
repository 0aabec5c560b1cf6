//! The constant predictor.

use std::sync::Arc;

use stabilab_linalg::Matrix;
use stabilab_sampler::{Population, Run};
use stabilab_settings::About;

use crate::LearnerKind;
use crate::{FitError, Fits, Learner, Reads, Scratch};

pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "mean",
    about: About {
        words: "Predicts the sample's mean label everywhere. One of its n points moves that by at \
            most s = 2/n.",
        formula: "h(x) = (1/n)·Σ y_i",
        source: "",
        assumes: "",
    },
    keys: &[],
    quantities: &[],
    build: |_, _| Ok(Arc::new(Mean)),
};

/// Predicts the sample's mean label everywhere.
#[derive(Clone, Copy, Debug)]
pub struct Mean;

impl Learner for Mean {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        if !fits.runs.is_empty() {
            return fits.for_each_counted(predictions, scratch, |runs, out| {
                out.fill(mean_label(fits.population, runs));
                Ok(())
            });
        }

        fits.for_each(predictions, scratch, |sample, _, out| {
            let total: f64 = sample.iter().map(|&row| fits.population.y(row)).sum();
            out.fill(total / sample.len() as f64);
            Ok(())
        })
    }

    /// One label of n moves by at most 2.
    fn sensitivity(&self, n: usize, _r: f64) -> Option<f64> {
        Some(2.0 / n as f64)
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn fits_by_counts(&self) -> bool {
        true
    }
}

fn mean_label(population: &Population, runs: &[Run]) -> f64 {
    let total: f64 = runs.iter().map(|&(row, count)| population.y(row) * f64::from(count)).sum();
    total / runs.iter().map(|&(_, count)| f64::from(count)).sum::<f64>()
}
