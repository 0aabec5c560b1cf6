//! Figures of rival bounds: all by their ratios to the truth, and those on the mean along a path.

use itertools::Itertools;
use stabilab_bounds::Bounded;
use stabilab_findings::{CellFindings, Findings, Ranked};
use stabilab_study::STEPS;

use super::parts::VACUOUS;
use crate::ranking::{RATIO_KEY, sections, shown_cells};
use crate::words::{claim_name, path_name, place};
use crate::{Axis, Figure, Mark, Point, Series};

const MOST_PATHS: usize = 6;

pub(super) fn figures(findings: &Findings) -> Vec<Figure> {
    let paths = paths(findings);
    let name =
        |number: usize| if paths.len() > 1 { format!("path-{number}") } else { "path".to_owned() };
    let along = paths.iter().zip(1..).map(|(cells, number)| path(findings, cells, name(number)));
    along.chain([ratios(findings)]).collect()
}

/// Every bound down the side, with a series for each cell.
fn ratios(findings: &Findings) -> Figure {
    let cells = shown_cells(findings);
    let rows = sections(&cells).into_iter().flat_map(|section| section.rows).collect_vec();
    let label = |&(cell, ranked): &(&CellFindings, &Ranked)| {
        let on = if ranked.standing.bounded == Bounded::MeanGap { "mean" } else { "tail" };
        format!("{on}: {}", claim_name(cell.judgement_of(ranked)))
    };
    let labels = rows.iter().filter_map(|row| row.iter().flatten().next()).map(label);

    let series = cells.iter().enumerate().map(|(column, cell)| {
        let point = |(x, row): (usize, &Vec<Option<(_, &Ranked)>>)| {
            Some(Point::ranged(x as f64, row[column]?.1.ratio()?))
        };
        Series::new(place(findings, cell), Mark::Points, rows.iter().enumerate().filter_map(point))
    });

    let axis = Axis::log("bound over the truth");
    Figure::new("ranking", "Each bound against the truth", Axis::categories(labels), axis)
        .with_all(series)
        .with_rule(1.0, "1: the truth")
        .with_caption(format!("The truth is the mean gap, or for a tail its quantile. {RATIO_KEY}"))
}

/// The cells at the largest m that differ only in their steps, the shortest first.
fn paths(findings: &Findings) -> Vec<Vec<&CellFindings>> {
    let mut paths: Vec<Vec<&CellFindings>> = Vec::new();
    let lasts = findings.lines().into_iter().filter_map(<[_]>::last);

    for cell in lasts.filter(|cell| cell.is_on_the_atlas()) {
        match paths.iter_mut().find(|path| cell.plan.is_on_the_path_of(&path[0].plan)) {
            Some(path) => path.push(cell),
            None => paths.push(vec![cell]),
        }
    }

    paths.retain(|path| path.len() > 1);
    paths.truncate(MOST_PATHS);
    paths.iter_mut().for_each(|path| path.sort_by_key(|cell| steps(cell) as u64));
    paths
}

fn steps(cell: &CellFindings) -> f64 {
    cell.plan.number(STEPS).unwrap_or_default()
}

fn path(findings: &Findings, cells: &[&CellFindings], name: String) -> Figure {
    let truth = |cell: &&CellFindings| {
        Some(Point::ranged(steps(cell), cell.ranked(Bounded::MeanGap).next()?.truth))
    };
    let means = sections(cells).into_iter().filter(|section| section.bounded == Bounded::MeanGap);

    let bound = |row: Vec<Option<(&CellFindings, &Ranked)>>| {
        let point = |&(cell, ranked): &(&CellFindings, &Ranked)| {
            let limits = ranked.standing.interval;
            Point::new(steps(cell), ranked.standing.value).within(limits.low, limits.high)
        };
        let (cell, first) = row.iter().flatten().next()?;
        Some(Series::new(
            claim_name(cell.judgement_of(first)),
            Mark::Bound,
            row.iter().flatten().map(point),
        ))
    };

    let title =
        format!("Along the path at m = {}: {}", cells[0].plan.m, path_name(findings, cells[0]));
    Figure::new(name, title, Axis::log("steps"), Axis::log("mean gap"))
        .with(Series::new("the mean gap", Mark::Line, cells.iter().filter_map(truth)))
        .with_all(means.flat_map(|section| section.rows).filter_map(bound))
        .with_rule(1.0, VACUOUS)
        .with_caption(
            "The size of the mean gap after so many steps, and each bound on it, with 95 % intervals. \
             All lengths are checkpoints of the same training paths.",
        )
}
