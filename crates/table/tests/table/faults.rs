//! Formats as public files use them, and the edges of each warning.

use super::containers::workbook;
use super::*;

#[test]
fn arff_has_its_own_quotes_sparse_rows_and_classes() {
    let text = "% a comment\n@RELATION 'a b'\n\n@attribute 'first name' {NA,'it\\'s, so'}\n@attribute size\tREAL % cm\n\
                @Attribute y{+1,-1}\n@DATA\nNA, 1.5, +1 % fine\n'it\\'s, so',2,-1\n\n{1 3}\n{0 'it\\'s, so', 2 -1}\n?,4,+1\n";
    let table = read(text, &raw("y"));
    assert_eq!(table.report.encoded, ["first name=NA", "first name=it's, so", "size"]);
    assert_eq!(
        rows(&table),
        [[1.0, 0.0, 1.5, 1.0], [0.0, 1.0, 2.0, -1.0], [1.0, 0.0, 3.0, 1.0], [0.0, 1.0, 0.0, -1.0]]
    );
    assert_noticed(&table, "first on line 13");
    for (row, words) in [
        ("NA,1", "2 cells, not 3"),
        ("NA,x,+1", "no plain number"),
        ("'NA,1,+1", "not closed"),
        ("{7 1}", "no attribute"),
        ("NA,1,+1,{2}", "weight"),
    ] {
        assert_refused(format!("{text}{row}"), &raw("y"), Some(14), words);
    }
    assert_refused(text.replace("REAL", "relational"), &raw("y"), Some(5), "cannot be read");
}

#[test]
fn queries_can_be_groups() {
    let table = read(
        "1 qid:7 2:1\n0 qid:7 1:3\n1 qid:9\n",
        &with(raw("label"), |of| of.group = stabilab_table::Stated::Is(name("qid"))),
    );
    assert_eq!(rows(&table), [[0.0, 1.0, 1.0], [3.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    assert_eq!(table.population.groups().unwrap().count(), 2);
}

#[test]
fn merged_cells_have_their_value_in_every_row() {
    let plain = "site,a,b,y\nnorth,1,5,0\nnorth,2,2,1\nsouth,3,7,1\nsouth,4,7,0";
    let merged = "Results,,,\nsite,Sizes,,y\n,a,b,\nnorth,1,5,0\n,2,,1\nsouth,3,7,1\n,4,,0|A1:D1 A2:A3 B2:C2 D2:D3 A4:A5 A6:A9 B5:C5 C6:C7";
    let table = read(workbook(&[("s", merged)]), &raw("y"));
    assert_eq!(rows(&table), rows(&read(plain, &raw("y"))));
    assert_noticed(&table, "Gave 6 cells");
}

#[test]
fn a_time_may_reach_midnight() {
    let clock = read(workbook(&[("s", "at,y\n@0.5,0\n@0.75,1\n@1,0\n@1.25,1")]), &raw("y"));
    assert_eq!(clock.population.features(), [0.5, 0.75, 1.0, 1.25]);
    // 25569 is 1970-01-01, and sums of hours fall just short of midnight.
    let dated = read(
        workbook(&[("s", "at,y\n@25569.5,0\n@25569.99999999999,1\n@25570.04166666666,1")]),
        &raw("y"),
    );
    for (days, expected) in dated.population.features().iter().zip([0.5, 1.0, 25.0 / 24.0]) {
        assert!((days - expected).abs() < 1e-7, "{days}");
    }
}

#[test]
fn listed_values_are_missing_by_value_and_na_still_is_among_numbers() {
    let text = "pool;area;y\nNA;1,5;0\ngood;-999,0;1\nNA;NA;1\nnone;2,5;1\ngood;3,5;1\n";
    let table = read(
        text,
        &with(raw("y"), |of| of.missing_values = Some(vec!["-999".into(), "NONE".into()])),
    );
    assert_eq!(rows(&table), [[1.0, 0.0, 1.5, 0.0], [0.0, 1.0, 3.5, 1.0]]);
}

/// The warnings for a table of 40 rows, with the columns x, other and y.
fn warnings(x: impl Fn(usize) -> String, y: impl Fn(usize) -> String) -> Vec<String> {
    let text: String =
        (0..40).map(|row| format!("{},{}.5,{}\n", x(row), row * 7 % 13, y(row))).collect();
    read(format!("x,other,y\n{text}"), &auto("y"))
        .report
        .warnings
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn each_warning_has_a_near_miss_that_gets_none() {
    let amount = |row: usize| format!("{}", row * 17 % 29);
    let but = |value: &'static str, rows: usize| {
        move |row: usize| {
            if row < rows { value.into() } else { format!("{}", 600 + row * 31 % 37 * 40) }
        }
    };
    let has = |found: Vec<String>, words: &str| {
        assert!(found.len() == 1 && found[0].contains(words), "{found:?}")
    };
    has(warnings(but("-200", 3), amount), "missing_values = [-200, \"\"]");
    has(warnings(but("9999", 2), amount), "missing_values = [9999, \"\"]");
    has(warnings(amount, but("90000", 1)), "sets the labels' range");
    has(warnings(but("", 12), amount), "costs 12 of the 40 rows");
    has(
        warnings(|row| format!("{}", 1.8 * (row * 17 % 29) as f64 + 32.0), amount),
        "can be read off \"x\"",
    );
    for found in [
        warnings(but("0", 20), amount),
        warnings(but("-200", 1), amount),
        warnings(amount, but("4000", 1)),
        warnings(but("", 9), amount),
        // Incomes are whole and all different, and a good predictor is no copy.
        warnings(|row| format!("{}", 20_000 + row * row * 97), amount),
        warnings(|row| format!("{}", row * 17 % 29 + row % 2), amount),
    ] {
        assert_eq!(found, [""; 0]);
    }
}
