//! One hypothesis that is drawn at random. Its loss at a point is the mean over that draw.

use stabilab_linalg::{Matrix, combine_rows};

/// The law of a random hypothesis's prediction at each of some points.
#[derive(Clone, Copy, Debug)]
pub enum Lottery<'a> {
    /// It predicts +1 with this chance at each point, and else −1.
    Signs(&'a [f64]),
    /// It is one of a list.
    Members {
        /// One row for each member.
        predictions: &'a Matrix,
        /// The chance of each.
        chances: &'a [f64],
    },
}

impl Lottery<'_> {
    /// Writes its mean prediction at each point.
    pub(crate) fn mean_predictions(self, out: &mut Vec<f64>) {
        match self {
            Self::Signs(positive) => {
                out.clear();
                out.extend(positive.iter().map(|chance| 2.0 * chance - 1.0));
            }
            Self::Members { predictions, chances } => combine_rows(chances, predictions, out),
        }
    }

    /// Writes the mean of `loss(prediction, label)` at each point.
    #[inline(always)]
    pub(crate) fn mean_of(
        self,
        loss: impl Fn(f64, f64) -> f64,
        labels: &[f64],
        out: &mut Vec<f64>,
    ) {
        out.clear();
        out.resize(labels.len(), 0.0);

        match self {
            Self::Signs(positive) => {
                for ((mean, chance), &y) in out.iter_mut().zip(positive).zip(labels) {
                    *mean = chance * loss(1.0, y) + (1.0 - chance) * loss(-1.0, y);
                }
            }
            Self::Members { predictions, chances } => {
                for (member, chance) in chances.iter().enumerate().filter(|(_, of)| **of > 0.0) {
                    for ((mean, &u), &y) in out.iter_mut().zip(predictions.row(member)).zip(labels)
                    {
                        *mean += chance * loss(u, y);
                    }
                }
            }
        }

        // Chances add up to 1 only within rounding.
        out.iter_mut().for_each(|mean| *mean = mean.clamp(0.0, 1.0));
    }
}
