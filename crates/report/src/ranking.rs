//! The ranking of rival bounds, as a table and in sentences.

use itertools::Itertools;
use stabilab_bounds::{Bounded, Form};
use stabilab_findings::{CellFindings, Findings, Ranked};

use crate::words::{at_most, brief, claim_name, place, ranged};

/// So many cells fit side by side in a table or a figure.
pub(crate) const MOST_CELLS: usize = 8;

/// What a ratio is.
pub(crate) const RATIO_KEY: &str = "Each bound is given as its ratio to what it bounds, with a 95 % \
    interval. It takes each bracket at its high end and each worst case at its proof. A bound that \
    changes with the sample is taken at its mean.";

/// How to read a table of them.
pub fn ranking_key() -> String {
    format!(
        "{RATIO_KEY} One sample: it could be computed from a real sample, without the population."
    )
}

/// The bounds on one subject, over some cells.
pub struct Section<'a> {
    /// That subject.
    pub bounded: Bounded,
    /// For each bound, its entry in each cell. Those that tend to be least come first.
    pub rows: Vec<Vec<Option<(&'a CellFindings, &'a Ranked)>>>,
}

/// What a sentence or a heading calls a subject.
pub fn subject_in_words(bounded: Bounded) -> &'static str {
    match bounded {
        Bounded::MeanGap => "mean gap",
        Bounded::GapTail => "gap's quantile",
        Bounded::CompressedRisk => "compressed fit's error quantile",
    }
}

/// The cells whose ranking is shown: all that are on the atlas if they fit, and else some at the
/// largest m.
pub(crate) fn shown_cells(findings: &Findings) -> Vec<&CellFindings> {
    let all = findings.cells.iter().filter(|cell| cell.is_on_the_atlas()).collect_vec();
    if all.len() <= MOST_CELLS {
        return all;
    }

    let largest = all.iter().map(|cell| cell.plan.m).max();
    let has_lines = all.iter().any(|cell| cell.plan.line != all[0].plan.line);
    let kept =
        all.into_iter().filter(|cell| !has_lines || Some(cell.plan.m) == largest).collect_vec();
    let spread = (0..MOST_CELLS).map(|step| step * (kept.len() - 1) / (MOST_CELLS - 1));
    spread.dedup().map(|index| kept[index]).collect()
}

/// The rankings of these cells, side by side.
pub fn sections<'a>(cells: &[&'a CellFindings]) -> Vec<Section<'a>> {
    let id = |cell: &'a CellFindings, ranked: &Ranked| {
        let row = cell.judgement_of(ranked);
        (&row.claim, row.form.name())
    };

    let section = |bounded: Bounded| {
        let ids = cells.iter().flat_map(|&cell| cell.ranked(bounded).map(move |of| id(cell, of)));
        let entries = |wanted| {
            let entry = |&cell: &&'a CellFindings| {
                cell.ranked(bounded)
                    .find(|ranked| id(cell, ranked) == wanted)
                    .map(|ranked| (cell, ranked))
            };
            cells.iter().map(entry).collect_vec()
        };

        let mut rows = ids.unique().map(entries).collect_vec();
        rows.sort_by(|a, b| mean_rank(a).total_cmp(&mean_rank(b)));
        Section { bounded, rows }
    };

    let subjects =
        cells.iter().flat_map(|cell| &cell.ranking).map(|ranked| ranked.standing.bounded);
    subjects.sorted().dedup().map(section).collect()
}

fn mean_rank(row: &[Option<(&CellFindings, &Ranked)>]) -> f64 {
    let ranks = row.iter().flatten().map(|(_, ranked)| ranked.rank as f64);
    ranks.clone().sum::<f64>() / ranks.count() as f64
}

/// The ratio of a bound to the truth, or the bound itself where the truth is 0.
pub fn ratio_in_words(ranked: &Ranked) -> String {
    let ratio = match ranked.ratio() {
        Some(ratio) if ratio.high.is_finite() => format!("×{}", ranged(ratio)),
        Some(ratio) => format!("over ×{}", brief(ratio.low)),
        None => format!("{}, against 0", at_most(ranked.standing.value)),
    };
    if ranked.is_vacuous() { format!("{ratio}, vacuous") } else { ratio }
}

impl Section<'_> {
    /// The truth in each cell, and then each bound with its theory, whether one sample could compute
    /// it, and its ratio in each cell.
    pub fn table(&self) -> Vec<Vec<String>> {
        let cells = 0..self.rows[0].len();
        let truth = |cell: usize| {
            self.rows.iter().find_map(|row| row[cell]).map(|(_, of)| ranged(of.truth))
        };
        let heading =
            [format!("The {}", subject_in_words(self.bounded)), String::new(), String::new()];
        let mut table = vec![
            heading.into_iter().chain(cells.map(|cell| truth(cell).unwrap_or_default())).collect(),
        ];

        for row in &self.rows {
            let entries = || row.iter().flatten();
            let Some((cell, first)) = entries().next() else { continue };
            let one_sample = entries().all(|(_, ranked)| ranked.standing.is_from_one_sample);
            let about = [
                claim_name(cell.judgement_of(first)),
                first.theory().to_owned(),
                if one_sample { "yes" } else { "no" }.to_owned(),
            ];
            let ratios =
                row.iter().map(|entry| entry.map_or(String::new(), |(_, of)| ratio_in_words(of)));
            table.push(about.into_iter().chain(ratios).collect());
        }
        table
    }
}

/// The header and the rows of the table that ranks the bounds of these cells.
pub fn ranking_table(
    findings: &Findings,
    cells: &[&CellFindings],
) -> (Vec<String>, Vec<Vec<String>>) {
    let about = ["Bound", "Theory", "One sample"].map(str::to_owned);
    let header = about.into_iter().chain(cells.iter().map(|cell| place(findings, cell)));
    (header.collect(), sections(cells).iter().flat_map(Section::table).collect())
}

/// The least proved bound on a subject, and the least that one sample could compute.
pub fn least_bounds(cell: &CellFindings, bounded: Bounded) -> [Option<&Ranked>; 2] {
    let proved = || cell.ranked(bounded).filter(|ranked| ranked.is_proved());
    [proved().next(), proved().find(|ranked| ranked.standing.is_from_one_sample)]
}

/// The sentences on a cell's ranking, if it is on the atlas.
pub(crate) fn describe(cell: &CellFindings) -> Option<String> {
    let named = |ranked: &Ranked| {
        format!("{} ({})", claim_name(cell.judgement_of(ranked)), ratio_in_words(ranked))
    };

    let sentence = |bounded: Bounded| {
        let subject = subject_in_words(bounded);
        let certificate = match least_bounds(cell, bounded) {
            [None, _] => return None,
            [Some(least), _] if bounded == Bounded::CompressedRisk => {
                let bound = brief(least.standing.value);
                return Some(format!(
                    "Compression bounds the error rate of its own fit by {bound} on average, where the quantile is {}.",
                    ranged(least.truth)
                ));
            }
            [Some(least), _] if least.standing.is_from_one_sample => {
                format!("{}, which one sample could compute", named(least))
            }
            [Some(least), Some(own)] => {
                format!("{}; of those that one sample could compute, {}", named(least), named(own))
            }
            [Some(least), None] => format!("{}, which needs the population", named(least)),
        };
        Some(format!("The least bound on the {subject} is {certificate}."))
    };

    let users = cell.ranking.iter().filter(|ranked| cell.judgement_of(ranked).form == Form::User);
    let users = users.map(|ranked| {
        let rivals = cell.ranked(ranked.standing.bounded).count();
        format!("Your claim {} ranks {} of {rivals}.", named(ranked), ranked.rank)
    });

    let subjects = [Bounded::MeanGap, Bounded::GapTail, Bounded::CompressedRisk];
    cell.is_on_the_atlas().then(|| subjects.into_iter().filter_map(sentence).chain(users).join(" "))
}
