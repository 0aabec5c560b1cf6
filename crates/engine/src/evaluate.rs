//! A whole study in memory, with no run folder.

use stabilab_estimator::tabulate;
use stabilab_findings::{CellFindings, reconcile_outlooks};
use stabilab_store::Provenance;
use stabilab_study::{Error, Extensions, Selection, Study, error_per_verdict};

/// Runs every cell's trials on this thread. `precision` is ignored: each cell gets all its trials.
pub fn evaluate(study: &Study, extensions: &Extensions) -> Result<Vec<CellFindings>, Error> {
    let mut all = study.cells(extensions)?;
    let whole = all.plan.clone();
    let selections: Vec<Selection> = whole.cells.iter().map(|plan| study.selection(plan)).collect();
    let alpha = error_per_verdict(&selections);

    let cells =
        whole.cells.iter().zip(&selections).enumerate().map(|(index, (plan, selection))| {
            let cell = all.take(index, study, extensions)?;
            let tables = tabulate(&*cell.simulation(selection), plan.trials)?;
            let witnesses = cell.witnesses(selection, &tables, study.search)?;
            let evidence = selection.evidence(tables, witnesses);
            let provenance = Provenance::of(study);
            let outlook = &whole.outlooks[plan.line];
            Ok(CellFindings::new(plan, selection, &evidence, provenance, alpha, outlook))
        });

    let mut cells = cells.collect::<Result<Vec<_>, Error>>()?;
    reconcile_outlooks(&mut cells);
    Ok(cells)
}
