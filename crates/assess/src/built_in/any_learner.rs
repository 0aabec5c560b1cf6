//! A fit by any learner of a study. Each of many classes is taken against the rest.

use ndarray::Array1;
use stabilab_learner::{FitError, Fits, Scratch, predict};
use stabilab_linalg::{Matrix, OVERHANG, add_scaled};
use stabilab_sampler::{Batch, Population, in_rows};

use super::refit::{Refit, runs_of};

/// A learner clips its predictions to [−1, 1]. A linear one gets labels that are so much smaller
/// that it never does; a power of two changes no digit.
const HEADROOM: f64 = (1u128 << 64) as f64;

pub(super) fn values(refit: &Refit<'_>) -> Result<Vec<f64>, FitError> {
    let task = refit.task;
    let outputs = task.chances_of_row();
    let mut population = unlabelled(refit)?;
    let mut scratch = Scratch::default();
    let mut each = Matrix::default();
    let mut values = vec![0.0; task.labels.len() * outputs];

    for output in 0..outputs {
        let centre = refit.centre(output);
        let distance = |row| refit.target(output, row) - centre;
        let distances = refit.fitted.iter().map(|&row| distance(row).abs());
        let farthest = distances.fold(f64::MIN_POSITIVE, f64::max);
        let reach = if refit.is_linear { farthest * HEADROOM } else { farthest };

        let mut labels = vec![0.0; task.labels.len()];
        refit.fitted.iter().for_each(|&row| labels[row.index()] = distance(row) / reach);
        population.relabel(labels);

        let batch = Batch::Listed(&refit.samples);
        let fits = Fits::new(&population, batch, population.points(), &refit.seeds);
        predict(&*refit.learner, &fits, &mut each, &mut scratch)?;

        let mut totals = vec![0.0; task.labels.len()];
        (0..each.rows()).for_each(|sample| add_scaled(&mut totals, 1.0, each.row(sample)));
        for (value, total) in values[output..].iter_mut().step_by(outputs).zip(totals) {
            *value = centre + reach * (total / each.rows() as f64);
        }
    }

    if task.has_many_classes() && !refit.is_linear {
        values.chunks_mut(outputs).for_each(normalise);
    }
    Ok(values)
}

/// Every row as the fit sees it, with the label 0.
fn unlabelled(refit: &Refit<'_>) -> Result<Population, FitError> {
    let rows = refit.task.labels.len();
    let width = refit.features.varying() + 1;
    let mut features = Vec::with_capacity(rows * width + OVERHANG);
    let mut part = Matrix::default();
    for run in runs_of(rows) {
        refit.features.copy(run, &mut part);
        for point in 0..part.columns() {
            features.extend((0..width).map(|feature| part[(feature, point)]));
        }
    }

    Population::new(in_rows(features, width), Array1::zeros(rows), None)
        .map_err(|error| FitError::saying(error.to_string()))
}

/// Makes the classes' probabilities add up to 1. If each fit has ruled its class out, they are equal.
fn normalise(chances: &mut [f64]) {
    let total: f64 = chances.iter().sum();
    let equal = 1.0 / chances.len() as f64;
    chances.iter_mut().for_each(|own| *own = if total > 0.0 { *own / total } else { equal });
}
