//! Rows that are equal, and not by chance.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use itertools::Itertools;
use stabilab_sampler::{Groups, Row};

use super::cells::{Cells, key};

/// Chance explains up to this many times the equal pairs that independent columns would give.
const ALLOWANCE: f64 = 4.0;
/// It also explains a few pairs that it would give this often, as in Fisher's irises.
const MOST_CHANCE: f64 = 0.01;
/// A column with at most so many values is a category.
const FEW_VALUES: usize = 12;
/// Categories whose combinations come so often, on average, are a table of counts.
const MANY_REPEATS: usize = 10;

/// A number for each row that equal rows share, unless there are none or chance explains them.
pub(super) fn find(columns: &[&Cells]) -> Option<Vec<u64>> {
    let rows = columns[0].values.len();
    let content = |row| (0..columns.len()).fold(0, |all, place| all ^ cell(columns, row, place));
    let contents = (0..rows).map(content).collect_vec();
    let equal = equal_pairs(contents.iter().copied());
    if equal == 0.0 {
        return None;
    }
    let is_category = |column: &&Cells| column.known().map(key).unique().nth(FEW_VALUES).is_none();
    let are_counts =
        columns.iter().all(is_category) && MANY_REPEATS * contents.iter().unique().count() <= rows;
    let is_beyond_chance = || {
        let expected = chance_pairs(columns, &contents, equal);
        equal > ALLOWANCE * expected && poisson_tail(equal, expected) < MOST_CHANCE
    };
    (!are_counts && is_beyond_chance()).then_some(contents)
}

/// Chernoff's bound on the chance of at least `count` rare events, where fewer are `expected`.
fn poisson_tail(count: f64, expected: f64) -> f64 {
    (count - expected + count * (expected / count).ln()).exp()
}

/// The equal pairs to expect, given those that differ in one column alone. Chance makes both kinds,
/// and copying makes only the first.
fn chance_pairs(columns: &[&Cells], contents: &[u64], equal: f64) -> f64 {
    let rows = contents.len();
    let all = (rows * (rows - 1) / 2) as f64;
    let mut near = 0.0;
    let mut odds_of_differing = 0.0;
    for (place, column) in columns.iter().enumerate() {
        let without_it = (0..rows).map(|row| contents[row] ^ cell(columns, row, place));
        near += equal_pairs(without_it) - equal;
        let agreeing = equal_pairs(column.values.iter().map(|&value| key(value)));
        odds_of_differing += (all - agreeing) / agreeing;
    }
    near / odds_of_differing
}

fn cell(columns: &[&Cells], row: usize, place: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    (place, key(columns[place].values[row])).hash(&mut hasher);
    hasher.finish()
}

fn equal_pairs(keys: impl Iterator<Item = u64>) -> f64 {
    keys.counts().into_values().map(|count| count * (count - 1) / 2).sum::<usize>() as f64
}

/// The groups, with any two made one where they share a content.
pub(super) fn joined(groups: &Groups, contents: &[u64]) -> Groups {
    let mut parents = (0..groups.count()).collect_vec();
    let mut first_groups = HashMap::new();
    for (row, content) in contents.iter().enumerate() {
        let group = groups.of(Row::new(row));
        let first = *first_groups.entry(content).or_insert(group);
        let [own, other] = [group, first].map(|group| root(&mut parents, group));
        parents[own] = other;
    }
    let roots = (0..contents.len()).map(|row| root(&mut parents, groups.of(Row::new(row))));
    Groups::new(&roots.collect_vec())
}

fn root(parents: &mut [usize], mut group: usize) -> usize {
    while parents[group] != group {
        parents[group] = parents[parents[group]];
        group = parents[group];
    }
    group
}
