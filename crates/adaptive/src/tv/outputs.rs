//! TV distance as drawn outputs show it.
//!
//! The distance between two histograms is biased upward, since it picks its event on the draws
//! that score it. Here an event is chosen on draws of its own, and the trials only score it. Their
//! mean is P′(event) − P(event), which no choice can put above the true distance.

use stabilab_sampler::{Purpose, Stream};

use crate::mechanism::Noise;
use crate::round::{Round, Sets};
use crate::{Mechanism, Rules};

/// The events are chosen on about this many answers, in a number of outputs within these limits.
const CHOOSING_ANSWERS: usize = 1 << 23;
const CHOOSING_DRAWS: (usize, usize) = (256, 1 << 16);
/// The events to choose from cut the outputs into this many equal shares.
const SHARES: usize = 16;

/// Two neighbouring sets, and for the answers and for the vote an event that tells them apart.
pub(crate) struct Distinguisher {
    pair: Pair,
    events: [Event; 2],
    /// The score of every trial, if the mechanism has no noise.
    certain: Option<[f64; 2]>,
}

/// A drawn set and the same with its first row's label flipped, which moves every mean at once.
struct Pair {
    guarded: [Vec<f64>; 2],
    sample: Vec<f64>,
}

/// That an output's statistic is above the cut; or, with a sign of −1, that it is not.
#[derive(Clone, Copy, Debug)]
struct Event {
    cut: f64,
    sign: f64,
}

impl Event {
    /// The event that best tells the second of each pair of statistics from the first.
    fn choose(draws: &[[f64; 2]]) -> Self {
        let mut pooled = draws.as_flattened().to_vec();
        pooled.sort_by(f64::total_cmp);
        let cuts = (1..SHARES).map(|share| pooled[(share * pooled.len()).div_ceil(SHARES) - 1]);
        let events = cuts.flat_map(|cut| [-1.0, 1.0].map(|sign| Self { cut, sign }));
        let best =
            events.map(|event| (event.score(draws), event)).max_by(|a, b| a.0.total_cmp(&b.0));
        best.expect("there is more than one share").1
    }

    fn score(self, draws: &[[f64; 2]]) -> f64 {
        let happens = |statistic: f64| f64::from(statistic > self.cut);
        let excess: f64 =
            draws.iter().map(|&[first, second]| happens(second) - happens(first)).sum();
        self.sign * excess / draws.len() as f64
    }
}

impl Pair {
    fn draw(rules: &Rules, stream: &mut Stream) -> Self {
        let mut sets = Sets::new(rules);
        sets.training.iter_mut().chain([&mut sets.guarded]).for_each(|set| set.draw(stream));
        let mut row = vec![0.0; rules.features];
        let mut means = Vec::new();
        sets.guarded.row(0, stream, &mut row);
        sets.guarded.replace(0, &row, &row.iter().map(|z| -z).collect::<Vec<_>>(), &mut means);
        Self { sample: sets.sample_means().to_vec(), guarded: [sets.guarded.means, means] }
    }

    /// For the answers and for the vote, `draws` statistics on each set. Both sets get the same
    /// noise, which leaves the law of each alone and makes their difference sharp.
    fn statistics(&self, rules: &Rules, draws: usize, stream: &mut Stream) -> [Vec<[f64; 2]>; 2] {
        let mut noises = vec![Noise::default(); rules.features];
        let mut round = Round::default();
        let mut answers = Vec::new();
        let mut votes = Vec::new();

        for _ in 0..draws {
            rules.mechanism.draw(stream, &mut noises);
            let [first, second] = self.guarded.each_ref().map(|means| {
                round.play(rules, means, &self.sample, &noises);
                self.lean(rules.mechanism, &round)
            });
            answers.push([first.0, second.0]);
            votes.push([first.1, second.1]);
        }
        [answers, votes]
    }

    /// How far the answers, and the weights, lean towards the second set. Under Gaussian and
    /// Laplace noise the former is a multiple of the log-likelihood ratio, so nothing is lost.
    fn lean(&self, mechanism: Mechanism, round: &Round) -> (f64, f64) {
        let means = self.guarded[0].iter().zip(&self.guarded[1]);
        let mut answers = 0.0;
        let mut vote = 0.0;

        for ((first, second), (answer, &weight)) in
            means.zip(round.answers.iter().zip(&round.weights))
        {
            answers += match mechanism {
                Mechanism::Laplace { .. } => (answer - first).abs() - (answer - second).abs(),
                _ => (second - first) * (answer - (first + second) / 2.0),
            };
            vote += (second - first) * f64::from(weight);
        }
        (answers, vote)
    }
}

impl Distinguisher {
    pub(crate) fn new(rules: &Rules) -> Self {
        let stream = &mut rules.stream(Purpose::Search, 0);
        let pair = Pair::draw(rules, stream);
        let noisy = rules.mechanism.sigma() > 0.0;
        let draws = (CHOOSING_ANSWERS / rules.features).clamp(CHOOSING_DRAWS.0, CHOOSING_DRAWS.1);
        let drawn = pair.statistics(rules, if noisy { draws } else { 1 }, stream);
        let events = drawn.each_ref().map(|draws| Event::choose(draws));
        Self { pair, events, certain: (!noisy).then(|| [0, 1].map(|i| events[i].score(&drawn[i]))) }
    }

    /// Scores both events on a trial's fresh outputs.
    pub(crate) fn score(&self, rules: &Rules, trial: usize) -> [f64; 2] {
        self.certain.unwrap_or_else(|| {
            let stream = &mut rules.stream(Purpose::Verify, trial);
            let drawn = self.pair.statistics(rules, rules.draws, stream);
            [0, 1].map(|i| self.events[i].score(&drawn[i]))
        })
    }
}
