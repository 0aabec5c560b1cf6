//! The metrics, and what each is like.

use crate::Task;

/// A measure of how good predictions are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Metric {
    ErrorRate,
    Brier,
    LogLoss,
    Auc,
    Sensitivity,
    Specificity,
    BalancedError,
    CalibrationSlope,
    Rmse,
    Mae,
    R2,
}

impl Metric {
    /// Those of a task. Every model gives the first.
    pub fn of(task: &Task) -> &'static [Self] {
        match task.classes.len() {
            0 => &[Self::Rmse, Self::Mae, Self::R2],
            2 => &[
                Self::ErrorRate,
                Self::Brier,
                Self::LogLoss,
                Self::Auc,
                Self::Sensitivity,
                Self::Specificity,
                Self::BalancedError,
                Self::CalibrationSlope,
            ],
            _ => &[Self::ErrorRate, Self::Brier, Self::LogLoss, Self::BalancedError],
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
            Self::Sensitivity => ("sensitivity", "sensitivity"),
            Self::Specificity => ("specificity", "specificity"),
            Self::BalancedError => ("balanced_error", "balanced error"),
            Self::CalibrationSlope => ("calibration_slope", "calibration slope"),
            Self::Rmse => ("rmse", "RMSE"),
            Self::Mae => ("mae", "MAE"),
            Self::R2 => ("r2", "R²"),
        }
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
        matches!(self, Self::Auc | Self::R2 | Self::Sensitivity | Self::Specificity)
    }

    /// Whether less of it is better, or more. A slope is best at 1, so it compares no models or sizes.
    pub fn ranks(self) -> bool {
        self != Self::CalibrationSlope
    }

    /// Whether it is a share of decisions, which a reader takes in per cent.
    pub fn is_rate(self) -> bool {
        matches!(
            self,
            Self::ErrorRate | Self::Sensitivity | Self::Specificity | Self::BalancedError
        )
    }

    /// Whether it trades one class's mistakes for the other's in a way that no fit aims at. It then
    /// moves in step with a fit's luck, where other metrics are near their best and hardly move.
    pub(crate) fn is_trade_off(self, task: &Task) -> bool {
        match self {
            Self::Sensitivity | Self::Specificity | Self::BalancedError => true,
            Self::ErrorRate => task.threshold.is_some(),
            _ => false,
        }
    }

    /// What its ratio lacks of a perfect model's.
    pub(crate) fn shortfall(self, ratio: f64) -> f64 {
        if self.is_gain() && self != Self::R2 { 1.0 - ratio } else { ratio }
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

    /// The most that it can be, if it is a share of something.
    pub(crate) fn most(self, task: &Task) -> Option<f64> {
        match self {
            Self::Brier if task.has_many_classes() => Some(2.0),
            Self::Brier | Self::Auc => Some(1.0),
            _ => self.is_rate().then_some(1.0),
        }
    }

    /// How many independent draws a share rests on: no group moves it by more than one over this.
    pub(crate) fn draws(self, task: &Task) -> usize {
        let rarest = |counts: Vec<usize>| counts.into_iter().min().unwrap_or(0);
        match self {
            Self::Sensitivity => task.groups_of_classes()[1],
            Self::Specificity => task.groups_of_classes()[0],
            Self::BalancedError => task.classes.len() * rarest(task.groups_of_classes()),
            Self::Auc => rarest(task.rows_of_classes()).min(task.groups.count()),
            _ => task.groups.count(),
        }
    }
}
