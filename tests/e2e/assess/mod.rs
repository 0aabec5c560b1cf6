//! `stabilab assess`.

mod certify;
mod classes;
mod folder;
mod structure;

use itertools::Itertools;
use rand::RngExt;
use stabilab_sampler::{Purpose, stream};
use statrs::distribution::{Beta, ContinuousCDF};

use crate::support::Sandbox;

/// The lines whose class is wrong.
const PLANTED: [usize; 3] = [13, 54, 95];

/// A title, a header and 120 rows. `price` is 1000·a plus noise with a standard deviation of 28.9.
fn table() -> String {
    let mut stream = stream(0, Purpose::Population, 0, 0);
    let mut rows = (3..123).map(|line| {
        let ([a, b, noise], is_high): ([f64; 3], bool) = (stream.random(), line % 2 == 0);
        let a = a * 0.4 + if is_high { 0.6 } else { 0.0 };
        let class = if is_high != PLANTED.contains(&line) { "=<b>high" } else { "low" };
        format!("{a},{b},{},{class},s{}\n", 1000.0 * a + 100.0 * noise, line / 4)
    });
    format!("Prices\na,b,price,class,shop\n{}", rows.join(""))
}

const FEATURES: [&str; 6] = ["assess", "t.csv", "--features", "a", "--features", "b"];

fn assess(sandbox: &Sandbox, words: &[&str]) -> String {
    sandbox.ok(&[&FEATURES, words].concat()).stdout
}

fn flat(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// A model's score at the largest size, in the default folder.
fn final_score(sandbox: &Sandbox, model: &str, metric: &str) -> f64 {
    let all =
        sandbox.csv("out/t-assessment/metrics.csv").all(&[("model", model), ("metric", metric)]);
    all.last().unwrap().number("estimate")
}

#[test]
fn classes_get_five_answers_a_certificate_and_their_wrong_labels() {
    let sandbox = Sandbox::new();
    let screen =
        assess(sandbox.write("t.csv", table()), &["--target", "class", "--positive", "=<b>high"]);
    let mut questions = screen.lines().filter(|line| line.ends_with('?')).map(|line| &line[..1]);
    assert_eq!(questions.join(""), "12345");
    assert!(screen.lines().count() < 45, "{screen}");

    let file = |name: &str| sandbox.csv(&format!("out/t-assessment/{name}.csv"));
    let error =
        file("metrics").one(&[("model", "logistic"), ("n_train", "108"), ("metric", "error_rate")]);
    assert_eq!(error.number("estimate"), 3.0 / 120.0);
    for row in &file("certificates").0 {
        // Each of two models has half of δ, and gives half of that to its two classes.
        let is_of_class = !row.text("class").is_empty();
        let wrong = |share: f64| if is_of_class { 1.0 - share } else { share };
        let delta = if is_of_class { 0.00625 } else { 0.0125 };

        let n = row.number("n_test");
        let errors = (wrong(row.number("observed")) * n).round();
        let level = Beta::new(errors + 1.0, n - errors).unwrap().cdf(wrong(row.number("bound")));
        assert!((level + delta - 1.0).abs() < 1e-9 && row.number("delta") == delta);
    }
    let rows = file("rows").all(&[("model", "bagged-tree")]);
    let top = rows
        .iter()
        .sorted_by(|a, b| b.number("influence").total_cmp(&a.number("influence")))
        .take(3);
    assert_eq!(top.map(|row| row.number("row") as usize).sorted().collect_vec(), PLANTED);
    assert_eq!(rows.iter().filter(|row| row.text("in_certified_fit") == "TRUE").count(), 60);
    assert_eq!(rows[1].text("label"), "'=<b>high");
    assert!(!sandbox.read("out/t-assessment/report.html").contains("<b>high"));
}

#[test]
fn amounts_keep_their_units_and_any_threads_give_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table());
    for threads in ["1", "3"] {
        assess(
            &sandbox,
            &[
                "--target",
                "price",
                "--group",
                "shop",
                "--learner",
                "ridge",
                "--threads",
                threads,
                "--out",
                threads,
            ],
        );
    }
    sandbox.assert_same_bytes("1", "3");
    let rmse = sandbox.csv("1/metrics.csv").one(&[
        ("model", "ridge"),
        ("n_train", "108"),
        ("metric", "rmse"),
    ]);
    assert!(
        rmse.number("ci_low") < 28.9
            && 28.9 < rmse.number("ci_high")
            && rmse.number("ci_high") < 36.0
    );
    let lead = sandbox.csv("1/comparisons.csv").one(&[
        ("against", "constant"),
        ("n_train", "108"),
        ("metric", "rmse"),
    ]);
    assert!(lead.number("ci_high") < -200.0);
}

#[test]
fn the_constant_errs_on_half_of_a_balanced_table_and_a_proper_score_ranks() {
    for rows in [100, 110] {
        let mut stream = stream(1, Purpose::Population, 0, 0);
        let mut row = |row: usize| {
            format!("{},{},{}\n", stream.random::<f64>(), stream.random::<f64>(), row % 2)
        };
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", format!("a,b,y\n{}", (0..rows).map(&mut row).join("")));
        let screen = |more: &[&str]| {
            flat(&assess(&sandbox, &[&["--target", "y", "--learner"], more].concat()))
        };
        let proper = screen(&["logistic"]);
        assert!(
            proper.contains("its Brier score is") && proper.contains("does not beat the constant"),
            "{proper}"
        );
        assert_eq!(final_score(&sandbox, "constant", "error_rate"), 0.5);
        assert!(screen(&["ridge"]).contains("its error rate is lower"));
        assert!(screen(&["logistic", "--metric", "auc"]).contains("its AUC is higher"));
    }
}

#[test]
fn groups_or_rows_count_alike_as_the_screen_says() {
    // Two groups of 30 rows have the rarer class of the groups, and the commoner of the rows.
    let rows = (0..100).map(|row| {
        format!(
            "{row}.5,{},s{},{}\n",
            row * 37 % 100,
            if row < 60 { row % 2 } else { row },
            row < 60
        )
    });
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("a,b,shop,y\n{}", rows.collect::<String>()));
    for (average, error) in [("groups", 2.0 / 42.0), ("rows", 0.4)] {
        let words = ["--target", "y", "--group", "shop", "--learner", "mean", "--average", average];
        assert!(flat(&assess(&sandbox, &words)).contains(&format!("a mean over {average}")));
        assert!((final_score(&sandbox, "constant", "error_rate") - error).abs() < 1e-12);
    }
}

#[test]
fn a_bound_on_amounts_says_what_it_bounds_in_any_units() {
    let mut stream = stream(2, Purpose::Population, 0, 0);
    let mut row = |_| {
        let [a, b, noise]: [f64; 3] = stream.random();
        format!("{a},{b},{:e}\n", 1e-15 * (10.0 * a + 2.0 * noise))
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("a,b,y\n{}", (0..400).map(&mut row).join("")));
    let screen = flat(&assess(&sandbox, &["--target", "y", "--learner", "ridge"]));
    assert!(
        screen.contains("a capped RMSE of")
            && !screen.contains("an RMSE of")
            && !screen.contains("(0)"),
        "{screen}"
    );
    // The errors are even between ±10⁻¹⁵.
    let bound = sandbox
        .csv("out/t-assessment/certificates.csv")
        .one(&[("metric", "error_q90")])
        .number("bound");
    assert!((0.9e-15..1.1e-15).contains(&bound), "{bound}");
}

#[test]
fn bad_input_is_refused_and_nothing_of_the_users_is_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table()).write("mine/metrics.csv", "my own");
    sandbox.run(
        "run",
        "m = 10\ntrials = 2\ndata = { kind = \"linear\", size = 50 }\nfamily = \"linear-span\"",
    );
    let before = sandbox.files(".");
    for (words, expected) in [
        (&["--target", "shop"][..], "each class needs 5"),
        (&["--target", "price", "--learner", "logistic"], "needs classes"),
        (&["--target", "price", "--learner", "tre"], "`tree`"),
        (&["--target", "price", "--learner", "knn:k=0"], "from 1"),
        (&["--target", "price", "--learner", "knn:depth=2"], "depth"),
        (&["--target", "price", "--learner", "knn:3"], "knn:k=1"),
        (&["--target", "price", "--learner", "knn", "--learner", "knn"], "name each once"),
        (&["--target", "price", "--group", "class"], "in 2 groups"),
        (&["--target", "class", "--weight", "price"], "weights"),
        (&["--target", "price", "--metric", "brier"], "rmse, mae, r2"),
        (&["--target", "class", "--metric", "calibration_slope"], "best at 1"),
        (&["--target", "class", "--threshold", "5"], "between 0 and 1"),
        (&["--target", "class", "--threshold", "0.1", "--learner", "ridge"], "no probabilities"),
        (&["--target", "price", "--threshold", "0.1"], "needs two classes"),
        (&["--target", "price", "--classes"], "--no-classes"),
        (&["--target", "price", "--average", "all"], "groups or rows"),
        (&["--target", "price", "--order", "class"], "neither dates nor numbers"),
        (&["--target", "price", "--order", "rows", "--group", "shop"], "not both"),
        (&["--target", "price", "--out", "mine"], "left as it is"),
        (&["--target", "price", "--out", "run"], "holds a run"),
        (&["--target", "price", "--out", "t.csv"], "no folder"),
    ] {
        let message = sandbox.refused(&[&FEATURES, words].concat());
        assert!(message.contains(expected), "{message}");
    }
    assert!(before == sandbox.files("."));

    assess(&sandbox, &["--target", "price", "--learner", "mean", "--out", "first"]);
    let message =
        sandbox.refused(&["assess", "first/rows.csv", "--target", "label", "--out", "first"]);
    assert!(message.contains("would replace"), "{message}");
    sandbox.refused(&["run", "run.toml", "--out", "first"]);
}
