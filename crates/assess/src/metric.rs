//! The metrics. Each is a function of a ratio of two sums, so blocks of rows can be pooled.

use std::iter::Sum;

use itertools::Itertools;
use stabilab_sampler::Row;

use crate::{Predictions, Task};

/// The log loss takes a probability below this for this, as scikit-learn's does.
pub(crate) const LEAST_PROBABILITY: f64 = f64::EPSILON;

/// A measure of how good predictions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Metric {
    ErrorRate,
    Brier,
    LogLoss,
    Auc,
    Rmse,
    Mae,
    R2,
}

/// The two sums over some rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) total: f64,
    pub(crate) out_of: f64,
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            total: a.total + b.total,
            out_of: a.out_of + b.out_of,
        })
    }
}

impl Metric {
    /// Those of a task. Every model gives the first, and is certified by it.
    pub fn of(task: &Task) -> &'static [Self] {
        if task.has_classes() {
            &[Self::ErrorRate, Self::Brier, Self::LogLoss, Self::Auc]
        } else {
            &[Self::Rmse, Self::Mae, Self::R2]
        }
    }

    /// The word that files use.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What a reader calls it.
    pub fn title(self) -> &'static str {
        self.words().1
    }

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::ErrorRate => ("error_rate", "error rate"),
            Self::Brier => ("brier", "Brier score"),
            Self::LogLoss => ("log_loss", "log loss"),
            Self::Auc => ("auc", "AUC"),
            Self::Rmse => ("rmse", "RMSE"),
            Self::Mae => ("mae", "MAE"),
            Self::R2 => ("r2", "R²"),
        }
    }

    /// `None` if the predictions lack what it scores. `centre` is the table's mean label.
    pub(crate) fn tally(
        self,
        task: &Task,
        centre: f64,
        predictions: &Predictions,
        rows: &[Row],
    ) -> Option<Tally> {
        let Predictions { decisions, probabilities, .. } = predictions;
        let sum = |values: &[f64], loss: &dyn Fn(f64) -> f64| {
            let error = |row: Row| (values[row.index()] - task.label(row)).abs();
            rows.iter().map(|&row| task.weight(row) * loss(error(row))).sum::<f64>()
        };
        let square = &|error: f64| error * error;

        let total = match self {
            Self::ErrorRate | Self::Mae => sum(decisions, &|error| error),
            Self::Rmse | Self::R2 => sum(decisions, square),
            Self::Brier => sum(probabilities.as_ref()?, square),
            Self::LogLoss => {
                sum(probabilities.as_ref()?, &|error| -(1.0 - error).max(LEAST_PROBABILITY).ln())
            }
            Self::Auc => {
                let of_rows = ordered_pairs(task, predictions.ranks()?, rows);
                return Some(of_rows.into_iter().sum());
            }
        };

        let out_of = match self {
            Self::R2 => {
                rows.iter().map(|&row| task.weight(row) * square(task.label(row) - centre)).sum()
            }
            _ => rows.iter().map(|&row| task.weight(row)).sum(),
        };
        Some(Tally { total, out_of })
    }

    /// The sums of each group among these rows, whose groups stand together.
    pub(crate) fn tally_groups(
        self,
        task: &Task,
        centre: f64,
        predictions: &Predictions,
        rows: &[Row],
    ) -> Option<Vec<Tally>> {
        let groups = rows.chunk_by(|&a, &b| task.groups.of(a) == task.groups.of(b));
        if self != Self::Auc {
            return groups.map(|rows| self.tally(task, centre, predictions, rows)).collect();
        }
        let mut of_rows = ordered_pairs(task, predictions.ranks()?, rows).into_iter();
        Some(groups.map(|rows| of_rows.by_ref().take(rows.len()).sum()).collect())
    }

    /// The rows that one term of its sums is about.
    pub(crate) fn rows_in_term(self) -> f64 {
        if self == Self::Auc { 2.0 } else { 1.0 }
    }

    /// The metric at a ratio of its sums.
    pub(crate) fn value(self, ratio: f64) -> f64 {
        match self {
            Self::Rmse => ratio.sqrt(),
            Self::R2 => 1.0 - ratio,
            _ => ratio,
        }
    }

    /// The slope of that function.
    pub(crate) fn slope(self, ratio: f64) -> f64 {
        match self {
            Self::Rmse if ratio > 0.0 => 0.5 / ratio.sqrt(),
            Self::R2 => -1.0,
            _ => 1.0,
        }
    }

    /// Whether a better model has more of it.
    pub fn is_gain(self) -> bool {
        matches!(self, Self::Auc | Self::R2)
    }

    /// Whether it sums squared errors that have no limit.
    pub(crate) fn is_of_squares(self) -> bool {
        matches!(self, Self::Rmse | Self::R2)
    }

    /// Losses have a long tail if their mean square is this many times their squared mean. Normal
    /// errors give π/2 in size, and 3 when squared.
    pub(crate) fn long_tail(self) -> f64 {
        if self == Self::Mae { 1.85 } else { 4.5 }
    }

    /// Whether its ratio lies in [0, 1].
    pub(crate) fn is_share(self) -> bool {
        matches!(self, Self::ErrorRate | Self::Brier | Self::Auc)
    }
}

/// For each row, its pairs with a row of the other class, and those of them in which the positive
/// scores higher. A tie counts half.
fn ordered_pairs(task: &Task, scores: &[f64], rows: &[Row]) -> Vec<Tally> {
    let score = |&place: &usize| scores[rows[place].index()];
    let class = |place: usize| usize::from(task.label(rows[place]) > 0.0);
    let by_class = |places: &[usize]| {
        let mut weights = [0.0; 2];
        places.iter().for_each(|&place| weights[class(place)] += task.weight(rows[place]));
        weights
    };
    let sorted = (0..rows.len()).sorted_by(|a, b| score(a).total_cmp(&score(b))).collect_vec();
    let all = by_class(&sorted);
    let mut below = [0.0; 2];
    let mut tallies = vec![Tally::default(); rows.len()];

    for tied in sorted.chunk_by(|a, b| score(a) == score(b)) {
        let level = by_class(tied);
        // The positives above a negative, and the negatives below a positive.
        let ordered = [all[1] - below[1] - level[1] / 2.0, below[0] + level[0] / 2.0];
        for &place in tied {
            let weight = task.weight(rows[place]);
            let others = all[1 - class(place)];
            let total = weight * ordered[class(place)].clamp(0.0, others);
            tallies[place] = Tally { total, out_of: weight * others };
        }
        below = [below[0] + level[0], below[1] + level[1]];
    }
    tallies
}
