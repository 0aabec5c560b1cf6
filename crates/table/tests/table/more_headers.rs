//! Headings among the rows.

use super::*;

const HEADER: &str = "food,room,y\n";
const QUESTIONS: &str = "The food is good,The room is quiet,Will you stay on?\n";

/// 48 rows of nothing but text.
fn answers() -> String {
    let words = ["agree", "neutral", "disagree"];
    let row = |row: usize| {
        format!("{},{},{}\n", words[row % 3], words[row / 3 % 3], ["stay", "leave"][row / 5 % 2])
    };
    (0..48).map(row).collect()
}

#[test]
fn further_and_repeated_headers_are_no_data() {
    let body = answers();
    let clean = rows(&read(format!("{HEADER}{body}{body}"), &auto("y")));

    for (text, words) in [
        (format!("{HEADER}{QUESTIONS}{body}{body}"), "1 further row of headings (first on line 2)"),
        (format!("{HEADER}{QUESTIONS}Q1,Q2,Q3\n{body}{body}"), "2 further rows"),
        (format!("{HEADER}{body}{HEADER}{body}"), "1 further row of headings (first on line 50)"),
        (format!("{HEADER}{body}\u{feff}Food,Room,Y\n{body}"), "1 further row"),
        (format!("{HEADER}{QUESTIONS}{body}{HEADER}{QUESTIONS}{body}"), "3 further rows"),
    ] {
        let table = read(&text, &auto("y"));
        assert_eq!(rows(&table), clean);
        assert_noticed(&table, words);

        let as_data = with(auto("y"), |options| {
            options.one_header = true;
            options.positive = Some("stay".into());
        });
        assert_eq!(read(&text, &as_data).report.rows, text.lines().count() - 1);
    }
}

#[test]
fn units_and_a_joined_header_are_skipped_among_numbers() {
    let table = read("mass,y\nkg,\n1,0\n2,1\nmass,y\n3,0\n4,1\n", &raw("y"));
    assert_eq!(table.population.features().flatten().to_vec(), [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn a_first_row_with_some_rare_answers_is_data() {
    let table = read(format!("{HEADER}never,always,stay\n{}", answers()), &auto("y"));
    assert_eq!(table.report.rows, 49);
}

#[test]
fn a_joined_file_with_its_columns_in_another_order_is_refused() {
    let text = format!("{HEADER}{0}room,food,y\n{0}", answers());
    assert_refused(text, &auto("y"), Some(50), "another order");
}
