//! What one fit says of every row.

/// Sums of fourth powers of anything larger would overflow.
const LARGEST: f64 = 1e60;

/// A fit's predictions, or why it has none.
pub type Outcome = Result<Predictions, String>;

/// The predictions at every row of the table, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    /// The class, as 0 or 1, or the amount.
    pub decisions: Vec<f64>,
    /// The probability of class 1, if the model gives one.
    pub probabilities: Option<Vec<f64>>,
    /// Without that, any score that rises with it.
    pub scores: Option<Vec<f64>>,
}

impl Predictions {
    /// Refuses what no metric can score.
    pub(crate) fn checked(self, rows: usize) -> Outcome {
        let all = || [&self.decisions].into_iter().chain(&self.probabilities).chain(&self.scores);
        if all().any(|values| values.len() != rows) {
            return Err(format!("it gave no prediction for each of the {rows} rows"));
        }

        let amount = self.decisions.iter().find(|value| value.is_nan() || value.abs() > LARGEST);
        if let Some(value) = amount.or(self.scores.iter().flatten().find(|value| value.is_nan())) {
            return Err(format!("it predicted {value:e}"));
        }

        // Single precision can carry a probability just past its ends.
        match self
            .probabilities
            .iter()
            .flatten()
            .find(|value| !(-1e-6..=1.0 + 1e-6).contains(*value))
        {
            Some(value) => Err(format!("it gave the probability {value}")),
            None => Ok(self),
        }
    }

    /// What rises with the chance of class 1, if it gives that.
    pub(crate) fn ranks(&self) -> Option<&[f64]> {
        self.probabilities.as_deref().or(self.scores.as_deref())
    }

    /// The probability where there is one, and else the decision.
    pub(crate) fn values(&self) -> &[f64] {
        self.probabilities.as_ref().unwrap_or(&self.decisions)
    }
}
