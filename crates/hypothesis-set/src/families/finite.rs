//! Sets that are chosen from a list of hypotheses, which a file gives.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use stabilab_learner::{FitError, Reads, Scratch};
use stabilab_linalg::{Matrix, dot};
use stabilab_sampler::{Population, Row, Run, for_each_multiset, multisets};
use stabilab_settings::{About, Domain, Key, NOT_NEGATIVE, Read, Reader};

use crate::kind::{Built, Content, FamilyKind, Site};
use crate::{Body, Bracket, Cover, Family, Proved, Sets, Visitor};

const PATH: Key =
    Key::of("path", Domain::Text, "a table with a column of predictions for each hypothesis");
const SLACK: Key =
    Key::real("slack", "", NOT_NEGATIVE, "how far above the least a sample risk may be");
const SETS: Key = Key::of("sets", Domain::Text, "a table of each sample's set");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "finite",
    about: About {
        words: "Your own list of hypotheses. The set is all of them, or those that fit the sample \
            nearly best, or those that a table names for the sample.",
        formula: "H_S = {h in the list : R̂_S(h) ≤ the least R̂_S + slack}",
        source: "",
        assumes: "",
    },
    keys: &[PATH, SLACK, SETS],
    quantities: &[],
    build,
};

/// Sample risks this close differ by rounding alone.
const TIE: f64 = 1e-12;
/// The largest set is sought among all samples if that takes at most so many losses.
const MOST_LOSSES: f64 = 5e8;

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    table.require(PATH.name, "path = \"hypotheses.csv\", relative to this file")?;
    let by_row = (site.read_file)(table, PATH.name, Content::Predictions)?;
    let has_only_functions = are_functions(&by_row, site.population);
    let mut predictions = Matrix::default();
    predictions.transpose_from(&by_row);

    let choice = match (table.has(SLACK.name), table.has(SETS.name)) {
        (false, false) => Choice::All,
        (true, false) => {
            let loss = |i, j| site.loss.value(predictions[(i, j)], site.population.labels()[j]);
            let losses = Matrix::from_fn(predictions.rows(), site.population.size(), loss);
            Choice::NearlyBest { losses, slack: table.real(SLACK)? }
        }
        (false, true) => Choice::Listed(read_sets(table, site, predictions.rows())?),
        (true, true) => {
            return Err(table.fault(
                SLACK.name,
                "`slack` and `sets` both choose the set",
                "remove one",
            ));
        }
    };

    Ok(Arc::new(Finite { predictions, choice, has_only_functions }))
}

/// Whether a table of hypotheses, with a row for each row of the population, predicts alike at rows
/// with the same features.
pub(super) fn are_functions(predictions: &Matrix, population: &Population) -> bool {
    let at = |row: Row| predictions.row(row.index());
    population.rows().all(|row| at(row) == at(population.site(row)))
}

/// The members of the set of each sample of size m, by how often it has each row.
fn read_sets(
    table: &Reader<'_>,
    site: &Site<'_>,
    hypotheses: usize,
) -> Read<HashMap<Vec<u32>, Vec<usize>>> {
    let file = (site.read_file)(table, SETS.name, Content::Counts)?;
    let rows = site.population.size();
    let m = site.m;

    let refuse = |cause: String| {
        let fix = format!(
            "give each sample a line: how often it has each of the {rows} rows, and then 1 or 0 for each of the {hypotheses} hypotheses"
        );
        Err(table.fault(SETS.name, cause, fix))
    };

    if file.columns() != rows + hypotheses {
        return refuse(format!(
            "the table of sets has {} columns, not {}",
            file.columns(),
            rows + hypotheses
        ));
    }

    let mut sets = HashMap::new();
    for index in 0..file.rows() {
        let (counts, marks) = file.row(index).split_at(rows);
        let members: Vec<usize> = (0..hypotheses).filter(|&member| marks[member] == 1.0).collect();
        if members.is_empty() || marks.iter().any(|&mark| mark > 1.0) {
            return refuse(format!(
                "the sample {counts:?} has the marks {marks:?}, which name no set"
            ));
        }
        let is_of_this_size = counts.iter().sum::<f64>() == m as f64;
        if is_of_this_size
            && sets.insert(counts.iter().map(|&count| count as u32).collect(), members).is_some()
        {
            return refuse(format!("the sample {counts:?} is listed twice"));
        }
    }

    let samples: f64 = (1..rows).map(|row| (m + row) as f64 / row as f64).product();
    if sets.len() as f64 != samples.round() {
        return refuse(format!(
            "the table of sets has {} of the {samples:.0} samples of size {m}",
            sets.len()
        ));
    }
    Ok(sets)
}

struct Finite {
    /// One row for each hypothesis, and one column for each row of the population.
    predictions: Matrix,
    choice: Choice,
    has_only_functions: bool,
}

enum Choice {
    All,
    NearlyBest { losses: Matrix, slack: f64 },
    Listed(HashMap<Vec<u32>, Vec<usize>>),
}

impl Finite {
    fn members(&self, runs: &[Run]) -> Vec<usize> {
        let all = 0..self.predictions.rows();
        let mut counts = vec![0; self.predictions.columns()];
        runs.iter().for_each(|&(row, count)| counts[row.index()] += count);

        match &self.choice {
            Choice::All => all.collect(),
            Choice::Listed(sets) => sets[&counts].clone(),
            Choice::NearlyBest { losses, slack } => {
                let m = f64::from(counts.iter().sum::<u32>());
                let shares: Vec<f64> = counts.iter().map(|&count| f64::from(count) / m).collect();
                let risks: Vec<f64> =
                    all.clone().map(|member| dot(losses.row(member), &shares)).collect();
                let least = risks.iter().copied().fold(1.0, f64::min);
                all.filter(|&member| risks[member] <= least + slack + TIE).collect()
            }
        }
    }

    /// One of each group of hypotheses that predict alike.
    fn distinct(&self, members: impl Iterator<Item = usize>) -> Vec<usize> {
        let bits = |&member: &usize| {
            self.predictions.row(member).iter().map(|value| (value + 0.0).to_bits()).collect_vec()
        };
        members.unique_by(bits).collect()
    }

    /// The most hypotheses that any sample of size `m` leaves within `slack` of the best.
    fn most_nearly_best(&self, losses: &Matrix, slack: f64, m: usize) -> Bracket {
        let members = self.distinct(0..losses.rows());
        let mut risks = Vec::new();
        let mut most = 0;
        let mut consider = |runs: &[Run]| {
            let risk = |&member: &usize| {
                let each = runs
                    .iter()
                    .map(|&(row, count)| losses[(member, row.index())] * f64::from(count));
                each.sum::<f64>() / m as f64
            };
            risks.clear();
            risks.extend(members.iter().map(risk));
            let least = risks.iter().copied().fold(1.0, f64::min);
            most = most.max(risks.iter().filter(|&&risk| risk <= least + slack + TIE).count());
        };

        let rows = losses.columns();
        if multisets(rows, m) * (rows.min(m) * members.len()) as f64 <= MOST_LOSSES {
            for_each_multiset(rows, m, consider);
            return Bracket::exact(most as f64);
        }
        // Copies of one row tell the fewest hypotheses apart, so they make a good witness.
        (0..rows).for_each(|row| consider(&[(Row::new(row), m as u32)]));
        Bracket::new(most as f64, members.len() as f64)
    }
}

impl Family for Finite {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|values: &mut Matrix, scratch| {
            sets.for_each_counted(scratch, |index, runs| {
                let members = self.members(runs);
                values.reshape(members.len(), sets.at.count());
                for (place, &member) in members.iter().enumerate() {
                    for (value, row) in values.row_mut(place).iter_mut().zip(sets.at.rows()) {
                        *value = self.predictions[(member, row.index())];
                    }
                }
                visit(index, Body::Finite(values))
            })
        })
    }

    fn proved(&self, _m: usize, _r: f64) -> Proved {
        let all = &self.predictions;
        let spread = |row: usize| {
            let values = || (0..all.rows()).map(|member| all[(member, row)]);
            values().fold(-1.0, f64::max) - values().fold(1.0, f64::min)
        };
        let width = (0..all.columns()).map(spread).fold(0.0, f64::max);
        let (shift, cover) = match self.choice {
            Choice::All => (0.0, Cover::Fixed),
            _ => (width, if self.has_only_functions { Cover::Clipped } else { Cover::Unknown }),
        };
        Proved::new(Some(shift), Some(width)).reaching(1.0).covered_by(cover)
    }

    fn most_members(&self, _: &Population, m: usize) -> Option<Bracket> {
        let most = match &self.choice {
            Choice::All => self.distinct(0..self.predictions.rows()).len(),
            Choice::Listed(sets) => {
                sets.values().map(|set| self.distinct(set.iter().copied()).len()).max()?
            }
            Choice::NearlyBest { losses, slack } => {
                return Some(self.most_nearly_best(losses, *slack, m));
            }
        };
        Some(Bracket::exact(most as f64))
    }

    fn has_only_functions(&self) -> bool {
        self.has_only_functions
    }

    fn reads(&self) -> Reads {
        Reads::Nothing
    }

    fn builds_by_counts(&self) -> bool {
        true
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
