//! What every route of the search shares: its aim, and how it proposes rows and positions.

use itertools::Itertools;
use rand::RngExt;
use stabilab_linalg::norm;
use stabilab_sampler::{Population, Purpose, Row, Stream, Swap};

use crate::{Setup, Workspace};

/// What a search makes large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    Beta,
    Chi,
    Diameter,
}

/// A sample, the swap that matters for β, and the objective there.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) sample: Vec<Row>,
    pub(crate) swap: Swap,
    pub(crate) value: f64,
}

/// The rows at the edges of a population.
pub(crate) struct Extremes {
    /// Those most likely to move a set: the longest, and those with the most extreme labels.
    pub(super) strongest: Vec<Row>,
    /// Those that hold a set in place least.
    pub(super) shortest: Vec<Row>,
}

impl Extremes {
    pub(crate) fn of(population: &Population) -> Self {
        let by_norm = population.rows().map(|row| (norm(population.x(row)), row));
        let longest: Vec<Row> =
            by_norm.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, row)| row).collect();
        let ends = [-1.0, 1.0].into_iter().flat_map(|side| {
            let label = move |row: &&Row| side * population.y(**row);
            longest.iter().sorted_by(move |a, b| label(b).total_cmp(&label(a))).take(8)
        });
        Self {
            strongest: longest.iter().take(16).interleave(ends).copied().unique().collect(),
            shortest: longest.iter().rev().take(16).copied().collect(),
        }
    }
}

pub(crate) struct Climber<'a> {
    pub(super) workspace: Workspace<'a>,
    pub(super) objective: Objective,
    pub(super) extremes: &'a Extremes,
    pub(super) stream: Stream,
}

impl<'a> Climber<'a> {
    /// The climber of this number among the objective's.
    pub(crate) fn new(
        setup: &'a Setup,
        objective: Objective,
        extremes: &'a Extremes,
        number: usize,
    ) -> Self {
        let stream = setup.stream(Purpose::Search, 8 * objective as usize + number);
        Self { workspace: Workspace::new(setup), objective, extremes, stream }
    }

    /// A number below `count`, by the same draws on every platform.
    pub(super) fn below(&mut self, count: usize) -> usize {
        self.stream.random_range(0..count as u64) as usize
    }

    pub(super) fn any_row(&mut self) -> Row {
        Row::new(self.below(self.workspace.setup.population.size()))
    }

    /// One of these rows, the first being the likeliest.
    pub(super) fn leading(&mut self, rows: &[Row]) -> Row {
        rows[(rows.len() as f64 * self.stream.random::<f64>().powi(2)) as usize]
    }

    /// A strong row or any row, at even odds.
    pub(super) fn row(&mut self) -> Row {
        let any = self.any_row();
        let strong = self.leading(&self.extremes.strongest);
        if self.stream.random() { strong } else { any }
    }

    pub(super) fn position(&mut self) -> usize {
        let setup = self.workspace.setup;
        let any = self.below(setup.m);
        // Learners that read the sample in order weigh its ends most.
        let choices = [any, any, 0, setup.m - 1];
        let chosen = choices[self.stream.random_range(0..4u32) as usize];
        setup.family.busiest_position().filter(|_| self.stream.random()).unwrap_or(chosen)
    }
}
