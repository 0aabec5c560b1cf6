//! Every release opens, reports and extends the runs in `tests/stored`. Never regenerate one.

use super::{edit_manifest, journals, stored_trials};
use crate::support::{Rows, Sandbox, repository};

fn with_a_copy_of(run: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, bytes) in sandbox.files(repository("tests/stored").join(run).to_str().unwrap()) {
        sandbox.write(&format!("old/{}", path.display()), bytes);
    }
    sandbox
}

/// Each expected row is there, with its numbers equal up to what another CPU may round otherwise.
#[track_caller]
fn assert_has(found: &Rows, expected: &Rows, keys: &[&str], numbers: &[&str]) {
    assert!(!expected.0.is_empty());
    for row in &expected.0 {
        let twin = found.one(&keys.iter().map(|key| (*key, row.text(key))).collect::<Vec<_>>());
        for column in numbers.iter().filter(|column| row.text(column) != twin.text(column)) {
            assert!((row.number(column) - twin.number(column)).abs() < 1e-9, "{column} of {row:?}");
        }
    }
}

#[test]
fn a_run_of_format_1_is_reported_replayed_and_extended() {
    let sandbox = with_a_copy_of("format-1");
    let [mut summary, mut claims, witnesses] =
        ["summary", "claims", "witnesses"].map(|name| sandbox.csv(&format!("old/{name}.csv")));
    // The witness of χ was Student's limit then, which can be too high. It is restated.
    let old_chi = summary.all(&[("quantity", "chi")]);
    summary.0.retain(|row| row.text("quantity") != "chi");
    let texts = || -> Vec<String> {
        let paths = journals(&sandbox, "old", "gap");
        paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect()
    };
    let before = texts();
    std::fs::remove_file(sandbox.path("old/summary.csv")).unwrap();
    sandbox.ok(&["report", "old"]);
    let numbers = ["estimate", "std_error", "upper", "trials"];
    assert_has(
        &sandbox.csv("old/summary.csv"),
        &summary,
        &["cell", "quantity", "partial"],
        &numbers,
    );
    // Twelve trials do not reach the quantile of a tail claim, so that is no longer given.
    let judged = sandbox.csv("old/claims.csv");
    assert_has(&judged, &claims, &["cell", "claim", "form"], &["trials"]);
    claims.0.retain(|old| {
        let keys = ["cell", "claim", "form"].map(|key| (key, old.text(key)));
        old.text("claim") != "lemma4" && !judged.one(&keys).text("note").contains("the quantile")
    });
    assert_has(&judged, &claims, &["cell", "claim", "form"], &["measured"]);
    for old in old_chi {
        let now = sandbox.csv("old/summary.csv");
        let now = now.one(&[("cell", old.text("cell")), ("quantity", "chi")]);
        assert!(now.number("estimate") <= old.number("estimate"), "{now:?}");
        assert_eq!(now.text("upper"), old.text("upper"));
    }
    assert!(sandbox.csv("old/cells.csv").0[0].0.contains_key("loss_degree"));
    sandbox.ok(&["replay", "old", "--witness", witnesses.0[0].text("witness")]);

    for out in ["old", "new"] {
        sandbox.ok(&["run", "old/study.toml", "--trials", "20", "--out", out]);
    }
    assert_eq!((before.len(), stored_trials(&sandbox, "old")), (2, 40));
    assert!(texts().iter().zip(&before).all(|(now, then)| now.starts_with(then)));
    let [old, new] = ["old", "new"].map(|out| sandbox.csv(&format!("{out}/trials.csv")));
    let measured = ["gap_sup", "risk_erm", "chi_bar", "beta", "rademacher"];
    assert_has(&old, &new, &["cell", "trial"], &measured);
}

#[test]
fn a_stored_run_keeps_its_defaults_until_it_is_run_again() {
    let sandbox = with_a_copy_of("format-1");
    let study = sandbox.read("old/study.toml");
    let has = |out: &str| {
        let rows = sandbox.csv(&format!("{out}/summary.csv"));
        assert!(rows.all(&[("partial", "TRUE")]).is_empty());
        !rows.all(&[("quantity", "swap_variance")]).is_empty()
    };
    sandbox.ok(&["report", "old"]);
    sandbox.ok(&["run", "old/study.toml", "--out", "new"]);
    sandbox.ok(&["merge", "new", "old", "--out", "merged"]);
    assert_eq!(["old", "new", "merged"].map(has), [false, true, false]);

    // Slurm's copy of such a study had this key.
    sandbox.run("old", &format!("edition = 1\n{study}"));
    assert!(has("old"));
}

#[test]
fn a_newer_format_is_refused_and_left_alone() {
    let sandbox = with_a_copy_of("format-1");
    edit_manifest(&sandbox, "old", "format", 99.into());
    let before = sandbox.files("old");
    let run = ["run", "old/study.toml", "--out", "old", "--fresh"];
    for words in [&run[..], &["report", "old"], &["merge", "old", "--out", "new"]] {
        let message = sandbox.refused(words);
        assert!(message.contains("format 99") && message.contains("upgrade"), "{message}");
    }
    assert!(before == sandbox.files("old"));
}

#[test]
fn an_old_zero_one_cell_is_named_and_computed_anew_beside_one_that_carries_on() {
    let sandbox = with_a_copy_of("numerics-1/zero-one");
    let theorem = |out: &str, loss| {
        sandbox.csv(&format!("{out}/claims.csv")).one(&[("claim", "gap-cv"), ("loss", loss)])
    };
    let (old, stored) = (theorem("old", "zero-one"), sandbox.files("old/store"));
    assert_eq!(old.text("verdict"), "refuted");
    let shown = sandbox.ok(&["report", "old"]).stdout;
    assert!(shown.contains(&format!("Cell {} was stored", old.text("cell"))), "{shown}");
    let reported = theorem("old", "zero-one");
    assert_eq!(
        (reported.text("verdict"), reported.text("measured")),
        ("inconclusive", old.text("measured"))
    );
    assert_eq!(theorem("old", "absolute").text("verdict"), "tight");
    sandbox.stabilab(&["merge", "old", "--out", "merged"]);
    assert_eq!(theorem("merged", "zero-one").text("measured"), old.text("measured"));

    let notices = sandbox.ok(&["run", "old/study.toml", "--out", "old"]).stderr;
    assert_eq!(notices.matches("computed anew").count(), 1, "{notices}");
    let mended = theorem("old", "zero-one");
    assert!(
        mended.text("verdict") == "tight" && (mended.number("measured") - 3.0 / 16.0).abs() < 1e-12
    );
    let now = sandbox.files("old/store");
    let journals = stored.iter().filter(|(path, _)| path.extension().is_some_and(|is| is == "csv"));
    assert!(journals.into_iter().all(|(path, bytes)| now[path] == *bytes));
}

#[test]
fn old_failures_of_the_eigensolver_are_named_and_tried_again() {
    let sandbox = with_a_copy_of("numerics-1/eigen");
    assert!(sandbox.ok(&["report", "old"]).stdout.contains("Run the study into this folder again"));
    assert_eq!(sandbox.csv("old/summary.csv").one(&[]).text("basis"), "bracket");
    let run = |out| sandbox.ok(&["run", "old/study.toml", "--out", out]).stderr;
    assert!(run("old").contains("tried again") && !run("old").contains("again"));
    run("new");
    let [old, new] = ["old", "new"].map(|out| sandbox.csv(&format!("{out}/trials.csv")));
    assert_has(&old, &new, &["trial", "status"], &["gap_sup"]);
}

#[test]
fn an_older_run_is_whole_without_the_unseen_risk_and_gains_it_on_its_next_run() {
    for run in ["format-1", "505cda9/iid"] {
        let sandbox = with_a_copy_of(run);
        let has_it = |out: &str| {
            let rows = sandbox.csv(&format!("{out}/summary.csv"));
            assert!(rows.all(&[("partial", "TRUE")]).is_empty());
            !rows.all(&[("quantity", "risk_unseen")]).is_empty()
        };
        sandbox.ok(&["report", "old"]);
        sandbox.ok(&["merge", "old", "--out", "merged"]);
        assert!(!has_it("old") && !has_it("merged"));

        for out in ["old", "new"] {
            sandbox.ok(&["run", "old/study.toml", "--out", out]);
        }
        assert!(has_it("old"));
        let [old, new] = ["old", "new"].map(|out| sandbox.csv(&format!("{out}/trials.csv")));
        assert_has(&old, &new, &["cell", "trial"], &["gap_sup", "risk_unseen"]);
    }
}

#[test]
fn a_holdout_that_was_scaled_by_its_table_opens_and_is_computed_anew_beside_its_trials() {
    let sandbox = with_a_copy_of("505cda9/holdout");
    let summary = sandbox.csv("old/summary.csv");
    let trials = sandbox.csv("old/trials.csv");
    assert!(sandbox.ok(&["report", "old"]).stdout.contains("scaled by the whole table"));
    assert_has(
        &sandbox.csv("old/summary.csv"),
        &summary,
        &["cell", "quantity", "partial"],
        &["estimate"],
    );
    sandbox.ok(&["replay", "old", "--witness", "beta"]);
    sandbox.ok(&["merge", "old", "--out", "merged"]);

    let study = sandbox.read("old/study.toml");
    assert!(sandbox.run("old", &study).stderr.contains("computed anew"));
    assert_ne!(sandbox.csv("old/trials.csv").0[0].text("cell"), trials.0[0].text("cell"));
    sandbox.run("old", &format!("scaling = 'table'\n{study}"));
    assert_has(
        &sandbox.csv("old/trials.csv"),
        &trials,
        &["cell", "trial"],
        &["gap_sup", "risk_erm"],
    );
}

/// Its table has a code, a copy of the target, leading zeros and an identifier.
#[test]
fn a_run_on_a_misread_table_keeps_its_warnings_and_goes_on_by_the_line_that_its_refusal_prints() {
    let sandbox = with_a_copy_of("505cda9/misread");
    let trials = sandbox.csv("old/trials.csv");
    sandbox.ok(&["report", "old"]);
    assert_eq!(sandbox.read("old/report.html").matches("<b>Warning: </b>").count(), 4);

    let refusal = sandbox.refused(&["run", "old/study.toml", "--out", "old"]);
    let line = refusal.lines().last().unwrap().trim();
    let study = sandbox.read("old/study.toml").replace("[data]", &format!("[data]\n{line}"));
    sandbox.write("old/mended.toml", study);
    sandbox.ok(&["run", "old/mended.toml", "--out", "old", "--trials", "8"]);

    let continued = sandbox.csv("old/trials.csv");
    assert_eq!(continued.0.len(), 8);
    assert_has(&continued, &trials, &["cell", "trial"], &["gap_sup", "risk_erm"]);
}

#[test]
fn zero_one_trials_of_the_second_release_carry_on_where_they_are_and_merge_with_new_ones() {
    let sandbox = with_a_copy_of("505cda9/zero-one");
    let trials = sandbox.csv("old/trials.csv");
    assert!(!sandbox.ok(&["report", "old"]).stderr.contains("rounding"));

    for out in ["old", "new"] {
        let notices = sandbox.ok(&["run", "old/study.toml", "--trials", "9", "--out", out]).stderr;
        assert!(!notices.contains("anew"), "{notices}");
    }
    sandbox.ok(&["merge", "old", "new", "--out", "merged"]);
    for out in ["old", "new", "merged"] {
        assert_has(
            &sandbox.csv(&format!("{out}/trials.csv")),
            &trials,
            &["cell", "trial"],
            &["gap_sup"],
        );
        let is_nested =
            sandbox.files(out).keys().any(|path| path.iter().any(|part| part == "numerics-2"));
        assert_eq!(is_nested, out == "old");
        assert!(!sandbox.ok(&["report", out]).stderr.contains("rounding"));
    }
}

#[test]
fn a_run_on_the_systems_sine_is_reported_and_merged_whole_and_computed_anew_beside_its_trials() {
    let sandbox = with_a_copy_of("505cda9/first-edition");
    let trials = sandbox.csv("old/trials.csv");
    let stored = sandbox.files("old/store");
    sandbox.ok(&["report", "old"]);
    sandbox.stabilab(&["merge", "old", "--out", "merged"]);
    for out in ["old", "merged"] {
        assert_has(
            &sandbox.csv(&format!("{out}/trials.csv")),
            &trials,
            &["cell", "trial"],
            &["gap_sup"],
        );
    }

    let run = || sandbox.ok(&["run", "old/study.toml", "--out", "old"]).stderr;
    assert!(run().contains("the system's sine") && !run().contains("anew"));
    assert_has(&sandbox.csv("old/trials.csv"), &trials, &["trial"], &["gap_sup"]);
    let now = sandbox.files("old/store");
    assert!(stored.iter().all(|(path, bytes)| path.ends_with("plan.json") || now[path] == *bytes));
}

#[test]
fn an_assessment_of_the_second_release_is_kept_whole_beside_a_new_one() {
    let sandbox = with_a_copy_of("505cda9/assessment");
    let stored = sandbox.files("old");
    let table = repository("tests/stored/505cda9/misread/table.csv");
    let words = ["--target", "y", "--features", "level", "--learner", "logistic", "--out", "old"];
    sandbox.ok(&[&["assess", table.to_str().unwrap()], &words[..]].concat());
    assert!(sandbox.files("old/earlier-1") == stored);
}

/// Its sweep has tables on the first axis, and its stored study has that axis last.
#[test]
fn a_stored_sweep_keeps_each_value_under_its_own_key() {
    let sandbox = with_a_copy_of("505cda9/swept");
    let summary = sandbox.csv("old/summary.csv");

    sandbox.ok(&["report", "old"]);
    sandbox.ok(&["merge", "old", "--out", "merged"]);
    sandbox.ok(&["run", "old/study.toml", "--out", "new"]);
    sandbox.ok(&["report", "new"]);
    for out in ["old", "merged", "new"] {
        let found = sandbox.csv(&format!("{out}/summary.csv"));
        assert_has(&found, &summary, &["cell", "quantity"], &["estimate"]);
        for row in &found.0 {
            assert!(["absolute", "squared"].contains(&row.text("loss")), "{out}: {row:?}");
        }
    }
}

#[test]
fn a_stored_study_that_verifies_prior_tv_beside_another_family_keeps_its_results() {
    let sandbox = with_a_copy_of("505cda9/swept");
    let mut claims = sandbox.csv("old/claims.csv");
    claims.0.retain(|row| row.text("claim") == "prior-tv");
    let trials = sandbox.csv("old/extras/prior-tv.csv");

    sandbox.ok(&["report", "old"]);
    sandbox.ok(&["run", "old/study.toml", "--out", "new"]);
    for out in ["old", "new"] {
        let judged = sandbox.csv(&format!("{out}/claims.csv"));
        assert_has(&judged, &claims, &["cell", "claim", "verdict"], &["measured", "bound_high"]);
        let columns = ["prior_gap", "prior_risk", "prior_tv_swap", "prior_tv_mean"];
        let found = sandbox.csv(&format!("{out}/extras/prior-tv.csv"));
        assert_has(&found, &trials, &["cell", "trial"], &columns);
    }
}
