//! How the gap and its bounds move as training goes on.

use itertools::Itertools;
use stabilab_bounds::Bounded;
use stabilab_estimator::names;
use stabilab_findings::{CellFindings, Findings, Ranked};
use stabilab_report::{
    at_most, claim_name, least_bounds, path_name, ranking_key, ratio_in_words, sections,
};
use stabilab_study::{Error, STEPS};

use super::parts::change;
use crate::experiment::{Outcomes, Story, Table, needed};

/// The cells of one learner, from its shortest training to its longest.
struct Path<'a> {
    name: String,
    cells: &'a [CellFindings],
}

pub(crate) fn story(outcomes: &Outcomes) -> Result<Story, Error> {
    let paths = outcomes.all.iter().flat_map(|outcome| paths(&outcome.findings)).collect_vec();
    let mut findings = vec![overall(&paths)?];
    for path in &paths {
        findings.push(path.describe()?);
    }
    Ok(Story { findings, tables: paths.iter().map(Path::table).collect(), ..Story::default() })
}

fn paths(findings: &Findings) -> impl Iterator<Item = Path<'_>> {
    let paths = findings.cells.chunk_by(|a, b| a.plan.is_on_the_path_of(&b.plan));
    paths.map(|cells| Path { name: path_name(findings, &cells[0]), cells })
}

fn overall(paths: &[Path<'_>]) -> Result<String, Error> {
    let cells = || paths.iter().flat_map(|path| path.cells);
    let winner = |cell: &CellFindings| {
        Some(claim_name(cell.judgement_of(least_bounds(cell, Bounded::MeanGap)[0]?)))
    };
    let winners = cells().filter_map(winner).counts();
    let (name, count) =
        needed(winners.into_iter().sorted().max_by_key(|(_, count)| *count), "bound")?;

    let at_the_end = |path: &Path<'_>| {
        Some(least_bounds(path.cells.last()?, Bounded::MeanGap)[0]?.ratio()?.value)
    };
    let worst = needed(paths.iter().filter_map(at_the_end).reduce(f64::max), "ratio")?;
    let vacuous = paths.iter().filter(|path| path.last_certificate().is_none()).count();

    Ok(format!(
        "{name} is the least bound on the mean gap at {count} of {} checkpoints. At the end of a \
         path, the least bound is up to {} times the gap, and on {vacuous} of {} paths every bound \
         that one real sample could compute is vacuous.",
        cells().count(),
        at_most(worst),
        paths.len()
    ))
}

fn steps(cell: &CellFindings) -> f64 {
    cell.plan.number(STEPS).unwrap_or_default()
}

impl Path<'_> {
    /// The least bound at its end that one sample could compute, unless that is vacuous.
    fn last_certificate(&self) -> Option<&Ranked> {
        least_bounds(self.cells.last()?, Bounded::MeanGap)[1].filter(|own| !own.is_vacuous())
    }

    fn describe(&self) -> Result<String, Error> {
        let first = &self.cells[0];
        let last = &self.cells[self.cells.len() - 1];
        let named = |ranked: &Ranked| {
            format!("{} ({})", claim_name(last.judgement_of(ranked)), ratio_in_words(ranked))
        };
        let [least, _] = least_bounds(last, Bounded::MeanGap);

        let certificate = match self.last_certificate() {
            Some(own) => {
                format!("Of those that one real sample could compute, it is {}.", named(own))
            }
            None => "Every bound that one real sample could compute is vacuous there.".to_owned(),
        };
        Ok(format!(
            "For {}, from {} to {} steps, the mean gap {}. At the end the least bound is {}. {certificate}",
            self.name,
            steps(first),
            steps(last),
            change(names::GAP_SUP, first, last)?,
            named(needed(least, "bound")?)
        ))
    }

    /// Its ranking at every other checkpoint, the last included.
    fn table(&self) -> Table {
        let cells = self.cells.iter().rev().step_by(2).rev().collect_vec();
        let about = ["Bound", "Theory", "One sample"].map(str::to_owned);
        let lengths = cells.iter().map(|cell| format!("{} steps", steps(cell)));
        Table {
            caption: format!("For {}. {}", self.name, ranking_key()),
            header: about.into_iter().chain(lengths).collect(),
            rows: sections(&cells).iter().flat_map(|section| section.table()).collect(),
        }
    }
}
