//! The result files: a pure function of what the folder stores.

use itertools::Itertools;
use stabilab_estimator::{Evidence, names};
use stabilab_store::{Output, Progress, RunFolder};
use stabilab_study::{Error, Plan, Selection, Study, csv_number, error_per_verdict};

use crate::cell_rows::{ClaimRow, SummaryRow, WitnessRow};
use crate::cell_table::CellTable;
use crate::extras::Extras;
use crate::{
    CellFindings, CsvField, CsvRow, Findings, csv_text, free_constants, optional, ranking_table,
    rates, reconcile_outlooks, slack,
};

/// The columns of `trials.csv` before those that the passes measure.
const TRIAL_COLUMNS: [&str; 3] = ["trial", "status", "weight"];

/// Writes every CSV file of the folder from its stored trials, one cell in memory at a time.
pub fn write_results(folder: &mut RunFolder) -> Result<Findings, Error> {
    let (mut study, plan) = folder.stored_study()?;
    let mut undrawn = Vec::new();
    for request in folder.plots()? {
        if let Err(why) = study.add_plot(&request, &plan.cells) {
            let name = request.name;
            let file = Output::PLOTS.name;
            undrawn.push(format!("The figure `{name}` of {file} is not drawn: {why}."));
        }
    }

    let cells = write_cell_tables(folder, &study, &plan)?;
    let swept_keys = study.swept_keys();
    let findings = Findings { swept_keys, study, data: plan.data, cells, undrawn };

    folder.manifest.status =
        if findings.is_complete() { Progress::Complete } else { Progress::Partial };
    folder.save_manifest()?;

    let over_lines = [
        (Output::RATES, Some(rates::table(&findings))),
        (Output::SLACK, slack::table(&findings)),
        (Output::RANKING, ranking_table::table(&findings)),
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

/// Sums up each cell, and writes the files that have rows for each.
fn write_cell_tables(
    folder: &RunFolder,
    study: &Study,
    plan: &Plan,
) -> Result<Vec<CellFindings>, Error> {
    let selections: Vec<Selection> = plan.cells.iter().map(|cell| study.selection(cell)).collect();
    let alpha = error_per_verdict(&selections);
    let trial_columns = trial_columns(&selections);

    let swept = study.swept_keys();
    let create =
        |output, columns: &[&str]| CellTable::create(folder.path(), output, &swept, columns);
    let mut summary = create(Output::SUMMARY, SummaryRow::COLUMNS)?;
    let mut claims = create(Output::CLAIMS, ClaimRow::COLUMNS)?;
    let mut trials = create(Output::TRIALS, &trial_columns)?;
    let mut witnesses = create(Output::WITNESSES, WitnessRow::COLUMNS)?;
    let mut extras = Extras { folder: folder.path(), swept: &swept, tables: Default::default() };

    let mut cells = Vec::new();
    for (cell, selection) in plan.cells.iter().zip(&selections) {
        let (evidence, provenance) = folder.reported_cell(study, cell).evidence(selection)?;
        let outlook = &plan.outlooks[cell.line];
        let (mut found, written) = rayon::join(
            || CellFindings::new(cell, selection, &evidence, provenance, alpha, outlook),
            || write_trials(trials.of(cell), &trial_columns[TRIAL_COLUMNS.len()..], &evidence),
        );
        written?;
        found.is_on_own_table = !found.is_enumerated && plan.draws_from_own_table(cell);

        summary.of(cell).rows(found.estimates.iter().map(|row| SummaryRow::new(&found, row)))?;
        witnesses.of(cell).rows(found.witnesses.iter().map(|row| WitnessRow::new(&found, row)))?;
        extras.add(cell, selection, &evidence)?;
        cells.push(found);
    }

    // From which m a claim gives a guarantee depends on the later cells of its line.
    reconcile_outlooks(&mut cells);
    for cell in &cells {
        claims.of(&cell.plan).rows(cell.judgements.iter().map(|row| ClaimRow::new(cell, row)))?;
    }

    write_cells(folder, &swept, &cells)?;
    [summary, claims, trials, witnesses].into_iter().try_for_each(CellTable::commit)?;
    extras.commit()?;
    Ok(cells)
}

fn trial_columns<'a>(selections: &'a [Selection<'_>]) -> Vec<&'a str> {
    let layouts =
        selections.iter().flat_map(|selection| &selection.layouts[..selection.main_passes]);
    let measured = layouts.flat_map(|layout| &layout.columns).map(|column| column.name.as_str());
    TRIAL_COLUMNS.into_iter().chain(measured).unique().collect()
}

fn write_trials(table: &mut CellTable, names: &[&str], evidence: &Evidence) -> Result<(), Error> {
    let columns: Vec<Option<&[f64]>> =
        names.iter().map(|name| evidence.series(name, None).map(|series| series.lower)).collect();
    let finished = evidence.finished_trials();

    let columns = &columns;
    table.trial_rows(&finished, |trial| {
        let weights = evidence.scheme.weights();
        let weight = weights.map_or(1.0 / finished.len() as f64, |of_trials| of_trials[trial]);
        let leading =
            [trial.to_string(), evidence.status(trial).name().to_owned(), csv_number(weight)];
        let value = move |column: &Option<&[f64]>| optional(column.map(|values| values[trial]));
        leading.into_iter().chain(columns.iter().map(value))
    })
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
        let all = [("partial", (!cell.complete).text())]
            .into_iter()
            .chain(numbers.map(|(name, value)| (name, csv_number(value))));
        all.chain(settings)
            .filter(|(name, _)| *name != "m")
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    };

    // These stand in every file, empty where nothing is proved.
    let always =
        ["mu", names::BETA_PROVED, names::DIAMETER_PROVED, names::CHI_PROVED].map(str::to_owned);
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
