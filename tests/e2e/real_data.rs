//! Studies of a realistic size.

use std::fs;

use crate::support::{Sandbox, repository};

#[test]
fn the_penguins_show_a_good_fit_and_a_real_guarantee() {
    let sandbox = Sandbox::new();
    let study =
        sandbox.ok(&["init", "--example", "penguins"]).stdout.replace("[20, 80, 320, 1280]", "80");
    let output = sandbox.write("s.toml", study).ok(&[
        "run",
        "s.toml",
        "--out",
        "s",
        "--trials",
        "60",
        "--check",
        "--details",
    ]);
    assert!(output.stderr.contains("Dropped 11 rows") && !output.stdout.contains('\u{1b}'));
    for words in ["sample risk", "true risk", "best constant's risk", "±", "gap ≤ 0.", "from m ≈"]
    {
        assert!(output.stdout.contains(words), "no {words} in {}", output.stdout);
    }
    let guarantees: Vec<String> = sandbox
        .csv("s/claims.csv")
        .all(&[("claim", "thm7")])
        .iter()
        .map(|row| row.text("guarantee").into())
        .collect();
    assert_eq!(guarantees, ["vacuous", "vacuous", "vacuous", "proved"]);
    let risks = sandbox.csv("s/summary.csv").all(&[("quantity", "risk_erm")]);
    assert!(risks[2].number("ci_high") < 0.3 && risks[3].number("ci_low") > 0.45);
}

#[test]
fn any_number_of_threads_writes_the_same_bytes() {
    let sandbox = Sandbox::new();
    let study = "m = [15, 30]\ntrials = 40\nswaps = 4\nsigmas = 4\ndata = { kind = 'linear', size = 150 }\nsweep.family = [\
                 { kind = 'linear-span' }, { kind = 'bagging', k = 12, cap = 2, learner = 'ridge' }, { kind = 'distillation', learner = 'tree' }]";
    sandbox.write("s.toml", study);
    for threads in ["1", "4"] {
        sandbox.ok(&["run", "s.toml", "--threads", threads, "--out", threads]);
    }
    sandbox.assert_same_bytes("1", "4");
}

fn with_the_baseline_population() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::copy(repository("benchmarks/baseline/population.csv"), sandbox.path("population.csv"))
        .unwrap();
    sandbox
}

#[test]
fn the_baseline_studies_agree_with_numpy() {
    // The means of baseline.py as its README rounds them. Each side draws its own bags.
    let expected = [
        ("span", 0.02, [0.0044, 0.291, 0.300, 0.0043]),
        ("distillation", 0.01, [0.082, 0.1045, 0.100, 0.047]),
        ("bagging-ridge", 0.04, [0.0073, 0.247, 0.243, 0.0055]),
        ("bagging-tree", 0.04, [0.026, 0.84, 0.82, 0.018]),
    ];
    let sandbox = with_the_baseline_population();
    for (name, allowance, values) in expected {
        let study = fs::read(repository(&format!("benchmarks/baseline/{name}.toml"))).unwrap();
        sandbox.write("s.toml", study).ok(&["run", "s.toml", "--trials", "40", "--out", name]);
        for (quantity, value) in
            ["gap_sup", "chi_bar", "diameter_bar", "rademacher"].into_iter().zip(values)
        {
            let row = sandbox.csv(&format!("{name}/summary.csv")).one(&[("quantity", quantity)]);
            assert!(
                (row.number("estimate") - value).abs()
                    <= 4.0 * row.number("std_error") + allowance * value,
                "{name}: {row:?}"
            );
        }
    }
}

#[test]
fn the_search_finds_far_worse_swaps_than_chance_and_they_replay() {
    let sandbox = with_the_baseline_population();
    let study = "m = 256\ntrials = 500\nmeasure = ['beta', 'chi', 'diameter', 'gap_sensitivity']\n\
                 data = { path = 'population.csv', target = 'y', scale = 'none' }\n\
                 family = { kind = 'singleton', learner = { kind = 'ridge', lambda = 0.01 } }";
    sandbox.run("chance", &format!("search = false\n{study}"));
    sandbox.run("search", study);
    let beta = |folder: &str| {
        sandbox
            .csv(&format!("{folder}/summary.csv"))
            .one(&[("quantity", "beta")])
            .number("estimate")
    };
    assert!(
        beta("chance") < 0.1 && beta("search") >= 0.3,
        "{} and {}",
        beta("chance"),
        beta("search")
    );
    let witnesses = sandbox.csv("search/witnesses.csv").0;
    assert_eq!(witnesses.len(), 4);
    for row in witnesses {
        let shown = sandbox.ok(&["replay", "search", "--witness", row.text("witness")]).stdout;
        let recomputed =
            shown.lines().find_map(|line| line.strip_prefix("recomputed")).unwrap().trim();
        assert!((recomputed.parse::<f64>().unwrap() - row.number("value")).abs() < 1e-12);
    }
    assert!(sandbox.refused(&["replay", "search", "--witness", "nothing"]).contains("-beta"));
}
