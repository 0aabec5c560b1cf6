//! `data`.

use std::io::Write;
use std::path::PathBuf;

use stabilab_findings::csv_text;
use stabilab_sampler::Population;
use stabilab_study::{Error, csv_number, read_table_file};
use stabilab_table::Table;

use super::table_keys::TableKeys;
use crate::terminal::{self, Grid, significant};

#[derive(Debug, clap::Args)]
pub(crate) struct Data {
    /// A table
    file: PathBuf,
    /// The column of labels: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// Print one JSON object
    #[arg(long, conflicts_with = "dump")]
    json: bool,
    /// Print the population as plain CSV
    #[arg(long)]
    dump: bool,
    #[command(flatten)]
    keys: TableKeys,
}

pub(super) fn data(arguments: &Data, typed: &str) -> Result<(), Error> {
    let options = arguments.keys.options(&arguments.target, typed)?;
    let table = read_table_file(&arguments.file, &options)?;
    terminal::tell_of(&table.report);
    if arguments.dump {
        return terminal::written(dump(&table, std::io::stdout().lock()));
    }
    terminal::print(&if arguments.json { json(&table) } else { describe(&table) })
}

fn positive_share(population: &Population) -> f64 {
    population
        .labels()
        .iter()
        .zip(population.weights())
        .map(|(&label, weight)| f64::from(label > 0.0) * weight)
        .sum()
}

fn json(Table { population, report }: &Table) -> String {
    let mut object = serde_json::json!(report);
    object["dimension"] = population.dimension().into();
    object["r"] = population.radius().into();
    object["positive_share"] = positive_share(population).into();
    format!("{object:#}\n")
}

fn describe(Table { population, report }: &Table) -> String {
    let positives = population.labels().iter().filter(|&&label| label > 0.0).count();
    let labels = if population.is_binary() {
        let share = 100.0 * positive_share(population);
        format!(
            "two classes: {positives} rows are +1 ({share:.1} % of the weight) and {} are −1",
            report.rows - positives
        )
    } else {
        let mean: f64 = population
            .labels()
            .iter()
            .zip(population.weights())
            .map(|(label, weight)| label * weight)
            .sum();
        format!(
            "real, in [-1, 1], with mean {}; {positives} of {} are above 0",
            significant(mean),
            report.rows
        )
    };

    let mut facts = Grid::default();
    facts.row(["read as", &report.format]);
    facts.row(["rows", &format!("{} kept, {} dropped", report.rows, report.dropped)]);
    facts.row(["labels", &labels]);
    facts.row([
        "features",
        &format!("{} columns, {} after encoding", report.features.len(), population.dimension()),
    ]);
    facts.row(["r", &format!("{} (the largest norm of a row)", significant(population.radius()))]);
    let mut columns = Grid::default();
    columns.heading(["#", "column", "type", "role", "missing", "note"]);

    for (column, number) in report.columns.iter().zip(1..) {
        columns.row([
            &format!("{number}"),
            &column.name,
            &column.kind,
            &column.role,
            &column.missing.to_string(),
            &column.note,
        ]);
    }

    format!("{facts}\n{columns}")
}

/// The features, the label and, unless they are equal, the weights.
fn dump(Table { population, report }: &Table, out: impl Write) -> std::io::Result<()> {
    let weights = population.weights();
    let weighted = weights.iter().any(|&weight| weight != weights[0]);
    let mut names: Vec<String> =
        report.encoded.iter().chain([&report.target]).map(|name| csv_text(name)).collect();

    names.extend(weighted.then(|| {
        let mut name = "weight".to_owned();
        while names.contains(&name) {
            name.push('_');
        }
        name
    }));

    let mut writer = csv::Writer::from_writer(out);
    let plain = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => std::io::Error::other(format!("{other:?}")),
    };
    writer.write_record(names).map_err(plain)?;

    for row in population.rows() {
        let values = population
            .x(row)
            .iter()
            .copied()
            .chain([population.y(row)])
            .chain(weighted.then_some(weights[row.index()]));
        writer.write_record(values.map(csv_number)).map_err(plain)?;
    }
    writer.flush()
}
