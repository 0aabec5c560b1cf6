//! We delete and overwrite only what we wrote, and a damaged record strands no trials.

use std::fs::{self, File};

use super::{STUDY, edited, journals, stored_trials};
use crate::support::Sandbox;

const TABLE: &str = "x,y\n0.5,1\n-0.25,-1\n0.75,1\n0.1,-1\n";

fn reading(path: &str) -> String {
    let data = format!("path = \"{path}\"\ntarget = \"y\"");
    edited(STUDY, &[("kind = \"gaussian-classes\"\nsize = 200", &data)])
}

#[test]
fn no_command_touches_a_file_of_the_user_s() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", TABLE);
    sandbox.run("out", &format!("verify = ['lemma14']\n{}", reading("data.csv")));
    let journal = &journals(&sandbox, "out", "gap")[0];
    let cell = journal.parent().unwrap().file_name().unwrap().to_str().unwrap();
    let mut own = [
        "extras/data.csv",
        "extras/thm6.csv",
        "extras/lemma14-copy.csv",
        "extras/deep/notes.txt",
        "store/notes.txt",
        "store/mine/gap.csv",
        "store.unfinished/notes.txt",
        "notes.unfinished",
        "slack.csv",
        "figures/mine.png",
        "figures/mine.unfinished",
        "slurm/shards/notes.txt",
    ]
    .map(|name| format!("out/{name}"))
    .to_vec();
    own.extend(
        ["notes.txt", "gap-copy.csv", "gap-2.csv"].map(|name| format!("out/store/{cell}/{name}")),
    );
    own.iter().for_each(|name| _ = sandbox.write(name, TABLE));
    sandbox.write("s.toml", reading("out/extras/data.csv"));
    sandbox.ok(&["run", "s.toml", "--shard", "0/1", "--out", "part"]);
    for words in [
        &["report", "out"][..],
        &["run", "s.toml", "--out", "out"],
        &["merge", "part", "--out", "out"],
        &["run", "s.toml", "--out", "out", "--fresh"],
        &["slurm", "s.toml", "--shards", "2", "--out", "out", "--fresh"],
    ] {
        sandbox.ok(words);
        assert!(own.iter().all(|name| sandbox.read(name) == TABLE), "{words:?}");
    }
    // What was ours has gone.
    assert!(!journal.exists() && !sandbox.path("out/extras/lemma14.csv").exists());
}

#[test]
fn an_input_or_a_user_s_file_where_a_result_belongs_is_a_refusal() {
    let sandbox = Sandbox::new();
    sandbox.run("out", STUDY);
    let own_trials =
        reading("out/trials.csv").replace("\"y\"", "\"gap_sup\"\nfeatures = [\"trial\"]");
    sandbox.write("s.toml", own_trials);
    let before = sandbox.files("out");
    let message = sandbox.refused(&["run", "s.toml", "--out", "out", "--fresh"]);
    assert!(message.contains("is an input") && before == sandbox.files("out"), "{message}");
    for name in ["summary.csv", "rates.csv", "report.html"] {
        let name = format!("out/{name}");
        let run = ["run", "out.toml", "--out", "out", "--fresh"];
        sandbox.write(&name, TABLE);
        assert!(
            sandbox.refused(&run).contains(&name)
                && sandbox.refused(&["report", "out"]).contains(&name)
        );
        assert_eq!((sandbox.read(&name).as_str(), stored_trials(&sandbox, "out")), (TABLE, 120));
        // As a power cut can leave it.
        sandbox.write(&name, "").ok(&["report", "out"]);
    }
    sandbox
        .write("out/figures/risk.png", TABLE)
        .write("s.toml", edited(STUDY, &[("\"beta\"]", "\"risk_erm\"]")]));
    assert!(sandbox.refused(&["run", "s.toml", "--out", "out"]).contains("risk.png"));
    sandbox.write("all/two-stage/summary.csv", TABLE);
    assert!(sandbox.refused(&["reproduce", "two-stage", "--out", "all"]).contains("summary.csv"));
}

#[test]
fn an_edited_copy_of_the_study_keeps_its_comments() {
    let sandbox = Sandbox::new();
    sandbox.run("out", STUDY);
    let mine = format!(
        "# Mine.\n{}",
        sandbox.read("out/study.toml").replace("trials = 60", "trials = 70")
    );
    sandbox.write("out/study.toml", &mine);
    for (study, more) in [("out/study.toml", "--check"), ("out.toml", "--fresh")] {
        assert!(sandbox.ok(&["run", study, "--out", "out", more]).stderr.contains("left as it is"));
        assert_eq!(sandbox.read("out/study.toml"), mine);
    }
    sandbox.write("out/slurm/study.toml", &mine);
    sandbox.refused(&["slurm", "out/slurm/study.toml", "--shards", "2", "--out", "out"]);
    assert_eq!(sandbox.read("out/slurm/study.toml"), mine);
}

#[test]
fn slurm_deletes_no_shard_while_a_task_holds_one() {
    let sandbox = Sandbox::new();
    let slurm = ["slurm", "s.toml", "--shards", "2", "--out", "out", "--fresh"];
    sandbox.write("s.toml", STUDY).ok(&slurm);
    for index in 0..2 {
        let shard = format!("{index}/2");
        let out = format!("out/slurm/shards/{index}");
        sandbox.ok(&["run", "s.toml", "--shard", &shard, "--out", &out]);
    }
    let before = sandbox.files("out");
    for index in 0..2 {
        let task = File::open(sandbox.path(&format!("out/slurm/shards/{index}/.lock"))).unwrap();
        task.lock().unwrap();
        assert!(sandbox.refused(&slurm).contains("another run") && before == sandbox.files("out"));
        task.unlock().unwrap();
    }
    assert!(sandbox.ok(&slurm).stdout.contains("2 of 2"));
    assert_eq!(stored_trials(&sandbox, "out/slurm/shards/0"), 0);
}

#[test]
fn a_missing_or_torn_record_is_healed_without_a_trial_lost() {
    let sandbox = Sandbox::new();
    ["whole", "out"].iter().for_each(|name| _ = sandbox.run(name, STUDY));
    let journal = journals(&sandbox, "out", "gap").remove(0);
    let written = || journal.metadata().unwrap().modified().unwrap();
    let before = written();
    let records = [
        sandbox.path("out/manifest.json"),
        sandbox.path("out/store/plan.json"),
        journal.with_file_name("cell.json"),
    ];
    for (record, is_torn) in records.iter().flat_map(|record| [(record, true), (record, false)]) {
        let bytes = fs::read(record).unwrap();
        match is_torn {
            true => fs::write(record, &bytes[..bytes.len() / 2]).unwrap(),
            false => fs::remove_file(record).unwrap(),
        }
        match record.ends_with("plan.json") {
            true => assert!(sandbox.refused(&["report", "out"]).contains("Repeat the command")),
            false => _ = sandbox.ok(&["report", "out"]),
        }
        sandbox.ok(&["run", "out/study.toml", "--out", "out"]);
        assert!(record.exists() && written() == before);
        assert_eq!(sandbox.read("out/summary.csv"), sandbox.read("whole/summary.csv"));
    }
}
