//! Chooses the figures of a study from what it measured and what it varies.

mod asked;
mod cell;
mod parts;
mod ranking;
mod sizes;
mod sweep;

use stabilab_findings::{CellFindings, Findings};

pub use self::asked::exponents_in_words;
use self::parts::Line;
use crate::Figure;
use crate::words::setting;

/// How many combinations of swept values get figures of their own.
const MOST_LINES: usize = 6;
/// The same where there is one m, so that the sweep's figures say most.
const MOST_SINGLE_CELLS: usize = 2;

/// The names of the figures that matter most, of which a page leads with the first that it has.
pub(crate) const LEADING: [&str; 14] = [
    "claim-1",
    "path",
    "path-1",
    "ranking",
    "gap",
    "risk",
    "price",
    "sweep-accuracy",
    "sweep",
    "sweep-1",
    "slack",
    "claims",
    "quantities",
    "stability",
];

/// How many of a study's lines get figures of their own.
pub(crate) fn drawn_lines(lines: &[&[CellFindings]]) -> usize {
    match lines.first().map_or(0, |line| line.len()) {
        1 if lines.len() > MOST_SINGLE_CELLS => 1,
        _ => lines.len().min(MOST_LINES),
    }
}

/// The figures of a study.
pub fn figures(findings: &Findings) -> Vec<Figure> {
    let lines = findings.lines();
    let mut figures = [ranking::figures(findings), sweep::figures(findings, &lines)].concat();
    for (index, &cells) in lines.iter().take(drawn_lines(&lines)).enumerate() {
        let line = Line {
            findings,
            cells,
            suffix: if lines.len() > 1 { format!("-{}", index + 1) } else { String::new() },
            setting: match setting(findings, &cells[0]) {
                swept if swept.is_empty() => {
                    cells[0].plan.resolved.get("family.kind").map_or(swept, ToString::to_string)
                }
                swept => swept,
            },
        };
        if cells.len() > 1 {
            figures.extend(sizes::figures(&line));
        }
        figures.extend(cell::figures(&line));
    }

    // The user's come first, and take the place of ours of the same name.
    let mut asked = asked::figures(findings);
    figures.retain(|ours| !asked.iter().any(|own| own.name().eq_ignore_ascii_case(ours.name())));
    asked.extend(figures);
    asked.retain(|figure| !figure.is_empty());
    asked
}
