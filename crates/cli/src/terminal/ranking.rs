//! The ranking of rival bounds, on the screen.

use std::iter::once;

use itertools::Itertools;
use stabilab_bounds::Bounded;
use stabilab_findings::{CellFindings, Ranked};
use stabilab_report::{least_bounds, ranged, ratio_in_words, sections, subject_in_words};

use super::Grid;

/// Adds every bound of a few cells that stand side by side.
pub(super) fn add_all(grid: &mut Grid, cells: &[&CellFindings]) {
    if !cells.iter().any(|cell| cell.is_on_the_atlas()) {
        return;
    }

    grid.heading(["Each bound over the truth (* one real sample could compute it)"]);
    for section in sections(cells) {
        let truth = |column: usize| {
            let found = section.rows.iter().find_map(|row| row[column]);
            found.map_or(String::new(), |(_, ranked)| ranged(ranked.truth))
        };
        let subject = format!("  the {}", subject_in_words(section.bounded));
        grid.row(once(subject).chain((0..cells.len()).map(truth)));

        for row in &section.rows {
            let name = row.iter().flatten().next().map(|(cell, ranked)| marked(cell, ranked));
            let ratios =
                row.iter().map(|entry| entry.map_or(String::new(), |(_, of)| ratio_in_words(of)));
            grid.row(once(format!("    {}", name.unwrap_or_default())).chain(ratios));
        }
    }
}

/// The least bounds of many cells, each in a row under its label.
pub(super) fn least_of_each(cells: &[&CellFindings], labels: &[String]) -> String {
    let has = |bounded: &Bounded| {
        cells.iter().any(|cell| cell.is_on_the_atlas() && cell.ranked(*bounded).next().is_some())
    };
    let subjects = [Bounded::MeanGap, Bounded::GapTail].into_iter().filter(has).collect_vec();
    if subjects.is_empty() {
        return String::new();
    }

    let mut grid = Grid::default();
    let headings = subjects.iter().map(|&of| format!("on the {}", subject_in_words(of)));
    grid.heading(once("Least bound".to_owned()).chain(headings));
    for (cell, label) in cells.iter().zip(labels) {
        let least = |&bounded: &Bounded| match least_bounds(cell, bounded) {
            [Some(ranked), _] => format!("{} {}", marked(cell, ranked), ratio_in_words(ranked)),
            _ => String::new(),
        };
        grid.row(once(label.clone()).chain(subjects.iter().map(least)));
    }
    format!(
        "\n{grid}Each is given over the truth. * One real sample could compute it. ranking.csv has all bounds.\n"
    )
}

fn marked(cell: &CellFindings, ranked: &Ranked) -> String {
    let star = if ranked.standing.is_from_one_sample { " *" } else { "" };
    let whose = if ranked.is_proved() { "" } else { " (yours)" };
    format!("{}{whose}{star}", cell.judgement_of(ranked).claim)
}
