//! `predictions.csv`, which has a line for every model, repeat and row.

use std::io;

use itertools::Itertools;
use stabilab_findings::{csv_text, optional};
use stabilab_sampler::Row;

use crate::{Assessment, Predictions, Task};

const COLUMNS: [&str; 7] = ["row", "model", "repeat", "label", "prediction", "fold", "group"];

/// The file's texts, each made once.
struct Texts {
    rows: Vec<String>,
    labels: Vec<String>,
    classes: Vec<String>,
    /// "1", "2" and so on, for repeats, folds and groups.
    numbers: Vec<String>,
}

pub(crate) fn predictions(assessment: &Assessment) -> io::Result<Vec<u8>> {
    let Assessment { task, schedule, .. } = assessment;
    let guarded = |texts: &[String]| texts.iter().map(|text| csv_text(text)).collect_vec();
    let texts = Texts {
        rows: guarded(&task.row_names),
        labels: guarded(&task.label_texts),
        classes: guarded(&task.classes),
        numbers: (1..=task.labels.len()).map(|number| number.to_string()).collect(),
    };
    let scored = schedule.are_scored().into_iter().positions(|is_scored| is_scored).collect_vec();

    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(COLUMNS.map(str::to_owned).into_iter().chain(further_columns(task)))?;
    for model in assessment.assessed() {
        let name = csv_text(&model.name);
        for ((repeat, of), &row) in model.tenfold.iter().enumerate().cartesian_product(&scored) {
            let prediction = if task.has_many_classes() {
                texts.classes[of.decision(row) as usize].clone()
            } else {
                optional(Some(of.value(task, row)))
            };
            let fold = usize::from(schedule.blocks_in(repeat)[row]);
            let [repeat, fold, group] =
                [repeat, fold, task.groups.of(Row::new(row))].map(|place| &texts.numbers[place]);

            let fields =
                [&texts.rows[row], &name, repeat, &texts.labels[row], &prediction, fold, group];
            fields.into_iter().try_for_each(|field| writer.write_field(field))?;
            writer.write_record(further_fields(task, &texts, of, row))?;
        }
    }
    writer.into_inner().map_err(|error| error.into_error())
}

fn further_columns(task: &Task) -> Vec<String> {
    match task.classes.len() {
        0 => Vec::new(),
        2 => vec!["decision".to_owned(), "score".to_owned()],
        _ => task.classes.iter().map(|class| format!("probability_{class}")).collect(),
    }
}

fn further_fields(task: &Task, texts: &Texts, of: &Predictions, row: usize) -> Vec<String> {
    let chance = |class: usize| optional(of.chances(task, row).map(|all| all[class]));
    match task.classes.len() {
        2 => {
            let decision = texts.classes[of.decision(row) as usize].clone();
            vec![decision, optional(of.scores.as_ref().map(|scores| scores[row]))]
        }
        classes => (0..classes).map(chance).collect(),
    }
}
