//! A fit by ridge or logistic regression, which needs no population.

use std::cell::RefCell;

use itertools::{Itertools, izip};
use stabilab_learner::{Design, FitError, Objective, to_probabilities};
use stabilab_linalg::{Matrix, product};
use stabilab_sampler::Row;

use super::refit::{ROWS_AT_ONCE, Refit, in_order, runs_of};

thread_local! {
    /// Kept from fit to fit, since fresh memory costs as much as filling it.
    static DESIGN: RefCell<Design> = RefCell::default();
}

pub(super) fn values(refit: &Refit<'_>, objective: Objective) -> Result<Vec<f64>, FitError> {
    let outputs = refit.task.chances_of_row();
    let centres = (0..outputs).map(|output| match objective {
        Objective::Ridge { .. } => refit.centre(output),
        Objective::Logistic { .. } => 0.0,
    });
    let centres = centres.collect_vec();

    let samples = (0..refit.samples.count()).map(|sample| refit.samples.get(sample));
    let weights = samples.map(|sample| weights(refit, objective, sample, &centres));
    let weights: Vec<Matrix> = weights.try_collect()?;

    let rows = refit.task.labels.len();
    let mut totals = vec![0.0; rows * outputs];
    let mut features = Matrix::default();
    let mut scores = Matrix::default();
    for (rows, totals) in izip!(runs_of(rows), totals.chunks_mut(ROWS_AT_ONCE * outputs)) {
        refit.features.copy(rows, &mut features);
        for own in &weights {
            product(own, &features, &mut scores);
            if let Objective::Logistic { .. } = objective {
                to_probabilities(&mut scores);
            }
            for output in 0..outputs {
                let totals = totals[output..].iter_mut().step_by(outputs);
                izip!(totals, scores.row(output)).for_each(|(total, score)| *total += score);
            }
        }
    }

    let count = weights.len() as f64;
    for (output, centre) in centres.iter().enumerate() {
        let totals = totals[output..].iter_mut().step_by(outputs);
        totals.for_each(|total| *total = centre + *total / count);
    }
    Ok(totals)
}

/// A row for each output.
fn weights(
    refit: &Refit<'_>,
    objective: Objective,
    sample: &[Row],
    centres: &[f64],
) -> Result<Matrix, FitError> {
    // The order of the rows changes no solution, and their own is the quickest to gather.
    let rows = in_order(sample, refit.task.labels.len());
    let width = refit.features.varying() + 1;

    DESIGN.with_borrow_mut(|design| {
        design.load(rows.len(), width, |points, part| refit.features.gather(&rows[points], part));
        match objective {
            Objective::Ridge { lambda } => {
                let targets = centres.iter().enumerate().map(|(output, centre)| {
                    rows.iter().map(|&row| refit.target(output, row) - centre).collect_vec()
                });
                design.ridge(&targets.collect_vec(), lambda)
            }
            Objective::Logistic { lambda } => {
                let labels = rows.iter().map(|&row| refit.task.label(row)).collect_vec();
                design.logistic(&labels, refit.task.classes.len(), lambda)
            }
        }
    })
}
