//! The CSV files of an assessment.

use std::io;

use itertools::Itertools;
use stabilab_findings::{CsvRow, csv_bytes, csv_row};
use stabilab_store::Output;

use crate::prediction_table::predictions;
use crate::{Assessment, Certificate, Certification, DELTA, Model, Score, Task};

type Content = io::Result<Vec<u8>>;
type Writer = fn(&Assessment) -> Content;

/// The file of an assessment that a certification writes too.
pub const CERTIFICATES: Output<'_> =
    Output::new("certificates.csv", "model,metric,n_train,n_test,");
/// The file that an assessment of an earlier release lacks.
pub const PREDICTIONS: Output<'_> = Output::new("predictions.csv", "row,model,repeat,label,");

/// Each file, and what makes its content.
pub const TABLES: [(Output<'_>, Writer); 6] = [
    (Output::new("metrics.csv", "model,n_train,metric,estimate,"), metrics),
    (Output::new("comparisons.csv", "model,against,n_train,metric,"), comparisons),
    (CERTIFICATES, certificates),
    (Output::new("rows.csv", "row,model,label,prediction,"), rows),
    (Output::new("changes.csv", "model,metric,n_from,n_to,"), changes),
    (PREDICTIONS, predictions),
];

fn content<R: CsvRow>(rows: impl Iterator<Item = R>) -> Content {
    csv_bytes(R::COLUMNS, rows.map(|row| row.fields()))
}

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

fn metrics(assessment: &Assessment) -> Content {
    content(assessment.models.iter().flat_map(|model| {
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

fn comparisons(Assessment { task, models, .. }: &Assessment) -> Content {
    let pairs = models.iter().tuple_combinations();
    content(pairs.flat_map(|(model, against)| {
        let scores = model.scores.iter().filter(|score| score.metric.ranks());
        scores.filter_map(move |score| comparison(task, model, score, against))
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
        n_train: Option<usize>,
        n_test: usize,
        observed: f64,
        bound: f64,
        delta: f64,
        joint_delta: f64,
        cap: Option<f64>,
        of_constant: f64,
        class: Option<String>,
        threshold: Option<f64>,
    }
}

impl CertificateRow {
    fn new(task: &Task, model: &str, n_train: Option<usize>, of: &Certificate) -> Self {
        Self {
            model: model.to_owned(),
            metric: of.certified.name(task),
            n_train,
            n_test: of.n_test,
            observed: of.observed,
            bound: of.bound,
            delta: of.delta,
            joint_delta: DELTA,
            cap: of.certified.cap(),
            of_constant: of.of_constant,
            class: of.certified.class().map(|class| task.classes[class].clone()),
            threshold: task.threshold,
        }
    }
}

fn certificates(Assessment { task, models, .. }: &Assessment) -> Content {
    content(models.iter().flat_map(|model| {
        let n_train = Some(model.certified_rows.len());
        model.certificates.iter().map(move |of| CertificateRow::new(task, &model.name, n_train, of))
    }))
}

impl Certification {
    /// The content of [`CERTIFICATES`].
    pub fn table(&self) -> Content {
        let row = |of| CertificateRow::new(&self.task, &self.model, None, of);
        content(self.certificates.iter().map(row))
    }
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
        influence_rank: usize,
    }
}

fn rows(Assessment { task, models, .. }: &Assessment) -> Content {
    content(models.iter().flat_map(|model| stability_rows(task, model)))
}

fn stability_rows(task: &Task, model: &Model) -> impl Iterator<Item = StabilityRow> {
    let mut is_fitted = vec![false; task.labels.len()];
    model.certified_rows.iter().for_each(|row| is_fitted[row.index()] = true);
    let mut ranks = vec![0; task.labels.len()];
    for list in model.stability.iter().flat_map(|stability| stability.by_influence(task)) {
        list.into_iter().zip(1..).for_each(|(row, rank)| ranks[row] = rank);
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
        influence_rank: ranks[index],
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

fn changes(assessment: &Assessment) -> Content {
    content(assessment.models.iter().flat_map(|model| {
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
