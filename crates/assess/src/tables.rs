//! The CSV files of an assessment.

use itertools::Itertools;
use stabilab_findings::{CsvTable, csv_row};
use stabilab_store::Output;

use crate::{Assessment, DELTA, Model, Score, Task};

type Content = fn(&Assessment) -> CsvTable;

/// Each file, and what makes its content.
pub const TABLES: [(Output<'_>, Content); 5] = [
    (Output::new("metrics.csv", "model,n_train,metric,estimate,"), metrics),
    (Output::new("comparisons.csv", "model,against,n_train,metric,"), comparisons),
    (Output::new("certificates.csv", "model,metric,n_train,n_test,"), certificates),
    (Output::new("rows.csv", "row,model,label,prediction,"), rows),
    (Output::new("changes.csv", "model,metric,n_from,n_to,"), changes),
];

csv_row! {
    struct MetricRow {
        model: String,
        n_train: usize,
        metric: &'static str,
        estimate: f64,
        ci_low: f64,
        ci_high: f64,
        train: Option<f64>,
    }
}

fn metrics(assessment: &Assessment) -> CsvTable {
    CsvTable::of(assessment.models.iter().flat_map(|model| {
        model.scores.iter().map(|score| MetricRow {
            model: model.name.clone(),
            n_train: score.n_train,
            metric: score.metric.name(),
            estimate: score.estimate.value,
            ci_low: score.estimate.low,
            ci_high: score.estimate.high,
            train: score.train,
        })
    }))
}

csv_row! {
    struct ComparisonRow {
        model: String,
        against: String,
        n_train: usize,
        metric: &'static str,
        difference: f64,
        ci_low: f64,
        ci_high: f64,
    }
}

fn comparisons(Assessment { task, models, .. }: &Assessment) -> CsvTable {
    let pairs = models.iter().tuple_combinations();
    CsvTable::of(pairs.flat_map(|(model, against)| {
        model.scores.iter().filter_map(move |score| comparison(task, model, score, against))
    }))
}

/// `None` if the other model lacks this score.
fn comparison(task: &Task, model: &Model, score: &Score, against: &Model) -> Option<ComparisonRow> {
    let other = against.curve(score.metric).find(|other| other.size == score.size)?;
    let difference = score.less(other, task);
    Some(ComparisonRow {
        model: model.name.clone(),
        against: against.name.clone(),
        n_train: score.n_train,
        metric: score.metric.name(),
        difference: difference.value,
        ci_low: difference.low,
        ci_high: difference.high,
    })
}

csv_row! {
    struct CertificateRow {
        model: String,
        metric: &'static str,
        n_train: usize,
        n_test: usize,
        observed: f64,
        bound: f64,
        delta: f64,
        joint_delta: f64,
        cap: Option<f64>,
        of_constant: f64,
    }
}

fn certificates(assessment: &Assessment) -> CsvTable {
    CsvTable::of(assessment.models.iter().flat_map(|model| {
        model.certificates.iter().map(|certificate| CertificateRow {
            model: model.name.clone(),
            metric: certificate.certified.name(),
            n_train: certificate.fitted.len(),
            n_test: certificate.n_test,
            observed: certificate.observed,
            bound: certificate.bound,
            delta: certificate.delta,
            joint_delta: DELTA,
            cap: certificate.certified.cap(),
            of_constant: certificate.of_constant,
        })
    }))
}

csv_row! {
    struct StabilityRow {
        row: String,
        model: String,
        label: String,
        prediction: f64,
        low: f64,
        high: f64,
        instability: f64,
        seed_noise: f64,
        flip_rate: Option<f64>,
        influence: f64,
        influence_error: f64,
        mape: f64,
        in_certified_fit: bool,
    }
}

fn rows(Assessment { task, models, .. }: &Assessment) -> CsvTable {
    CsvTable::of(models.iter().flat_map(|model| stability_rows(task, model)))
}

fn stability_rows(task: &Task, model: &Model) -> impl Iterator<Item = StabilityRow> {
    let mut is_fitted = vec![false; task.labels.len()];
    for row in model.certificates.iter().flat_map(|certificate| &certificate.fitted) {
        is_fitted[row.index()] = true;
    }

    let rows = model.stability.iter().flat_map(|stability| &stability.rows);
    rows.enumerate().map(move |(index, found)| StabilityRow {
        row: task.row_names[index].clone(),
        model: model.name.clone(),
        label: task.label_texts[index].clone(),
        prediction: found.prediction,
        low: found.range[0],
        high: found.range[1],
        instability: found.instability,
        seed_noise: found.seed_noise,
        flip_rate: found.flip_rate,
        influence: found.influence,
        influence_error: found.influence_error,
        mape: found.mape,
        in_certified_fit: is_fitted[index],
    })
}

csv_row! {
    struct ChangeRow {
        model: String,
        metric: &'static str,
        n_from: Option<usize>,
        n_to: Option<usize>,
        difference: f64,
        ci_low: f64,
        ci_high: f64,
    }
}

fn changes(assessment: &Assessment) -> CsvTable {
    CsvTable::of(assessment.models.iter().flat_map(|model| {
        model.changes.iter().map(|&(metric, change)| ChangeRow {
            model: model.name.clone(),
            metric: metric.name(),
            n_from: model.half_score(metric).map(|score| score.n_train),
            n_to: model.final_score(metric).map(|score| score.n_train),
            difference: change.value,
            ci_low: change.low,
            ci_high: change.high,
        })
    }))
}
