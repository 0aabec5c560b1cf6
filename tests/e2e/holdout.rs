//! `sampling = "holdout"`, against what follows from counting.

use itertools::Itertools;
use rand::RngExt;
use stabilab_sampler::{Purpose, stream};

use crate::support::{Row, Sandbox};

/// Labels that have nothing to do with the features. Each patient has `copies` nearly equal rows.
fn noise(patients: usize, copies: usize) -> String {
    let mut stream = stream(0, Purpose::Population, 0, 0);
    let mut rows = (0..patients).flat_map(|patient| {
        let [a, b]: [f64; 2] = stream.random();
        (0..copies)
            .map(move |copy| format!("p{patient},{},{b},{}\n", a + 1e-7 * copy as f64, patient % 2))
    });
    format!("patient,a,b,y\n{}", rows.join(""))
}

fn study(top: &str, data: &str, learner: &str) -> String {
    format!(
        "trials = 300\n{top}\n[data]\npath = \"t.csv\"\ntarget = \"y\"\n{data}\n[family]\nkind = \"singleton\"\nlearner = {learner}\n"
    )
}

const NEAREST: &str = "{ kind = \"knn\", k = 1 }";

fn quantity(sandbox: &Sandbox, run: &str, name: &str) -> Row {
    sandbox.csv(&format!("{run}/summary.csv")).one(&[("quantity", name)])
}

#[track_caller]
fn assert_near(row: &Row, expected: f64) {
    assert!(
        (row.number("estimate") - expected).abs() <= 4.0 * row.number("std_error") + 1e-12,
        "{row:?} is not {expected}"
    );
}

#[test]
fn a_nearest_neighbour_seems_to_learn_noise_only_on_the_table_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", noise(1000, 1));
    let top = "m = 240\nmeasure = [\"risk_erm\"]";
    let iid = sandbox.run("iid", &study(top, "", NEAREST)).stdout;
    assert!(
        iid.contains("risk on the table itself")
            && iid.contains("`stabilab assess`")
            && !iid.contains("true risk")
    );
    assert!(quantity(&sandbox, "iid", "risk_erm").number("estimate") < 0.42);
    assert!(sandbox.read("iid/figures/quantities.svg").contains("risk on the table itself"));

    let holdout = sandbox
        .run("holdout", &study(&format!("{top}\nsampling = \"holdout\""), "", NEAREST))
        .stdout;
    assert!(holdout.contains("risk on unseen rows") && !holdout.contains("table itself"));
    // One table of 1000 coins has a standard deviation of 0.016.
    assert!((quantity(&sandbox, "holdout", "risk_erm").number("estimate") - 0.5).abs() < 0.032);
}

#[test]
fn a_group_never_gives_away_its_own_rows() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", noise(600, 3));
    let top = "m = 800\nsampling = \"holdout\"\nmeasure = [\"risk_erm\"]";
    sandbox.run("rows", &study(top, "ignore = [\"patient\"]\ngroup = \"none\"", NEAREST));
    sandbox.run("groups", &study(top, "group = \"patient\"", NEAREST));
    assert!(quantity(&sandbox, "rows", "risk_erm").number("estimate") < 0.2);
    assert!((quantity(&sandbox, "groups", "risk_erm").number("estimate") - 0.5).abs() < 0.04);
}

/// For the mean of m of N labels ±1, half of each sign, under the absolute loss (1 − u·y)/2.
#[test]
fn the_mean_has_the_values_of_sampling_without_replacement() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", noise(12, 1));
    sandbox
        .run("run", &study("m = 4\nsampling = \"holdout\"", "", "\"mean\"").replace("300", "3000"));
    // Two different rows have E[y·y′] = −1/(N − 1), and differ with probability 6/11.
    let product = -1.0 / 11.0;
    assert_near(&quantity(&sandbox, "run", "risk_erm"), (1.0 - product) / 2.0);
    assert_near(
        &quantity(&sandbox, "run", "risk_train"),
        (1.0 - (1.0 + 3.0 * product) / 4.0) / 2.0,
    );
    assert_near(&quantity(&sandbox, "run", "beta_mean"), 6.0 / 11.0 / 4.0);
    assert_near(&quantity(&sandbox, "run", "chi_bar"), (1.0 - product) / 8.0);
    // Only its own sign ties a ghost point to the fit: E[σ_i·y_j·y_i] = (product − 1)/2 at j = i.
    assert_near(&quantity(&sandbox, "run", "rademacher"), (1.0 - product) / 16.0);
    let witness = sandbox.csv("run/witnesses.csv").one(&[("quantity", "beta")]);
    let rows = witness.text("sample").split_whitespace().chain([witness.text("replacement")]);
    assert_eq!(rows.unique().count(), 5);
    sandbox.ok(&["replay", "run", "--witness", witness.text("witness")]);
}

#[test]
fn what_needs_a_known_population_is_not_applicable() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", noise(40, 1));
    let own = "[[claim]]\nid = \"mine\"\nmean = \"risk_train <= risk_erm\"\n";
    let text = sandbox
        .run(
            "run",
            &(study(
                "m = [10, 30]\nsampling = \"holdout\"\nverify = [\"lemma13\"]",
                "",
                "\"ridge\"",
            ) + own),
        )
        .stdout;
    assert!(text.contains("Rademacher complexities cannot be measured"), "{text}");
    let claims = sandbox.csv("run/claims.csv");
    assert!(claims.0.iter().all(|row| row.text("guarantee") != "proved"));
    for claim in ["thm7", "thm10", "gap-cv", "localised", "lemma13", "gap-sensitivity"] {
        let rows = claims.all(&[("claim", claim)]);
        assert!(
            rows.len() >= 2
                && rows.iter().all(|row| row.text("verdict") == "not-applicable"
                    && row.text("note").contains("known population")),
            "{claim}: {rows:?}"
        );
    }
    let mine = claims.one(&[("claim", "mine"), ("m", "10")]);
    assert!(
        mine.text("verdict") == "holds" && mine.text("note").contains("splits of this one table")
    );
    assert_eq!(sandbox.csv("run/summary.csv").all(&[("quantity", "rademacher")]).len(), 1);
}

#[test]
fn a_holdout_is_the_same_bytes_in_shards_and_may_search() {
    let sandbox = Sandbox::new();
    let text =
        study("m = 20\nsampling = \"holdout\"\nsearch = true", "group = \"patient\"", "\"tree\"")
            .replace("300", "20");
    sandbox.write("t.csv", noise(20, 3)).run("whole", &text);
    for shard in ["0", "1"] {
        sandbox.ok(&[
            "run",
            "whole.toml",
            "--shard",
            &format!("{shard}/2"),
            "--out",
            shard,
            "--threads",
            "1",
        ]);
    }
    sandbox.ok(&["merge", "0", "1", "--out", "merged"]);
    for file in ["trials.csv", "summary.csv", "witnesses.csv"] {
        assert_eq!(sandbox.read(&format!("whole/{file}")), sandbox.read(&format!("merged/{file}")));
    }
}

#[test]
fn what_a_holdout_cannot_do_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", noise(10, 3));
    let holdout = "sampling = \"holdout\"\n";
    for (top, data, expected) in [
        (format!("{holdout}m = 29"), "group = \"none\"", "use m up to 28"),
        (format!("{holdout}m = 25"), "group = \"patient\"", "use m up to 24"),
        (format!("{holdout}m = 16\nmeasure = [\"rademacher\"]"), "", "a second sample"),
        (format!("{holdout}m = 5\nmeasure = [\"bayes_risk\"]"), "", "a known population"),
        (
            format!("{holdout}m = 5\nmeasure = [\"risk_loo\"]"),
            "group = \"patient\"",
            "rest of its group",
        ),
        (format!("{holdout}m = 2\nmode = \"exhaustive\""), "", "draws nothing"),
        (format!("{holdout}m = 5"), "weight = \"b\"", "have weights"),
        ("m = 5".into(), "group = \"patient\"", "set sampling = \"holdout\""),
        ("m = 5".into(), "missing = \"keep\"", "a learner of your own"),
    ] {
        let message =
            sandbox.write("bad.toml", study(&top, data, "\"ridge\"")).refused(&["run", "bad.toml"]);
        assert!(message.contains(expected), "{message}");
    }
}
