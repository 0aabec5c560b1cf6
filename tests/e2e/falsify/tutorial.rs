//! Follows the tutorial in `docs/conjectures.md`.

use crate::support::{Sandbox, repository};

/// Its `toml` blocks make up the study. In its `console` blocks, each line shown must be printed.
#[test]
fn the_tutorial_s_commands_print_what_it_shows() {
    let page = std::fs::read_to_string(repository("docs/conjectures.md")).unwrap();
    let tutorial = page.split("\n## ").find(|part| part.starts_with("From a guess")).unwrap();
    let (sandbox, mut study, mut statuses) = (Sandbox::new(), String::new(), Vec::new());
    let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    for block in tutorial.split("```").skip(1).step_by(2) {
        if let Some(more) = block.strip_prefix("toml") {
            study += more;
            sandbox.write("guess.toml", &study);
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
    assert_eq!(statuses, [0, 3, 3, 0]);
}
