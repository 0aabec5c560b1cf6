//! Normal products, of which only the sums are drawn until a vote or a swap needs more.
//!
//! The deviations of normal values from their mean are independent of that mean. So what is drawn
//! later, given the sums, has exactly the law that it would have in a full matrix.

use std::ops::Range;

use stabilab_sampler::Stream;

use super::{Data, Score};
use crate::binomial::credit;
use crate::law::{Law, normal, voters};
use crate::mechanism::Blocks;

pub(super) struct Normal {
    law: Law,
    blocks: Blocks,
    margins: Vec<f64>,
}

impl Normal {
    pub(super) fn new(law: Law, blocks: Blocks) -> Self {
        Self { law, margins: vec![0.0; blocks.m], blocks }
    }
}

impl Data for Normal {
    fn draw(&mut self, stream: &mut Stream, sums: &mut [f64]) {
        let size = self.blocks.size as f64;
        for (j, sum) in sums.iter_mut().enumerate() {
            *sum = size * self.law.mean(j) + size.sqrt() * normal(stream);
        }
    }

    fn score(&mut self, sums: &[f64], weights: &[i8], stream: &mut Stream) -> Score {
        let (all, expected) = voters(weights)
            .fold((0.0, 0.0), |(count, total), (j, w)| (count + 1.0, total + w * self.law.mean(j)));
        for (rows, features) in self.blocks.iter() {
            // The voters whose sums over these rows are known, and the margin that those give.
            let size = rows.len() as f64;
            let mut known = 0f64;
            let mut centre = expected;
            for (offset, weight) in voters(&weights[features.clone()]) {
                let j = features.start + offset;
                known += 1.0;
                centre += weight * (sums[j] / size - self.law.mean(j));
            }
            let margins = &mut self.margins[rows];
            margins.fill_with(|| known.sqrt() * normal(stream));
            centre -= margins.iter().sum::<f64>() / size;
            let open: f64 = all - known;
            for margin in margins {
                *margin += centre + if open > 0.0 { open.sqrt() * normal(stream) } else { 0.0 };
            }
        }

        let accuracy = |rows: Range<usize>| {
            let margins = &self.margins[rows];
            margins.iter().map(|&margin| credit(margin)).sum::<f64>() / margins.len() as f64
        };
        Score { overall: accuracy(0..self.blocks.m), last: accuracy(self.blocks.last.clone()) }
    }

    fn row(&self, sums: &[f64], row: usize, stream: &mut Stream, products: &mut [f64]) {
        let size = self.blocks.size as f64;
        let spread = (1.0 - 1.0 / size).sqrt();
        for j in self.blocks.features_at(row) {
            products[j] = sums[j] / size + spread * normal(stream);
        }
    }
}
