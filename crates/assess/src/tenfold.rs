//! What cross-validation predicts for each row.

use crate::schedule::Stage;
use crate::{Predictions, Schedule, Task};

/// For each repeat, every row's predictions by the fit that left it out. Those of a row that no fit
/// is scored on have no meaning.
pub(crate) fn out_of_fold(task: &Task, schedule: &Schedule, folds: &Stage<'_>) -> Vec<Predictions> {
    let all_have = |has: fn(&Predictions) -> bool| folds.iter().all(|(_, of)| has(of));
    let rows = task.labels.len();
    let width = task.chances_of_row();
    let empty = Predictions {
        decisions: vec![0.0; rows],
        probabilities: all_have(|of| of.probabilities.is_some()).then(|| vec![0.0; rows * width]),
        scores: all_have(|of| of.scores.is_some()).then(|| vec![0.0; rows]),
    };

    let repeats = folds.iter().map(|(fit, _)| fit.repeat + 1).max().unwrap_or(0);
    let mut all = vec![empty; repeats];
    for (fit, own) in folds {
        let Predictions { decisions, probabilities, scores } = &mut all[fit.repeat];
        for row in schedule.unseen_rows(fit).into_iter().map(|row| row.index()) {
            decisions[row] = own.decisions[row];
            if let Some((chances, own)) = probabilities.as_mut().zip(own.chances(task, row)) {
                chances[row * width..][..width].copy_from_slice(own);
            }
            if let Some((scores, own)) = scores.as_mut().zip(own.scores.as_ref()) {
                scores[row] = own[row];
            }
        }
    }
    all
}
