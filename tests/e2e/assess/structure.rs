//! Groups, time and gaps, which `assess` finds by itself.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use stabilab_sampler::{Purpose, Stream, stream};

use super::{final_score, flat};
use crate::support::Sandbox;

fn random(seed: u64) -> Stream {
    stream(seed, Purpose::Population, 0, 0)
}

/// 60 people with 4 rows each, in no order. A person's class is a coin's toss, which a nearest
/// neighbour can only remember.
fn people(header: &str, jitter: f64, start: impl Fn(usize, usize) -> String) -> String {
    let mut stream = random(1);
    let mut rows = Vec::new();
    for person in 0..60 {
        let [a, b]: [f64; 2] = stream.random();
        for visit in 0..4 {
            let a = a + jitter * stream.random::<f64>();
            rows.push(format!("{}{a},{b},{}\n", start(person, visit), person % 2));
        }
    }
    rows.shuffle(&mut stream);
    format!("{header}a,b,y\n{}", rows.concat())
}

fn screen(sandbox: &Sandbox, learner: &str, more: &[&str]) -> String {
    let words = ["assess", "t.csv", "--target", "y", "--learner", learner];
    flat(&sandbox.ok(&[&words, more].concat()).stdout)
}

#[test]
fn a_repeating_identifier_and_exact_copies_are_groups() {
    let named = ["subject_id,", "participant,", "subject#,", "PatientID,"]
        .map(|header| people(header, 1e-4, |person, _| format!("{},", 100 + person)));
    for table in named.into_iter().chain([people("", 0.0, |_, _| String::new())]) {
        let sandbox = Sandbox::new();
        let text = screen(sandbox.write("t.csv", table), "knn:k=1", &[]);
        assert!(
            text.contains("240 rows in 60 groups.")
                && text.contains("Grouped")
                && text.contains("mean over groups"),
            "{text}"
        );
        assert!(final_score(&sandbox, "knn:k=1", "error_rate") > 0.3);
        screen(&sandbox, "knn:k=1", &["--group", "none"]);
        assert!(final_score(&sandbox, "knn:k=1", "error_rate") < 0.05);
    }
}

#[test]
fn two_identifiers_are_a_question_unless_they_agree() {
    let sandbox = Sandbox::new();
    let start = |person: usize, visit: usize| format!("p{person},{},", (person + visit) % 15);
    sandbox.write("t.csv", people("patient,doctor id,", 1e-4, start));
    let message = flat(&sandbox.refused(&["assess", "t.csv", "--target", "y"]));
    assert!(message.contains("--group patient or --group 'doctor id'"), "{message}");
    assert!(screen(&sandbox, "mean", &["--group=doctor id"]).contains("in 15 groups"));
    sandbox.write("t.csv", people("patient,id,", 1e-4, |person, _| format!("p{person},{person},")));
    assert!(screen(&sandbox, "mean", &[]).contains("in 60 groups"));
}

#[test]
fn rows_of_a_few_categories_are_equal_by_chance() {
    for (rows, columns, levels) in [(300, 2, 3), (60, 3, 3), (400, 8, 2), (500, 4, 5)] {
        let mut stream = random(2);
        let mut row = || {
            let cells = (0..columns).map(|_| stream.random_range(0..levels)).collect_vec();
            format!("{},{}\n", cells.iter().join(","), (cells[0] > 0) != stream.random_bool(0.2))
        };
        let header = (0..columns).map(|column| format!("q{column},")).join("");
        let table = format!("{header}y\n{}", (0..rows).map(|_| row()).join(""));
        let text = screen(Sandbox::new().write("t.csv", table), "mean", &[]);
        assert!(!text.contains("group") && !text.contains("repeat another"), "{text}");
    }
}

#[test]
fn a_holdout_finds_the_same_groups() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", people("participant,", 1e-4, |person, _| format!("{person},")));
    let risk = |name: &str, key: &str| {
        let study = format!(
            "m = 120\ntrials = 20\nsampling = 'holdout'\nmeasure = ['risk_unseen']\n\
             family = {{ kind = 'singleton', learner = {{ kind = 'knn', k = 1 }} }}\n\
             [data]\npath = 't.csv'\ntarget = 'y'\n{key}"
        );
        sandbox.run(name, &study);
        sandbox
            .csv(&format!("{name}/summary.csv"))
            .one(&[("quantity", "risk_unseen")])
            .number("estimate")
    };
    let found = risk("found", "");
    let apart = risk("apart", "group = 'none'");
    assert_eq!(found, risk("named", "group = 'participant'"));
    assert!(found > 0.3 && apart < 0.15, "{found} {apart}");
}

/// The day, and two random walks that have nothing to do with each other.
fn walks() -> Vec<(String, f64, f64)> {
    let mut stream = random(3);
    let mut x = 0.0;
    let mut y = 0.0;
    let mut day = |day: usize| {
        x += stream.random_range(-1.0..1.0);
        y += stream.random_range(-1.0..1.0);
        (format!("2021-{:02}-{:02}", 1 + day / 25, 1 + day % 25), x, y)
    };
    (0..300).map(&mut day).collect()
}

#[test]
fn time_runs_forward_and_nothing_is_certified() {
    let walks = walks();
    let dated = walks.iter().map(|(day, x, y)| format!("{day},{x},{y}\n")).collect_vec();
    let mut shuffled = dated.clone();
    shuffled.shuffle(&mut random(4));
    let undated = walks.iter().map(|(_, x, y)| format!("{x},{y}\n")).join("");

    let labels = walks.iter().map(|of| of.2).collect_vec();
    let rmse = |predict: &dyn Fn(usize) -> f64| {
        ((90..300).map(|row| (labels[row] - predict(row)).powi(2)).sum::<f64>() / 210.0).sqrt()
    };
    let mean_before =
        |row: usize| labels[..row / 30 * 30].iter().sum::<f64>() / (row / 30 * 30) as f64;
    for (table, words) in [
        (format!("day,x,y\n{}", dated.concat()), &[][..]),
        (format!("day,x,y\n{}", dated.iter().rev().join("")), &["--ignore", "day"]),
        (format!("day,x,y\n{}", shuffled.concat()), &["--order", "day"]),
        (format!("x,y\n{undated}"), &[]),
    ] {
        let sandbox = Sandbox::new();
        assert!(
            screen(sandbox.write("t.csv", table), "mean", words).contains("rows in time order")
        );
        assert!((final_score(&sandbox, "mean", "rmse") - rmse(&mean_before)).abs() < 1e-9);
        assert!(
            (final_score(&sandbox, "last-value", "rmse") - rmse(&|row| labels[row - 1])).abs()
                < 1e-9
        );
        assert!(sandbox.csv("out/t-assessment/certificates.csv").0.is_empty());
        assert!(screen(&sandbox, "mean", &["--order", "none"]).contains("With 95 % confidence"));
    }
}

#[test]
fn a_table_that_is_only_sorted_is_not_in_time_order() {
    let mut stream = random(5);
    let mut draw = |_| {
        let (kind, x, noise): (u8, f64, f64) =
            (stream.random_range(0..4), stream.random(), stream.random());
        (kind, x, 5.0 * f64::from(kind % 3) + 9.0 * x + 0.1 * noise)
    };
    let rows = (0..200).map(&mut draw).collect_vec();
    type Key = fn(&(u8, f64, f64)) -> f64;
    let keys: [Key; 4] = [|of| of.0.into(), |of| -of.1, |of| of.2, |of| f64::from(of.0) + of.1];
    for key in keys {
        let sorted = rows.iter().sorted_by(|a, b| key(a).total_cmp(&key(b)));
        let table = format!(
            "kind,x,y\n{}",
            sorted.map(|(kind, x, y)| format!("k{kind},{x},{y}\n")).join("")
        );
        let text = screen(Sandbox::new().write("t.csv", table), "mean", &[]);
        assert!(!text.contains("time order"), "{text}");
    }
}

#[test]
fn dates_beside_an_identifier_are_a_question() {
    let rows = walks()
        .into_iter()
        .enumerate()
        .map(|(row, (day, x, y))| format!("{day},s{},{x},{y}\n", row % 20));
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("day,store_id,x,y\n{}", rows.collect::<String>()));
    let message = flat(&sandbox.refused(&["assess", "t.csv", "--target", "y"]));
    assert!(message.contains("--group store_id") && message.contains("--order day"), "{message}");
    assert!(screen(&sandbox, "mean", &["--group", "store_id"]).contains("in 20 groups"));
    assert!(screen(&sandbox, "mean", &["--order", "day"]).contains("in time order"));
}

#[test]
fn a_gap_is_kept_and_can_be_learnt_from() {
    for known in [["0.5", "1.5"], ["red", "blue"]] {
        let mut stream = random(6);
        let mut row = |row: usize| {
            let cell = if row.is_multiple_of(5) { "" } else { known[row % 2] };
            format!("{},{cell},{}\n", stream.random::<f64>(), row.is_multiple_of(5))
        };
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", format!("x,z,y\n{}", (0..200).map(&mut row).join("")));
        assert!(screen(&sandbox, "logistic", &[]).contains("200 rows."));
        assert_eq!(final_score(&sandbox, "logistic", "error_rate"), 0.0);
        screen(&sandbox, "logistic", &["--missing", "mean"]);
        assert!(final_score(&sandbox, "logistic", "error_rate") > 0.15);
    }
}
