//! Follows the tutorials of the manual.

use std::fs;

use crate::support::{Sandbox, repository};

#[test]
fn the_theorists_commands_print_what_they_show() {
    let files = ["guess.toml", "guess.toml", "rate.toml"];
    let statuses = follow(&Sandbox::new(), &page("tutorial-theorist"), &files);
    assert_eq!(statuses, [0, 3, 3, 0, 3, 0, 0]);
}

#[test]
fn the_practitioners_commands_print_what_they_show() {
    let sandbox = Sandbox::new();
    let tutorial = page("tutorial-practitioner");
    for file in ["crates/study/data/penguins.csv", "examples/screening.csv"] {
        assert!(tutorial.contains(file));
        fs::copy(repository(file), sandbox.path(file.rsplit('/').next().unwrap())).unwrap();
    }
    assert_eq!(follow(&sandbox, &tutorial, &[]), [0; 5]);
}

#[test]
fn the_lower_bound_prints_what_it_shows() {
    let page = page("constructions");
    let example = page.split("\n## ").find(|part| part.starts_with("A lower bound")).unwrap();
    let files = ["coin.csv", "constants.csv", "lower.toml"];
    assert_eq!(follow(&Sandbox::new(), example, &files), [0]);
}

fn page(name: &str) -> String {
    fs::read_to_string(repository(&format!("docs/{name}.md"))).unwrap()
}

/// Adds each `toml` or `csv` block to the next of the files. In a `console` block, each line shown
/// must be printed. Returns the exit statuses.
fn follow(sandbox: &Sandbox, tutorial: &str, files: &[&str]) -> Vec<i32> {
    let mut files = files.iter();
    let mut statuses = Vec::new();
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    for block in tutorial.split("```").skip(1).step_by(2) {
        if let Some(more) = block.strip_prefix("toml\n").or(block.strip_prefix("csv\n")) {
            let file = files.next().unwrap();
            sandbox.write(file, fs::read_to_string(sandbox.path(file)).unwrap_or_default() + more);
        }
        for session in block.split("\n$ stabilab ").skip(1) {
            let (command, shown) = session.split_once('\n').unwrap();
            let output = sandbox.stabilab(&command.split(' ').collect::<Vec<_>>());
            let printed: Vec<String> = output.stdout.lines().map(words).collect();
            for line in shown.lines().filter(|line| !["", "…"].contains(line)) {
                assert!(
                    printed.contains(&words(line)),
                    "{line}\n{}{}",
                    output.stdout,
                    output.stderr
                );
            }
            statuses.push(output.status);
        }
    }
    statuses
}
