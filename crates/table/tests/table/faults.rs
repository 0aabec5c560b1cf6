//! Formats as public files use them.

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
    assert_eq!(clock.population.features().flatten().to_vec(), [0.5, 0.75, 1.0, 1.25]);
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

fn arff(attribute: &str, cells: [&str; 2]) -> String {
    let [first, second] = cells;
    format!(
        "@relation t\n@attribute a {attribute}\n@attribute y {{0,1}}\n@data\n{first},0\n{second},1\n?,1\n"
    )
}

#[test]
fn in_arff_only_a_bare_question_mark_is_missing() {
    let text = arff("{'?',matt}", ["'?'", "matt"]);
    let table = read(&text, &raw("y"));
    assert_eq!(rows(&table), [[1.0, 0.0, 0.0], [0.0, 1.0, 1.0]]);
    assert_eq!(table.report.undo, ["as_is = [\"a\"]"]);

    let plain = with(raw("y"), |options| options.as_is = names(&["a"]));
    assert_eq!(read(text + "matt,0", &plain).report.dropped, 2);
}

#[test]
fn arff_dates_follow_their_declared_format() {
    // 2020-02-01 is day 18293.
    for (format, cells, days) in [
        ("yyyyMMdd", ["20200201", "20200301"], [18293.0, 18322.0]),
        ("dd/MM/yyyy", ["01/02/2020", "02/02/2020"], [18293.0, 18294.0]),
        ("MM/dd/yy", ["02/01/20", "02/02/20"], [18293.0, 18294.0]),
        ("yyyy-MM", ["2020-02", "2020-03"], [18293.0, 18322.0]),
        ("d MMM yyyy h a", ["'1 Feb 2020 6 AM'", "'1 Feb 2020 6 PM'"], [18293.25, 18293.75]),
        (
            "yyyy-MM-dd'T'HH:mmZ",
            ["2020-02-01T06:00+0600", "2020-02-01T12:00+0000"],
            [18293.0, 18293.5],
        ),
    ] {
        let table = read(arff(&format!("date \"{format}\""), cells), &raw("y"));
        assert_eq!(table.population.features().flatten().to_vec(), days, "{format}");
    }
    for format in ["yyyyMMdd", "yyyyww"] {
        let text = arff(&format!("date {format}"), ["202013", "202014"]);
        assert_refused(text, &raw("y"), Some(5), "as_is = [\"a\"]");
    }
}

#[test]
fn a_missing_value_may_hold_for_one_column_and_must_be_a_single_one() {
    let text = "age,price,y\n999,5,0\n30,999,1\n40,7,0\n";
    let listing = |items: &[&str]| {
        with(raw("y"), |of| {
            of.missing_values = Some(items.iter().map(|&item| item.into()).collect())
        })
    };
    assert_eq!(
        rows(&read(text, &listing(&["age=999", "n.a.", "-9"]))),
        [[30.0, 999.0, 1.0], [40.0, 7.0, 0.0]]
    );

    assert_refused(text, &listing(&["aeg=999"]), None, "no column \"aeg\"");
    for item in ["[999", " \"\"]", "999,NA", "-9 -8", "'NA'"] {
        assert_refused(text, &listing(&[item]), None, "no single value");
    }
    assert_eq!(read(text.replace("40", "[none]"), &listing(&["[none]"])).report.dropped, 1);
}
