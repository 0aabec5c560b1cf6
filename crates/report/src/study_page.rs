//! `report.html`: findings, verdicts, figures, measurements, the data, a glossary, and how to repeat it all.

use std::iter::once;

use itertools::Itertools;
use stabilab_bounds::{Claim, Form, Judgement, Reason, Verdict};
use stabilab_estimator::Mode;
use stabilab_findings::{CellFindings, Findings, Rate, rates};

use crate::charts::{LEADING, drawn_lines};
use crate::ranking::{ranking_key, ranking_table, shown_cells};
use crate::words::{
    bound_range, brief, claim_name, counted, estimate, exponent, hundredths, place, range, setting,
};
use crate::{Drawn, Field, Page, cautions, glossary, headlines, tally};

/// The page has tables for this many settings, sizes and populations; the files have all.
const MOST_TABLES: usize = 24;
const MOST_COLUMNS: usize = 200;

pub(crate) fn of(findings: &Findings, figures: &[Drawn]) -> String {
    let lines = findings.lines();
    let mut page = Page::new(&findings.study.name);
    page.paragraph(overview(findings));

    page.heading("Findings");
    page.list(headlines(findings).into_iter().chain(costliest_step(findings)));
    cautions(findings)
        .iter()
        .for_each(|(_, text)| page.paragraph(Field::bold("Caution. ").then(text)));
    findings.undrawn.iter().for_each(|text| page.paragraph(text));
    let by_name = |name: &&str| figures.iter().find(|figure| figure.name == *name);
    let asked = findings.study.figures().map(|figure| figure.name.as_str()).collect_vec();
    let names = asked.iter().chain(&LEADING).unique();
    let leading = names.filter_map(by_name).take(asked.len().max(2)).collect_vec();
    page.figures(leading.iter().copied());

    ranking(&mut page, findings);
    page.heading("Verdicts");
    verdicts(&mut page, findings);

    page.heading("Figures");
    if figures.is_empty() {
        page.paragraph("There is nothing to draw, as no trial gave a value.");
    } else if drawn_lines(&lines) < lines.len() {
        page.paragraph(format!(
            "Figures of a single setting are drawn for the first {} of the {}. The CSV files have every cell.",
            drawn_lines(&lines),
            lines.len()
        ));
    }

    page.figures(
        figures.iter().filter(|figure| leading.iter().all(|shown| shown.name != figure.name)),
    );

    page.heading("Measurements");
    page.paragraph(
        "a ± b is a 95 % interval. For a worst case, a … b runs from the worst that was found, which is \
         a lower bound, up to what is proved. Elsewhere it is what a solver or the inputs leave open.",
    );

    for line in lines.iter().take(MOST_TABLES) {
        let summary = Some(setting(findings, &line[0])).filter(|swept| !swept.is_empty());
        page.folded(summary.as_deref().unwrap_or("Every cell"), lines.len() == 1, |page| {
            cells(page, line)
        });
    }

    more(&mut page, lines.len(), "settings", "summary.csv and claims.csv");
    data(&mut page, findings);

    page.heading("Glossary");
    page.glossary(&glossary::of_study(findings));

    page.heading("To repeat it");
    page.paragraph(format!(
        "Save this as study.toml and run “stabilab run study.toml”. With stabilab {} on the same kind \
         of CPU, it gives the same numbers to the last digit.",
        env!("CARGO_PKG_VERSION")
    ));
    page.code(&findings.study.resolved());
    page.finish()
}

fn more(page: &mut Page, count: usize, what: &str, files: &str) {
    if count > MOST_TABLES {
        page.paragraph(format!("{} more {what} are in {files}.", count - MOST_TABLES));
    }
}

fn overview(findings: &Findings) -> String {
    let distinct = |key: &str| {
        let mut values = findings
            .cells
            .iter()
            .filter_map(|cell| Some(cell.plan.resolved.get(key)?.to_string()))
            .unique();
        let first = values.by_ref().take(5).join(", ");
        Some(if values.next().is_some() { first + ", …" } else { first })
            .filter(|text| !text.is_empty())
    };

    let settings = [
        ("family.kind", "Family"),
        ("adaptive.analyst", "Analyst"),
        ("loss.kind", "Loss"),
        ("seed", "Seed"),
    ];

    let settings =
        settings.iter().filter_map(|(key, name)| Some(format!(" {name}: {}.", distinct(key)?)));
    let trials = findings.cells.iter().map(|cell| cell.done).sum();

    format!(
        "{}, with {} in all.{}",
        counted(findings.cells.len(), "cell"),
        counted(
            trials,
            if findings.study.mode == Mode::Exhaustive { "enumerated sample" } else { "trial" }
        ),
        settings.collect::<String>()
    )
}

fn costliest_step(findings: &Findings) -> Option<String> {
    let cell = findings.lines().first()?.last()?;
    let steps = cell.slack()?;
    let step = steps.iter().max_by(|a, b| a.loss.total_cmp(&b.loss))?;
    Some(format!(
        "At {}, the step of Theorem 7 that loses most is {}: {:.0} % of the way from the measured quantile to the bound.",
        place(findings, cell),
        step.meaning,
        100.0 * step.share?
    ))
}

fn ranking(page: &mut Page, findings: &Findings) {
    let cells = shown_cells(findings);
    if cells.is_empty() {
        return;
    }

    page.heading("Ranking");
    page.paragraph(format!("{} ranking.csv has every cell.", ranking_key()));
    let (header, rows) = ranking_table(findings, &cells);
    page.table(header, rows.iter().map(|row| row.iter().map(Field::from).collect()));
}

fn verdicts(page: &mut Page, findings: &Findings) {
    let mut claims: Vec<(&Claim, Vec<&Judgement>)> = Vec::new();
    for cell in &findings.cells {
        for (check, row) in findings.study.selection(&cell.plan).checks.iter().zip(&cell.judgements)
        {
            match claims
                .iter_mut()
                .find(|(claim, _)| (&claim.id, claim.form) == (&row.claim, row.form))
            {
                Some((_, rows)) => rows.push(row),
                None => claims.push((check.claim, vec![row])),
            }
        }
    }

    if claims.is_empty() {
        return page.paragraph("No claim is about what this study measures.");
    }

    page.paragraph(
        "Each claim gets a verdict in each cell. Its slack is the lower end of its bound, over what was \
         measured. The glossary below defines the symbols and the verdicts.",
    );
    let has = |rows: &[&Judgement], verdict| rows.iter().any(|row| row.verdict == verdict);
    claims.sort_by_key(|(claim, rows)| {
        (!has(rows, Verdict::Refuted), claim.form != Form::User, !claim.guarantees)
    });

    page.claims(claims.into_iter().map(|(claim, rows)| {
        let notable = [
            Verdict::Refuted,
            Verdict::Inconclusive,
            Verdict::Fitted,
            Verdict::Holds,
            Verdict::Tight,
        ];
        let colour =
            notable.into_iter().find(|&verdict| has(&rows, verdict)).unwrap_or(Verdict::Vacuous);
        let slack = rows.iter().filter_map(|row| row.shown_slack().filter(|&slack| slack > 0.0));
        let slack = slack.minmax_by(f64::total_cmp).into_option();
        let heading =
            Field::bold(&claim_name(rows[0]))
                .then(": ")
                .then(Field::verdict(colour.name(), &tally(rows.iter().copied()), ""))
                .then(slack.map_or(String::new(), |(least, most)| {
                    format!("; slack ×{}", range(least, most))
                }));
        let remark = match rows[0].reading() {
            Some(reading) => format!("Read as: {reading}."),
            None => format!("{} Its id is {}.", claim.meaning, claim.id),
        };
        [heading, Field::statement(claim), Field::from("").above(&remark)]
    }));
}

/// A line's estimates and verdicts, with a column for each m.
fn cells(page: &mut Page, whole: &[CellFindings]) {
    let line = &whole[..whole.len().min(MOST_TABLES)];
    let header = |first: &str| {
        once(first.to_owned())
            .chain(line.iter().map(|cell| format!("m = {}", cell.plan.m)))
            .collect_vec()
    };

    let measured = rates(whole).into_iter().map(|rate| {
        let name = Field::from(rate.quantity.name)
            .above(&rate.quantity.meaning.replace("true risk", line[0].risk_name()));
        let values = line
            .iter()
            .map(|cell| cell.estimate(rate.quantity.name).map_or(String::new(), estimate).into());
        once(name).chain(values).chain((line.len() > 1).then(|| exponents(&rate))).collect()
    });

    if !line[0].estimates.is_empty() {
        let last = (line.len() > 1).then(|| "Exponent in m".to_owned());
        page.table(header("Quantity").into_iter().chain(last), measured);
    }

    let verdict = |row: &Judgement| {
        let name = row.verdict.name();
        let sides = row
            .measured
            .zip(row.bound)
            .map(|(measured, bound)| format!("{} against {}", brief(measured), bound_range(bound)));
        // How a claim was read stands once, in the table of verdicts.
        let reasons = row.reasons.iter().filter(|reason| !matches!(reason, Reason::Reading(_)));
        let note = reasons.map(Reason::to_string).join("; ");
        let field = Field::verdict(name, name, &note).above(sides.as_ref().unwrap_or(&note));
        let field = row.grounds.iter().fold(field, |field, grounds| field.above(grounds.name()));
        let is_unsettled = row.verdict == Verdict::Inconclusive && sides.is_some();
        if is_unsettled { field.above(&note) } else { field }
    };

    let judged = line[0].judgements.iter().enumerate().map(|(index, first)| {
        let verdicts =
            line.iter().map(|cell| cell.judgements.get(index).map_or("".into(), verdict));
        once(claim_name(first).into()).chain(verdicts).collect()
    });
    if !line[0].judgements.is_empty() {
        page.table(header("Claim"), judged);
    }
    more(page, whole.len(), "sizes", "summary.csv and claims.csv");
}

fn exponents(rate: &Rate) -> Field {
    let theory = rate.theory.map(|(theory, source)| format!("{source}: {}", hundredths(theory)));
    Field::from(exponent(rate)).above(&theory.unwrap_or_default())
}

fn data(page: &mut Page, findings: &Findings) {
    page.heading("Data");
    if findings.data.is_empty() {
        page.paragraph("Each trial draws its own data, as the study below describes.");
    }

    let designs = findings.cells.iter().map(|cell| cell.plan.nature.design.words).unique();
    let drawing: String = designs.map(|words| format!("{words} ")).collect();
    for data in findings.data.iter().take(MOST_TABLES) {
        page.paragraph(format!(
            "From {}: {} in {}, with {}. {}",
            data.description,
            counted(data.rows, "row"),
            counted(data.dimension, "dimension"),
            if data.binary { "two classes" } else { "real labels" },
            drawing.trim_end()
        ));
        let Some(table) = &data.table else { continue };
        table
            .warnings
            .iter()
            .for_each(|warning| page.paragraph(Field::bold("Warning: ").then(warning.to_string())));
        page.list(once(&format!("Read as {}.", table.format)).chain(&table.notices));
        page.folded(&counted(table.columns.len(), "column"), false, |page| {
            let rows = table.columns.iter().take(MOST_COLUMNS).map(|column| {
                [
                    &column.name,
                    &column.kind,
                    &column.role,
                    &column.missing.to_string(),
                    &column.note,
                ]
                .map(Field::from)
                .into()
            });
            page.table(["Column", "Kind", "Role", "Missing", "Note"], rows);
            if table.columns.len() > MOST_COLUMNS {
                page.paragraph("“stabilab data” lists the rest.");
            }
        });
    }

    more(page, findings.data.len(), "populations", "cells.csv");
}
