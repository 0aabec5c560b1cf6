//! Each limit in the manual's table is enforced, with a message that names it.

use std::fs;

use itertools::Itertools;

use crate::support::{Sandbox, evaluate, judgement, repository};

const DATA: &str = "data = { kind = 'linear', size = 50, dimension = 2 }";
const FAMILY: &str = "family = { kind = 'fixed' }";

/// A small study, with `lines` in place of its own that begin with the same word.
fn study(lines: &str) -> String {
    let first = |line: &str| line.split([' ', '.']).next().unwrap().to_owned();
    let own = ["m = 5", "trials = 2", DATA, FAMILY].into_iter();
    lines.lines().chain(own).unique_by(|line| first(line)).join("\n")
}

#[test]
fn each_row_of_the_manual_has_a_refusal() {
    let learner =
        |keys: &str| study(&format!("family = {{ kind = 'singleton', learner = {{ {keys} }} }}"));
    let family = |keys: &str| study(&format!("family = {{ {keys} }}"));
    let data = |keys: &str| format!("data = {{ kind = 'linear', {keys} }}\n");
    let adaptive = |m: &str, keys: &str| format!("m = {m}\nadaptive = {{ {keys} }}");
    let claim = |mean: &str, more: &str| {
        study(&format!("claim = [{{ id = 'c', mean = 'gap_sup <= {mean}'{more} }}]"))
    };
    let doubling = (1..12).map(|i| format!("v{i} = 'v{0} + v{0}'", i - 1)).join(", ");
    let bags = "family = { kind = 'bagging', learner = 'mean', k = 100000 }";
    let cases: [(&str, String, &[&str], &str); _] = [
        ("the file", "#".repeat((4 << 20) + 1), &[], "4 MiB"),
        ("cells", study(&format!("sweep.seed = {:?}", (0..=10_000).collect_vec())), &[], "10000"),
        ("a swept key", study("sweep.'family.a.b.c.d.e.f.g.h' = [1]"), &[], "cannot be swept"),
        ("`m`", study("m = 10000001"), &[], "10000000"),
        ("`trials`", study("trials = 100000001"), &[], "100000000"),
        ("`seed`", study("seed = 1e16"), &[], "9007199254740992"),
        ("`swaps`, `sigmas`", study("swaps = 100001"), &[], "100000"),
        ("`swaps`, `sigmas`", study("sigmas = 100001"), &[], "100000"),
        ("a formula", claim(&format!("1{}", " ".repeat(1000) + "+ 1"), ""), &[], "1000 characters"),
        (
            "a formula",
            claim(&format!("{}1{}", "(".repeat(51), ")".repeat(51)), ""),
            &[],
            "50 nested",
        ),
        (
            "a formula",
            claim("v11", &format!(", let = {{ v0 = 'm', {doubling} }}")),
            &[],
            "1000 parts",
        ),
        (
            "a count under `parameters`",
            study("verify = ['lemma13']\nparameters.lemma13.signs = 1000001"),
            &[],
            "1000000",
        ),
        ("a generator", study(&data("size = 100000001, dimension = 1")), &[], "100000000"),
        ("a generator", study(&data("size = 1, dimension = 10001")), &[], "10000"),
        ("a generator", study(&data("size = 1e8, dimension = 6")), &[], "5e8"),
        ("bagging", family("kind = 'bagging', learner = 'mean', k = 100001"), &[], "100000"),
        ("bagging", study(&format!("m = 10002\n{bags}")), &[], "5e8"),
        ("bagging", study(&(data("size = 5001") + bags)), &[], "5e8"),
        (
            "linear students",
            study(
                &(data("size = 5001")
                    + "family = { kind = 'distillation', learner = 'mean', students = 'linear' }"),
            ),
            &[],
            "5000",
        ),
        ("a network", family("kind = 'feature-map', map = 'network', hidden = 4097"), &[], "4096"),
        (
            "a network",
            family("kind = 'feature-map', map = 'network', epochs = 100001"),
            &[],
            "100000",
        ),
        ("pcr", family("kind = 'pcr', components = 3"), &[], "at most 2"),
        (
            "kernel ridge",
            study(
                &(data("size = 20001")
                    + "m = 20001\nfamily = { kind = 'singleton', learner = 'kernel-ridge' }"),
            ),
            &[],
            "20000",
        ),
        (
            "kernel ridge",
            learner("kind = 'kernel-ridge', kernel = 'polynomial', degree = 21"),
            &[],
            "to 20",
        ),
        ("sgd, langevin", learner("kind = 'sgd', epochs = 100001"), &[], "100000"),
        ("sgd, langevin", learner("kind = 'langevin', steps = 10000001"), &[], "10000000"),
        ("`posteriors`", study("posteriors = 1000001"), &[], "1000000"),
        ("knn", learner("kind = 'knn', k = 10000001"), &[], "10000000"),
        ("a tree", learner("kind = 'tree', max_depth = 1001"), &[], "1000"),
        ("exhaustive mode", study("mode = 'exhaustive'"), &[], "2e6 and 2e11"),
        (
            "an adaptive study",
            adaptive("5", "analyst = 'majority-vote', features = 1000001"),
            &[],
            "1000000",
        ),
        (
            "an adaptive study",
            adaptive("5", "analyst = 'feature-selection', select = 1000001"),
            &[],
            "1000000",
        ),
        (
            "an adaptive study",
            adaptive("5", "analyst = 'majority-vote', draws = 100001"),
            &[],
            "100000",
        ),
        (
            "an adaptive study",
            adaptive("2001", "analyst = 'majority-vote', features = 1e6"),
            &[],
            "2e9",
        ),
        ("`--threads`", study(""), &["--threads", "4097"], "4096"),
        ("`--shard`", study(""), &["--shard", "0/100001"], "100000"),
    ];
    let sandbox = Sandbox::new();
    for (row, text, flags, limit) in &cases {
        let said = sandbox.write("s.toml", text).refused(&[&["run", "s.toml"], *flags].concat());
        // The study's own lines are quoted in the message, after a bar.
        let mut own_words = said.lines().filter(|line| !line.contains('|'));
        assert!(own_words.any(|line| line.contains(limit)), "{row}: {said:.600}");
    }
    assert!(!sandbox.path("out").exists());

    let manual = fs::read_to_string(repository("docs/study-files.md")).unwrap();
    let table = manual.lines().skip_while(|line| *line != "| what | limit |").skip(2);
    let rows = table.map_while(|line| Some(line.split('|').nth(1)?.trim()));
    assert_eq!(rows.collect_vec(), cases.iter().map(|case| case.0).dedup().collect_vec());
}

#[test]
fn the_localised_bound_is_left_out_beyond_its_limit() {
    for (dimension, has_bound) in [(8, true), (257, false)] {
        let data = format!("data = {{ kind = 'linear', size = 20, dimension = {dimension} }}");
        let cell = evaluate(
            &study(&format!("{data}\nfamily = {{ kind = 'singleton', learner = 'ridge' }}")),
            None,
        );
        assert_eq!(judgement(&cell, "localised").bound.is_some(), has_bound);
    }
}
