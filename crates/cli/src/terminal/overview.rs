//! A study's findings on one screen.

use std::iter::once;
use std::path::Path;

use itertools::Itertools;
use stabilab_bounds::{Form, Guarantee, Verdict};
use stabilab_estimator::{Group, Mode, Quantity, names};
use stabilab_findings::{CellFindings, Findings, RiskBound, Topic};
use stabilab_report::{
    Brief, among_which, counted, informative_samples, tally, tightest_guarantee,
};
use stabilab_report::{at_most, brief, cautions, claim_name, claims_in_brief, estimate, setting};

use super::details::{describe_data, subject};
use super::{BOLD, Grid, RED, figures, printable, ranking, wrapped};

const MOST_COLUMNS: usize = 3;
const MOST_SETTINGS: usize = 12;
/// The fields of a table with a row for each setting.
const MOST_FIELDS: usize = 5;
const MOST_CLAIMS: usize = 4;
/// A setting that is longer than this goes above the table, under a number.
const LONGEST_HEADING: usize = 22;

/// The quantities that the first part of the table has a place for.
const LEARNED: [&str; 5] =
    [names::RISK_UNSEEN, names::RISK_ERM, names::ERROR_RATE, names::RISK_TRAIN, names::GAP_SUP];
const STABLE: [(&str, &str); 4] = [
    (names::BETA, "β: most that one swap changes a loss"),
    (names::BETA_MEAN, "typical change under a swap"),
    (names::CHI, "χ: cross-validation stability"),
    (names::DIAMETER, "Δ: width of the set"),
];

/// It leaves out the cautions that have been `told` already.
pub(crate) fn render(findings: &Findings, folder: &Path, told: &[Topic]) -> String {
    let lines = findings.lines();
    let lasts = lines.iter().map(|line| &line[line.len() - 1]).collect_vec();
    let table = match lines[..] {
        [line] => {
            let spread = [0, line.len() / 2, line.len() - 1].into_iter().dedup();
            columns(findings, &spread.map(|index| &line[index]).collect_vec())
        }
        _ if lasts.len() <= MOST_COLUMNS => columns(findings, &lasts),
        _ => settings(findings, &lasts),
    };

    let mut text = format!("{}\n{table}\n{}", opening(findings), verdicts(findings));
    for (_, caution) in cautions(findings).iter().filter(|(topic, _)| !told.contains(topic)) {
        text += &wrapped(caution, "Caution: ", "  ");
    }

    text += &figures::render(findings, folder, |_| true);

    let page = folder.join("report.html");
    let place = if page.exists() {
        format!("Open {}", page.display())
    } else {
        format!("Results are in {}", folder.display())
    };

    format!(
        "{text}\n± gives a 95 % interval. `--details` prints every number, and `stabilab explain NAME` defines it.\n\
         {BOLD}{}{BOLD:#}\n",
        printable(&place)
    )
}

fn opening(findings: &Findings) -> String {
    let cells = &findings.cells;
    let shared = subject(&cells[0])
        .into_iter()
        .filter(|word| cells.iter().all(|cell| subject(cell).contains(word)));
    let unit = if findings.study.mode == Mode::Exhaustive { "listed sample" } else { "trial" };
    let counts = cells.iter().map(|cell| cell.done).minmax().into_option().unwrap_or_default();
    let unit = format!("{unit}{}", if counts.1 == 1 { "" } else { "s" });
    let counts = [counts.0, counts.1].iter().dedup().join(" to ");
    let each =
        if cells.len() > 1 { format!(" in each of {} cells", cells.len()) } else { String::new() };
    let about = shared.chain([format!("{counts} {unit}{each}")]).join(", ");

    let data = match &findings.data[..] {
        [] => String::new(),
        [data] => describe_data(data),
        several => format!("Data: {} populations.", several.len()),
    };

    format!(
        "{BOLD}{}{BOLD:#}: {}\n{}",
        printable(&findings.study.name),
        printable(&about),
        wrapped(&data, "", "  ")
    )
}

/// What each cell's setting is called in a table, and the lines that say what any numbers stand for.
fn labels(findings: &Findings, cells: &[&CellFindings]) -> (Vec<String>, String) {
    let full = cells.iter().map(|cell| setting(findings, cell)).collect_vec();
    if full.iter().all(|label| label.chars().count() <= LONGEST_HEADING) {
        return (full, String::new());
    }
    let number =
        |label| format!("({})", full.iter().position(|known| known == label).unwrap_or(0) + 1);
    let key =
        full.iter().unique().map(|label| wrapped(label, &format!("{} ", number(label)), "    "));
    (full.iter().map(number).collect(), key.collect())
}

/// The measured quantities that a table has a place for, beside those that lead it.
fn further(findings: &Findings) -> Vec<&'static Quantity> {
    let first = &findings.cells[0];
    let has_risks = findings.study.analysis.quantities().any(|of| of.name == names::GAP_SUP);
    let leads = |of: &Quantity| {
        has_risks && (LEARNED.contains(&of.name) || STABLE.iter().any(|(name, _)| *name == of.name))
    };
    // A study of sets measures many more by default than a screen can hold.
    // Where the atlas has asked for them, its ranking stands for them.
    let is_asked = |of: &Quantity| !of.is_default && !first.is_on_the_atlas();
    let is_wanted = |of: &Quantity| !has_risks || findings.study.asks_for(of) || is_asked(of);
    let all = first.estimates.iter().map(|row| row.quantity);
    all.filter(|of| of.group != Group::Qualifier && !leads(of) && is_wanted(of)).collect()
}

fn value(cell: &CellFindings, quantity: &str) -> Option<String> {
    cell.estimate(quantity).map(estimate)
}

fn constant(cell: &CellFindings) -> Option<String> {
    cell.unseen_risk()
        .or(cell.whole_risk())
        .and(cell.plan.constants.get(names::CONSTANT_RISK))
        .map(brief)
}

fn bound(cell: &CellFindings) -> Option<String> {
    Some(match tightest_guarantee(cell) {
        Some((bound, row)) if row.guarantee == Guarantee::Proved => at_most(bound),
        Some(_) => "1 (vacuous)".to_owned(),
        None if cell.plan.nature.scores_rows_left_out() => "see `stabilab assess`".to_owned(),
        None if cell.estimate(names::GAP_SUP).is_none() => return None,
        // The guarantees are checked only beside the stability that they rest on.
        None if cell.estimate(names::BETA).is_none() => "none checked".to_owned(),
        None => "none proved".to_owned(),
    })
}

fn unseen_risk(cell: &CellFindings) -> Option<String> {
    cell.unseen_risk().or(cell.estimate(names::RISK_UNSEEN)).map(estimate)
}

/// What the best guarantee says of the risk, unless it is vacuous.
fn risk_bound(cell: &CellFindings) -> Option<RiskBound> {
    let (_, row) =
        tightest_guarantee(cell).filter(|(_, row)| row.guarantee == Guarantee::Proved)?;
    cell.risk_bound(row)
}

fn informative(cell: &CellFindings) -> Option<String> {
    let (_, row) = tightest_guarantee(cell)?;
    Some(match risk_bound(cell) {
        Some(risk) => informative_samples(cell, risk),
        None if row.guarantee == Guarantee::Proved => "needs risk_train".to_owned(),
        None => "no sample".to_owned(),
    })
}

/// Says where no bound at all could be informative, and what would change that.
fn advice(cells: &[&CellFindings]) -> String {
    let judged = cells.iter().filter(|cell| informative(cell).is_some()).collect_vec();
    let place = match judged.iter().filter(|cell| cell.is_beyond_any_bound()).count() {
        0 => return String::new(),
        count if count == judged.len() => "Here".to_owned(),
        count => format!("In {count} of these {}", counted(judged.len(), "cell")),
    };
    let text = format!(
        "{place}, no bound could be informative at a typical sample: the measured quantile itself \
         exceeds the lead over the constant. A larger m or a narrower set makes it smaller."
    );
    wrapped(&text, "", "")
}

/// One row of a table, unless no cell has a value for it.
type Row = Option<Vec<String>>;

/// A few cells side by side.
fn columns(findings: &Findings, cells: &[&CellFindings]) -> String {
    let mut grid = Grid::default();
    let (labels, key) = labels(findings, cells);
    if labels.iter().any(|label| !label.is_empty()) {
        grid.heading(once(String::new()).chain(labels));
    }

    grid.heading(
        once(String::new()).chain(cells.iter().map(|cell| format!("m = {}", cell.plan.m))),
    );

    let row = |label: &str, field: &dyn Fn(&CellFindings) -> Option<String>| -> Row {
        let fields = once(format!("  {label}"))
            .chain(cells.iter().map(|cell| field(cell).unwrap_or_default()));
        cells.iter().any(|cell| field(cell).is_some()).then(|| fields.collect())
    };

    let mut section = |heading: &str, rows: Vec<Row>| {
        if rows.iter().any(Option::is_some) {
            grid.heading([heading]);
            rows.into_iter().flatten().for_each(|row| grid.row(row));
        }
    };

    let further = further(findings);
    let is_further = |name: &str| further.iter().any(|of| of.name == name);
    let leading = |(name, label): (&str, &str)| {
        row(label, &|cell| value(cell, name).filter(|_| !is_further(name)))
    };

    // Only unseen rows show what was learned.
    let has_unseen = cells.iter().any(|cell| cell.unseen_risk().is_some());
    let whole = cells.iter().find(|cell| cell.whole_risk().is_some());
    let errors = cells
        .iter()
        .filter_map(|cell| Some(cell.symbol(cell.estimate(names::ERROR_RATE)?.quantity)));

    let (learned, gap) = if cells.iter().all(|cell| cell.plan.draws_its_hypothesis()) {
        ("How well a drawn hypothesis learned", "mean gap Ψ")
    } else {
        ("How well the best-fitting member learned", "mean gap Ψ of the worst member")
    };

    section(
        if has_unseen { learned } else { "Risk and gap" },
        vec![
            row("risk on unseen rows", &unseen_risk),
            row("risk of the best constant", &constant),
            row(whole.map_or("", |cell| cell.risk_name()), &|cell| cell.whole_risk().map(estimate)),
            leading((
                names::ERROR_RATE,
                errors.into_iter().all_equal_value().unwrap_or("error rate"),
            )),
            leading((names::RISK_TRAIN, "training risk")),
            leading((names::GAP_SUP, gap)),
        ],
    );

    section("How stable it is (worst case found … proved)", STABLE.map(leading).into());
    let named = |of: &&Quantity| row(of.meaning, &|cell| value(cell, of.name));
    section("Measured", further.iter().map(named).collect());
    let level = cells.iter().map(|cell| cell.plan.settings.get(names::DELTA)).all_equal_value();
    let level = level.ok().flatten().map_or("δ".to_owned(), brief);

    section(
        &format!("Best guarantee{} (it may fail with probability {level})", among_which(cells[0])),
        vec![
            row("δ", &|cell| {
                cell.plan.settings.get(names::DELTA).filter(|_| level == "δ").map(brief)
            }),
            row("the gap is at most", &bound),
            row("by", &|cell| {
                let (_, row) = tightest_guarantee(cell).filter(|(bound, _)| *bound < 1.0)?;
                Some(claim_name(row))
            }),
            row("projected to fall below 1 at", &|cell| {
                tightest_guarantee(cell).filter(|(bound, _)| *bound >= 1.0)?;
                let sizes = cell.guarantees().filter_map(|row| row.guarantee_from_m);
                Some(format!("m ≈ {}", brief(sizes.reduce(f64::min)?)))
            }),
            row("the gap's measured quantile", &|cell| {
                cell.tail.as_ref()?.quantile.map(stabilab_report::ranged)
            }),
            row("training risk plus the bound, typically", &|cell| {
                Some(brief(risk_bound(cell)?.typical))
            }),
            row("informative: that beats the constant in", &informative),
        ],
    );

    ranking::add_all(&mut grid, cells);
    format!("{key}{grid}{}", advice(cells))
}

/// Many settings, one to a row.
fn settings(findings: &Findings, all: &[&CellFindings]) -> String {
    type Field<'a> = Box<dyn Fn(&CellFindings) -> Option<String> + 'a>;
    let is_long = !labels(findings, all).1.is_empty();
    let cells = &all[..all.len().min(if is_long { MOST_SETTINGS * 2 / 3 } else { MOST_SETTINGS })];
    let (labels, key) = labels(findings, cells);
    let quantity = |label, name: &'static str| {
        (label, Box::new(move |cell: &CellFindings| value(cell, name)) as Field<'_>)
    };
    let has_unseen = cells.iter().any(|cell| cell.unseen_risk().is_some());

    let mut fields = vec![
        if has_unseen {
            ("risk on unseen rows", Box::new(unseen_risk) as Field<'_>)
        } else {
            quantity(findings.risk_name(), names::RISK_ERM)
        },
        ("constant", Box::new(constant)),
        quantity("gap Ψ", names::GAP_SUP),
        quantity("β, found … proved", names::BETA),
        ("guarantee", Box::new(bound)),
        ("informative in", Box::new(informative)),
    ];

    let further = further(findings);
    fields.retain(|(label, field)| {
        let is_repeated = label.starts_with('β') && further.iter().any(|of| of.name == names::BETA);
        !is_repeated && cells.iter().any(|cell| field(cell).is_some())
    });

    // Each quantity that was asked for is shown, in as many tables as that takes.
    let leading_risk = if has_unseen { names::RISK_UNSEEN } else { names::RISK_ERM };
    let is_shown = |of: &Quantity| [leading_risk, names::GAP_SUP, names::BETA].contains(&of.name);
    let measured = cells.iter().flat_map(|cell| &cell.estimates).map(|row| row.quantity);
    let asked = measured.filter(|of| findings.study.asks_for(of) && !is_shown(of));
    let others = asked.chain(further).unique_by(|of| of.name);
    let leading = fields.len();
    fields.extend(others.map(|of| quantity(of.name, of.name)));

    let least = ranking::least_of_each(cells, &labels);
    let (first, rest) = fields.split_at(leading.max(MOST_FIELDS).min(fields.len()));
    let table = |fields: &[(&str, Field<'_>)]| {
        let mut grid = Grid::default();
        let headings = fields.iter().map(|(label, _)| (*label).to_owned());
        grid.heading(once(format!("At m = {}", cells[0].plan.m)).chain(headings));
        for (cell, label) in cells.iter().zip(&labels) {
            let values = fields.iter().map(|(_, field)| field(cell).unwrap_or_default());
            grid.row(once(label.clone()).chain(values));
        }
        grid.to_string()
    };
    let mut tables = once(first).chain(rest.chunks(MOST_FIELDS)).map(table).join("\n");

    if all.len() > cells.len() {
        let rest = counted(all.len() - cells.len(), "more setting");
        tables += &format!("summary.csv and claims.csv have {rest}.\n");
    }

    format!("{key}{tables}{least}")
}

/// The tally, each refuted claim, and each of the user's own.
fn verdicts(findings: &Findings) -> String {
    let rows = || findings.cells.iter().flat_map(|cell| &cell.judgements);
    if rows().next().is_none() {
        return String::new();
    }

    let mut claims = claims_in_brief(findings);
    claims.retain(|brief| brief.is_against() || brief.row.form == Form::User);
    let style = if claims.iter().any(Brief::is_against) { RED } else { BOLD };
    let mut text = format!("{style}{}{style:#} Verdicts: {}.\n", news(&claims), tally(rows()));

    // A sweep's table needs the room, so the claims that nobody asked about share a line.
    let is_wanted = |brief: &Brief<'_>| {
        let id = &brief.row.claim;
        findings.swept_keys.is_empty() || findings.study.asks_about(id) || id.starts_with("stated-")
    };
    claims.sort_by_key(|brief| !is_wanted(brief));
    let shown = claims.iter().filter(|brief| is_wanted(brief)).count().min(MOST_CLAIMS);

    for Brief { row, sentence, .. } in &claims[..shown] {
        text += &wrapped(sentence, "  ", "    ");
        text.extend(
            row.reading()
                .map(|reading| wrapped(&format!("It is read as: {reading}."), "    ", "    ")),
        );
    }

    let mut rest = claims.iter().skip(shown).map(|Brief { row, has_wrong_rate, .. }| {
        let own = rows().filter(|other| (&other.claim, other.form) == (&row.claim, row.form));
        let rate = if *has_wrong_rate { ", with the wrong rate" } else { "" };
        format!("{} ({}{rate})", claim_name(row), tally(own))
    });
    if claims.len() > shown {
        text += &wrapped(&format!("Also: {}.", rest.join("; ")), "  ", "    ");
    }
    text
}

/// How many claims the study speaks against.
fn news(claims: &[Brief<'_>]) -> String {
    let refuted = match claims.iter().filter(|brief| brief.row.verdict == Verdict::Refuted).count()
    {
        0 => "No claim is refuted.".to_owned(),
        1 => "One claim is refuted.".to_owned(),
        count => format!("{count} claims are refuted."),
    };

    let wrong = match claims.iter().filter(|brief| brief.has_wrong_rate).count() {
        0 => return refuted,
        1 => "One claim has".to_owned(),
        count => format!("{count} claims have"),
    };

    if claims.iter().any(|brief| brief.row.verdict == Verdict::Refuted) {
        format!("{refuted} {wrong} the wrong rate over these sizes.")
    } else {
        format!("{wrong} the wrong rate over these sizes.")
    }
}
