//! Figures, rates, slack and the page of a study; and `reproduce`.

use std::collections::BTreeSet;
use std::fs;

use crate::support::{Sandbox, repository};

const DISTILLATION: &str = r#"
    m = [16, 64, 256]
    trials = 200
    swaps = 2
    sigmas = 2
    data = { kind = "gaussian-classes", size = 1024, dimension = 2 }
    family = { kind = "distillation", gamma = "1/sqrt(m)", learner = { kind = "mean" } }
"#;

fn figure_names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let captions = sandbox.csv(&format!("{folder}/figures/captions.csv"));
    captions.0.iter().map(|row| row.text("figure").to_owned()).collect()
}

#[test]
fn every_figure_has_four_files_and_report_redraws_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.run("a", DISTILLATION);
    let names = figure_names(&sandbox, "a");
    assert_eq!(names, ["gap", "stability", "risk", "means", "claims", "slack", "tail"]);
    let before = sandbox.files("a");
    let page = sandbox.read("a/report.html");
    for name in &names {
        let starts = [
            ("svg", "<svg".as_bytes()),
            ("png", b"\x89PNG"),
            ("pdf", b"%PDF"),
            ("csv", b"series,x,y"),
        ];
        for (format, start) in starts {
            let file = sandbox.path(&format!("a/figures/{name}.{format}"));
            assert!(fs::read(file).unwrap().starts_with(start), "{name}.{format}");
        }
        assert!(page.contains(&sandbox.read(&format!("a/figures/{name}.svg"))), "{name}");
    }
    let sections = ["Findings", "Verdicts", "Figures", "Data", "To repeat it"];
    assert!(sections.map(|name| page.find(&format!("<h2>{name}")).unwrap()).is_sorted());

    fs::remove_dir_all(sandbox.path("a/figures")).unwrap();
    for file in ["report.html", "rates.csv", "slack.csv"] {
        fs::remove_file(sandbox.path("a").join(file)).unwrap();
    }
    sandbox.ok(&["report", "a"]);
    let after = sandbox.files("a");
    let changed: Vec<_> =
        before.keys().filter(|path| before.get(*path) != after.get(*path)).collect();
    assert!(changed.is_empty() && before.len() == after.len(), "{changed:?}");
}

#[test]
fn figures_rates_and_slack_follow_from_the_tables() {
    let sandbox = Sandbox::new();
    sandbox.run("a", DISTILLATION);
    let summary = sandbox.csv("a/summary.csv");
    let claims = sandbox.csv("a/claims.csv");
    let measured =
        |quantity| summary.one(&[("m", "64"), ("quantity", quantity)]).number("estimate");
    let theorem = claims.one(&[("m", "64"), ("claim", "thm7")]);
    let drawn = |series| {
        sandbox.csv("a/figures/gap.csv").one(&[("series", series), ("x", "64")]).number("y")
    };
    assert_eq!(drawn("mean of Ψ"), measured("gap_sup"));
    assert_eq!(drawn("0.95 quantile of Ψ"), theorem.number("measured"));
    assert_eq!(drawn("Theorem 7"), theorem.number("bound_high"));

    // The mean label attains β = 1/m, and a band of half-width γ has Δ = γ.
    for (quantity, exponent) in [("beta", -1.0), ("diameter_bar", -0.5)] {
        let rate = sandbox.csv("a/rates.csv").one(&[("quantity", quantity)]);
        assert_eq!(rate.number("theory"), exponent);
        assert!((rate.number("exponent") - exponent).abs() < 0.01, "{rate:?}");
    }

    let steps = sandbox.csv("a/slack.csv").all(&[("m", "64")]);
    let expectation = match steps[1].text("step") {
        "symmetrisation" => 2.0 * measured("rademacher"),
        _ => measured("chi_bar").min(1.0 / 8.0 + 1.0 / 64.0),
    };
    let mcdiarmid = |sensitivity: f64| expectation + sensitivity * (32.0 * 20f64.ln()).sqrt();
    let expected = [
        theorem.number("measured"),
        theorem.number("measured") + expectation - measured("gap_sup"),
        expectation + (19.0 * measured("swap_variance")).sqrt(),
        mcdiarmid(measured("gap_sensitivity")),
        mcdiarmid(1.0 / 64.0 + 2.0 * measured("beta")),
        mcdiarmid(3.0 / 64.0),
        theorem.number("bound_high"),
    ];
    assert_eq!(steps.len(), expected.len());
    for (step, value) in steps.iter().zip(expected) {
        assert!((step.number("value") - value).abs() < 1e-12, "{step:?} against {value}");
    }
    assert!((steps.iter().map(|step| step.number("share")).sum::<f64>() - 1.0).abs() < 1e-12);
}

#[test]
fn stale_results_go_and_the_users_files_stay() {
    let sandbox = Sandbox::new();
    sandbox.run("a", DISTILLATION);
    sandbox.write("a/figures/mine.svg", "mine");
    sandbox.run("a", &DISTILLATION.replace("m = [16, 64, 256]", "m = 16\nmeasure = [\"gap_sup\"]"));
    for stale in ["a/slack.csv", "a/figures/gap.pdf", "a/figures/slack.svg"] {
        assert!(!sandbox.path(stale).exists(), "{stale}");
    }
    assert_eq!(sandbox.read("a/figures/mine.svg"), "mine");
    sandbox.ok(&["run", "a.toml", "--out", "shard", "--shard", "0/2"]);
    assert!(!sandbox.path("shard/figures").exists() && !sandbox.path("shard/report.html").exists());
}

#[test]
fn users_text_stays_text() {
    let sandbox = Sandbox::new();
    let rows: String = (0..40).map(|i| format!("{},{},{}\n", i % 7, (i * i) % 11, i % 2)).collect();
    sandbox.write("t.csv", format!("<script>a</script>,=1+1,y\n{rows}"));
    let study = r#"
        name = "<script>b</script> & \u0001 語"
        m = [4, 8]
        trials = 10
        measure = ["gap_sup"]
        data = { path = "t.csv", target = "y" }
        family = { kind = "linear-span" }
        sweep = { "family.radius" = ["-1+2", "1/m"] }
    "#;
    sandbox.run("a", study);
    let page = sandbox.read("a/report.html");
    assert!(!page.contains("<script") && !page.contains('\u{1}'));
    assert!(
        page.contains("&lt;script&gt;a") && page.contains("&lt;script&gt;b&lt;/script&gt; &amp;")
    );
    assert_eq!(sandbox.csv("a/rates.csv").0[0].text("family.radius"), "'-1+2");
    assert_eq!(sandbox.csv("a/figures/sweep.csv").0[0].text("x"), "'-1+2");
}

#[test]
fn odd_studies_get_a_sensible_page() {
    let small = "data = { kind = \"sine\", size = 24 }\n";
    let values =
        |count: u32| format!("{:?}", (1..=count).map(|i| f64::from(i) / 20.0).collect::<Vec<_>>());
    let studies = [
        ("m = 3\ntrials = 1\nfamily.kind = \"linear-span\"".to_owned(), "± ?"),
        ("m = [1, 2]\ntrials = 5\nfamily = { kind = \"fixed\", class = \"constant\" }\nmeasure = [\"beta\"]".to_owned(), "β is 0"),
        ("m = 2\nmode = \"exhaustive\"\nfamily = { kind = \"singleton\", learner.kind = \"mean\" }".to_owned(), "enumerated samples"),
        (
            "m = [8, 9]\ntrials = 3\nfamily = { kind = \"distillation\", students = \"linear\", gamma = 0, learner = { kind = \"knn\", k = 1 } }".to_owned(),
            "no trial gave a value",
        ),
        (
            format!(
                "m = 4\ntrials = 2\nmeasure = [\"gap_sup\"]\nfamily.kind = \"linear-span\"\nsweep = {{ \"family.radius\" = {}, delta = {} }}",
                values(20),
                values(10)
            ),
            "176 more settings",
        ),
    ];
    let sandbox = Sandbox::new();
    let adaptive = "m = [50, 100]\ntrials = 10\nadaptive = { analyst = \"majority-vote\", features = 20, mechanism = \"empirical\" }";
    let studies = studies.map(|(study, expected)| (format!("{small}{study}"), expected));
    for (index, (study, expected)) in
        studies.into_iter().chain([(adaptive.to_owned(), "reported accuracy")]).enumerate()
    {
        sandbox.run(&index.to_string(), &study);
        let page = sandbox.read(&format!("{index}/report.html"));
        assert!(page.contains(expected) && !page.contains("NaN"), "{study}");
        assert!(figure_names(&sandbox, &index.to_string()).len() < 10, "{study}");
    }
}

#[test]
fn every_study_file_and_binary_is_in_the_list() {
    let stems = |folder: &str| -> BTreeSet<String> {
        let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect()
    };
    let list = Sandbox::new().ok(&["reproduce", "--list"]).stdout;
    let studies = list
        .lines()
        .filter_map(|line| line.trim().strip_prefix("studies: "))
        .flat_map(|line| line.split(", "));
    assert_eq!(studies.map(str::to_owned).collect::<BTreeSet<_>>(), stems("experiments/studies"));
    let names =
        list.lines().filter_map(|line| line.split(' ').next()).filter(|name| !name.is_empty());
    assert_eq!(names.map(str::to_owned).collect::<BTreeSet<_>>(), stems("experiments/src/bin"));
}

#[test]
fn reproduce_draws_the_papers_figures_and_publishes_them() {
    let sandbox = Sandbox::new();
    let words = [
        "reproduce",
        "two-stage",
        "Distillation_Sets",
        "--quick",
        "--check",
        "--publish",
        "results",
    ];
    let stdout = sandbox.ok(&words).stdout;
    assert!(
        stdout.contains("% of the set remains") && stdout.ends_with("index.html\n"),
        "{stdout}"
    );
    assert!(sandbox.read("out/reproduce/index.html").contains("two-stage/report.html"));
    assert!(sandbox.read("results/README.md").contains("(two-stage/README.md)"));
    assert!(sandbox.read("results/two-stage/README.md").contains("(figures/two-stage.svg)"));
    assert_eq!(sandbox.csv("results/two-stage/summary.csv").0[0].text("study"), "two-stage");
    assert!(sandbox.path("results/two-stage/figures/two-stage.svg").exists());
    assert!(!sandbox.path("results/two-stage/figures/two-stage.png").exists());

    assert!(sandbox.path("out/reproduce/two-stage/paper/two-stage.pdf").exists());

    // The solver's minimiser of a linear loss is a corner of the hull that was drawn apart from it.
    let figure = sandbox.csv("out/reproduce/two-stage/figures/two-stage.csv");
    let chosen = figure.one(&[("series", "hₛ, the empirical minimiser")]);
    let corners = figure.all(&[("series", "Hₛ for one sample S")]);
    assert!(corners.iter().any(|corner| {
        ["x", "y"].iter().all(|axis| (corner.number(axis) - chosen.number(axis)).abs() < 1e-9)
    }));
}

#[test]
fn reproduce_keeps_the_run_of_an_earlier_version_of_a_study() {
    let sandbox = Sandbox::new();
    let folder = "out/reproduce/two-stage/two-stage";
    let study = sandbox
        .ok(&["init", "--example", "two-stage"])
        .stdout
        .replace("radius = 1", "radius = 0.5");
    sandbox.write("old.toml", study).ok(&["run", "old.toml", "--trials", "5", "--out", folder]);
    let before = sandbox.files(folder);
    assert!(sandbox.ok(&["reproduce", "two-stage", "--quick"]).stderr.contains("has changed"));
    assert!(sandbox.files(&format!("{folder}-earlier-1")) == before);
    assert!(!sandbox.ok(&["reproduce", "two-stage", "--quick"]).stderr.contains("has changed"));
}

#[test]
fn reproduce_refuses_bad_names_and_other_peoples_files() {
    let sandbox = Sandbox::new();
    assert!(sandbox.refused(&["reproduce", "baging"]).contains("did you mean `bagging`"));
    sandbox.write("site/index.html", "mine").write("site/README.md", "mine");
    assert!(sandbox.refused(&["reproduce", "--out", "site"]).contains("another --out"));
    assert!(sandbox.refused(&["reproduce", "--publish", "site"]).contains("another --publish"));
    sandbox.write("runs/pcr/manifest.json", "{}");
    assert!(sandbox.refused(&["reproduce", "--out", "runs"]).contains("another study"));
    assert_eq!(sandbox.files("site").len(), 2);
    assert!(!sandbox.path("out").exists());
}
