//! How often the certificates of a fitted model fail together, on tables from a known population.

use itertools::Itertools;
use rand::RngExt;
use rayon::prelude::*;
use stabilab_assess::{Certification, DELTA, Predictions, Task};
use stabilab_sampler::{Groups, Purpose, Stream, stream};

use crate::risks::holds;
use crate::task;

const TABLES: u64 = 2000;
const GROUPS_IN_WORLD: usize = 20_000;

#[derive(Clone, Copy, Debug)]
struct Case {
    /// The share of each class. Amounts have none.
    shares: &'static [f64],
    rows_in_group: usize,
    groups: usize,
}

/// A label and its prediction.
type Pair = [f64; 2];

impl Case {
    /// The rows of a group are alike in how hard they are.
    fn group(self, stream: &mut Stream) -> Vec<Pair> {
        let hardness: f64 = stream.random_range(0.0..0.5);
        let mut row = |_| {
            let mut left: f64 = stream.random();
            let class = self.shares.iter().position(|share| {
                left -= share;
                left < 0.0
            });
            match class {
                Some(class) => {
                    let guess = class + usize::from(stream.random_bool(hardness));
                    [class as f64, (guess % self.shares.len()) as f64]
                }
                None => [left, left + hardness / stream.random::<f64>()],
            }
        };
        (0..self.rows_in_group).map(&mut row).collect()
    }

    fn table(self, groups: &[Vec<Pair>]) -> (Task, Predictions) {
        let column = |place: usize| groups.iter().flatten().map(|pair| pair[place]).collect_vec();
        let codes = (0..groups.len() * self.rows_in_group).map(|row| row / self.rows_in_group);
        let groups = Groups::new(&codes.collect_vec());
        let predictions = Predictions { decisions: column(1), ..Predictions::default() };
        (Task { groups, ..task(column(0), self.shares.len()) }, predictions)
    }

    fn failures(self) -> usize {
        let of_world = &mut stream(0, Purpose::Population, 0, 0);
        let all = (0..GROUPS_IN_WORLD).map(|_| self.group(of_world)).collect_vec();
        let (world, everywhere) = self.table(&all);

        let fails = |&trial: &u64| {
            let stream = &mut stream(0, Purpose::Sample, 0, trial);
            let drawn = (0..self.groups).map(|_| all[stream.random_range(0..all.len())].clone());
            // A user's table may well have the model's best rows first.
            let mistakes = |rows: &Vec<Pair>| rows.iter().filter(|[a, b]| a != b).count();
            let (task, predictions) = self.table(&drawn.sorted_by_key(mistakes).collect_vec());

            let found = Certification::new(task, "model", predictions).unwrap().certificates;
            assert!((found.iter().map(|of| of.delta).sum::<f64>() - DELTA).abs() < 1e-12);
            !found.iter().all(|of| holds(of, &world, &everywhere))
        };
        (0..TABLES).into_par_iter().filter(fails).count()
    }
}

#[test]
fn they_fail_together_on_no_more_than_delta_of_the_tables_but_on_some() {
    let shares: [&[f64]; 3] = [&[0.98, 0.02], &[0.5, 0.3, 0.15, 0.05], &[]];
    for (shares, rows_in_group) in shares.into_iter().cartesian_product([1, 4]) {
        let case = Case { shares, rows_in_group, groups: 600 / rows_in_group };
        let failures = case.failures();
        println!("{failures} of {TABLES}: {case:?}");
        assert!(failures > 0 && failures as f64 <= DELTA * TABLES as f64, "{failures}: {case:?}");
    }
}
