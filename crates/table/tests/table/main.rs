//! The table reader, through its public interface.

mod columns;
mod containers;
mod faults;
mod inferences;
mod layout;
mod more_headers;
mod properties;
mod values;

use stabilab_table::{Column, Scale, Table, TableError, TableOptions, read_table};

fn name(name: &str) -> Column {
    Column::Name(name.to_owned())
}

fn names(names: &[&str]) -> Vec<Column> {
    names.iter().copied().map(name).collect()
}

fn auto(target: &str) -> TableOptions {
    TableOptions::new(name(target))
}

/// Options that leave the numbers as they are written.
fn raw(target: &str) -> TableOptions {
    with(auto(target), |options| options.scale = Scale::None)
}

fn with(mut options: TableOptions, change: impl FnOnce(&mut TableOptions)) -> TableOptions {
    change(&mut options);
    options
}

#[track_caller]
fn read(content: impl AsRef<[u8]>, options: &TableOptions) -> Table {
    match read_table(content.as_ref(), options) {
        Ok(table) => table,
        Err(error) => panic!("{error}\n{}", String::from_utf8_lossy(content.as_ref())),
    }
}

/// Each row's features, then its label.
fn rows(table: &Table) -> Vec<Vec<f64>> {
    let population = &table.population;
    population.rows().map(|row| [population.x(row), &[population.y(row)]].concat()).collect()
}

#[track_caller]
fn assert_refused(
    content: impl AsRef<[u8]>,
    options: &TableOptions,
    line: Option<usize>,
    words: &str,
) {
    let error: TableError =
        read_table(content.as_ref(), options).map(|table| table.report).unwrap_err();
    assert!(error.to_string().contains(words), "no {words:?} in: {error}");
    assert_eq!(error.line, line, "{error}");
}

#[track_caller]
fn assert_noticed(table: &Table, words: &str) {
    let notices = &table.report.notices;
    assert!(notices.iter().any(|notice| notice.contains(words)), "no {words:?} in {notices:#?}");
}
