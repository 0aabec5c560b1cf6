//! The CSV files of an assessment.

use itertools::Itertools;
use stabilab_findings::{CsvTable, Ranged, csv_text, optional};
use stabilab_store::Output;
use stabilab_study::csv_number;

use crate::{Assessment, DELTA, RowStability};

type Content = fn(&Assessment) -> CsvTable;

/// Each file, and what makes its content.
pub const TABLES: [(Output<'_>, Content); 5] = [
    (Output::new("metrics.csv", "model,n_train,metric,estimate,"), metrics),
    (Output::new("comparisons.csv", "model,against,n_train,metric,"), comparisons),
    (Output::new("certificates.csv", "model,metric,n_train,n_test,"), certificates),
    (Output::new("rows.csv", "row,model,label,prediction,"), rows),
    (Output::new("changes.csv", "model,metric,n_from,n_to,"), changes),
];

fn header(columns: &str) -> CsvTable {
    CsvTable::new(columns.split(','))
}

fn ends(Ranged { value, low, high }: Ranged) -> [String; 3] {
    [value, low, high].map(csv_number)
}

fn metrics(assessment: &Assessment) -> CsvTable {
    let mut table = header("model,n_train,metric,estimate,ci_low,ci_high,train");
    for model in &assessment.models {
        for score in &model.scores {
            let place =
                [csv_text(&model.name), score.n_train.to_string(), score.metric.name().into()];
            table
                .push(place.into_iter().chain(ends(score.estimate)).chain([optional(score.train)]));
        }
    }
    table
}

fn comparisons(assessment: &Assessment) -> CsvTable {
    let mut table = header("model,against,n_train,metric,difference,ci_low,ci_high");
    for (model, against) in assessment.models.iter().tuple_combinations() {
        for score in &model.scores {
            let Some(other) = against.curve(score.metric).find(|other| other.size == score.size)
            else {
                continue;
            };
            let place = [
                csv_text(&model.name),
                csv_text(&against.name),
                score.n_train.to_string(),
                score.metric.name().into(),
            ];
            table.push(place.into_iter().chain(ends(score.less(other, &assessment.task))));
        }
    }
    table
}

fn certificates(assessment: &Assessment) -> CsvTable {
    let mut table =
        header("model,metric,n_train,n_test,observed,bound,delta,joint_delta,cap,of_constant");
    let all = assessment
        .models
        .iter()
        .flat_map(|model| model.certificates.iter().map(move |of| (model, of)));
    for (model, of) in all {
        let place = [
            csv_text(&model.name),
            of.certified.name().into(),
            of.fitted.len().to_string(),
            of.n_test.to_string(),
        ];
        table.push(
            place
                .into_iter()
                .chain([of.observed, of.bound, of.delta, DELTA].map(csv_number))
                .chain([optional(of.certified.cap()), csv_number(of.of_constant)]),
        );
    }
    table
}

fn rows(Assessment { task, models, .. }: &Assessment) -> CsvTable {
    let mut table = header(
        "row,model,label,prediction,low,high,instability,seed_noise,flip_rate,influence,influence_error,mape,in_certified_fit",
    );
    for model in models {
        let mut is_fitted = vec![false; task.labels.len()];
        model
            .certificates
            .iter()
            .flat_map(|of| &of.fitted)
            .for_each(|row| is_fitted[row.index()] = true);
        for (index, row) in model.stability.iter().flat_map(|of| &of.rows).enumerate() {
            let RowStability { prediction, range: [low, high], instability, seed_noise, .. } = *row;
            let names = [&task.row_names[index], &model.name, &task.label_texts[index]]
                .map(|text| csv_text(text));
            let numbers =
                [prediction, low, high, instability, seed_noise].map(Some).into_iter().chain([
                    row.flip_rate,
                    Some(row.influence),
                    Some(row.influence_error),
                    Some(row.mape),
                ]);
            let is_fitted = if is_fitted[index] { "TRUE" } else { "FALSE" };
            table
                .push(names.into_iter().chain(numbers.map(optional)).chain([is_fitted.to_owned()]));
        }
    }
    table
}

fn changes(assessment: &Assessment) -> CsvTable {
    let mut table = header("model,metric,n_from,n_to,difference,ci_low,ci_high");
    for model in &assessment.models {
        for &(metric, change) in &model.changes {
            let sizes = [model.half_score(metric), model.final_score(metric)].into_iter().flatten();
            let place = [csv_text(&model.name), metric.name().into()];
            table.push(
                place
                    .into_iter()
                    .chain(sizes.map(|score| score.n_train.to_string()))
                    .chain(ends(change)),
            );
        }
    }
    table
}
