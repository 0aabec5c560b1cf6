//! What is inferred about a column, what is asked, and the ordinary columns that get neither.

use stabilab_table::{Missing, Spelling};

use super::*;

const ROWS: usize = 120;

/// The number in each row of a column.
type Numbers = fn(usize) -> f64;

/// Evenly spread over (0, 1), in no order. Different steps give unrelated columns.
fn spread(row: usize, step: usize) -> f64 {
    ((row * step % ROWS) as f64 + 0.5) / ROWS as f64
}

fn between(row: usize, least: f64, most: f64) -> f64 {
    least + (most - least) * spread(row, 7)
}

fn amount(row: usize) -> String {
    format!("{:.3}", 50.0 + 10.0 * spread(row, 49))
}

fn class(row: usize) -> String {
    usize::from(spread(row, 49) > 0.5).to_string()
}

/// With the columns `heading`, other and y.
fn table<X: ToString, Y: ToString>(
    heading: &str,
    x: impl Fn(usize) -> X,
    y: impl Fn(usize) -> Y,
) -> String {
    let row = |row| format!("{},{}.5,{}\n", x(row).to_string(), row * 5 % 13, y(row).to_string());
    format!("{heading},other,y\n{}", (0..ROWS).map(row).collect::<String>())
}

/// The column, with `code` in every tenth row.
fn coded(code: &'static str, column: Numbers) -> impl Fn(usize) -> String {
    move |row| if row % 10 == 3 { code.to_owned() } else { column(row).to_string() }
}

fn as_is(column: &str) -> TableOptions {
    with(auto("y"), |options| options.as_is = names(&[column]))
}

#[test]
fn a_negative_code_is_read_as_an_empty_cell() {
    let cases: [(&str, Numbers); 9] = [
        ("-1", |row| between(row, 18.0, 90.0).round()),
        ("-1", |row| between(row, 0.0, 90.0).floor()),
        ("-1", |row| spread(row, 7)),
        ("-1", |row| (row % 7 % 5 + 1) as f64),
        ("-9", |row| (row % 7 % 2) as f64),
        ("-5", |row| between(row, 40.0, 90.0)),
        ("-99.9", |row| between(row, 0.0, 900.0)),
        ("-200", |row| between(row, -20.0, 45.0)),
        ("-9999", |row| between(row, 1e5, 1e7).round()),
    ];
    for (code, column) in cases {
        let text = table("x", coded(code, column), amount);
        let found = read(&text, &auto("y"));
        assert_eq!(
            rows(&found),
            rows(&read(table("x", coded("", column), amount), &auto("y"))),
            "{code}"
        );
        assert_noticed(&found, &format!("Took {code} in 12 cells of \"x\""));
        assert_noticed(&found, "as_is = [\"x\"]");

        let in_target = read(table("x", amount, coded(code, column)), &auto("y"));
        assert_eq!(in_target.report.dropped, 12, "{code}");

        let listed = with(auto("y"), |options| options.missing_values = Some(vec!["NA".into()]));
        for options in [as_is("x"), listed] {
            assert_eq!(read(&text, &options).report.dropped, 0, "{code}");
        }
    }
}

#[test]
fn a_code_holds_where_it_is_plain_and_a_rating_keeps_its_minus_one() {
    let row = |row: usize| {
        let age = coded("-1", |row| between(row, 18.0, 90.0).round())(row);
        let income = coded("-7", |row| between(row, 100.0, 900.0))(row);
        let rent = if row == 0 { -7.0 } else { 500.0 + 100.0 * spread(row, 11) };
        format!("{age},{income},{rent},{},{}\n", (row % 7) as i64 - 1, amount(row))
    };
    let text = format!("age,income,rent,rating,y\n{}", (0..ROWS).map(row).collect::<String>());

    let columns = read(text, &auto("y")).report.columns;
    assert_eq!(columns.iter().map(|column| column.missing).collect::<Vec<_>>(), [12, 12, 1, 0, 0]);
}

#[test]
fn ordinary_columns_get_no_inference_and_no_question() {
    let columns: [Numbers; 9] = [
        |row| (row % 7) as f64 - 1.0,
        |row| between(row, -1.4, 30.0).round(),
        // Pareto's tail, and one with a top code at its end or some way beyond.
        |row| spread(row, 7).powi(-2),
        |row| (2e4 / spread(row, 7)).round().min(150_000.0),
        |row| if row % 40 == 1 { 99_999.0 } else { (4e4 * spread(row, 7).powi(12)).round() },
        |row| 10_f64.powi((row % 6) as i32 - 3),
        |row| [-80.0, -20.0, 4.0, 25.0, 37.0][row % 5],
        |row| 1e-30 * spread(row, 7),
        |row| 1e9 + 1e-3 * spread(row, 7),
    ];
    for (case, column) in columns.into_iter().enumerate() {
        for text in [table("x", column, amount), table("x", amount, column)] {
            let report = read(text, &auto("y")).report;
            assert_eq!(
                (report.rows, report.features.len(), report.undo.len()),
                (ROWS, 2, 0),
                "{case}"
            );
        }
    }
}

#[test]
fn a_doubtful_number_is_asked_about_and_either_answer_settles_it() {
    let mostly = |row: usize| if row.is_multiple_of(3) { row % 28 } else { 999 };
    let typo = |row: usize| if row == 5 { "5120".to_owned() } else { amount(row) };
    for (text, column, number, cells) in [
        (table("x", mostly, amount), "x", "999", 80),
        (table("x", coded("99", |row| (row % 7 % 5) as f64), amount), "x", "99", 12),
        (table("x", coded("5000", |row| between(row, 40.0, 60.0)), amount), "x", "5000", 12),
        (table("x", |row| spread(row, 7), typo), "y", "5120", 1),
    ] {
        assert_refused(&text, &auto("y"), None, &format!("missing_values = [{number}]"));
        assert_refused(&text, &auto("y"), None, &format!("as_is = [\"{column}\"]"));

        let missing = |options| {
            read(&text, &options).report.columns.iter().map(|of| of.missing).sum::<usize>()
        };
        assert_eq!(missing(as_is(column)), 0);
        assert_eq!(
            missing(with(auto("y"), |of| of.missing_values = Some(vec![number.into()]))),
            cells
        );
    }
}

#[test]
fn an_answer_spares_a_column_in_which_the_number_is_true() {
    let text = table("x", coded("999", |row| (row % 28) as f64), |row| 900 + row * 49 % ROWS);
    assert_refused(text, &auto("y"), None, "missing_values = [\"x=999\"]");
}

#[test]
fn a_question_is_in_its_readers_form() {
    let text = table("my x", coded("999", |row| (row % 28) as f64), amount);
    for (spelling, words) in [
        (Spelling::Flag, "\n    stabilab data t.csv --missing-values 999\n"),
        (Spelling::Flag, "\n    stabilab data t.csv --as-is 'my x'"),
        (Spelling::Keyword, "\n    missing_values=[999]\n"),
    ] {
        let mut options = auto("y");
        options.spelling = spelling;
        options.command = Some("stabilab data t.csv".into());
        assert_refused(&text, &options, None, words);
    }
}

#[test]
fn copies_identifiers_and_roundings_are_left_out_unless_named() {
    let in_fahrenheit = |row| format!("{:.2}", 1.8 * amount(row).parse::<f64>().unwrap() + 32.0);
    let outcome = |row| if class(row) == "1" { "cured" } else { "ill" };
    let rate = |row| if row % 3 == 0 { 0.1 + 0.2 } else { 0.3 };
    for (text, heading) in [
        (table("x", in_fahrenheit, amount), "x"),
        (table("x", outcome, class), "x"),
        (table("record_no", |row| 5001 + row, class), "record_no"),
        (table("x", |row| 1 + row * 7 % ROWS, class), "x"),
        (table("x", |row| format!("{:05}", row * 37), class), "x"),
        (table("x", rate, amount), "x"),
    ] {
        let found = read(&text, &auto("y"));
        let ignoring = with(auto("y"), |options| options.ignore = names(&[heading]));
        assert_eq!(rows(&found), rows(&read(&text, &ignoring)));
        assert_noticed(&found, &format!("to use it, set as_is = [\"{heading}\"]"));

        let listing =
            with(auto("y"), |options| options.features = Some(names(&[heading, "other"])));
        for options in [as_is(heading), listing] {
            assert_eq!(read(&text, &options).report.features, [heading, "other"]);
        }
    }
}

#[test]
fn a_copy_of_the_positive_class_is_a_copy() {
    let text = table("x", |row| usize::from(row % 3 == 1), |row| ["a", "b", "c"][row % 3]);
    let options = with(auto("y"), |options| options.positive = Some("b".into()));
    assert_eq!(read(text, &options).report.features, ["other"]);
}

#[test]
fn a_close_fit_is_no_copy_and_a_measured_index_no_identifier() {
    let line = |row| format!("{:.4}", 3.0 * between(row, 0.0, 900.0) + spread(row, 49));
    for text in [
        table("x", |row| format!("{:.4}", between(row, 0.0, 900.0)), line),
        table("price index", |row| 80 + row * 7 % 113 * 3, amount),
        table("income", |row| 20_000 + row * row * 97, amount),
    ] {
        assert_eq!(read(text, &auto("y")).report.features.len(), 2);
    }
}

#[test]
fn roundings_in_a_named_feature_are_evened_out() {
    let options = with(auto("y"), |options| options.features = Some(names(&["x", "other"])));
    let [rounded, exact] =
        [0.1 + 0.2, 0.3].map(|first| table("x", |row| [first, 0.3][row % 2], amount));
    assert_eq!(rows(&read(rounded, &options)), rows(&read(exact, &options)));
}

#[test]
fn leading_zeros_make_classes_unless_they_are_a_slip() {
    let text = table("x", |row| ["01067", "04109", "10115"][row % 3], amount);
    assert_eq!(read(&text, &auto("y")).report.encoded[..3], ["x=01067", "x=04109", "x=10115"]);
    assert_eq!(read(&text, &as_is("x")).report.encoded[0], "x");

    let slip =
        table("x", |row| if row == 4 { "07".to_owned() } else { (row % 15).to_string() }, amount);
    assert_eq!(read(slip, &auto("y")).report.encoded[0], "x");
}

#[test]
fn a_trailing_dot_makes_no_other_class() {
    let dotted = |words: [&'static str; 2], step| {
        move |row| {
            format!(
                "{}{}",
                words[usize::from(spread(row, step) > 0.5)],
                if row < 50 { "" } else { "." }
            )
        }
    };
    let text = table("x", dotted(["north", "south"], 7), dotted(["low", "high"], 49));
    let clean = text.replace(".,", ",").replace(".\n", "\n");

    for positive in ["high", "high."] {
        let options = with(auto("y"), |options| options.positive = Some(positive.into()));
        let of_clean = with(auto("y"), |options| options.positive = Some("high".into()));
        assert_eq!(rows(&read(&text, &options)), rows(&read(&clean, &of_clean)));
    }
    assert_refused(&text, &as_is("y"), None, "has 4 classes");
}

#[test]
fn a_column_whose_gaps_cost_over_a_quarter_of_the_rows_is_asked_about() {
    let with_gaps = |of_a: usize, of_b: usize| {
        let cell = |row, gaps, step| {
            if row < gaps { String::new() } else { spread(row, step).to_string() }
        };
        table("a,b", |row| format!("{},{}", cell(row, of_a, 7), cell(row, of_b, 11)), amount)
    };
    let words =
        "would drop 34 of the 120 rows: \"a\" is missing in 34, of which 2 lack nothing else";
    assert_refused(with_gaps(34, 32), &auto("y"), None, words);
    assert_refused(with_gaps(34, 32), &auto("y"), None, "ignore = [\"a\", \"b\"]");

    assert_eq!(read(with_gaps(30, 30), &auto("y")).report.dropped, 30);
    let dropping = with(auto("y"), |options| options.missing = Missing::Drop);
    assert_eq!(read(with_gaps(34, 32), &dropping).report.dropped, 34);
}

#[test]
fn an_assessment_keeps_rows_with_gaps_but_not_those_of_nothing_but_codes() {
    let cell = |row: usize, step| match row {
        0..4 => "-200".to_owned(),
        4 => String::new(),
        5..9 if step == 7 => "-200".to_owned(),
        _ => spread(row, step).to_string(),
    };
    let text: String = (0..ROWS)
        .map(|row| format!("{},{},{}\n", cell(row, 7), cell(row, 11), amount(row)))
        .collect();

    let table =
        read(format!("a,b,y\n{text}"), &with(auto("y"), |options| options.missing = Missing::Mark));
    assert_eq!(table.report.dropped, 4);
    assert_noticed(&table, "a code in place of every feature");
}

#[test]
fn numbers_with_a_unit_are_not_called_an_identifier() {
    let text = table("x", |row| format!("{:.1} kg", between(row, 40.0, 90.0)), amount);
    assert_noticed(&read(text, &auto("y")), "its numbers have the unit \"kg\"");
}
