//! Holds the packed and the summed sets to a plain matrix.

use rand::RngExt;
use stabilab_estimator::statistics::Moments;
use stabilab_sampler::{Purpose, Stream, stream};

use super::normal::Normal;
use super::signs::Signs;
use super::{Data, Score};
use crate::Split;
use crate::binomial::credit;
use crate::law::{Law, voters};
use crate::mechanism::Blocks;

const SPLITS: [Option<Split>; 3] = [None, Some(Split::Round), Some(Split::Query)];

struct Plain {
    law: Law,
    blocks: Blocks,
    rows: Vec<Vec<f64>>,
}

impl Plain {
    fn sums(&self) -> Vec<f64> {
        let sum = |j: usize| -> f64 {
            let own = (0..self.blocks.m).filter(|&i| self.blocks.features_at(i).contains(&j));
            own.map(|i| self.rows[i][j]).sum()
        };
        (0..self.blocks.features).map(sum).collect()
    }
}

impl Data for Plain {
    fn draw(&mut self, stream: &mut Stream, sums: &mut [f64]) {
        self.rows = vec![vec![0.0; sums.len()]; self.blocks.m];
        self.rows.iter_mut().for_each(|row| self.law.draw_row(stream, row));
        sums.copy_from_slice(&self.sums());
    }

    fn score(&mut self, _: &[f64], weights: &[i8], _: &mut Stream) -> Score {
        let right = |row: &Vec<f64>| credit(voters(weights).map(|(j, w)| w * row[j]).sum());
        let mean = |rows: &[Vec<f64>]| rows.iter().map(right).sum::<f64>() / rows.len() as f64;
        Score { overall: mean(&self.rows), last: mean(&self.rows[self.blocks.last.clone()]) }
    }

    fn row(&self, _: &[f64], row: usize, _: &mut Stream, products: &mut [f64]) {
        products.copy_from_slice(&self.rows[row]);
    }
}

#[test]
fn packed_bits_give_what_a_plain_matrix_gives() {
    for case in 0..150 {
        let stream = &mut stream(1, Purpose::Sample, 0, case);
        let features = stream.random_range(1..70);
        let m = [128, 256, 257, stream.random_range(71..700)][case as usize % 4];
        let law = Law { signs: true, signal: features / 3, shift: 0.5 };
        let blocks = Blocks::new(m, features, SPLITS[case as usize % 3]);
        let mut packed = Signs::new(law, blocks.clone());
        let mut sums = vec![0.0; features];
        packed.draw(stream, &mut sums);
        let rows = (0..m).map(|i| (0..features).map(|j| packed.product(i, j)).collect()).collect();
        let mut plain = Plain { law, blocks, rows };
        assert_eq!(sums, plain.sums());
        let reach = i8::from(case > 2);
        let weights: Vec<i8> = (0..features).map(|_| stream.random_range(-reach..=reach)).collect();
        assert_eq!(packed.score(&sums, &weights, stream), plain.score(&sums, &weights, stream));
    }
}

#[test]
fn each_set_has_the_law_of_a_plain_matrix() {
    let observe = |data: &mut dyn Data, purpose: Purpose| -> Vec<[f64; 6]> {
        let mut sums = [0.0; 4];
        let mut row = [0.0; 4];
        let trial = |trial| {
            let stream = &mut stream(1, purpose, 0, trial);
            data.draw(stream, &mut sums);
            let weights = sums.map(|sum| i8::from(sum > 0.5) - i8::from(sum < -0.5));
            let Score { overall, last } = data.score(&sums, &weights, stream);
            data.row(&sums, 0, stream, &mut row);
            [overall, overall * overall, last, sums[0], row[0] * sums[0], row[0] * row[0]]
        };
        (0..20_000).map(trial).collect()
    };

    for (signs, split) in [true, false].into_iter().flat_map(|s| SPLITS.map(|split| (s, split))) {
        let law = Law { signs, signal: 2, shift: 0.3 };
        let blocks = Blocks::new(11, 4, split);
        let fast = if signs {
            observe(&mut Signs::new(law, blocks.clone()), Purpose::Sample)
        } else {
            observe(&mut Normal::new(law, blocks.clone()), Purpose::Sample)
        };
        let plain = observe(&mut Plain { law, blocks, rows: Vec::new() }, Purpose::Ghost);
        for column in 0..6 {
            let differences = fast.iter().zip(&plain).map(|(a, b)| a[column] - b[column]);
            let found = Moments::of(differences, None).unwrap();
            assert!(found.mean.abs() <= 4.0 * found.std_error, "{split:?} {column}: {found:?}");
        }
    }
}
