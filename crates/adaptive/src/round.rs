//! The sets that a mechanism holds, and the analyst's first round of queries.

use stabilab_sampler::Stream;

use crate::Rules;
use crate::data::{self, Data, Score};
use crate::mechanism::{Blocks, Noise};

/// A set of rows with the exact answer to each feature's query.
pub(crate) struct Set {
    data: Box<dyn Data>,
    pub(crate) blocks: Blocks,
    sums: Vec<f64>,
    pub(crate) means: Vec<f64>,
}

impl Set {
    fn new(rules: &Rules, blocks: Blocks) -> Self {
        let zeros = vec![0.0; rules.features];
        let data = data::new(rules.law(), blocks.clone());
        Self { data, blocks, sums: zeros.clone(), means: zeros }
    }

    pub(crate) fn draw(&mut self, stream: &mut Stream) {
        self.data.draw(stream, &mut self.sums);
        let size = self.blocks.size as f64;
        self.means.iter_mut().zip(&self.sums).for_each(|(mean, sum)| *mean = sum / size);
    }

    pub(crate) fn score(&mut self, weights: &[i8], stream: &mut Stream) -> Score {
        self.data.score(&self.sums, weights, stream)
    }

    /// Writes one row's products, for the features that it answers for.
    pub(crate) fn row(&self, row: usize, stream: &mut Stream, products: &mut [f64]) {
        self.data.row(&self.sums, row, stream, products);
    }

    /// Writes the means that the set would have with the `removed` products of a row replaced.
    pub(crate) fn replace(&self, row: usize, removed: &[f64], added: &[f64], means: &mut Vec<f64>) {
        let own = self.blocks.features_at(row);
        let size = self.blocks.size as f64;
        means.clone_from(&self.means);
        let changes = removed[own.clone()].iter().zip(&added[own.clone()]);
        let entries = means[own.clone()].iter_mut().zip(&self.sums[own]);
        for ((mean, sum), (removed, added)) in entries.zip(changes) {
            *mean = (sum - removed + added) / size;
        }
    }
}

/// The rows of one trial.
pub(crate) struct Sets {
    /// The rows that the mechanism guards: the holdout if there is one, and else the sample.
    pub(crate) guarded: Set,
    /// The sample, if it is not what is guarded.
    pub(crate) training: Option<Set>,
}

impl Sets {
    pub(crate) fn new(rules: &Rules) -> Self {
        let whole = || Set::new(rules, Blocks::new(rules.m, rules.features, None));
        Self { guarded: Set::new(rules, rules.blocks()), training: rules.has_holdout().then(whole) }
    }

    pub(crate) fn sample_means(&self) -> &[f64] {
        &self.training.as_ref().unwrap_or(&self.guarded).means
    }
}

/// The answers to the features' queries, and the vote that the analyst builds from them.
#[derive(Default)]
pub(crate) struct Round {
    pub(crate) answers: Vec<f64>,
    pub(crate) weights: Vec<i8>,
}

impl Round {
    pub(crate) fn play(&mut self, rules: &Rules, guarded: &[f64], sample: &[f64], noise: &[Noise]) {
        let mechanism = rules.mechanism;
        let answer = |((&guarded, &sample), &noise)| mechanism.answer(guarded, sample, noise);
        self.answers.clear();
        self.answers.extend(guarded.iter().zip(sample).zip(noise).map(answer));
        let training = if rules.has_holdout() { sample } else { &[] };
        rules.analyst.choose(rules.m, &self.answers, training, &mut self.weights);
    }
}
