//! The result files: a pure function of what the folder stores.

use itertools::Itertools;
use stabilab_bounds::{Direction, Judgement};
use stabilab_estimator::{Evidence, Grounds};
use stabilab_store::{Output, Progress, RunFolder};
use stabilab_study::{Error, Selection, csv_number, error_per_verdict};

use crate::cell_table::CellTable;
use crate::extras::Extras;
use crate::{
    CellFindings, Findings, csv_text, free_constants, optional, rates, reconcile_outlooks, slack,
};

const SUMMARY: &[&str] = &[
    "quantity",
    "estimate",
    "std_error",
    "ci_low",
    "ci_high",
    "lower",
    "upper",
    "basis",
    "trials",
    "partial",
    "evidence",
];
const CLAIMS: &[&str] = &[
    "claim",
    "form",
    "verdict",
    "guarantee",
    "measured",
    "bound_low",
    "bound_high",
    "ratio",
    "violations",
    "trials",
    "note",
    "guarantee_from_m",
    "least_c",
    "least_c_low",
    "least_c_high",
    "partial",
    "evidence",
    "risk_bound",
    "informative",
    "informative_share",
    "informative_share_low",
    "informative_share_high",
    "greatest_c",
    "greatest_c_low",
    "greatest_c_high",
];
const WITNESSES: &[&str] =
    &["witness", "quantity", "value", "trial", "position", "replacement", "sample"];

/// Writes every CSV file of the folder from its stored trials, one cell in memory at a time.
pub fn write_results(folder: &mut RunFolder) -> Result<Findings, Error> {
    let (study, plan) = folder.stored_study()?;
    let selections: Vec<Selection> = plan.cells.iter().map(|cell| study.selection(cell)).collect();
    let alpha = error_per_verdict(&selections);
    let main_layouts =
        selections.iter().flat_map(|selection| &selection.layouts[..selection.main_passes]);
    let measured =
        main_layouts.flat_map(|layout| &layout.columns).map(|column| column.name.as_str());
    let trial_columns: Vec<&str> =
        ["trial", "status", "weight"].into_iter().chain(measured).unique().collect();

    let swept = study.swept_keys();
    let create =
        |output, columns: &[&str]| CellTable::create(folder.path(), output, &swept, columns);
    let (mut summary, mut claims) =
        (create(Output::SUMMARY, SUMMARY)?, create(Output::CLAIMS, CLAIMS)?);
    let (mut trials, mut witnesses) =
        (create(Output::TRIALS, &trial_columns)?, create(Output::WITNESSES, WITNESSES)?);
    let mut extras = Extras { folder: folder.path(), swept: &swept, tables: Default::default() };
    let mut cells = Vec::new();
    for (cell, selection) in plan.cells.iter().zip(&selections) {
        let (evidence, provenance) = folder.reported_cell(&study, cell).evidence(selection)?;
        let outlook = &plan.outlooks[cell.line];
        let mut found = CellFindings::new(cell, selection, &evidence, provenance, alpha, outlook);
        found.is_on_own_table = !found.is_enumerated && plan.draws_from_own_table(cell);
        write_summary(summary.of(cell), &found)?;
        write_witnesses(witnesses.of(cell), &found)?;
        write_trials(trials.of(cell), &trial_columns[3..], &evidence)?;
        extras.add(cell, selection, &evidence)?;
        cells.push(found);
    }
    reconcile_outlooks(&mut cells);
    cells.iter().try_for_each(|cell| write_claims(claims.of(&cell.plan), cell))?;
    write_cells(folder, &swept, &cells)?;
    [summary, claims, trials, witnesses].into_iter().try_for_each(CellTable::commit)?;
    extras.commit()?;

    drop(selections);
    let findings = Findings { study, swept_keys: swept, data: plan.data, cells };
    folder.manifest.status =
        if findings.is_complete() { Progress::Complete } else { Progress::Partial };
    folder.save_manifest()?;
    let over_lines = [
        (Output::RATES, Some(rates::table(&findings))),
        (Output::SLACK, slack::table(&findings)),
        (Output::FREE_CONSTANTS, free_constants::table(&findings)),
    ];
    for (output, table) in over_lines {
        match table.filter(|_| !folder.manifest.is_one_shard()) {
            Some(table) => table.write(folder.path(), output)?,
            None => output.remove(folder.path())?,
        }
    }
    Ok(findings)
}

/// The spelling that both pandas and R read as a logical value.
fn logical(value: bool) -> String {
    if value { "TRUE" } else { "FALSE" }.to_owned()
}

fn evidence(grounds: Option<Grounds>) -> String {
    grounds.map_or("", Grounds::name).to_owned()
}

fn write_summary(table: &mut CellTable, cell: &CellFindings) -> Result<(), Error> {
    cell.estimates.iter().try_for_each(|row| {
        let (ci_low, ci_high) = row.interval.unzip();
        let numbers =
            [row.estimate, row.std_error, ci_low, ci_high, row.estimate, row.upper].map(optional);
        let trailing = [
            row.basis.name().to_owned(),
            row.trials.to_string(),
            logical(!cell.complete),
            evidence(row.grounds),
        ];
        table.row([row.quantity.name.to_owned()].into_iter().chain(numbers).chain(trailing))
    })
}

fn write_claims(table: &mut CellTable, cell: &CellFindings) -> Result<(), Error> {
    cell.judgements.iter().try_for_each(|row| {
        let words = [&row.claim, row.form.name(), row.verdict.name(), row.guarantee.name()]
            .map(str::to_owned);
        let (low, high) = row.bound.map(|bound| (bound.low, bound.high)).unzip();
        let numbers = [
            row.measured,
            low,
            high,
            row.ratio(),
            row.violations.map(|count| count as f64),
            Some(row.trials as f64),
        ];
        let risk = cell.risk_bound(row);
        let share = risk.map(|risk| risk.informative_share);
        let fields = words
            .into_iter()
            .chain(numbers.map(optional))
            .chain([row.note(), optional(row.guarantee_from_m)]);
        table.row(
            fields
                .chain(needed_constant(row, Direction::Least))
                .chain([logical(!cell.complete), evidence(row.grounds)])
                .chain([
                    optional(risk.map(|risk| risk.typical)),
                    risk.map_or(String::new(), |risk| logical(risk.is_informative())),
                    optional(share.map(|share| share.value)),
                    optional(share.map(|share| share.low)),
                    optional(share.map(|share| share.high)),
                ])
                .chain(needed_constant(row, Direction::Greatest)),
        )
    })
}

/// The constant that the row needs and its limits, if it is fitted in this direction.
fn needed_constant(row: &Judgement, direction: Direction) -> [String; 3] {
    let found = row.needed_constant.filter(|found| found.direction == direction);
    let limits = found.map(|found| found.limits());
    [found.and_then(|found| found.estimate), limits.map(|of| of.low), limits.map(|of| of.high)]
        .map(|value| optional(value.filter(|value| value.is_finite())))
}

fn write_witnesses(table: &mut CellTable, cell: &CellFindings) -> Result<(), Error> {
    cell.witnesses.iter().try_for_each(|witness| {
        let (position, replacement) = witness.swap.unzip();
        let indices = [witness.trial, position, replacement]
            .map(|index| optional(index.map(|index| index as f64)));
        let leading =
            [cell.plan.witness_id(witness), witness.quantity.clone(), csv_number(witness.value)];
        table.row(leading.into_iter().chain(indices).chain([witness.sample.iter().join(" ")]))
    })
}

fn write_trials(table: &mut CellTable, names: &[&str], evidence: &Evidence) -> Result<(), Error> {
    let columns: Vec<Option<&[f64]>> =
        names.iter().map(|name| evidence.series(name, None).map(|series| series.lower)).collect();
    let finished = evidence.finished_trials();
    for &trial in &finished {
        let weight = evidence
            .design
            .weights()
            .map_or(1.0 / finished.len() as f64, |probabilities| probabilities[trial]);
        let leading =
            [trial.to_string(), evidence.status(trial).name().to_owned(), csv_number(weight)];
        table.row(
            leading
                .into_iter()
                .chain(columns.iter().map(|column| optional(column.map(|values| values[trial])))),
        )?;
    }
    Ok(())
}

/// Each cell's counts, constants and settings. A swept setting's value is under `KEY.value`.
fn write_cells(folder: &RunFolder, swept: &[String], cells: &[CellFindings]) -> Result<(), Error> {
    let fields = |cell: &CellFindings| -> Vec<(String, String)> {
        let counts = [
            ("trials", cell.planned),
            ("done", cell.done),
            ("empty_set", cell.empty),
            ("no_convergence", cell.unconverged),
        ];
        let numbers = counts
            .into_iter()
            .map(|(name, count)| (name, count as f64))
            .chain(cell.plan.constants.iter());
        let numbers = numbers.chain(cell.plan.settings.iter().filter(|(name, _)| *name == "delta"));
        let settings = cell
            .plan
            .resolved
            .iter()
            .map(|(key, value)| (key.as_str(), csv_text(&value.to_string())));
        let all = [("partial", logical(!cell.complete))]
            .into_iter()
            .chain(numbers.map(|(name, value)| (name, csv_number(value))));
        all.chain(settings)
            .filter(|(name, _)| *name != "m")
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    };
    // These stand in every file, empty where nothing is proved.
    let always = ["mu", "beta_proved", "diameter_proved", "chi_proved"].map(str::to_owned);
    let names: Vec<String> =
        cells.iter().flat_map(fields).map(|(name, _)| name).chain(always).unique().collect();
    let mut table = CellTable::create(folder.path(), Output::CELLS, swept, &names)?;
    for cell in cells {
        let fields = fields(cell);
        let value = |name: &String| {
            fields.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
        };
        table.of(&cell.plan).row(names.iter().map(value))?;
    }
    table.commit()
}
