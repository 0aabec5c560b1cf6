//! Figures across the settings of a sweep, at the largest m.

use itertools::Itertools;
use stabilab_estimator::{Group, Quantity, names};
use stabilab_findings::{CellFindings, Findings, RiskBound};

use super::parts::{VACUOUS, estimated, quantities, series, with_constant};
use crate::words::{setting, short_key, short_value};
use crate::{Axis, Figure, Mark, Point, Series, tightest_guarantee};

const MOST_KEYS: usize = 4;
const MOST_CATEGORIES: usize = 24;
/// One for each colour.
const MOST_SERIES: usize = 8;

pub(super) fn figures(findings: &Findings, lines: &[&[CellFindings]]) -> Vec<Figure> {
    let lasts: Vec<&CellFindings> = lines.iter().filter_map(|line| line.last()).collect();
    if lasts.len() < 2 {
        return Vec::new();
    }

    let keys = &findings.swept_keys;
    let varies = |key: &usize| !lasts.iter().map(|cell| &cell.plan.swept[*key]).all_equal();
    let varied: Vec<usize> = (0..keys.len()).filter(varies).collect();
    let mut figures = Vec::new();

    if varied.len() > 1 && lasts.len() <= MOST_CATEGORIES {
        let axis = Axis::categories(lasts.iter().map(|cell| setting(findings, cell)));
        let cells = lasts.iter().enumerate().map(|(x, &cell)| (x as f64, cell)).collect();
        figures.extend(
            Slice {
                name: "sweep".into(),
                title: "Each setting".into(),
                axis,
                mark: Mark::Points,
                cells,
                note: String::new(),
            }
            .figures(),
        );
    } else {
        for &key in varied.iter().take(MOST_KEYS) {
            let name = if varied.len() > 1 { format!("sweep-{}", key + 1) } else { "sweep".into() };
            figures.extend(Slice::along(keys, key, &lasts, name).figures());
        }
    }

    figures.push(price(findings, lines));
    figures
}

/// Cells of one m, each with its place on an axis.
struct Slice<'a> {
    name: String,
    title: String,
    axis: Axis,
    mark: Mark,
    cells: Vec<(f64, &'a CellFindings)>,
    /// What is held fixed or left out.
    note: String,
}

impl<'a> Slice<'a> {
    /// The cells that differ from the first in one key alone.
    fn along(keys: &[String], key: usize, all: &[&'a CellFindings], name: String) -> Self {
        let first = &all[0].plan.swept;
        let others = || (0..keys.len()).filter(|&other| other != key);
        let chosen = all
            .iter()
            .copied()
            .filter(|cell| others().all(|other| cell.plan.swept[other] == first[other]));
        let mut note: String = others()
            .map(|other| format!(" Here {} = {}.", keys[other], short_value(&first[other])))
            .collect();
        let number = |cell: &'a CellFindings| {
            let value: f64 = cell.plan.swept[key].parse().ok()?;
            value.is_finite().then_some((value, cell))
        };
        let label = short_key(&keys[key]);

        let (axis, mark, cells) = match chosen.clone().map(number).collect::<Option<Vec<_>>>() {
            Some(mut cells) => {
                cells.sort_by(|a, b| a.0.total_cmp(&b.0));
                let least = cells[0].0;
                let most = cells[cells.len() - 1].0;
                let is_wide = least > 0.0 && most >= 10.0 * least;
                (if is_wide { Axis::log(label) } else { Axis::linear(label) }, Mark::Line, cells)
            }
            None => {
                if chosen.clone().count() > MOST_CATEGORIES {
                    note += &format!(" Only the first {MOST_CATEGORIES} values are drawn.");
                }
                let kept = chosen.take(MOST_CATEGORIES);
                let axis =
                    Axis::categories(kept.clone().map(|cell| short_value(&cell.plan.swept[key])));
                (axis, Mark::Points, kept.enumerate().map(|(x, cell)| (x as f64, cell)).collect())
            }
        };

        Self { name, title: format!("The effect of {label}"), axis, mark, cells, note }
    }

    fn figures(self) -> [Figure; 2] {
        let Self { name, title, axis, mark, cells, note } = self;
        let first = cells[0].1;
        let m = cells[0].1.plan.m;

        let leading = |quantity: &&Quantity| match first.estimate(names::GAP_SUP) {
            Some(_) => [names::GAP_SUP, names::BETA, names::BETA_MEAN, names::CHI_BAR]
                .contains(&quantity.name),
            None => quantity.group != Group::Score,
        };

        let guarantees = |informative: bool| {
            let point = |&(x, cell): &(f64, &CellFindings)| {
                let (bound, row) = tightest_guarantee(cell)?;
                let is_informative = cell.risk_bound(row).is_some_and(RiskBound::is_informative);
                (is_informative == informative).then(|| Point::new(x, bound))
            };
            cells.iter().filter_map(point).collect_vec()
        };

        let mut sizes = Figure::new(&name, format!("{title} at m = {m}"), axis.clone(), Axis::log("value"))
            .with_all(quantities(first).filter(leading).take(MOST_SERIES - 2).map(|of| series(of, mark, &cells)))
            .with_caption(format!(
                "A mean is drawn with its 95 % interval, and a worst case from its witness to what is \
                 proved. Every setting sees the same samples, unless the seed or the data is swept.{note}"
            ));

        if cells.iter().any(|(_, cell)| tightest_guarantee(cell).is_some()) {
            let other =
                if first.estimate(names::RISK_TRAIN).is_some() { ", not informative" } else { "" };
            sizes = sizes
                .with(
                    Series::new("best guarantee, informative", Mark::Points, guarantees(true))
                        .coloured(6),
                )
                .with(
                    Series::new(format!("best guarantee{other}"), Mark::Points, guarantees(false))
                        .coloured(7),
                )
                .with_rule(1.0, VACUOUS);
        }

        let what = if first.estimate("accuracy_true").is_some() { "accuracy" } else { "risk" };
        let scores = Figure::new(
            format!("{name}-{what}"),
            format!("{title} at m = {m}: {what}"),
            axis,
            Axis::linear(what),
        )
        .with_all(
            quantities(first)
                .filter(|of| of.group == Group::Score)
                .map(|of| series(of, mark, &cells)),
        )
        .with_caption(format!("Means over the trials, with their 95 % intervals.{note}"));

        [sizes, with_constant(scores, cells.iter().map(|(_, cell)| *cell))]
    }
}

/// What each setting pays in risk for its guarantee.
fn price(findings: &Findings, lines: &[&[CellFindings]]) -> Figure {
    // Memorising lowers any other risk, and would make a loose setting look the better learner.
    let is_unseen = findings.cells.iter().any(|cell| cell.unseen_risk().is_some());
    let point = |cell: &CellFindings| {
        let risk = if is_unseen { cell.unseen_risk() } else { cell.estimate(names::RISK_ERM) };
        estimated(tightest_guarantee(cell)?.0, risk?)
    };
    let axes = (
        Axis::log("best proved bound on Ψ (vacuous above 1)"),
        Axis::linear(if is_unseen { "risk on unseen rows" } else { findings.risk_name() }),
    );
    let mut figure = Figure::new("price", "Risk against the best guarantee", axes.0, axes.1);

    let caption = if lines.len() <= MOST_SERIES {
        let series = |line: &&[CellFindings]| {
            let mark = if line.len() > 1 { Mark::Line } else { Mark::Points };
            Series::new(setting(findings, &line[0]), mark, line.iter().filter_map(point))
        };
        figure = figure.with_all(lines.iter().map(series));
        "Each setting has a point for each m."
    } else {
        let points = lines.iter().filter_map(|line| point(line.last()?));
        figure = figure.with(Series::new("a setting", Mark::Points, points));
        "Each setting has a point, at the largest m."
    };

    with_constant(figure, &findings.cells).with_caption(format!(
        "The risk of what is learned, with its 95 % interval, against the bound that it comes with. {caption}"
    ))
}
