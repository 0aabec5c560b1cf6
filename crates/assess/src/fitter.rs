//! A model as the engine sees it: something that makes the fits of a schedule.

use std::time::Duration;

use stabilab_memory::Footprint;
use stabilab_sampler::Row;
use stabilab_study::Error;

use crate::{Fit, Outcome, Predictions};

/// About how long it takes to put one prediction into a journal.
const TO_STORE_NUMBER: Duration = Duration::from_nanos(10);
/// A fit with no more predictions than this is always stored.
const FEW_NUMBERS: usize = 10_000;

/// Makes the fits of one model, on any thread.
pub trait Fitter: Sync {
    /// What the user calls the model.
    fn name(&self) -> &str;

    /// Text that differs whenever its fits would, as on other features or with other settings.
    fn identity(&self) -> String;

    /// The memory of a fit, as far as that is known.
    fn footprint(&self) -> Footprint {
        Footprint::default()
    }

    /// Whether its certified fit is handed to the user, and so cannot be taken from a journal.
    fn keeps_certified_fit(&self) -> bool {
        false
    }

    /// Fits these rows and predicts at all. An error stops the whole assessment.
    fn make(&self, fit: &Fit, rows: &[Row]) -> Result<Fitted, Error>;
}

/// What came of one fit.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted {
    /// Its predictions, or why it has none.
    pub outcome: Outcome,
    /// What the user should know, each to follow the model's name.
    pub remarks: Vec<String>,
}

impl From<Outcome> for Fitted {
    fn from(outcome: Outcome) -> Self {
        Self { outcome, remarks: Vec::new() }
    }
}

impl Fitted {
    /// Whether a fit that took this long is worth a journal's time. Writing should cost no more than
    /// a tenth of the work that it may save.
    pub fn is_worth_storing(&self, took: Duration) -> bool {
        let numbers = self.outcome.as_ref().map_or(0, |of| {
            of.decisions.len()
                + of.probabilities.iter().chain(&of.scores).map(Vec::len).sum::<usize>()
        });
        numbers <= FEW_NUMBERS || took >= 10 * TO_STORE_NUMBER.mul_f64(numbers as f64)
    }

    /// What a journal holds of it: its three arrays, each empty if it has none, and its remarks.
    /// A failure is not stored, since its cause may be gone by the next attempt.
    pub fn to_parts(&self) -> Option<Vec<Vec<u8>>> {
        let Predictions { decisions, probabilities, scores } = self.outcome.as_ref().ok()?;
        let bytes = |values: Option<&Vec<f64>>| {
            let each =
                values.map_or(&[][..], Vec::as_slice).iter().map(|value| value.to_le_bytes());
            each.collect::<Vec<_>>().into_flattened()
        };

        let arrays = [Some(decisions), probabilities.as_ref(), scores.as_ref()].map(bytes);
        let remarks = self.remarks.iter().map(|remark| remark.clone().into_bytes());
        Some(arrays.into_iter().chain(remarks).collect())
    }

    /// The reverse of that.
    pub fn from_parts(parts: &[Vec<u8>]) -> Option<Self> {
        let [decisions, probabilities, scores, remarks @ ..] = parts else { return None };
        let values = |bytes: &[u8]| {
            let values = bytes.as_chunks().0.iter().map(|&value| f64::from_le_bytes(value));
            (!bytes.is_empty()).then(|| values.collect())
        };

        let predictions = Predictions {
            decisions: values(decisions)?,
            probabilities: values(probabilities),
            scores: values(scores),
        };
        let remarks = remarks.iter().map(|remark| String::from_utf8(remark.clone()).ok());
        Some(Self { outcome: Ok(predictions), remarks: remarks.collect::<Option<_>>()? })
    }
}
