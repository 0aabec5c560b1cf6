//! How near the sharpened Theorem 10 comes to equality, and what the searches found.

use itertools::Itertools;
use stabilab_bounds::Form;
use stabilab_estimator::names;
use stabilab_findings::{CellFindings, CsvTable, Findings};
use stabilab_report::{Axis, Figure, Mark, Point, Series, brief, tally};
use stabilab_study::Error;

use super::parts::judgement;
use crate::experiment::{Outcomes, Story, Table, header, needed};

/// How one search ended.
struct Search {
    claim: String,
    is_refuted: bool,
    candidates: String,
    /// The size and the two sides of its counterexample, or else of its tightest instance.
    instance: Option<(String, [f64; 2])>,
}

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let sharpness = &outcomes.of("sharpness")?.findings;
    let searches = searches(outcomes)?;
    let mut finding = nearness(sharpness)?;
    let finds =
        searches.iter().filter(|search| search.is_refuted).map(|search| &search.claim).join(", ");
    if !finds.is_empty() {
        finding += &format!(" A search over small populations refutes these guesses: {finds}.");
    }

    let verdicts = sharpness.cells.iter().flat_map(|cell| &cell.judgements);
    let verdicts = format!(
        "The exact verdicts on the sharpened theorem are: {}.",
        tally(verdicts.filter(|row| row.claim == "thm10-sharp"))
    );
    Ok(Story {
        findings: vec![finding, verdicts],
        tables: vec![table(&searches)],
        figures: vec![shares(sharpness), sides(&searches)],
        ..Story::default()
    })
}

/// The share of the theorem's root that a cell needs.
fn share(cell: &CellFindings) -> Option<f64> {
    judgement(cell, "share-of-the-root", Form::User).ok()?.needed_constant?.estimate
}

fn label(cell: &CellFindings) -> String {
    let family = if cell.plan.has("fixed") { "one fixed hypothesis" } else { "distillation" };
    format!("{family}, δ = {}", cell.plan.settings.get(names::DELTA).map(brief).unwrap_or_default())
}

fn nearness(sharpness: &Findings) -> Result<String, Error> {
    let largest = |is_fixed: bool| {
        let cells = sharpness.cells.iter().filter(|cell| cell.plan.has("fixed") == is_fixed);
        let shares = cells.filter_map(|cell| Some((share(cell)?, cell)));
        needed(shares.max_by(|a, b| a.0.total_cmp(&b.0)), "share of the root")
    };
    let (of_the_coin, cell) = largest(true)?;
    let (of_the_learner, _) = largest(false)?;

    Ok(format!(
        "The theorem says that Ψ ≤ χ + C·√((1/m + 2β)·ln(1/δ)/2) with C = 1. Listing every sample of two rows, \
         one fixed hypothesis needs C = {} at m = {} and δ = {}. A set that learns needs at most {}.",
        brief(of_the_coin),
        cell.plan.m,
        cell.plan.settings.get(names::DELTA).map(brief).unwrap_or_default(),
        brief(of_the_learner),
    ))
}

fn shares(sharpness: &Findings) -> Figure {
    let along_m = |line: &[CellFindings]| {
        let point = |cell: &CellFindings| Some(Point::new(cell.plan.m as f64, share(cell)?));
        Series::new(label(&line[0]), Mark::Line, line.iter().filter_map(point))
    };
    Figure::new("sharpness", "The least C in Ψ ≤ χ + C·√((1/m + 2β)·ln(1/δ)/2)", Axis::log("sample size m"), Axis::linear("least C"))
        .with_all(sharpness.lines().into_iter().map(along_m))
        .with_rule(1.0, "the theorem")
        .with_caption("Exact, by listing every sample of two rows. A point above the line would refute the theorem.")
}

fn searches(outcomes: &Outcomes) -> Result<Vec<Search>, Error> {
    let mut searches = Vec::new();
    for outcome in &outcomes.all {
        let table = CsvTable::read(&outcome.folder.join("falsify.csv"))?;
        for row in &table.rows {
            let sides = table.number(row, "measured").zip(table.number(row, "bound_high"));
            searches.push(Search {
                claim: table.field(row, "claim").to_owned(),
                is_refuted: table.field(row, "refuted") == "TRUE",
                candidates: table.field(row, "candidates").to_owned(),
                instance: sides.map(|sides| (table.field(row, "m").to_owned(), sides.into())),
            });
        }
    }
    Ok(searches)
}

fn table(searches: &[Search]) -> Table {
    let row = |search: &Search| {
        let outcome = if search.is_refuted { "refuted" } else { "no counterexample found" };
        let instance = search.instance.as_ref().map(|(m, [left, right])| {
            format!("{} against {}, at m = {m}", brief(*left), brief(*right))
        });
        vec![
            search.claim.clone(),
            outcome.to_owned(),
            search.candidates.clone(),
            instance.unwrap_or_default(),
        ]
    };

    Table {
        caption: "Each search, with its counterexample or else its tightest instance. falsify/CLAIM/study.toml replays that.".to_owned(),
        header: header(["claim", "outcome", "candidates", "left side and right side"]),
        rows: searches.iter().map(row).collect(),
    }
}

fn sides(searches: &[Search]) -> Figure {
    let ended = searches
        .iter()
        .filter_map(|search| Some((search, search.instance.as_ref()?.1)))
        .collect_vec();

    let side = |label, side: usize| {
        let points =
            ended.iter().enumerate().map(|(x, (_, sides))| Point::new(x as f64, sides[side]));
        Series::new(label, Mark::Points, points)
    };
    let names = ended.iter().map(|(search, _)| {
        format!("{}{}", search.claim, if search.is_refuted { ": refuted" } else { "" })
    });
    Figure::new("searches", "What each search ended with", Axis::categories(names), Axis::linear("value"))
        .with(side("left side", 0))
        .with(side("right side", 1))
        .with_caption("The two sides, computed exactly, at the counterexample or else at the tightest instance found.")
}
