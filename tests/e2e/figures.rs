//! The figures that a user asks for, in a study or of a stored run.

use crate::support::{Row, Sandbox};

/// The constant +1 on a fair coin. Its gap has mean 0 and second moment 1/(4m).
const COIN: &str = r#"
m = [4, 16, 100]
mode = "exhaustive"
measure = []
data = { path = "coin.csv", target = "y" }
family = { kind = "fixed", class = "constant" }
"#;

const SWEEP: &str = r#"
m = [10, 20, 40]
trials = 40
search = false
measure = ["gap_sup", "risk_train", "beta", "chi", "chi_bar", "diameter", "rademacher", "beta_mean"]
data = { kind = "gaussian-classes", size = 200 }
family = { kind = "distillation", learner = "ridge" }
sweep = { "data.dimension" = [2, 4], "family.learner.lambda" = [0.5, 2] }
"#;

fn figure(keys: &str) -> String {
    format!("\n[[figure]]\nname = \"mine\"\n{keys}\n")
}

fn ends(row: &Row) -> [f64; 3] {
    ["y", "low", "high"].map(|column| row.number(column))
}

#[test]
fn a_figure_has_what_it_names_measured_and_gives_the_closed_form_with_its_exponent() {
    let sandbox = Sandbox::new();
    let claim = "[[claim]]\nid = \"my-guess\"\nmean = \"gap_sup <= 3/m^2\"\n";
    let keys = r#"x = "m"
        y = ["sqrt(E[gap_sup^2])", "my-guess*m", "risk_erm"]
        log = "xy""#;
    sandbox.write("coin.csv", "x,y\n1,1\n1,0\n");
    let screen = sandbox.run("coin", &format!("{COIN}{claim}{}", figure(keys))).stdout;

    let points = sandbox.csv("coin/figures/mine.csv");
    for m in [4.0f64, 16.0, 100.0] {
        let laws =
            [("sqrt(E[gap_sup^2])", 0.5, -0.5), ("my-guess*m", 3.0, -1.0), ("risk_erm", 0.5, 0.0)];
        for (series, factor, power) in laws {
            let row = points.one(&[("series", series), ("x", &m.to_string())]);
            assert!(
                ends(&row).iter().all(|end| (end - factor * m.powf(power)).abs() < 1e-12),
                "{row:?}"
            );
            assert!((row.number("exponent") - power).abs() < 1e-9, "{row:?}");
        }
    }

    assert!(screen.contains("my-guess*m: exponent −1.00 ± 0.00"), "{screen}");
    assert!(sandbox.read("coin/figures/mine.md").contains("| 100 | 0.05 | 0.03 | 0.5 |"));
    assert!(sandbox.read("coin/figures/mine.tex").contains(r"sqrt(E{[}gap\_sup\^{}2])"));
    assert!(sandbox.read("coin/report.html").contains("my-guess*m"));
}

#[test]
fn a_plot_draws_the_stored_numbers_and_runs_no_trial() {
    let sandbox = Sandbox::new();
    sandbox.run("run", SWEEP);
    let store = sandbox.files("run/store");
    let words =
        ["--x", "d/m", "--y", "gap_sup", "beta", "thm10-sharp", "--series", "data.dimension"];
    sandbox.ok(&[&["plot", "run", "--name", "mine"], &words[..], &["--log", "xy"]].concat());
    assert_eq!(sandbox.files("run/store"), store);

    let points = sandbox.csv("run/figures/mine.csv");
    assert_eq!(points.0.len(), 3 * 12);
    let line = [("data.dimension", "4"), ("family.learner.lambda", "2")];
    let of = |file: &str, more: &[(&str, &str)]| sandbox.csv(file).one(&[&line[..], more].concat());
    let point =
        |y: &str| points.one(&[("series", &format!("{y}, dimension = 4, λ = 2")), ("x", "0.2")]);

    let beta = of("run/summary.csv", &[("m", "20"), ("quantity", "beta")]);
    assert_eq!(ends(&point("beta")), ["estimate", "lower", "upper"].map(|end| beta.number(end)));
    let gap = of("run/summary.csv", &[("m", "20"), ("quantity", "gap_sup")]);
    assert_eq!(
        ends(&point("gap_sup")),
        ["estimate", "ci_low", "ci_high"].map(|end| gap.number(end))
    );
    let bound = of("run/claims.csv", &[("m", "20"), ("claim", "thm10-sharp")]);
    let expected = ["bound_high", "bound_low", "bound_high"].map(|end| bound.number(end));
    assert_eq!(ends(&point("thm10-sharp")), expected);

    // x is d/m, so the power of m changes its sign.
    let rate = of("run/rates.csv", &[("quantity", "beta")]);
    assert!((point("beta").number("exponent") + rate.number("exponent")).abs() < 1e-12);
    assert!((point("beta").number("exponent_low") + rate.number("ci_high")).abs() < 1e-12);
    assert!(sandbox.read("run/figures/mine.svg").contains("(worst found)"));
}

#[test]
fn a_plot_is_kept_up_to_date_and_harms_no_file_of_the_users() {
    let sandbox = Sandbox::new();
    sandbox.run("run", SWEEP);
    sandbox.ok(&[
        "plot",
        "run",
        "--name",
        "mine",
        "--x",
        "family.learner.lambda",
        "--y",
        "rademacher",
    ]);
    let first = sandbox.read("run/figures/mine.csv");
    sandbox.ok(&["run", "run.toml", "--out", "run", "--trials", "50"]);
    assert_ne!(sandbox.read("run/figures/mine.csv"), first);
    sandbox.ok(&["report", "run", "--paper"]);
    assert_eq!(sandbox.read("run/paper/mine.tex"), sandbox.read("run/figures/mine.tex"));

    for taken in ["notes.png", "notes.tex"] {
        let path = format!("run/figures/{taken}");
        sandbox.write(&path, "my own");
        assert!(sandbox.refused(&["plot", "run", "--name", "notes", "--y", "m"]).contains(taken));
        sandbox.ok(&["report", "run"]);
        assert_eq!(sandbox.read(&path), "my own");
        std::fs::remove_file(sandbox.path(&path)).unwrap();
    }

    let screen = sandbox.run("run", &SWEEP.replace("\"rademacher\", ", "")).stdout;
    assert!(screen.contains("`mine` of plots.json is not drawn"), "{screen}");
    assert!(!sandbox.path("run/figures/mine.tex").exists());
    sandbox.ok(&["run", "run.toml", "--out", "run", "--fresh"]);
    assert!(!sandbox.path("run/plots.json").exists());
}

#[test]
fn a_bad_figure_is_refused_before_any_trial() {
    let sandbox = Sandbox::new();
    for (keys, words) in [
        (r#"y = ["gap_spu"]"#, "did you mean `gap_sup`?"),
        (r#"y = ["thm77/gap_sup"]"#, "did you mean `thm7`?"),
        ("x = \"family.lerner.lambda\"\ny = \"beta\"", "did you mean `family.learner.lambda`?"),
        ("series = \"family.gamma\"\ny = \"beta\"", "is not swept"),
        ("log = \"z\"\ny = \"beta\"", "names no axes"),
        (r#"y = ["E[beta^2]"]"#, "only the worst case"),
        (r#"y = ["feldman-vondrak"]"#, "`feldman-vondrak`"),
        (r#"y = ["1 +"]"#, "cannot read the formula"),
        ("y = []", "is empty"),
        ("y = \"m\"\n[[figure]]\nname = \"MINE\"\ny = \"m\"", "is taken"),
        ("y = \"m\"\n[[figure]]\nname = \"../up\"\ny = \"m\"", "cannot name a figure"),
    ] {
        sandbox.write("bad.toml", format!("{SWEEP}{}", figure(keys)));
        let message = sandbox.refused(&["run", "bad.toml"]);
        assert!(message.contains(words) && !sandbox.path("out").exists(), "{keys}: {message}");
    }

    sandbox.run("run", SWEEP);
    let before = sandbox.files("run");
    let message = sandbox.refused(&["plot", "run", "--name", "p", "--y", "risk_best"]);
    assert!(message.contains("list it under `measure`") && sandbox.files("run") == before);
}

#[test]
fn a_sweeps_screen_has_each_quantity_that_was_asked_for_and_words_can_be_its_axis() {
    let sandbox = Sandbox::new();
    let kinds = r#""family.learner" = ["ridge", "mean"]"#;
    let study = SWEEP.replace(r#""family.learner.lambda" = [0.5, 2]"#, kinds);
    let keys = "x = \"family.learner\"\ny = \"risk_best\"";
    let screen = sandbox.run("run", &(study + &figure(keys))).stdout;

    for name in ["risk_train", "chi_bar", "diameter", "rademacher", "beta_mean", "risk_best"] {
        assert!(screen.contains(name), "{name}: {screen}");
    }
    let points = sandbox.csv("run/figures/mine.csv");
    assert_eq!([points.0.len(), points.all(&[("x", "mean")]).len()], [12, 6]);
}
