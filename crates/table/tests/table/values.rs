//! Numbers, dates, yes/no and missing cells.

use stabilab_table::Missing;

use super::*;

/// A table with these cells as its only feature.
fn column(cells: &[&str]) -> String {
    let rows = cells.iter().enumerate().map(|(row, cell)| format!("{cell};{}\n", row % 2));
    format!("a;y\n{}", rows.collect::<String>())
}

#[track_caller]
fn values(cells: &[&str]) -> Vec<f64> {
    read(column(cells), &raw("y")).population.features().flatten().to_vec()
}

#[test]
fn numbers_are_read_in_local_styles() {
    for cells in [
        ["1234.5", "-2e3", ".25"],
        ["1,234.5", "-2,000", "+0.25"],
        ["1.234,5", "-2.000", "0,25"],
        ["1\u{a0}234,5", "−2 000", "2,5E-1"],
        ["1'234.5", "-2'000", "0.250"],
    ] {
        assert_eq!(values(&cells), [1234.5, -2000.0, 0.25], "{cells:?}");
    }
    assert_noticed(
        &read(column(&["1,5", "2.000"]), &raw("y")),
        "\"2.000\" as setting apart thousands",
    );
}

#[test]
fn a_doubtful_mark_is_settled_by_decimal() {
    for (cell, point, comma) in [("1.234", 1.234, 1234.0), ("1,234", 1234.0, 1.234)] {
        let text = column(&["7", cell]);
        assert_refused(&text, &raw("y"), Some(3), "decimal = ");
        for (mark, value) in [('.', point), (',', comma)] {
            assert_eq!(
                rows(&read(&text, &with(raw("y"), |options| options.decimal = Some(mark))))[1][0],
                value
            );
        }
    }
}

#[test]
fn an_ignored_column_does_not_set_the_decimal_mark() {
    let options = with(raw("y"), |options| options.ignore = names(&["b"]));
    let table = read("a,b,y\n1.234,\"1,2\",1\n5.678,\"2,3\",0\n", &options);
    assert_eq!(rows(&table), [[1.234, 1.0], [5.678, 0.0]]);
}

#[test]
fn a_cell_that_does_not_fit_its_column_is_refused_at_its_line() {
    for (cell, words) in [
        ("about 3", "no plain number"),
        ("#DIV/0!", "no plain number"),
        ("yes", "no plain number"),
        ("1,23,4", "no plain number"),
        ("2024-01-31", "no plain number"),
        ("2,5", "another decimal mark than \"1.5\" on line 2"),
        ("-Inf", "infinite"),
        ("1e999", "infinite"),
        ("1e60", "beyond"),
    ] {
        assert_refused(column(&["1.5", "2", cell, "4"]), &auto("y"), Some(4), words);
    }
    assert_refused(column(&["5%", "7%", "5%"]), &auto("y"), Some(2), "no plain number");
    let point = with(auto("y"), |options| options.decimal = Some('.'));
    assert_refused(column(&["1,5", "2,5"]), &point, Some(2), "other decimal mark");
}

#[test]
fn a_few_numbers_beside_a_common_word_are_classes() {
    let table = read(column(&["2", "4", "more"].repeat(5)), &raw("y"));
    assert_eq!(table.report.encoded, ["a=2", "a=4", "a=more"]);
}

#[test]
fn yes_and_no_are_one_and_zero() {
    assert_eq!(values(&["Yes", "NO", "true", "False"]), [1.0, 0.0, 1.0, 0.0]);
}

#[test]
fn dates_are_days_since_1970() {
    for cells in [
        ["2024-02-29", "1970-01-02T12:00:00Z"],
        ["2024/2/29 01:30+01:30", "1970/1/2 12:00"],
        ["29/02/2024", "02/01/1970 12:00:00"],
        ["2/29/2024 12:00 AM", "1/2/1970 12:00 PM"],
        ["29.02.2024", "2.1.1970 12:00"],
        ["29 Feb 2024", "January 2, 1970 12:00"],
    ] {
        assert_eq!(values(&cells), [19782.0, 1.5], "{cells:?}");
    }
}

#[test]
fn doubtful_dates_are_refused() {
    for (cells, line, words) in [
        (["01/02/2024", "03/04/2024"], 2, "day or the month first"),
        (["13/02/2024", "02/13/2024"], 3, "order of day and month"),
        (["2023-02-28", "2023-02-29"], 3, "no full date"),
        (["1/31/24", "2/1/24"], 2, "no full date"),
    ] {
        assert_refused(column(&cells), &raw("y"), Some(line), words);
    }
}

#[test]
fn rows_with_missing_cells_are_dropped() {
    let dropping = with(raw("y"), |options| options.missing = Missing::Drop);
    let table = read(column(&["3", "", "NA", "nan", "?", "NULL", "#N/A", "5"]), &dropping);
    assert_eq!(rows(&table), [[3.0, 0.0], [5.0, 1.0]]);
    assert_eq!((table.report.dropped, table.report.columns[0].missing), (6, 6));
    assert_noticed(&table, "Dropped 6 rows with a missing cell in \"a\" (first on line 3).");
}

#[test]
fn missing_cells_can_be_refused_or_filled_with_the_weighted_mean() {
    let text = "a,b,y,w\n2,p,1,3\n6,q,0,1\nNA,NA,1,1\n9,r,NA,1\n";
    let options = |missing| {
        with(raw("y"), |options| (options.missing, options.weight) = (missing, Some(name("w"))))
    };
    assert_refused(text, &options(Missing::Error), Some(4), "missing = ");
    let options =
        with(options(Missing::Mean), |options| options.features = Some(names(&["a", "b"])));
    let table = read(text, &options);
    assert_eq!(rows(&table)[2], [3.0, 0.75, 0.25, 1.0]);
    assert_eq!(table.report.dropped, 1);
    assert_noticed(&table, "Filled 2 missing cells");
}

#[test]
fn the_kept_rows_can_be_had_as_given() {
    let text = "id,x,y\n1,10,dog\n2,NA,cat\n3,30,cat\n4,50,dog\n";
    let (table, given) =
        stabilab_table::Table::read_with_given(text.as_bytes(), &auto("y")).unwrap();
    assert_eq!(table.population.content_hash(), read(text, &auto("y")).population.content_hash());
    assert_eq!((given.rows, given.columns), (vec![0, 2, 3], vec![1]));
    assert_eq!(given.features, [10.0, 30.0, 50.0]);
    assert_eq!(
        (given.targets, given.texts),
        (vec![0.0, 1.0, 0.0], vec!["dog".into(), "cat".into()])
    );
}
