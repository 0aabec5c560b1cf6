//! The atlas: the Gibbs posterior, training paths, black boxes, and the ranking of their bounds.

mod any_learner;
mod exact;
mod paths;
mod ranking;
mod refusals;

use crate::support::{Row, Rows, Sandbox, repository};

/// Three weighted rows, on which `tests/exact/atlas.py` works everything out.
const THREE_ROWS: &str = "m = 3\n\
    data = { kind = 'csv', path = 'atlas-rows.csv', target = 'y', weight = 'weight', scale = 'none' }";

fn with_the_tables() -> Sandbox {
    let sandbox = Sandbox::new();
    for table in ["atlas-rows.csv", "atlas-signs.csv", "atlas-amounts.csv"] {
        sandbox.write(table, std::fs::read(repository("tests/exact").join(table)).unwrap());
    }
    sandbox
}

/// The names and the values of one case.
fn expected(case: &str) -> Vec<(String, f64)> {
    let rows = Rows::read(&repository("tests/exact/atlas.csv")).all(&[("case", case)]);
    assert!(!rows.is_empty(), "{case}");
    rows.iter().map(|row| (row.text("name").to_owned(), row.number("value"))).collect()
}

#[track_caller]
fn assert_equal(found: f64, expected: f64, what: &str) {
    assert!(
        found == expected || (found - expected).abs() < 1e-9,
        "{what}: {found}, not {expected}"
    );
}

/// The refuted claims of a run, less the printed forms that have a corrected one.
fn wrongly_refuted(sandbox: &Sandbox, run: &str) -> Vec<Row> {
    let claims = sandbox.csv(&format!("{run}/claims.csv"));
    let is_corrected =
        |row: &Row| !claims.all(&[("claim", row.text("claim")), ("form", "corrected")]).is_empty();
    let mut refuted = claims.all(&[("verdict", "refuted")]);
    refuted.retain(|row| row.text("form") != "printed" || !is_corrected(row));
    refuted
}
