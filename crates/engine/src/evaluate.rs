//! A whole study in memory, with no run folder.

use stabilab_estimator::{Evidence, tabulate};
use stabilab_study::{CellFindings, Error, Extensions, Selection, Study, error_per_verdict};

/// Runs every cell's trials on this thread. `precision` is ignored: each cell gets all its trials.
pub fn evaluate(study: &Study, extensions: &Extensions) -> Result<Vec<CellFindings>, Error> {
    let all = study.cells(extensions)?;
    let selections: Vec<Selection> =
        all.plan.cells.iter().map(|plan| study.selection(plan)).collect();
    let alpha = error_per_verdict(&selections);
    let cells =
        all.cells.iter().zip(&all.plan.cells).zip(&selections).map(|((cell, plan), selection)| {
            let tables = tabulate(&*cell.simulation(selection), plan.trials)?;
            let witnesses = cell.witnesses(selection, &tables, study.search)?;
            let evidence = Evidence {
                quantities: selection.quantities.clone(),
                tables,
                witnesses,
                constants: plan.constants.clone(),
            };
            Ok(CellFindings::new(
                plan,
                selection,
                &evidence,
                true,
                alpha,
                &all.plan.outlooks[plan.line],
            ))
        });
    cells.collect()
}
