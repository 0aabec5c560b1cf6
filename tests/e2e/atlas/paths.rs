//! Training paths, and randomness that each trial draws anew.

use super::{THREE_ROWS, assert_equal, expected, with_the_tables, wrongly_refuted};
use crate::support::Sandbox;

const CLASSES: &str = "data = { kind = 'gaussian-classes', size = 60, dimension = 3 }";

fn on_three_rows(top: &str, learner: &str) -> String {
    format!(
        "{top}\n{THREE_ROWS}\nrandomness = 'fresh'\n\
         family = {{ kind = 'singleton', learner = {{ step = '1/t', {learner} }} }}"
    )
}

#[test]
fn exhaustive_mode_lists_the_visits_of_sgd_and_gives_each_bound() {
    for lambda in ["0", "0.1"] {
        let sandbox = with_the_tables();
        let learner = format!("kind = 'sgd', steps = 3, order = 'replace', lambda = {lambda}");
        sandbox.run("run", &on_three_rows("mode = 'exhaustive'", &learner));
        let ranking = sandbox.csv("run/ranking.csv");

        for (name, value) in expected(&format!("sgd {lambda}")) {
            let (claim, column) =
                if name == "gap_sup" { ("hrs", "truth") } else { (&*name, "bound") };
            assert_equal(ranking.one(&[("claim", claim)]).number(column), value, &name);
        }
        assert!(wrongly_refuted(&sandbox, "run").is_empty());
    }
}

#[test]
fn sampled_langevin_paths_agree_with_quadrature() {
    let sandbox = with_the_tables();
    let top = "trials = 20000\nmeasure = ['gap_sup']\nverify = ['path-kl', 'mou', 'pensia']";
    sandbox.run("run", &on_three_rows(top, "kind = 'langevin', steps = 2, gamma = 6"));
    let ranking = sandbox.csv("run/ranking.csv");

    for (name, value) in expected("langevin 6") {
        let (claim, column) = if name == "gap_sup" { ("mou", "truth") } else { (&*name, "bound") };
        let row = ranking.one(&[("claim", claim)]);
        let width = row.number(&format!("{column}_high")) - row.number(&format!("{column}_low"));
        assert!(
            (row.number(column) - value).abs() < width + 1e-9 && width < 0.2 * value,
            "{row:?}"
        );
    }
}

#[test]
fn a_bound_applies_only_where_its_proof_does() {
    let sandbox = Sandbox::new();
    let learners = [
        "kind = 'sgd', order = 'replace', step = 1",
        "kind = 'sgd', order = 'replace', step = 9",
        "kind = 'sgd', order = 'replace', step = '1/t', objective = 'sigmoid'",
        "kind = 'sgd', order = 'shuffle', step = 1",
        "kind = 'langevin'",
    ];
    let expected: [&[&str]; 5] = [
        &["gradient-sum", "hrs", "hrs-nonconvex", "lei-ying", "model-stability"],
        &["hrs-nonconvex", "model-stability"],
        &["hrs-nonconvex", "model-stability"],
        &["model-stability"],
        // Its noise is fixed.
        &["model-stability"],
    ];

    for (index, (learner, expected)) in learners.into_iter().zip(expected).enumerate() {
        let family =
            format!("family = {{ kind = 'singleton', learner = {{ steps = 5, {learner} }} }}");
        sandbox.run(&format!("{index}"), &format!("m = 10\ntrials = 20\n{CLASSES}\n{family}"));

        let claims = sandbox.csv(&format!("{index}/claims.csv"));
        let of_paths = ["gradient-sum", "hardt-recht-singer", "hrs", "hrs-nonconvex", "lei-ying"];
        let all = of_paths.into_iter().chain(["model-stability", "mou", "path-kl", "pensia"]);
        let applies = |claim: &&str| {
            claims
                .all(&[("claim", claim)])
                .iter()
                .any(|row| row.text("verdict") != "not-applicable")
        };
        assert_eq!(all.filter(applies).collect::<Vec<_>>(), expected, "{learner}");
    }
}

#[test]
fn a_checkpoint_has_the_trials_of_a_run_of_that_length_alone() {
    for learner in ["kind = 'sgd', order = 'replace', step = '2/t'", "kind = 'langevin'"] {
        let sandbox = Sandbox::new();
        let study = |steps: &str| {
            format!(
                "m = 12\ntrials = 15\nswaps = 2\nsigmas = 2\nrandomness = 'fresh'\n{CLASSES}\n\
                 family = {{ kind = 'singleton', learner = {{ {learner} }} }}\n\
                 sweep = {{ 'family.learner.steps' = {steps} }}"
            )
        };
        sandbox.run("all", &study("[40, 3, 11]"));
        let together = sandbox.files("all/store");

        for steps in ["[3]", "[11]", "[40]"] {
            sandbox.run(steps, &study(steps));
            let mut alone = sandbox.files(&format!("{steps}/store"));
            alone.retain(|path, _| !path.ends_with("plan.json"));
            assert!(alone.len() > 4);
            assert!(
                alone.iter().all(|(path, bytes)| together[path] == *bytes),
                "{learner} {steps}"
            );
        }
        assert!(sandbox.path("all/figures/path.svg").exists());
    }
}

/// One bag of one point, so that the seed picks the position whose label is predicted everywhere.
#[test]
fn fresh_randomness_draws_the_bags_anew_and_keeps_the_samples() {
    let sandbox = Sandbox::new();
    sandbox.run(
        "run",
        &format!(
            "m = 6\ntrials = 400\nswaps = 2\nsigmas = 2\n{CLASSES}\nsweep.randomness = ['fixed', 'fresh']\n\
             family = {{ kind = 'bagging', learner = 'mean', k = 1, p = 1 }}"
        ),
    );

    let trials = sandbox.csv("run/trials.csv");
    let [fixed, fresh] = ["fixed", "fresh"].map(|kind| trials.all(&[("randomness", kind)]));
    let pairs = fixed.iter().zip(&fresh);
    let differing = pairs.filter(|(a, b)| a.text("risk_train") != b.text("risk_train")).count();
    // The two positions differ in 5 of 6 trials and their labels in half of those. That changes
    // the training risk unless the other four points split evenly, which 3 in 8 do.
    let share: f64 = 5.0 / 6.0 * 0.5 * (5.0 / 8.0);
    assert!(
        (differing as f64 / 400.0 - share).abs() < 4.0 * (share * (1.0 - share) / 400.0).sqrt()
    );

    for witness in sandbox.csv("run/witnesses.csv").all(&[("randomness", "fresh")]) {
        sandbox.ok(&["replay", "run", "--witness", witness.text("witness")]);
    }
    let theorem = sandbox.csv("run/claims.csv").all(&[("claim", "thm7"), ("randomness", "fresh")]);
    assert!(theorem[0].text("note").contains("proved for one seed"), "{theorem:?}");
    assert!(wrongly_refuted(&sandbox, "run").is_empty());
}

#[test]
fn fresh_randomness_changes_nothing_for_a_family_without_a_seed() {
    let sandbox = Sandbox::new();
    let study = format!("m = 6\ntrials = 5\n{CLASSES}\nfamily.kind = 'linear-span'");
    sandbox.run("fixed", &study);
    sandbox.run("fresh", &format!("randomness = 'fresh'\n{study}"));
    assert_eq!(sandbox.read("fixed/claims.csv"), sandbox.read("fresh/claims.csv"));
}

#[test]
fn falsify_samples_every_candidate_where_the_noise_cannot_be_listed() {
    let sandbox = with_the_tables();
    sandbox.write("study.toml", on_three_rows("", "kind = 'langevin', steps = 2"));
    let words = ["falsify", "study.toml", "--claim", "path-kl", "--candidates", "16"];
    let shown = sandbox.ok(&words).stdout;
    let (_, tested) = shown.split_once("16 candidates. ").unwrap();
    assert!(tested.split(' ').next().unwrap().parse::<usize>().unwrap() > 8, "{shown}");
}
