//! The inputs in `tests/faults/tables`, and the same population on every machine.

use itertools::Itertools;
use serde_json::Value;

use crate::support::{Sandbox, repository};

fn path(name: &str) -> String {
    repository("tests/faults/tables").join(name).display().to_string()
}

/// How a table is read.
#[track_caller]
fn read(name: &str, words: &str) -> Value {
    let file = path(name);
    let more = words.split(' ').collect_vec();
    let output = Sandbox::new().ok(&[&["data", &file, "--json", "--target"], &more[..]].concat());
    serde_json::from_str(&output.stdout).unwrap()
}

/// Without a trial to speak of.
fn study(name: &str, target: &str, keys: &str) -> String {
    format!(
        "m = 4\ntrials = 2\nmeasure = [\"risk_erm\"]\nfamily = {{ kind = \"singleton\", learner = \"mean\" }}\n\
         [data]\npath = '{}'\ntarget = \"{target}\"\n{keys}",
        path(name)
    )
}

#[test]
fn a_run_on_the_plain_reading_is_continued_by_the_key_that_its_refusal_names() {
    for (name, target, keys, undo) in [
        ("sentinel.csv", "damp", "missing = \"drop\"", "as_is = [\"ozone\", \"damp\"]"),
        ("id-shuffled.csv", "y", "", "as_is = [\"index\"]"),
        ("id-no-header.csv", "4", "", "as_is = [\"column 1\"]"),
        ("leading-zeros.csv", "y", "", "as_is = [\"district\"]"),
        ("target-copy.csv", "passed", "", "as_is = [\"passed_flag\"]"),
        ("class-dot.csv", "band", "positive = \"high\"", "as_is = [\"band\"]"),
    ] {
        let sandbox = Sandbox::new();
        let inferring = study(name, target, keys);
        assert!(sandbox.run("inferred", &inferring).stderr.contains(undo), "{name}");

        let plain = format!("{inferring}\n{undo}");
        assert!(!sandbox.run("plain", &plain).stderr.contains("as_is"), "{name}");
        let refusal = sandbox.refused(&["run", "inferred.toml", "--out", "plain"]);
        assert!(refusal.ends_with(&format!("setting:\n    {undo}\n")), "{refusal}");
    }
}

#[cfg(unix)]
#[test]
fn each_command_of_a_question_can_be_pasted() {
    let sandbox = Sandbox::new();
    let row = |row: usize| {
        format!(
            "{},{}.5,{}\n",
            if row.is_multiple_of(3) { 999 } else { row % 28 },
            row * 7 % 13,
            row % 2
        )
    };
    let rows: String = (0..60).map(row).collect();
    sandbox.write("my table.csv", format!("it's $(days),x,y\n{rows}"));

    for (command, file, answers) in [
        ("data", "my table.csv".to_owned(), 2),
        ("init", "my table.csv".to_owned(), 2),
        ("assess", "my table.csv".to_owned(), 2),
        ("data", path("na-is-a-value.csv"), 4),
    ] {
        let refusal = sandbox.refused(&[command, &file, "--target", "y"]);
        let lines = refusal.lines().filter(|line| line.starts_with("    ")).collect_vec();
        assert_eq!(lines.len(), answers, "{refusal}");

        for line in lines {
            let mut shell = std::process::Command::new("sh");
            let output = shell.args(["-c", line]).current_dir(sandbox.path("")).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}

/// Other programs wrote these from one table: see `make.py` beside them.
#[test]
fn every_format_gives_the_population_of_the_csv() {
    let dump = |name: &str| {
        let file = path(&format!("formats/{name}"));
        Sandbox::new().ok(&["data", &file, "--target", "cured", "--dump"]).stdout
    };
    let expected = dump("trial.csv");
    assert!(expected.starts_with("dose,visits,site=01067,"), "{expected}");
    for name in ["snappy.parquet", "zstd.parquet", "gzip.parquet", "trial.xls", "trial.ods"] {
        assert_eq!(dump(name), expected, "{name}");
    }

    for (name, line) in [("trial.dta", "pandas.read_stata("), ("trial.sav", "pandas.read_spss(")] {
        let refusal = Sandbox::new().refused(&[
            "data",
            &path(&format!("formats/{name}")),
            "--target",
            "cured",
        ]);
        assert!(refusal.contains(line) && refusal.contains(&format!("{name}\")")), "{refusal}");
    }
}

#[test]
fn what_public_files_hold_is_read() {
    for (name, words, rows, features) in [
        ("plain.csv", "y", 24, "depth slope"),
        ("sentinel.csv", "damp --missing-values=-999,NA --missing drop", 13, "wind ozone"),
        ("na-is-a-value.csv", "y --missing-values=", 12, "region=AS region=EU region=NA depth"),
        ("mixed-code.csv", "y", 40, "depth"),
        (
            "word-level.csv",
            "y --categorical valves",
            12,
            "valves=2 valves=4 valves=6 valves=turbine depth",
        ),
        ("spaces-and-tab.data", "1", 12, "column 2 column 3"),
        ("names.arff", "verdict", 12, "depth soil=1 soil=2 soil=3 slope"),
        ("comment.arff", "verdict", 12, "depth soil=1 soil=2 soil=3 slope"),
        ("qid.svm", "label", 8, "feature 1 feature 2"),
    ] {
        let report = read(name, words);
        let encoded = report["encoded"]
            .as_array()
            .unwrap()
            .iter()
            .map(|name| name.as_str().unwrap())
            .join(" ");
        assert_eq!(
            (&report["rows"], encoded),
            (&rows.into(), format!("{features} (constant)")),
            "{name}"
        );
    }
    assert!(
        Sandbox::new()
            .refused(&["data", &path("word-level.csv"), "--target", "y"])
            .contains("--categorical")
    );
}

#[test]
fn headings_are_unique_and_tables_join_whatever_is_swept() {
    let sandbox = Sandbox::new();
    sandbox.write("plain.csv", std::fs::read(path("plain.csv")).unwrap());
    let [loss, same] = ["sweep-loss.toml", "same-cell.toml"]
        .map(|name| std::fs::read_to_string(path(name)).unwrap());
    let loss = loss.replace("trials = 10", "trials = 20");
    let all = format!(
        "{loss}\ndelta = [0.1, 0.2]\nseed = [1]\nswaps = [2]\nsigmas = [2]\nsampling = [\"iid\"]"
    );
    for (name, study) in [("loss", loss), ("same", same), ("all", all)] {
        sandbox.run(name, &study);
        let files = sandbox.files(name);
        for (file, content) in
            files.iter().filter(|(file, _)| file.extension().is_some_and(|end| end == "csv"))
        {
            assert!(
                csv::Reader::from_reader(&content[..]).headers().unwrap().iter().all_unique(),
                "{file:?}"
            );
        }
        let cells = sandbox.csv(&format!("{name}/cells.csv"));
        for table in ["summary", "claims", "trials", "witnesses"] {
            for row in sandbox.csv(&format!("{name}/{table}.csv")).0 {
                let cell = cells.one(&[("cell", row.text("cell"))]);
                assert!(
                    ["m", "delta", "family.learner.lambda"]
                        .iter()
                        .all(|key| row.0.get(*key).is_none_or(|own| own == cell.text(key)))
                );
            }
        }
    }
    assert!(
        sandbox
            .read("loss/slack.csv")
            .starts_with("cell,m,loss,step,value,ci_low,ci_high,loss.value,")
    );
    let witnesses = sandbox.csv("same/witnesses.csv").0;
    let repeated = witnesses.iter().find(|row| row.text("cell").ends_with("-2")).unwrap();
    sandbox.ok(&["replay", "same", "--witness", repeated.text("witness")]);
}

const SINE: &str = "m = 10\ntrials = 4\nmeasure = [\"beta\"]\nfamily = { kind = \"singleton\", learner = \"mean\" }\n\
                    data = { kind = \"sine\", size = 100000 }\n";

#[test]
fn shards_of_a_generator_merge_from_a_cpu_without_fused_arithmetic() {
    let sandbox = Sandbox::new();
    sandbox.write("sine.toml", SINE).ok(&["run", "sine.toml", "--shard", "0/2", "--out", "new"]);
    let mut old = sandbox.command(&["run", "sine.toml", "--shard", "1/2", "--out", "old"]);
    assert!(
        old.env("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4")
            .output()
            .unwrap()
            .status
            .success()
    );
    sandbox.ok(&["merge", "new", "old", "--out", "both"]);
    assert!(sandbox.read("both/manifest.json").contains("324eceb519a67cfbccb65677"));
}
