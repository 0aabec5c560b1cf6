//! Every number and verdict of a study, in tables with one column for each cell.

use std::iter::once;
use std::path::Path;

use anstyle::Style;
use itertools::Itertools;
use stabilab_bounds::{Form, Guarantee, Judgement, Reason, Verdict};
use stabilab_estimator::{Basis, Estimate, Grounds, Group, Mode, names};
use stabilab_findings::{CellFindings, Findings};
use stabilab_report::{bound_range, claims_in_brief, counted, informative_samples, tally};
use stabilab_study::DataPlan;

use super::{BOLD, GREEN, Grid, RED, significant};

const COLUMNS: usize = 4;
const RISKS: [&str; 4] =
    [names::RISK_TRAIN, names::RISK_ERM, names::RISK_UNSEEN, names::ERROR_RATE];

pub(crate) fn render(findings: &Findings, folder: &Path) -> String {
    let mut grid = Grid::default();
    grid.heading([&findings.study.name]);
    findings.data.iter().for_each(|data| grid.row([describe_data(data)]));
    let mut text = grid.to_string();

    for line in
        findings.cells.chunk_by(|a, b| a.plan.line == b.plan.line || side_by_side(findings, a, b))
    {
        for cells in line.chunks(COLUMNS) {
            text += &format!("\n{}", block(findings, cells));
        }
    }

    let mut grid = Grid::default();
    let rows = || findings.cells.iter().flat_map(|cell| &cell.judgements);
    for brief in
        claims_in_brief(findings).iter().filter(|brief| brief.row.verdict == Verdict::Fitted)
    {
        grid.row([&brief.sentence]);
    }

    for (claim, reading) in rows().filter_map(|row| Some((&row.claim, row.reading()?))).unique() {
        grid.row([format!("{claim} is read as: {reading}.")]);
    }

    grid.row(["a ± b is a 95 % interval. For a worst case, a … b runs from the worst found to what is proved."]);
    grid.row(["Slack is the bound's lower end over what was measured. Only its upper end guarantees anything."]);
    if rows().any(|row| row.guarantee == Guarantee::Proved) {
        grid.row(["A guarantee is informative in a sample whose training risk plus the bound is below the best constant's risk."]);
    }

    if rows().any(|row| !mark(row.grounds).is_empty()) {
        grid.row(["A verdict marked ~ rests on Student's interval, and one marked ? on finding no violation."]);
    }

    let tally = tally(rows());
    if !tally.is_empty() {
        grid.heading([format!("Verdicts: {tally}. The notes in claims.csv give the reasons.")]);
    }

    grid.heading([format!("Results are in {}", folder.display())]);
    format!("{text}\n{grid}")
}

pub(super) fn describe_data(data: &DataPlan) -> String {
    let labels = if data.binary { "two classes" } else { "real labels" };
    let rows = counted(data.rows, "row");
    let dimensions = counted(data.dimension, "dimension");
    format!("Data: {}; {rows}, {dimensions}, {labels}.", data.description)
}

/// Whether cells of different swept values share a table: they do in a study of one m, if they
/// have the same rows and the values are short.
fn side_by_side(findings: &Findings, a: &CellFindings, b: &CellFindings) -> bool {
    let rows = |cell: &CellFindings| {
        let claims = cell.judgements.iter().map(|row| format!("{} {}", row.claim, row.form.name()));
        claims
            .chain(cell.estimates.iter().map(|row| row.quantity.name.to_owned()))
            .chain(subject(cell))
            .collect::<Vec<_>>()
    };

    let is_short = |cell: &CellFindings| cell.plan.swept.iter().all(|value| value.len() <= 20);
    findings.cells[0].plan.m == findings.cells[findings.cells.len() - 1].plan.m
        && is_short(a)
        && is_short(b)
        && rows(a) == rows(b)
        && a.risk_name() == b.risk_name()
}

/// What a cell is about, in a few words each.
pub(super) fn subject(cell: &CellFindings) -> Vec<String> {
    let kinds = [
        ("family.kind", ""),
        ("loss.kind", " loss"),
        ("adaptive.analyst", ""),
        ("adaptive.mechanism.kind", " answers"),
    ];
    let named = kinds
        .iter()
        .filter_map(|(key, suffix)| Some(format!("{}{suffix}", cell.plan.resolved.get(*key)?)));
    named.collect()
}

fn block(findings: &Findings, cells: &[CellFindings]) -> Grid {
    let mut grid = Grid::default();
    let swept = findings.swept_keys.iter().enumerate();
    let (shared, varied): (Vec<_>, Vec<_>) =
        swept.partition(|(index, _)| cells.iter().map(|cell| &cell.plan.swept[*index]).all_equal());
    let shared =
        shared.iter().map(|(index, key)| format!("{key} = {}", cells[0].plan.swept[*index]));
    let delta = |cell: &CellFindings| {
        cell.plan.settings.get(names::DELTA).map_or(String::new(), |delta| format!("δ = {delta}"))
    };
    let shared_delta = cells.iter().map(delta).all_equal_value().ok();

    grid.heading([subject(&cells[0])
        .into_iter()
        .chain(shared_delta.clone())
        .chain(shared)
        .join(", ")]);
    let across = |label: &str, text: &dyn Fn(&CellFindings) -> String| {
        once(label.to_owned()).chain(cells.iter().map(text)).collect::<Vec<_>>()
    };
    grid.heading(across("", &|cell| format!("m = {}", cell.plan.m)));
    for (index, key) in varied {
        grid.heading(across(key, &|cell| cell.plan.swept[index].clone()));
    }

    if shared_delta.is_none() {
        grid.heading(across("", &delta));
    }

    grid.row(across(
        if findings.study.mode == Mode::Exhaustive { "Samples, all listed" } else { "Trials" },
        &|cell| cell.done.to_string(),
    ));

    let add_estimate = |grid: &mut Grid, label: &str, quantity: &str| {
        grid.row(across(label, &|cell| cell.estimate(quantity).map_or(String::new(), estimate)));
        let upper_end = |cell: &CellFindings| {
            let row = cell
                .estimate(quantity)
                .filter(|row| row.basis != Basis::Witness && !row.quantity.is_information)?;
            let width = Some(row.upper? - row.estimate?).filter(|&width| width > 0.0)?;
            Some(format!("+ up to {:.0e}", round_up(width)))
        };
        if cells.iter().any(|cell| upper_end(cell).is_some()) {
            grid.row(across("    bracket", &|cell| upper_end(cell).unwrap_or_default()));
        }
    };

    if RISKS.iter().any(|quantity| cells[0].estimate(quantity).is_some()) {
        let is_drawn = cells[0].plan.draws_its_hypothesis();
        grid.heading([if is_drawn { "A drawn hypothesis" } else { "Empirical minimiser" }]);
        let risks = RISKS.iter().filter_map(|quantity| cells[0].estimate(quantity));
        for row in risks.unique_by(|row| cells[0].symbol(row.quantity)) {
            add_estimate(
                &mut grid,
                &format!("  {}", cells[0].symbol(row.quantity)),
                row.quantity.name,
            );
        }
        grid.row(across("  best constant's risk", &|cell| {
            cell.plan.constants.get(names::CONSTANT_RISK).map_or(String::new(), significant)
        }));
    }

    grid.heading(["Measured"]);
    for row in &cells[0].estimates {
        let name = row.quantity.name;
        if row.quantity.group != Group::Qualifier && !RISKS.contains(&name) {
            add_estimate(&mut grid, &format!("  {name}"), name);
        }
    }

    if !cells[0].judgements.is_empty() {
        grid.heading(["Claims: verdict and slack"]);
    }

    for index in 0..cells[0].judgements.len() {
        let rows = cells.iter().filter_map(|cell| Some((cell, cell.judgements.get(index)?)));
        add_claim(&mut grid, &rows.collect_vec());
    }

    let cautions = cells.iter().flat_map(|cell| {
        cell.cautions().into_iter().map(|(_, caution)| format!("At m = {}: {caution}", cell.plan.m))
    });
    cautions.unique().for_each(|caution| grid.row([caution]));
    grid
}

fn add_claim(grid: &mut Grid, rows: &[(&CellFindings, &Judgement)]) {
    let Some((_, first)) = rows.first() else { return };
    let form = if first.form == Form::Corrected { ", corrected" } else { "" };
    type Field = fn(&Judgement, &CellFindings) -> Option<(String, Style)>;

    let mut add = |label: String, text: Field| {
        if rows.iter().any(|&(cell, row)| text(row, cell).is_some()) {
            grid.styled_row(
                once((label, Style::new()))
                    .chain(rows.iter().map(|&(cell, row)| text(row, cell).unwrap_or_default())),
            );
        }
    };

    add(format!("  {}{form}", first.claim), |row, _| {
        let slack =
            row.shown_slack().map_or(String::new(), |ratio| format!(" ×{}", significant(ratio)));
        Some((
            format!("{}{slack}{}", row.verdict.name(), mark(row.grounds)),
            if row.verdict == Verdict::Refuted { RED } else { BOLD },
        ))
    });

    add("    bound".to_owned(), |row, _| Some((bound_range(row.bound?), Style::new())));
    let direction = rows.iter().find_map(|(_, row)| Some(row.needed_constant?.direction.name()));
    add(format!("    {} C at this m", direction.unwrap_or_default()), |row, _| {
        Some((bound_range(row.needed_constant?.limits()), Style::new()))
    });

    add("    guarantee".to_owned(), |row, _| match (row.guarantee, row.guarantee_from_m) {
        (Guarantee::Proved, _) => {
            Some((format!("gap ≤ {:.3}", (row.bound?.high * 1e3).ceil() / 1e3), Style::new()))
        }
        (Guarantee::Vacuous, Some(m)) if m < 1e5 => {
            Some((format!("below 1 from m ≈ {m}"), Style::new()))
        }
        (Guarantee::Vacuous, Some(m)) => Some((format!("below 1 from m ≈ {m:e}"), Style::new())),
        (Guarantee::Vacuous, None) => Some(("none projected".to_owned(), Style::new())),
        _ => row
            .reasons
            .iter()
            .any(|reason| matches!(reason, Reason::NothingProved(_)))
            .then(|| ("none: no proof".to_owned(), Style::new())),
    });

    add("    informative in".to_owned(), |row, cell| {
        let shown =
            cell.risk_bound(row).map_or(("needs risk_train".to_owned(), Style::new()), |risk| {
                (
                    informative_samples(cell, risk),
                    if risk.is_informative() { GREEN } else { Style::new() },
                )
            });
        (row.guarantee == Guarantee::Proved).then_some(shown)
    });
}

/// Sets apart the verdicts that carry no proved chance of error.
fn mark(grounds: Option<Grounds>) -> &'static str {
    match grounds {
        Some(Grounds::Approximate) => " ~",
        Some(Grounds::NoViolation) => " ?",
        _ => "",
    }
}

/// The next number with one significant digit.
fn round_up(value: f64) -> f64 {
    let unit = 10f64.powf(value.max(1e-16).log10().floor());
    (value / unit).ceil() * unit
}

fn estimate(row: &Estimate) -> String {
    let Some(value) = row.estimate else { return "no value".to_owned() };
    let text = match (row.basis, row.margin()) {
        (Basis::Witness, _) => stabilab_report::estimate(row),
        (_, None) => format!("{} ± ?", significant(value)),
        (_, Some(margin)) if margin < 1e-13 => significant(value),
        (_, Some(margin)) if margin < 1e-5 => {
            format!("{} ± {:.0e}", significant(value), round_up(margin))
        }
        (_, Some(margin)) => {
            let decimals = (1.0 - margin.log10().floor()).clamp(0.0, 5.0) as usize;
            format!("{value:.decimals$} ± {margin:.decimals$}")
        }
    };

    if row.basis == Basis::BestFound { format!("{text} (best found)") } else { text }
}
