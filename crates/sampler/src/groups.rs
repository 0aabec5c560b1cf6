//! Rows that belong together, and draws without replacement that keep them so.

use std::collections::HashMap;
use std::hash::Hash;

use rand::RngExt;

use crate::{Row, Stream};

/// A partition of the rows. Groups are numbered in the order of their first rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Groups {
    of_row: Vec<usize>,
    /// The rows, group after group.
    members: Vec<Row>,
    /// Where each group starts among them, and where the last ends.
    starts: Vec<usize>,
}

impl Groups {
    /// Rows with equal codes make a group.
    pub fn new<T: Copy + Eq + Hash>(codes: &[T]) -> Self {
        let mut numbers = HashMap::new();
        let number = |&code: &T| {
            let next = numbers.len();
            *numbers.entry(code).or_insert(next)
        };
        let of_row: Vec<usize> = codes.iter().map(number).collect();
        let mut members: Vec<Row> = (0..codes.len()).map(Row::new).collect();
        members.sort_by_key(|row| of_row[row.index()]);
        let mut starts = vec![0];
        for group in members.chunk_by(|a, b| of_row[a.index()] == of_row[b.index()]) {
            starts.push(starts[starts.len() - 1] + group.len());
        }
        Self { of_row, members, starts }
    }

    /// Each row is a group of its own.
    pub fn singles(rows: usize) -> Self {
        Self {
            of_row: (0..rows).collect(),
            members: (0..rows).map(Row::new).collect(),
            starts: (0..=rows).collect(),
        }
    }

    /// The number of groups.
    #[inline]
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.of_row.len()
    }

    /// Whether no two rows share a group.
    #[inline]
    pub fn are_single(&self) -> bool {
        self.count() == self.rows()
    }

    /// The group of a row.
    #[inline]
    pub fn of(&self, row: Row) -> usize {
        self.of_row[row.index()]
    }

    /// The rows of a group.
    #[inline]
    pub fn members(&self, group: usize) -> &[Row] {
        &self.members[self.starts[group]..self.starts[group + 1]]
    }

    /// The rows of the largest group.
    pub fn largest(&self) -> usize {
        self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
    }

    /// The groups in a random order.
    pub fn shuffled(&self, stream: &mut Stream) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.count()).collect();
        shuffle(&mut order, stream);
        order
    }

    /// Makes `sample` m different rows, in a random order, of groups that have no row in `apart`.
    /// Whole groups are taken, and a part of the last. There must be m such rows.
    pub fn draw(&self, m: usize, apart: &[Row], stream: &mut Stream, sample: &mut Vec<Row>) {
        let mut free: Vec<usize> = self.untouched(apart).collect();
        sample.clear();
        while sample.len() < m {
            let start = sample.len();
            let group = free.swap_remove(below(free.len(), stream));
            sample.extend(self.members(group));
            shuffle(&mut sample[start..], stream);
        }
        sample.truncate(m);
        shuffle(sample, stream);
    }

    /// The rows of the groups that have no row in `sample`.
    pub fn left_out(&self, sample: &[Row]) -> Vec<Row> {
        self.untouched(sample).flat_map(|group| self.members(group)).copied().collect()
    }

    /// How many rows have the same content as an earlier row of another group.
    pub fn duplicates<T: Eq + Hash>(&self, contents: &[T]) -> usize {
        let mut first = HashMap::new();
        let rows = contents.iter().zip(&self.of_row);
        rows.filter(|&(content, group)| *first.entry(content).or_insert(group) != group).count()
    }

    fn untouched(&self, sample: &[Row]) -> impl Iterator<Item = usize> + use<> {
        let mut is_touched = vec![false; self.count()];
        sample.iter().for_each(|&row| is_touched[self.of(row)] = true);
        (0..self.count()).filter(move |&group| !is_touched[group])
    }
}

/// By the same draws on every platform.
fn below(count: usize, stream: &mut Stream) -> usize {
    stream.random_range(0..count as u32) as usize
}

/// Written out, since stored runs depend on these very draws.
fn shuffle<T>(items: &mut [T], stream: &mut Stream) {
    (1..items.len()).rev().for_each(|last| items.swap(last, below(last + 1, stream)));
}
