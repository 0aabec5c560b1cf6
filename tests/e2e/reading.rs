//! What a reader gets: one screen, explanations, typeset claims, and files for a paper.

use std::process::Command;

use itertools::Itertools;

use crate::support::{Sandbox, evaluate};

const SMALL: &str = r#"
    m = [16, 64, 256]
    trials = 100
    swaps = 2
    sigmas = 2
    data = { kind = "gaussian-classes", size = 200, dimension = 2, noise = 0.2 }
    family = { kind = "distillation", gamma = "1/sqrt(m)", learner = { kind = "ridge", lambda = 0.2 } }
"#;

#[test]
fn a_run_ends_in_one_screen_and_says_nothing_twice() {
    let sandbox = Sandbox::new();
    let claim = "claim = [{ id = 'wrong', mean = 'risk_erm <= 0.01' }]";
    let wide = "sweep = { 'family.gamma' = [0.01, 0.02, 0.03, 0.04, 0.05], delta = [0.05, 0.1, 0.2, 0.3] }";
    for (name, more) in [("line", ""), ("two", "sweep.seed = [1, 2]"), ("many", wide)] {
        let shown =
            sandbox.run(name, &format!("{SMALL}{claim}\n{more}").replace("100", "30")).stdout;
        let on_screen: usize = shown.lines().map(|line| 1 + line.chars().count() / 101).sum();
        assert!(on_screen <= 40, "{shown}");
        assert_eq!(shown.matches("rows repeat").count(), 1, "{shown}");
        for words in
            ["unseen rows", "constant", "β", "informative", "wrong is refuted", "report.html"]
        {
            assert!(shown.contains(words), "no {words} in {shown}");
        }
    }
    let details = sandbox.ok(&["run", "line.toml", "--out", "line", "--details"]).stdout;
    assert!(details.contains("thm17") && details.contains("rademacher_h"));
}

#[test]
fn a_true_claim_is_never_shown_with_a_slack_below_1() {
    // Both sides are the same mean, so sampling puts the bound's lower end below what is measured.
    let sandbox = Sandbox::new();
    sandbox.run("s", &format!("{SMALL}claim = [{{ id = 'same', mean = 'risk_erm <= risk_erm' }}]"));
    let rows = sandbox.csv("s/claims.csv").all(&[("claim", "same")]);
    assert!(rows.iter().all(|row| row.number("ratio") < 1.0 && row.text("verdict") != "refuted"));
    let shown = sandbox.ok(&["report", "s", "--details"]).stdout + &sandbox.read("s/report.html");
    assert!(!shown.contains("×0."), "{shown}");
}

#[test]
fn explain_knows_every_name_in_the_results_and_the_page_says_the_same() {
    let sandbox = Sandbox::new();
    sandbox.run("s", SMALL);
    let summary = sandbox.csv("s/summary.csv");
    let claims = sandbox.csv("s/claims.csv");
    let judged = claims
        .0
        .iter()
        .flat_map(|row| ["claim", "verdict", "evidence"].map(|column| row.text(column)));
    let names =
        summary.0.iter().map(|row| row.text("quantity")).chain(judged).chain(["ridge", "absolute"]);
    let page = sandbox.read("s/report.html");
    for name in names.filter(|name| !name.is_empty()).unique() {
        let text = sandbox.ok(&["explain", name]).stdout;
        let words = text.lines().nth(1).unwrap().trim();
        assert!(text.starts_with(name) && page.contains(words), "{text}");
    }
    for (asked, name) in [
        ("Theorem 7", "thm7"),
        ("Ψ", "gap_sup"),
        ("δ", "delta"),
        ("Δ", "diameter"),
        ("Gap-Sup", "gap_sup"),
        ("λ", "lambda"),
        ("Holdout", "holdout"),
        ("sampling", "sampling"),
        ("best constant", "best constant"),
        ("typical change", "beta_mean"),
        ("sample risk", "risk_train"),
        ("cross-validation stability", "chi"),
    ] {
        assert!(sandbox.ok(&["explain", asked]).stdout.starts_with(name), "{asked}");
    }
    assert!(sandbox.refused(&["explain", "betta"]).contains("did you mean `beta`"));
    assert!(page.contains("<msqrt>") && page.find("<figure>") < page.find("<h2>Verdicts"));
}

#[test]
fn no_bound_is_drawn_or_projected_where_its_assumption_fails() {
    // The bound needs radius ≤ 1/(2μ√m), and so m ≤ 277.
    let family =
        "{ kind = 'mixture', radius = 0.06, learners = ['mean', { kind = 'ridge', lambda = 1 }] }";
    let (data, _) = SMALL.split_once("family").unwrap();
    let sandbox = Sandbox::new();
    sandbox.run("s", &format!("{data}search = false\nfamily = {family}"));
    let drawn = sandbox.csv("s/figures/gap.csv");
    let beyond = drawn.all(&[("series", "Mixture bound of §6.1, not simulated")]);
    assert!(beyond.iter().all(|row| row.number("x") <= 277.0), "{beyond:?}");
    let row = sandbox.csv("s/claims.csv").one(&[("claim", "mixture"), ("m", "256")]);
    assert_eq!([row.text("guarantee"), row.text("guarantee_from_m")], ["vacuous", ""]);
}

#[test]
fn a_bound_that_may_fail_twice_as_often_is_not_the_best_guarantee() {
    let study = r#"
        m = 20000
        trials = 2
        loss = "ramp"
        measure = ["risk_train"]
        verify = ["bagging"]
        swaps = 1
        sigmas = 1
        data = { kind = "gaussian-classes", size = 16, dimension = 2 }
        family = { kind = "bagging", k = 200, p = 10, learner = { kind = "ridge", lambda = 100 } }
    "#;
    let cell = evaluate(study, None);
    let corrected = cell.judgements.iter().rfind(|row| row.claim == "bagging").unwrap();
    assert_eq!((corrected.guarantee.name(), corrected.level), ("proved", Some(0.1)));
    assert!(cell.guarantees().all(|row| row.claim != "bagging"));
}

#[test]
fn bounds_go_on_past_the_simulated_sizes_at_their_closed_form() {
    let sandbox = Sandbox::new();
    sandbox.run("s", &SMALL.replace(r#"{ kind = "ridge", lambda = 0.2 }"#, "'mean'"));
    // The mean has β = 1/m, and χ ≤ γ + β.
    let m = 10_000f64;
    let expected = m.sqrt().recip() + 1.0 / m + 3.0 * (20f64.ln() / (2.0 * m)).sqrt();
    let drawn = sandbox
        .csv("s/figures/gap.csv")
        .one(&[("series", "Theorem 7, not simulated"), ("x", "10000")]);
    assert!((drawn.number("y") - expected).abs() < 1e-12, "{drawn:?}");
}

#[test]
fn bound_over_a_list_prints_csv() {
    let sandbox = Sandbox::new();
    let words = |m: &'static str| ["bound", "thm10-sharp", m, "beta=1/m", "chi=min(1, 1/m)"];
    sandbox.write("out.csv", sandbox.ok(&words("m=100,1000,1e4")).stdout);
    assert!(sandbox.read("out.csv").starts_with("m,bound\n100,"));
    for (row, m) in sandbox.csv("out.csv").0.iter().zip_eq([100.0, 1e3, 1e4]) {
        let expected = 1.0 / m + (3.0 / m * 20f64.ln() / 2.0).sqrt();
        assert!(row.number("m") == m && (row.number("bound") - expected).abs() < 1e-14);
    }
    assert!(sandbox.refused(&words("m=1,000")).contains("a comma parts"));
    assert!(sandbox.refused(&["bound", "gap-cv", "chi_bar=0,1", "m=2,3"]).contains("only one"));
}

#[test]
fn the_files_for_a_paper_stay_current_and_spare_the_users() {
    let sandbox = Sandbox::new();
    sandbox.run("s", SMALL);
    sandbox.write("s/paper/estimates.tex", "mine");
    assert!(sandbox.refused(&["report", "s", "--paper"]).contains("estimates.tex"));
    std::fs::rename(sandbox.path("s/paper/estimates.tex"), sandbox.path("s/paper/main.tex"))
        .unwrap();
    sandbox.ok(&["report", "s", "--paper"]);
    let figure = sandbox.read("s/paper/gap.svg");
    let title = "The gap against its bounds";
    assert!(figure.contains("width=\"3.250in\"") && figure.matches(title).count() == 1);
    assert_eq!(sandbox.read("s/figures/gap.svg").matches(title).count(), 2);

    let before = sandbox.read("s/paper/estimates.md");
    sandbox.ok(&["run", "s.toml", "--out", "s", "--trials", "200"]);
    assert_ne!(sandbox.read("s/paper/estimates.md"), before);
    sandbox.ok(&["run", "s.toml", "--out", "s", "--fresh", "--trials", "2"]);
    assert_eq!(sandbox.files("s/paper").into_values().collect_vec(), [b"mine"]);
}

#[test]
fn the_tables_and_figures_for_a_paper_compile_in_latex() {
    if Command::new("pdflatex").arg("--version").output().is_err() {
        use std::io::Write;
        // The test harness would hide what `eprintln!` writes.
        return writeln!(std::io::stderr(), "skipped: pdflatex is not installed").unwrap();
    }
    let sandbox = Sandbox::new();
    let name = r"[a]_\input{x} $5 & 10% #1 ^~ <é語>";
    let rows: String = (0..40).map(|i| format!("{},{},{}\n", i % 7, i % 2, i % 3)).collect();
    sandbox.write("t.csv", format!("x,{name},y\n{rows}"));
    let study = format!(
        "m = [4, 8, 16]\ntrials = 30\ndata.path = 't.csv'\nfamily = {{ kind = 'singleton', learner = 'ridge' }}\n\
         sweep = {{ 'data.target' = ['{name}', 'y'], 'family.learner.lambda' = ['1e5/m^0.5'] }}\n\
         claim = [{{ id = 'my_claim-1', tail = 'gap_sup <= 1e-7' }}]"
    );
    sandbox.run("s", &study);
    sandbox.ok(&["report", "s", "--paper"]);
    let tables = ["guarantees", "estimates", "verdicts", "exponents"]
        .map(|table| format!("\\input{{{table}}}\n\n"));
    let start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}";
    sandbox.write(
        "s/paper/main.tex",
        format!("{start}{}\\includegraphics{{gap-1.pdf}}\\end{{document}}", tables.concat()),
    );
    let mut latex = Command::new("pdflatex");
    latex.args(["-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "main.tex"]);
    let output = latex.current_dir(sandbox.path("s/paper")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    assert!(sandbox.read("s/paper/verdicts.tex").contains(r"\_$\backslash$input\{x\}"));
    assert!(sandbox.read("s/paper/verdicts.md").contains(r"\[a\]\_\\input{x}"));
}
