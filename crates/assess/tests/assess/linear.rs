//! The quick linear fits, held to the learners of a study and to the conditions of a minimum.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use stabilab_assess::{BuiltIn, Features, Predictions, Task};
use stabilab_sampler::{Purpose, Row, stream};

use crate::task;

/// Columns that go together, in units of their own. The labels follow the first.
fn table(rows: usize, width: usize, classes: usize, seed: u64) -> (Task, Vec<f64>) {
    let stream = &mut stream(seed, Purpose::Sample, rows, width as u64);
    let mut values = Vec::new();
    let mut labels = Vec::new();
    for _ in 0..rows {
        let shared: f64 = stream.random();
        let cell =
            |column: usize| (shared + 0.3 * stream.random::<f64>()) * [1.0, 30.0][column % 2];
        values.extend((0..width).map(cell));

        let signal = 0.8 * shared + 0.2 * stream.random::<f64>();
        labels.push(if classes == 0 { signal } else { (signal * classes as f64).floor() });
    }
    (task(labels, classes), values)
}

fn numbers(of: Predictions) -> Vec<f64> {
    of.probabilities.or(of.scores).unwrap_or(of.decisions)
}

#[test]
fn they_equal_their_plain_twins_on_long_and_wide_tables() {
    let shapes = [(40, 1), (1500, 6), (60, 35), (40, 150), (300, 400)];
    let learners = [
        ("ridge", 0, 1e-8),
        ("ridge", 2, 1e-8),
        ("ridge", 3, 0.0),
        ("bagged-ridge", 0, 1e-8),
        ("ridge:lambda=1e-12", 0, 1e-6),
        ("logistic", 2, 1e-4),
        ("logistic:lambda=0.1", 2, 1e-4),
        ("bagged-logistic", 2, 1e-4),
    ];
    for ((rows, width), (name, classes, allowed), standardises) in
        iproduct!(shapes, learners, [true, false])
    {
        let (task, mut values) = table(rows, width, classes, 0);
        values[3] = f64::NAN;
        let features = Features::new(values, rows, standardises);
        let model = BuiltIn::named(name, &task, &features).unwrap();
        let fitted = (0..rows).rev().filter(|row| row % 4 != 1).map(Row::new).collect_vec();

        let quick = numbers(model.fit(&fitted, 1).unwrap());
        let plain = numbers(model.fit_plainly(&fitted, 1).unwrap());
        let most = quick.iter().zip(&plain).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        assert!(most <= allowed, "{name} on {rows} × {width}, {standardises}: {most}");
    }
}

/// At the minimum, each class's weights are −Σ (p − y)·x/(2λn). So its score at a row is that sum
/// with the inner products of x and the row, and the probabilities can be found again from themselves.
#[test]
fn many_classes_get_the_probabilities_that_minimise_the_objective() {
    const LAMBDA: f64 = 0.01;
    for ((rows, width), classes) in iproduct!([(200, 4), (60, 25), (30, 90)], [3, 6]) {
        let (task, values) = table(rows, width, classes, 1);
        let values = values.iter().map(|value| value / 30.0).collect_vec();
        let features = Features::new(values.clone(), rows, false);
        let model = BuiltIn::named(&format!("logistic:lambda={LAMBDA}"), &task, &features).unwrap();
        let chances = numbers(model.fit(&(0..rows).map(Row::new).collect_vec(), 0).unwrap());

        let x = |row: usize| &values[row * width..][..width];
        let inner =
            |a: usize, b: usize| 1.0 + x(a).iter().zip(x(b)).map(|(a, b)| a * b).sum::<f64>();
        let residual = |row: usize, class| {
            chances[row * classes + class] - f64::from(task.labels[row] == class as f64)
        };
        for row in 0..rows {
            let score = |class| {
                let sum: f64 =
                    (0..rows).map(|other| residual(other, class) * inner(row, other)).sum();
                -sum / (2.0 * LAMBDA * rows as f64)
            };
            let powers = (0..classes).map(|class| score(class).exp()).collect_vec();
            for (class, power) in powers.iter().enumerate() {
                let again = power / powers.iter().sum::<f64>();
                assert!((again - chances[row * classes + class]).abs() < 2e-3, "{rows} × {width}");
            }
        }
    }
}
