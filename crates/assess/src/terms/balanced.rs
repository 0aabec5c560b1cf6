//! The balanced error: the mean over the classes of each one's error rate.

use itertools::{Itertools, izip};
use stabilab_linalg::vectorised;

use super::tally::{Tallies, Tally, Terms, zip_with};
use crate::schedule::{Split, Stage};
use crate::{Predictions, Schedule, Task};

pub(super) struct Balanced<'a> {
    labels: &'a [f64],
    weights: Vec<f64>,
    fitted: Side,
    unseen: Side,
    mistakes: Vec<f64>,
}

/// A row's term is `if_right`, and `for_mistake` more if it is wrong.
struct Side {
    if_right: Vec<f64>,
    for_mistake: Vec<f64>,
}

/// For each row, in how many fits it is on one side, and in how many of those it is wrong.
struct Counts {
    times: Vec<f64>,
    mistakes: Vec<f64>,
}

impl<'a> Balanced<'a> {
    pub(super) fn new(task: &'a Task, schedule: &Schedule, fits: &Stage<'_>) -> Self {
        let zeros = vec![0.0; task.labels.len()];
        let mut fitted = Counts { times: zeros.clone(), mistakes: zeros.clone() };
        let mut unseen = Counts { times: zeros.clone(), mistakes: zeros.clone() };
        let mut mistakes = zeros;

        for (fit, predictions) in fits {
            let split = schedule.split(fit);
            find_mistakes(predictions, &task.labels, &mut mistakes);
            fitted.add(&mistakes, split.block_of.iter().map(|&block| split.fits(block)));
            unseen.add(&mistakes, split.are_unseen());
        }

        let weights = task.weights_within_class();
        let [fitted, unseen] = [fitted, unseen].map(|counts| counts.side(task, &weights));
        Self { labels: &task.labels, weights, fitted, unseen, mistakes }
    }
}

impl Counts {
    fn add(&mut self, mistakes: &[f64], are_counted: impl Iterator<Item = bool>) {
        let rows = izip!(&mut self.times, &mut self.mistakes, mistakes, are_counted);
        vectorised(
            #[inline(always)]
            || {
                for (times, total, mistake, is_counted) in rows {
                    *times += f64::from(is_counted);
                    *total += f64::from(is_counted) * mistake;
                }
            },
        );
    }

    /// A row's term is the balanced error, plus its own excess over its class's error rate, times how
    /// much more than other rows it counts. A class without rows is left out, as in scikit-learn.
    fn side(&self, task: &Task, weights: &[f64]) -> Side {
        let mut classes = vec![Tally::default(); task.classes.len()];
        for (&label, weight, times, mistakes) in
            izip!(&task.labels, weights, &self.times, &self.mistakes)
        {
            classes[label as usize] += Tally { total: weight * mistakes, out_of: weight * times };
        }

        let rates = classes.iter().filter_map(|class| class.ratio()).collect_vec();
        let balanced_error = rates.iter().sum::<f64>() / rates.len() as f64;
        let usual = classes.iter().map(|class| class.out_of).sum::<f64>() / rates.len() as f64;

        let terms = izip!(&task.labels, weights).map(|(&label, weight)| {
            let class = classes[label as usize];
            let Some(rate) = class.ratio() else { return (0.0, 0.0) };
            let factor = usual / class.out_of;
            (weight * (balanced_error - factor * rate), weight * factor)
        });
        let (if_right, for_mistake) = terms.unzip();
        Side { if_right, for_mistake }
    }
}

fn find_mistakes(of: &Predictions, labels: &[f64], mistakes: &mut [f64]) {
    let rows = izip!(mistakes, labels);
    zip_with(&of.decisions, rows, |(mistake, &label), class| *mistake = f64::from(class != label));
}

impl Terms for Balanced<'_> {
    fn out_of(&self) -> Vec<f64> {
        self.weights.clone()
    }

    fn tally(&mut self, split: Split<'_>, of: &Predictions, out: &mut Tallies) -> Option<()> {
        find_mistakes(of, self.labels, &mut self.mistakes);
        let fitted = self.fitted.terms(&self.mistakes);
        let unseen = self.unseen.terms(&self.mistakes);
        let rows = izip!(&mut out.totals, split.are_unseen(), fitted, unseen);
        vectorised(
            #[inline(always)]
            || {
                for (total, is_unseen, fitted, unseen) in rows {
                    *total = if is_unseen { unseen } else { fitted };
                }
            },
        );

        out.sum_rows(split);
        Some(())
    }
}

impl Side {
    #[inline(always)]
    fn terms(&self, mistakes: &[f64]) -> impl Iterator<Item = f64> {
        let rows = izip!(&self.if_right, &self.for_mistake, mistakes);
        rows.map(|(if_right, more, mistake)| if_right + more * mistake)
    }
}
