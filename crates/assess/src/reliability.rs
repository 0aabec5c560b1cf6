//! Calibration curves: how often the positive class came, against the probability that it was given.

use itertools::Itertools;

use crate::schedule::Stage;
use crate::{Schedule, Task};

/// There is a bin for every so many rows, within these limits.
const ROWS_IN_BIN: usize = 40;
const FEWEST_BINS: usize = 3;
const MOST_BINS: usize = 10;
/// So many refits get a curve.
const DRAWN_REFITS: usize = 30;

/// Some unseen rows with about the same prediction.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share of them that are positive.
    pub observed: f64,
}

/// The curves of one model, all on the same bins. An empty bin has no point.
#[derive(Clone, Debug)]
pub struct Reliability {
    /// That of all folds together.
    pub tenfold: Vec<Bin>,
    /// Those of single fits on halves, no two of one halving.
    pub refits: Vec<Vec<Bin>>,
}

impl Reliability {
    /// `None` unless the model gives the probability of one of two classes.
    pub(crate) fn new(
        task: &Task,
        schedule: &Schedule,
        folds: &Stage<'_>,
        halves: &Stage<'_>,
    ) -> Option<Self> {
        task.positive()?;
        let of_folds = unseen(task, schedule, folds)?;
        let edges = edges(of_folds.iter().map(|row| row.chance).collect(), task.labels.len());

        let refits = halves.chunks(1).step_by(2).take(DRAWN_REFITS);
        let refits = refits.map(|half| Some(curve(&unseen(task, schedule, half)?, &edges)));
        Some(Self { tenfold: curve(&of_folds, &edges), refits: refits.collect::<Option<_>>()? })
    }
}

struct Unseen {
    chance: f64,
    label: f64,
    weight: f64,
}

fn unseen(task: &Task, schedule: &Schedule, fits: &Stage<'_>) -> Option<Vec<Unseen>> {
    let mut all = Vec::new();
    for (fit, predictions) in fits {
        let chances = predictions.probabilities.as_ref()?;
        all.extend(schedule.unseen_rows(fit).into_iter().map(|row| Unseen {
            chance: chances[row.index()],
            label: task.label(row),
            weight: task.weight(row),
        }));
    }
    Some(all)
}

/// The upper end of each bin but the last, so that they hold equally many of these `chances`.
fn edges(mut chances: Vec<f64>, rows: usize) -> Vec<f64> {
    let bins = (rows / ROWS_IN_BIN).clamp(FEWEST_BINS, MOST_BINS);
    chances.sort_unstable_by(f64::total_cmp);
    (1..bins).map(|bin| chances[bin * chances.len() / bins - 1]).collect_vec()
}

fn curve(rows: &[Unseen], edges: &[f64]) -> Vec<Bin> {
    let mut sums = vec![[0.0; 3]; edges.len() + 1];
    for &Unseen { chance, label, weight } in rows {
        let [weights, chances, labels] = &mut sums[edges.partition_point(|&edge| edge < chance)];
        *weights += weight;
        *chances += weight * chance;
        *labels += weight * label;
    }

    let filled = sums.into_iter().filter(|[weights, ..]| *weights > 0.0);
    filled
        .map(|[all, chances, labels]| Bin { predicted: chances / all, observed: labels / all })
        .collect()
}
