//! One trial of a game.

use rand::RngExt;
use stabilab_linalg::max_abs;
use stabilab_sampler::{Purpose, Stream};

use crate::binomial::credit;
use crate::mechanism::Noise;
use crate::round::{Round, Sets};
use crate::{Game, tv};

/// The accuracies of a vote, and the largest error of a feature's answer.
pub(crate) struct Accuracies {
    pub(crate) reported: f64,
    pub(crate) sample: f64,
    pub(crate) guarded: f64,
    pub(crate) truth: f64,
    pub(crate) error: f64,
}

/// The most that a swap moved an exact answer, and the largest and mean change of the vote.
pub(crate) struct Changes {
    pub(crate) of_an_answer: f64,
    pub(crate) largest: f64,
    pub(crate) mean: f64,
}

/// One thread's sets and buffers.
pub struct Trial<'a> {
    pub(crate) game: &'a Game,
    pub(crate) number: usize,
    /// Those of the sample and the holdout, once the first round has been played.
    pub(crate) streams: Option<[Stream; 2]>,
    pub(crate) tv_query: f64,
    pub(crate) tv: f64,
    sets: Sets,
    /// One for each feature, and one for the last query.
    noises: Vec<Noise>,
    round: Round,
    neighbour: Round,
    /// Products of a row that leaves, and of one that is new.
    rows: [Vec<f64>; 2],
    values: Vec<f64>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(game: &'a Game) -> Self {
        let rules = &game.rules;
        Self {
            game,
            number: 0,
            streams: None,
            tv_query: tv::of_query(rules).attained,
            tv: tv::of_answers(rules).attained,
            sets: Sets::new(rules),
            noises: vec![Noise::default(); rules.features + 1],
            round: Round::default(),
            neighbour: Round::default(),
            rows: [(); 2].map(|()| vec![0.0; rules.features]),
            values: Vec::new(),
        }
    }

    /// Draws the rows and plays the first round, unless that is done. Returns the streams after it.
    fn play(&mut self) -> [Stream; 2] {
        if let Some(streams) = &self.streams {
            return streams.clone();
        }

        let rules = &self.game.rules;
        let trial = self.number;
        let Sets { guarded, training } = &mut self.sets;
        let mut streams = [Purpose::Sample, Purpose::Ghost].map(|of| rules.stream(of, trial));
        for (set, stream) in training.iter_mut().chain([guarded]).zip(&mut streams) {
            set.draw(stream);
        }

        rules.mechanism.draw(&mut rules.stream(Purpose::Learner, trial), &mut self.noises);
        self.round.play(rules, &self.sets.guarded.means, self.sets.sample_means(), &self.noises);
        self.streams.insert(streams).clone()
    }

    pub(crate) fn accuracies(&mut self) -> Accuracies {
        let [first, second] = &mut self.play();
        let rules = &self.game.rules;
        let law = rules.law();
        let Round { answers, weights } = &self.round;
        let training = self.sets.training.as_mut().map(|set| set.score(weights, first));
        let stream = if training.is_some() { second } else { first };
        let guarded = self.sets.guarded.score(weights, stream);
        let sample = training.unwrap_or(guarded).overall;
        let truth = law.accuracy(weights);
        let noise = self.noises[rules.features];
        let reported = rules.mechanism.answer(guarded.last, sample, noise);
        let (biased, fair) = answers.split_at(law.signal);
        let errors = biased.iter().map(|answer| answer - law.shift);
        let error = errors.map(f64::abs).fold(max_abs(fair), f64::max);
        Accuracies { reported, sample, guarded: guarded.overall, truth, error }
    }

    /// Replaces guarded rows. The noise stays, so that it is not taken for instability.
    pub(crate) fn swaps(&mut self) -> Changes {
        self.play();
        let Self { game, sets, noises, round, neighbour, rows: [removed, fresh], values, .. } =
            self;
        let rules = &game.rules;
        let law = rules.law();
        let stream = &mut rules.stream(Purpose::Swaps, self.number);
        let mut product_change = 0f64;
        let mut beta = 0f64;
        let mut total = 0.0;

        for _ in 0..rules.swaps {
            let row = stream.random_range(0..rules.m as u32) as usize;
            sets.guarded.row(row, stream, removed);
            law.draw_row(stream, fresh);
            sets.guarded.replace(row, removed, fresh, values);
            neighbour.play(rules, values, sets.sample_means(), noises);
            let own = sets.guarded.blocks.features_at(row);
            values.clear();
            values.extend(removed[own.clone()].iter().zip(&fresh[own]).map(|(a, b)| a - b));
            product_change = product_change.max(max_abs(values));
            if round.weights != neighbour.weights {
                beta = beta.max(law.largest_change(&round.weights, &neighbour.weights));
                law.draw_row(stream, fresh);
                let mut prediction = |weights: &[i8]| {
                    values.clear();
                    values.extend(weights.iter().map(|&weight| f64::from(weight)));
                    credit(stabilab_linalg::dot(values, fresh))
                };
                total += (prediction(&round.weights) - prediction(&neighbour.weights)).abs();
            }
        }

        // Halved, since a query in [-1, 1] is twice one in [0, 1].
        let of_an_answer = product_change / 2.0 / sets.guarded.blocks.size as f64;
        Changes { of_an_answer, largest: beta, mean: total / rules.swaps as f64 }
    }
}
