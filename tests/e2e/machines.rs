//! What a machine allows, and what it leaves about.

use std::process::Command;

use crate::support::Sandbox;

const STUDY: &str =
    "m = 10\ntrials = 3\nfamily = 'linear-span'\ndata = { kind = 'linear', size = 50 }";

fn said(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn a_slurm_jobs_allocation_counts_even_where_nothing_enforces_it() {
    let sandbox = Sandbox::new();
    sandbox.write("s.toml", STUDY);
    let plan = |variables: &[(&str, &str)]| {
        said(sandbox.command(&["run", "s.toml", "--plan"]).envs(variables.iter().copied()))
    };

    let (_, text) = plan(&[("SLURM_MEM_PER_CPU", "100"), ("SLURM_CPUS_PER_TASK", "1")]);
    assert!(text.contains("on 1 thread") && text.contains("Slurm job may use 105 MB"), "{text}");
    let (status, text) = plan(&[("SLURM_MEM_PER_NODE", "10")]);
    assert!(status == Some(2) && text.contains("Slurm job may use 10 MB"), "{text}");
}

#[cfg(target_os = "linux")]
#[test]
fn under_a_limit_on_addresses_no_command_starts_more_threads_than_fit() {
    let sandbox = Sandbox::new();
    sandbox.run("s", STUDY);
    let confined = |words: &str| {
        let script = format!("ulimit -v 400000; exec \"$0\" {words}");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_stabilab")]).current_dir(sandbox.path(""));
        said(shell.env("RAYON_NUM_THREADS", "500"))
    };

    for words in [
        "run s.toml --out t",
        "report s",
        "merge s --out u",
        "falsify s.toml --claim thm7 --candidates 2",
    ] {
        assert_eq!(confined(words).0, Some(0), "{words}");
        if !words.starts_with("report") {
            let (status, text) = confined(&format!("{words} --threads 500"));
            assert!(status == Some(2) && text.contains("at most"), "{words}: {text}");
        }
    }
}

#[test]
fn a_folder_that_finder_has_opened_is_empty() {
    let sandbox = Sandbox::new();
    sandbox.write("s/.DS_Store", "Bud1").run("s", STUDY);
    assert_eq!(sandbox.read("s/.DS_Store"), "Bud1");
}

#[test]
fn a_png_for_a_paper_is_as_wide_as_a_column() {
    let sandbox = Sandbox::new();
    sandbox.run("s", STUDY);
    sandbox.ok(&["report", "s", "--paper"]);
    let files = sandbox.files("s/paper");
    let (_, png) = files.iter().find(|(path, _)| path.extension().unwrap() == "png").unwrap();

    let number_after = |tag: &[u8]| {
        let start = png.windows(4).position(|bytes| bytes == tag).unwrap() + 4;
        f64::from(u32::from_be_bytes(png[start..start + 4].try_into().unwrap()))
    };
    let inches = number_after(b"IHDR") / number_after(b"pHYs") / 0.0254;
    assert!((inches - 3.25).abs() < 0.005, "{inches}");
}

#[test]
fn many_trials_are_summed_up_to_the_same_bytes_on_any_threads() {
    let sandbox = Sandbox::new();
    let study =
        "m = 3\ntrials = 9000\nswaps = 1\nsigmas = 1\nsearch = false\nfamily = 'linear-span'";
    sandbox.write(
        "s.toml",
        format!("{study}\ndata = {{ kind = 'gaussian-classes', size = 8, dimension = 2 }}"),
    );
    for threads in ["1", "3"] {
        sandbox.ok(&["run", "s.toml", "--threads", threads, "--out", threads]);
    }
    sandbox.assert_same_bytes("1", "3");
}
