//! Climbs to a large β over a few distinct rows and their shares of the sample.

use std::iter::repeat_n;

use itertools::Itertools;
use rand::RngExt;
use stabilab_learner::FitError;
use stabilab_linalg::dot;
use stabilab_sampler::{Population, Row, Swap};

use super::climber::{Candidate, Climber};
use crate::Status;

/// The fresh rows at which each step looks. Looking at all would cost more than the fits.
const FRESH_PROBES: usize = 128;
const STEPS_FOR_A_PATH: usize = 100;
const FIRST_STRIDE: f64 = 0.5;

/// What a climb over counts looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    /// Shares in fine balance, as at a tie of two eigenvalues. The steps shrink as the climb nears
    /// one, so their number grows only as ln m.
    Balance,
    /// A fit that is far off at the swapped rows, so that they move it far.
    Misfit,
}

impl Aim {
    fn most_rows(self) -> usize {
        if self == Self::Balance { 8 } else { 24 }
    }
}

/// A sample of few distinct rows, with one swap.
#[derive(Clone)]
struct Mix {
    /// The rows that fill all positions but the swapped one, each with its weight.
    parts: Vec<(Row, f64)>,
    removed: Row,
    swap: Swap,
    /// Where the shift is largest.
    probe: Row,
    /// That shift; negative until the sample is known to have a set.
    value: f64,
}

impl Mix {
    fn total(&self) -> f64 {
        self.parts.iter().map(|(_, weight)| weight).sum()
    }

    fn sample(&self, m: usize) -> Vec<Row> {
        let mut sample = Vec::with_capacity(m);
        let total = self.total();
        let mut so_far = 0.0;
        for &(row, weight) in &self.parts {
            so_far += weight;
            let end = (so_far / total * (m - 1) as f64).round() as usize;
            sample.extend(repeat_n(row, end - sample.len()));
        }
        sample.insert(self.swap.position, self.removed);
        sample
    }

    /// Gives a row this share of the weight. If there are then too many, the lightest goes.
    fn add(&mut self, row: Row, share: f64, most: usize) {
        if self.parts.len() >= most {
            let lightest = self.parts.iter().position_min_by(|a, b| a.1.total_cmp(&b.1));
            self.parts.remove(lightest.unwrap_or(0));
        }
        let total = self.total();
        self.parts.iter_mut().for_each(|(_, weight)| *weight *= (1.0 - share) / total);
        self.parts.push((row, share));
    }
}

struct Path {
    best: Mix,
    /// The relative size of the next change to the weights.
    stride: f64,
    /// A row that the last fit gets wrong, and that pulls against the swapped rows.
    opponent: Option<Row>,
}

/// How hard training on `row` pulls up a linear prediction at `at`.
fn pull(population: &Population, row: Row, at: Row) -> f64 {
    population.y(row) * dot(population.x(row), population.x(at))
}

impl Climber<'_> {
    /// Starts many paths, and drops the worse half of them after each round.
    pub(super) fn climb_counts(
        &mut self,
        aim: Aim,
        refits: usize,
    ) -> Result<Option<Candidate>, FitError> {
        let steps = refits / 2;
        let mut rivals = self.rivals(aim).into_iter();
        let count = (steps / STEPS_FOR_A_PATH).max(1);
        let start =
            |_| Path { best: self.start(rivals.next()), stride: FIRST_STRIDE, opponent: None };
        let mut paths = (0..count).map(start).collect_vec();
        let rounds = count.ilog2() as usize + 1;

        for _ in 0..rounds {
            let each = steps / rounds / paths.len();
            for path in &mut paths {
                (0..each).try_for_each(|_| self.step(aim, path))?;
            }
            paths.sort_by(|a, b| b.best.value.total_cmp(&a.best.value));
            paths.truncate((paths.len() / 2).max(1));
        }

        let Mix { swap, value, .. } = paths[0].best;
        let sample = paths[0].best.sample(self.workspace.setup.m);
        Ok((value >= 0.0).then_some(Candidate { sample, swap, value }))
    }

    /// Each strong row after the two others that pull it down and up hardest, the widest apart first.
    fn rivals(&self, aim: Aim) -> Vec<[Row; 3]> {
        let population = &*self.workspace.setup.population;
        let of = |&probe: &Row| {
            let others = population.rows().filter(|&row| row != probe);
            let (down, up) =
                others.minmax_by_key(|&row| pull(population, row, probe)).into_option()?;
            Some((pull(population, up, probe) - pull(population, down, probe), [down, up, probe]))
        };
        let all = self.extremes.strongest.iter().filter(|_| aim == Aim::Misfit).filter_map(of);
        all.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, rows)| rows).collect()
    }

    fn start(&mut self, rows: Option<[Row; 3]>) -> Mix {
        let [removed, replacement, probe] = rows.unwrap_or_else(|| [(); 3].map(|()| self.row()));
        let parts = (0..=self.below(8)).map(|_| (self.filler(), 1.0)).collect();
        let swap = Swap { position: self.position(), replacement };
        Mix { parts, removed, swap, probe, value: -1.0 }
    }

    fn step(&mut self, aim: Aim, path: &mut Path) -> Result<(), FitError> {
        let mut next = path.best.clone();
        let chance = self.stream.random::<f64>();
        let tunes = next.parts.len() > 1 && chance < if aim == Aim::Balance { 0.5 } else { 0.2 };

        match path.opponent {
            _ if tunes => next.parts.iter_mut().for_each(|(_, weight)| {
                *weight *= 1.0 + path.stride * self.stream.random_range(-1.0..1.0);
            }),
            Some(row) if aim == Aim::Misfit && chance < 0.5 => {
                let part = self.below(next.parts.len());
                next.parts[part].0 = row;
            }
            Some(row) if aim == Aim::Misfit && chance < 0.85 => {
                next.add(row, 0.3 * 0.05f64.powf(self.stream.random()), aim.most_rows());
            }
            _ => self.change_a_row(&mut next, aim),
        }

        path.opponent = self.measure(&mut next)?;
        if tunes {
            // The stride settles where a fifth of the steps gain. Once too short to move a point, it starts over.
            let stride = path.stride * if next.value > path.best.value { 1.6 } else { 0.89 };
            let is_spent = stride * (self.workspace.setup.m as f64) < 1.0;
            path.stride = if is_spent { FIRST_STRIDE } else { stride.min(0.9) };
        }

        if next.value >= path.best.value {
            path.best = next;
        }
        Ok(())
    }

    fn change_a_row(&mut self, mix: &mut Mix, aim: Aim) {
        let setup = self.workspace.setup;
        let part = self.below(mix.parts.len());
        let is_near = self.stream.random();

        match self.below(10) {
            0 | 1 => mix.removed = if is_near { self.near(mix.removed) } else { self.row() },
            2 | 3 => {
                let beside = if self.stream.random() { mix.removed } else { mix.swap.replacement };
                mix.swap.replacement = if is_near { self.near(beside) } else { self.row() };
            }
            4..=6 => {
                let row = &mut mix.parts[part].0;
                *row = if is_near { self.near(*row) } else { self.filler() };
            }
            7 => {
                let share = 0.5 / (setup.m as f64).powf(self.stream.random());
                mix.add(self.filler(), share, aim.most_rows());
            }
            8 if mix.parts.len() > 1 => _ = mix.parts.remove(part),
            _ if setup.family.ignores_order() => mix.removed = self.row(),
            _ => mix.swap.position = self.position(),
        }
    }

    /// A row for the bulk of the sample.
    fn filler(&mut self) -> Row {
        if self.stream.random_ratio(1, 3) {
            self.leading(&self.extremes.shortest)
        } else {
            self.row()
        }
    }

    /// The nearest to `row` of some others: of few or of many, so that steps of all lengths are tried.
    fn near(&mut self, row: Row) -> Row {
        let population = &self.workspace.setup.population;
        let distance = |other: Row| -> f64 {
            population.x(row).iter().zip(population.x(other)).map(|(a, b)| (a - b) * (a - b)).sum()
        };
        let others = (0..4 << self.below(8)).map(|_| self.any_row()).filter(|&other| other != row);
        let measured = others.map(|other| (distance(other), other));
        measured.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(row, |(_, other)| other)
    }

    /// Fills in the value and the probe, and returns the best opponent among the rows looked at.
    fn measure(&mut self, mix: &mut Mix) -> Result<Option<Row>, FitError> {
        let setup = self.workspace.setup;
        let swapped = [mix.removed, mix.swap.replacement];
        let mut probes = [&swapped, &[mix.probe][..], &self.extremes.strongest].concat();
        probes.extend((0..FRESH_PROBES).map(|_| self.any_row()));
        let population = &*setup.population;
        let sample = mix.sample(setup.m);
        let mut opponent = (0.0, None);
        mix.value = -1.0;

        let found = self.workspace.shifts_at(&sample, mix.swap, &probes, |row, loss, shift| {
            if shift > mix.value {
                mix.value = shift;
                mix.probe = row;
            }
            let help: f64 =
                swapped.iter().map(|&at| population.y(at) * pull(population, row, at)).sum();
            // A short row moves the fit as far as a long one, and stiffens it less.
            let score = loss * help / dot(population.x(row), population.x(row));
            if score < opponent.0 {
                opponent = (score, Some(row));
            }
        });

        // A sample with no set is no witness; any other error stops the run.
        found.or_else(|error| Status::of_error(error).map(drop))?;
        Ok(opponent.1)
    }
}
