//! Many classes, and rare ones.

use itertools::Itertools;
use rand::RngExt;
use stabilab_sampler::{Purpose, stream};

use super::{assess, final_score, flat};
use crate::support::{Row, Sandbox, repository};

/// Three classes by `a`, as whole numbers under two headings.
fn numbered() -> String {
    let mut stream = stream(3, Purpose::Population, 0, 0);
    let mut row = |_| {
        let [a, b, noise]: [f64; 3] = stream.random();
        let class = (2.7 * a + 0.3 * noise) as u8;
        format!("{a},{b},{class},{class}\n")
    };
    format!("a,b,digit,grade\n{}", (0..150).map(&mut row).join(""))
}

/// About 2 % of 2000 rows have an event, and `a` tells something of which.
fn rare() -> String {
    let mut stream = stream(4, Purpose::Population, 0, 0);
    let mut row = |_| {
        let [a, b, luck]: [f64; 3] = stream.random();
        format!("{a},{b},{}\n", u8::from(luck < 0.1 * a.powi(4)))
    };
    format!("a,b,event\n{}", (0..2000).map(&mut row).join(""))
}

fn share(rows: &[Row], counts: impl Fn(&Row) -> bool) -> f64 {
    rows.iter().filter(|row| counts(row)).count() as f64 / rows.len() as f64
}

#[test]
fn species_get_five_answers_on_one_screen_and_scores_that_follow_from_their_predictions() {
    let sandbox = Sandbox::new();
    let table = repository("crates/study/data/penguins.csv");
    let words =
        ["--target", "species", "--features", "bill_length_mm", "--out", "out/t-assessment"];
    let screen = sandbox.ok(&[&["assess", table.to_str().unwrap()], &words[..]].concat()).stdout;
    assert!(screen.starts_with("penguins.csv: species, as 3 classes"), "{screen}");
    assert!(screen.lines().count() < 45 && screen.contains("5. Would more data help?"), "{screen}");

    let all = sandbox.csv("out/t-assessment/predictions.csv");
    let rows = all.all(&[("model", "logistic")]);
    let species = ["Adelie", "Chinstrap", "Gentoo"];
    let is_wrong = |row: &Row| row.text("prediction") != row.text("label");
    let of_class = |class| share(&all.all(&[("model", "logistic"), ("label", class)]), is_wrong);
    let squares = |row: &Row| {
        let error = |class| {
            row.number(&format!("probability_{class}")) - f64::from(row.text("label") == class)
        };
        species.iter().map(|&class| error(class).powi(2)).sum::<f64>()
    };

    assert_eq!(rows.len(), 5 * 344);
    for (metric, expected) in [
        ("error_rate", share(&rows, is_wrong)),
        ("balanced_error", species.map(of_class).iter().sum::<f64>() / 3.0),
        ("brier", rows.iter().map(squares).sum::<f64>() / rows.len() as f64),
    ] {
        assert!((final_score(&sandbox, "logistic", metric) - expected).abs() < 1e-12, "{metric}");
    }
    let certificates = sandbox.csv("out/t-assessment/certificates.csv");
    assert_eq!(certificates.all(&[("model", "logistic"), ("metric", "sensitivity")]).len(), 3);
}

#[test]
fn the_first_line_says_how_whole_numbers_are_read_and_the_next_how_to_change_that() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", numbered());
    for (words, first_line, remedy) in [
        (&["digit"][..], "t.csv: digit, as 3 classes", Some("set --no-classes")),
        (&["digit", "--no-classes"], "t.csv: digit, as an amount", None),
        (&["grade"], "t.csv: grade, as an amount", Some("set --classes")),
        (&["grade", "--classes"], "t.csv: grade, as 3 classes", None),
    ] {
        let options = ["--learner", "knn", "--out", words[0], "--target"];
        let screen = assess(&sandbox, &[&options[..], words].concat());
        let lines = screen.lines().collect_vec();
        assert_eq!(lines[0], first_line);
        assert!(remedy.map_or(!lines[1].contains("set --"), |remedy| lines[1].contains(remedy)));
    }
}

#[test]
fn classes_that_take_turns_are_not_taken_for_time() {
    let mut stream = stream(5, Purpose::Population, 0, 0);
    let mut row = |row: usize| {
        format!("{},{},{}\n", stream.random::<f64>(), stream.random::<f64>(), row % 26)
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("a,b,label\n{}", (0..260).map(&mut row).join("")));
    assert!(!assess(&sandbox, &["--target", "label", "--learner", "mean"]).contains("time order"));
}

#[test]
fn many_classes_in_time_order_are_scored_on_the_later_periods() {
    let sandbox = Sandbox::new();
    assess(sandbox.write("t.csv", numbered()), &["--target", "digit", "--order", "rows"]);
    let rows = sandbox.csv("out/t-assessment/predictions.csv").all(&[("model", "logistic")]);
    let wrong = share(&rows, |row| row.text("prediction") != row.text("label"));
    assert_eq!((rows.len(), rows[0].text("row")), (105, "47"));
    assert!((final_score(&sandbox, "logistic", "error_rate") - wrong).abs() < 1e-12);
}

#[test]
fn a_model_that_finds_no_event_is_certified_to_find_none_until_the_threshold_is_lowered() {
    let sandbox = Sandbox::new();
    let words = ["--target", "event", "--learner", "logistic"];
    let bound = |metric| {
        sandbox.csv("out/t-assessment/certificates.csv").one(&[("metric", metric)]).number("bound")
    };

    let screen = flat(&assess(sandbox.write("t.csv", rare()), &words));
    assert!(
        screen.contains("logistic misses most of the") && screen.contains("set --threshold 0.0")
    );
    assert!(
        screen.contains("finds at least 0 % of “1”") && screen.contains("A guess does as well")
    );
    assert!(bound("error_rate") < 0.04 && bound("sensitivity") == 0.0);

    let screen = assess(&sandbox, &[&words[..], &["--threshold", "0.02"]].concat());
    assert!(!screen.contains("misses most") && screen.lines().count() < 45, "{screen}");
    assert!(bound("sensitivity") > 0.3 && bound("specificity") > 0.6);

    let all = sandbox.csv("out/t-assessment/predictions.csv");
    let found = share(&all.all(&[("label", "1")]), |row| row.number("prediction") >= 0.02);
    assert!((final_score(&sandbox, "logistic", "sensitivity") - found).abs() < 1e-12);
    assert!(sandbox.path("out/t-assessment/figures/calibration-1.png").exists());

    let firsts = sandbox.csv("out/t-assessment/rows.csv").all(&[("influence_rank", "1")]);
    assert_eq!(firsts.iter().map(|row| row.text("label")).sorted().join(""), "01");
    assert!(firsts.iter().all(|row| screen.contains(&format!("lines {} (", row.text("row")))));
}

#[test]
fn a_class_that_is_too_small_to_split_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", numbered() + "0.5,0.5,7,7\n0.6,0.5,7,7\n");
    let message = sandbox.refused(&["assess", "t.csv", "--target", "digit", "--as-is", "digit"]);
    assert!(flat(&message).contains("the class \"7\" of digit is in only 2 rows"), "{message}");
    assert!(!sandbox.path("out").exists());
}
