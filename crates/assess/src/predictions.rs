//! What one fit says of every row.

use crate::Task;

/// Sums of fourth powers of anything larger would overflow.
const LARGEST: f64 = 1e60;
/// Single precision can carry a probability so far past its ends.
const OVERSHOOT: f64 = 1e-6;
/// The probabilities of many classes may miss a sum of 1 by so much.
const ROUNDED_SUM: f64 = 1e-3;

/// A fit's predictions, or why it has none.
pub type Outcome = Result<Predictions, String>;

/// The predictions at every row of the table, in order. Those of a baseline may be for one row
/// alone, which then stands for all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Predictions {
    /// The place of the class, or the amount.
    pub decisions: Vec<f64>,
    /// If the model gives them, the probability of class 1, or of each of many classes in turn.
    pub probabilities: Option<Vec<f64>>,
    /// Without those, any score that rises with the probability of class 1.
    pub scores: Option<Vec<f64>>,
}

impl Predictions {
    /// Those of a model that decides by these probabilities.
    pub(crate) fn of_chances(task: &Task, chances: Vec<f64>) -> Self {
        let decisions = match task.chances_of_row() {
            1 => chances.iter().map(|&chance| task.decide(&[chance])).collect(),
            classes => chances.chunks(classes).map(|own| task.decide(own)).collect(),
        };
        Self { decisions, probabilities: Some(chances), scores: None }
    }

    /// Refuses what no metric can score, and lets any threshold decide.
    pub(crate) fn checked(self, task: &Task) -> Outcome {
        self.check(task)?;
        Ok(match (task.threshold, self.probabilities) {
            (Some(_), Some(chances)) => Self::of_chances(task, chances),
            (_, probabilities) => Self { probabilities, ..self },
        })
    }

    /// Why they cannot be scored, if they cannot.
    pub fn check(&self, task: &Task) -> Result<(), String> {
        let rows = task.labels.len();
        let chances = self.probabilities.as_deref();
        let scores = self.scores.as_deref();
        if self.decisions.len() != rows
            || chances.is_some_and(|all| all.len() != rows * task.chances_of_row())
            || scores.is_some_and(|all| all.len() != rows)
        {
            return Err(format!("it gave no prediction for each of the {rows} rows"));
        }
        if task.threshold.is_some() && chances.is_none() {
            let key = task.spelling.key("threshold");
            return Err(format!("it gives no probabilities, which {key} needs"));
        }

        let wild = self.decisions.iter().find(|value| value.is_nan() || value.abs() > LARGEST);
        if let Some(value) = wild.or(scores.unwrap_or(&[]).iter().find(|value| value.is_nan())) {
            return Err(format!("it predicted {value:e}"));
        }

        let chances = chances.unwrap_or(&[]);
        if let Some(value) = chances.iter().find(|of| !(-OVERSHOOT..=1.0 + OVERSHOOT).contains(*of))
        {
            return Err(format!("it gave the probability {value}"));
        }
        if task.has_many_classes() {
            let mut sums = chances.chunks(task.classes.len()).map(|own| own.iter().sum::<f64>());
            if let Some(sum) = sums.find(|sum| (sum - 1.0).abs() > ROUNDED_SUM) {
                return Err(format!("the probabilities that it gave a row add up to {sum}"));
            }
        }
        Ok(())
    }

    /// Where the arrays have this row.
    #[inline]
    fn place(&self, row: usize) -> usize {
        row.min(self.decisions.len() - 1)
    }

    #[inline]
    pub(crate) fn decision(&self, row: usize) -> f64 {
        self.decisions[self.place(row)]
    }

    /// The probabilities of one row, if it gives any.
    #[inline]
    pub(crate) fn chances(&self, task: &Task, row: usize) -> Option<&[f64]> {
        let width = task.chances_of_row();
        Some(&self.probabilities.as_ref()?[self.place(row) * width..][..width])
    }

    /// The probability of the row's own class, if it gives any.
    #[inline]
    pub(crate) fn own_chance(&self, task: &Task, row: usize) -> Option<f64> {
        let label = task.labels[row];
        Some(match self.chances(task, row)? {
            [positive] => chance_of(label, *positive),
            all => all[label as usize],
        })
    }

    /// What rises with the chance of class 1, if it gives that.
    pub(crate) fn ranks(&self) -> Option<&[f64]> {
        self.probabilities.as_deref().or(self.scores.as_deref())
    }

    /// One number for a row: the amount, or the probability of the positive class, or of many classes
    /// that of its own. A model without probabilities gives its vote for that class.
    #[inline]
    pub(crate) fn value(&self, task: &Task, row: usize) -> f64 {
        if task.has_many_classes() {
            let vote = || f64::from(self.decision(row) == task.labels[row]);
            self.own_chance(task, row).unwrap_or_else(vote)
        } else {
            self.probabilities.as_ref().unwrap_or(&self.decisions)[self.place(row)]
        }
    }
}

/// The probability of one of two classes, from that of the positive one.
#[inline(always)]
pub(crate) fn chance_of(label: f64, positive: f64) -> f64 {
    if label > 0.0 { positive } else { 1.0 - positive }
}
