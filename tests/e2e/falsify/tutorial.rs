//! Follows the tutorials of the manual.

use crate::support::{Sandbox, repository};

#[test]
fn the_tutorials_commands_print_what_they_show() {
    assert_eq!(
        follow("docs/conjectures.md", "From a guess", &["guess.toml"; 3]),
        [0, 3, 3, 0, 0, 3]
    );
    assert_eq!(
        follow(
            "docs/constructions.md",
            "A lower bound",
            &["coin.csv", "constants.csv", "lower.toml"]
        ),
        [0]
    );
}

/// Adds each `toml` or `csv` block to the next of the files. In a `console` block, each line shown
/// must be printed. Returns the exit statuses.
fn follow(page: &str, heading: &str, files: &[&str]) -> Vec<i32> {
    let page = std::fs::read_to_string(repository(page)).unwrap();
    let tutorial = page.split("\n## ").find(|part| part.starts_with(heading)).unwrap();
    let sandbox = Sandbox::new();
    let mut files = files.iter();
    let mut statuses = Vec::new();
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    for block in tutorial.split("```").skip(1).step_by(2) {
        if let Some(more) = block.strip_prefix("toml\n").or(block.strip_prefix("csv\n")) {
            let file = files.next().unwrap();
            sandbox.write(
                file,
                std::fs::read_to_string(sandbox.path(file)).unwrap_or_default() + more,
            );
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
