//! A study's findings in plain sentences. Every number and every choice of words comes from the data.

use std::collections::BTreeMap;

use itertools::Itertools;
use stabilab_bounds::{Form, Judgement, Reason, Verdict};
use stabilab_estimator::{Basis, Estimate, Group, names};
use stabilab_findings::{CellFindings, Findings, Rate, Topic, Trend, rates};

use crate::words::{
    at_most, bound_range, brief, claim_name, counted, estimate, hundredths, measured_in_words,
    place,
};
use crate::{describe_fit, guarantee, ranking, worst_fit};

/// Sweeps with more lines than this are described by their extremes.
const MOST_DESCRIBED_LINES: usize = 8;

fn rows(findings: &Findings) -> impl Iterator<Item = (&CellFindings, &Judgement)> {
    findings.cells.iter().flat_map(|cell| cell.judgements.iter().map(move |row| (cell, row)))
}

/// How many rows have each verdict, such as "40 hold, 2 refuted".
pub fn tally<'a>(rows: impl IntoIterator<Item = &'a Judgement>) -> String {
    let all = rows.into_iter().map(|row| row.verdict).collect_vec();
    let counted =
        |verdict: Verdict| match (all.iter().filter(|&&had| had == verdict).count(), verdict) {
            (0, _) => None,
            (count @ 2.., Verdict::Holds) => Some(format!("{count} hold")),
            (count, _) => Some(format!("{count} {}", verdict.name())),
        };
    Verdict::ALL.into_iter().filter_map(counted).join(", ")
}

/// The findings, the most important first.
pub fn headlines(findings: &Findings) -> Vec<String> {
    let mut sentences = Vec::new();
    if !findings.is_complete() {
        let [done, planned] = [|cell: &CellFindings| cell.done, |cell: &CellFindings| cell.planned]
            .map(|count| findings.cells.iter().map(count).sum::<usize>());
        sentences.push(format!("These results are partial: {done} of {planned} trials are done."));
    }

    sentences.extend(verdicts(findings));
    let lines = findings.lines();
    let described = if lines.len() > MOST_DESCRIBED_LINES {
        extremes(findings, &lines, &mut sentences)
    } else {
        lines
    };
    for line in &described {
        sentences.push(describe_cell(findings, &line[line.len() - 1]));
    }

    if let [line] = described[..] {
        sentences.extend(stability(&line[line.len() - 1]));
        sentences.extend(falls(line));
    }
    sentences
}

/// The lines with the least and the greatest value of the leading quantity.
fn extremes<'a>(
    findings: &Findings,
    lines: &[&'a [CellFindings]],
    sentences: &mut Vec<String>,
) -> Vec<&'a [CellFindings]> {
    let Some(quantity) = findings.cells[0].estimates.first().map(|row| row.quantity.name) else {
        return Vec::new();
    };
    let value =
        |line: &&'a [CellFindings]| Some((line.last()?.estimate(quantity)?.estimate?, *line));
    let found = lines.iter().filter_map(value).minmax_by(|a, b| a.0.total_cmp(&b.0)).into_option();
    let Some((least, most)) = found else { return Vec::new() };
    let count = lines.len();
    sentences.push(format!(
        "Of the {count} settings, the next two have the least and the greatest {quantity}."
    ));
    vec![least.1, most.1]
}

/// What there is to say of one claim over a whole study.
pub struct Brief<'a> {
    /// One of its rows, which is refuted if any is.
    pub row: &'a Judgement,
    /// Whether it has a free constant, and the wrong rate over the sizes tried.
    pub has_wrong_rate: bool,
    /// The finding.
    pub sentence: String,
}

impl Brief<'_> {
    /// Whether the study speaks against the claim.
    pub fn is_against(&self) -> bool {
        self.row.verdict == Verdict::Refuted || self.has_wrong_rate
    }
}

/// Each claim that is refuted, is the user's, or has a free constant. Those that the study speaks
/// against come first.
pub fn claims_in_brief(findings: &Findings) -> Vec<Brief<'_>> {
    let claims = rows(findings).map(|(_, row)| row).unique_by(|row| (&row.claim, row.form.name()));
    let mut all = claims.filter_map(|first| claim_in_brief(findings, first)).collect_vec();
    all.sort_by_key(|brief| (brief.row.verdict != Verdict::Refuted, !brief.has_wrong_rate));
    all
}

type Placed<'a> = (&'a CellFindings, &'a Judgement);

fn claim_in_brief<'a>(findings: &'a Findings, first: &'a Judgement) -> Option<Brief<'a>> {
    let is_own = |(_, row): &Placed<'_>| (&row.claim, row.form) == (&first.claim, first.form);
    let own = rows(findings).filter(is_own).collect_vec();

    if let Some(&(cell, row)) = own.iter().rfind(|(_, row)| row.verdict == Verdict::Refuted) {
        let sentence = refutation(findings, &own, (cell, row));
        return Some(Brief { row, has_wrong_rate: false, sentence });
    }
    if let Some(fit) = worst_fit(findings, first) {
        let has_wrong_rate = fit.trend() == Some(Trend::WrongRate);
        return Some(Brief {
            row: fit.row,
            has_wrong_rate,
            sentence: describe_fit(findings, &fit),
        });
    }
    (first.form == Form::User).then(|| Brief {
        row: first,
        has_wrong_rate: false,
        sentence: standing(findings, &own),
    })
}

fn refutation(findings: &Findings, own: &[Placed<'_>], (cell, row): Placed<'_>) -> String {
    let sides = row.measured.zip(row.bound).map(|(measured, bound)| {
        format!(
            "{} was measured, against a bound of {}",
            measured_in_words(row, measured),
            bound_range(bound)
        )
    });

    format!(
        "{} is refuted{} in {} of {}. At {}, {}.",
        claim_name(row),
        if row.form == Form::Printed { " as printed" } else { "" },
        own.iter().filter(|(_, row)| row.verdict == Verdict::Refuted).count(),
        counted(own.len(), "cell"),
        place(findings, cell),
        sides.or_else(|| Some(row.reasons.first()?.to_string())).unwrap_or_default()
    )
}

/// How a claim that is not refuted stands.
fn standing(findings: &Findings, own: &[Placed<'_>]) -> String {
    let (_, first) = own[0];
    let name = claim_name(first);
    // "Not refuted" would suggest that it was put to a test.
    if own.iter().all(|(_, row)| row.verdict == Verdict::NotApplicable) {
        let why = first.reasons.first().map_or(String::new(), Reason::to_string);
        return format!("{name} is not tested, as it applies to no cell: {why}.");
    }

    let slacks = own.iter().filter_map(|(cell, row)| Some((cell, row.shown_slack()?)));
    let nearest = slacks.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(cell, slack)| {
        format!(" Its slack is least at {}, a factor of {}.", place(findings, cell), brief(slack))
    });
    let weakest = own.iter().filter_map(|(_, row)| row.grounds).max();
    let weakest = weakest.map(|grounds| format!(", on {} evidence", grounds.name()));
    format!(
        "{name} is not refuted: {}{}.{}",
        tally(own.iter().map(|(_, row)| *row)),
        weakest.unwrap_or_default(),
        nearest.unwrap_or_default()
    )
}

fn verdicts(findings: &Findings) -> Vec<String> {
    let briefs = claims_in_brief(findings);
    let count = rows(findings).count();
    let all = tally(rows(findings).map(|(_, row)| row));
    let is_any_against = briefs.iter().any(Brief::is_against);

    let mut sentences = briefs.into_iter().map(|brief| brief.sentence).collect_vec();
    if is_any_against {
        sentences.push(format!("In all there are {}: {all}.", counted(count, "verdict")));
    } else if count > 0 {
        sentences
            .insert(0, format!("No claim is refuted in {}: {all}.", counted(count, "verdict")));
    }
    sentences
}

/// Each kind of caution once, as the first cell that has it puts it.
pub fn cautions(findings: &Findings) -> Vec<(Topic, String)> {
    let mut by_topic: BTreeMap<Topic, (usize, &CellFindings, String)> = BTreeMap::new();
    for cell in &findings.cells {
        for (topic, text) in cell.cautions() {
            by_topic.entry(topic).or_insert((0, cell, text)).0 += 1;
        }
    }

    let placed = |(topic, (count, cell, text)): (Topic, (usize, &CellFindings, String))| {
        let cells = match (count, place(findings, cell)) {
            _ if count == findings.cells.len() && topic.is_of_the_design() => String::new(),
            _ if findings.cells.len() == 1 => String::new(),
            (1, place) => format!(" The cell is {place}."),
            (_, place) => format!(" The cell is {place}, the first of {count} like it."),
        };
        (topic, text + &cells)
    };

    by_topic.into_iter().map(placed).collect()
}

/// What a cell measured, and what is guaranteed there.
pub fn describe_cell(findings: &Findings, cell: &CellFindings) -> String {
    let mut values = risks(cell);
    let gap = cell.estimate(names::GAP_SUP).filter(|row| row.estimate.is_some());
    values.extend(gap.map(|row| format!("the mean gap Ψ is {}", estimate(row))));
    if values.is_empty() {
        let is_shown =
            |row: &&Estimate| row.estimate.is_some() && row.quantity.group != Group::Qualifier;
        let others = cell.estimates.iter().filter(is_shown).take(3);
        values.extend(
            others.map(|row| format!("the {} is {}", cell.symbol(row.quantity), estimate(row))),
        );
    }

    let values = match values.split_last() {
        _ if cell.estimates.is_empty() => "only claims are checked".to_owned(),
        None => "no trial gave a value".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{}; and {last}", others.join("; ")),
    };
    let measured = format!("At {}, {values}.", place(findings, cell));
    [Some(measured), ranking::describe(cell), guarantee::describe(cell)]
        .into_iter()
        .flatten()
        .join(" ")
}

/// The minimiser's risks and error rate. Only a risk on unseen rows is set against the constant's.
fn risks(cell: &CellFindings) -> Vec<String> {
    let said = |name: &str, row: &Estimate| {
        let whose = if row.basis == Basis::BestFound { " of the best member found" } else { "" };
        format!("the {name}{whose} is {}", estimate(row))
    };
    let constant = cell.plan.constants.get(names::CONSTANT_RISK);

    let unseen = cell.unseen_risk().zip(constant).map(|(row, constant)| {
        format!(
            "{}, against {} for the best constant",
            said("risk on unseen rows", row),
            brief(constant)
        )
    });

    let others = [cell.whole_risk(), cell.estimate(names::ERROR_RATE)].into_iter().flatten();
    let others = others.filter(|row| row.estimate.is_some());
    unseen.into_iter().chain(others.map(|row| said(cell.symbol(row.quantity), row))).collect()
}

fn stability(cell: &CellFindings) -> Option<String> {
    let beta = cell.estimate(names::BETA)?;
    let witness = beta.estimate?;
    let upper = beta.upper?;
    let m = cell.plan.m;

    Some(match cell.plan.constants.get(names::BETA_PROVED) {
        _ if (upper - witness).abs() < 1e-10 => format!("At m = {m}, β is {}.", brief(upper)),
        Some(_) => format!(
            "At m = {m}, β is at least {}, the worst case found, and at most {} by proof.",
            brief(witness),
            at_most(upper)
        ),
        None => format!(
            "At m = {m}, β is at least {}, the worst case found, and nothing is proved of it.",
            brief(witness)
        ),
    })
}

fn falls(line: &[CellFindings]) -> Vec<String> {
    let sentence = |rate: Rate| {
        let subject = match rate.quantity.name {
            names::GAP_SUP => "The mean gap",
            names::BETA => "The worst β found",
            _ => return None,
        };
        let interval = rate
            .interval
            .map(|(low, high)| format!(" ({} to {})", hundredths(low), hundredths(high)));
        let theory = rate.theory.map(|(exponent, source)| {
            format!("; for {source}, which bounds it, the power is {}", hundredths(exponent))
        });
        Some(format!(
            "{subject} scales with m to the power {}{}{}.",
            hundredths(rate.exponent?),
            interval.unwrap_or_default(),
            theory.unwrap_or_default()
        ))
    };

    rates(line).into_iter().filter_map(sentence).collect()
}
