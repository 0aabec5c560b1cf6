//! How each part of a trial is measured.

use rand::RngExt;
use stabilab_estimator::{Layout, Outcome, Simulation, Worker};
use stabilab_learner::FitError;
use stabilab_linalg::max_abs;
use stabilab_sampler::{Purpose, Stream};

use crate::law::credit;
use crate::mechanism::Noise;
use crate::round::{Round, Sets};
use crate::{Game, Part, Rules, tv};

pub(crate) struct Trials<'a> {
    pub(crate) game: &'a Game,
    pub(crate) parts: Vec<Part>,
}

impl Simulation for Trials<'_> {
    fn layouts(&self) -> Vec<Layout> {
        self.parts.iter().map(|part| part.layout(&self.game.constants)).collect()
    }

    fn worker(&self) -> Box<dyn Worker + '_> {
        let rules = &self.game.rules;
        let formulas = [tv::of_query(rules).attained, tv::of_answers(rules).attained];
        Box::new(TrialWorker { trials: self, formulas, player: Player::new(rules) })
    }
}

struct TrialWorker<'a> {
    trials: &'a Trials<'a>,
    formulas: [f64; 2],
    player: Player<'a>,
}

impl Worker for TrialWorker<'_> {
    fn run(
        &mut self,
        trial: usize,
        wanted: &[bool],
        outcomes: &mut [Outcome],
    ) -> Result<(), FitError> {
        let (Trials { game, parts }, player, mut streams) = (self.trials, &mut self.player, None);
        let all = parts.iter().zip(wanted).zip(outcomes);
        for ((part, _), outcome) in all.filter(|((_, wanted), _)| **wanted) {
            match part {
                Part::Accuracy => {
                    let streams = streams.get_or_insert_with(|| player.begin(trial));
                    outcome.set(&player.accuracies(streams));
                }
                Part::Swaps => {
                    streams.get_or_insert_with(|| player.begin(trial));
                    outcome.set(&player.swaps(trial));
                }
                Part::Formulas => outcome.set(&self.formulas),
                Part::Outputs => outcome.set(&game.distinguisher().score(&game.rules, trial)),
            }
        }
        Ok(())
    }
}

/// One thread's sets and buffers.
struct Player<'a> {
    rules: &'a Rules,
    sets: Sets,
    /// One for each feature, and one for the last query.
    noises: Vec<Noise>,
    round: Round,
    neighbour: Round,
    /// Products of a row that leaves, and of one that is new.
    rows: [Vec<f64>; 2],
    values: Vec<f64>,
}

impl<'a> Player<'a> {
    fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            sets: Sets::new(rules),
            noises: vec![Noise::default(); rules.features + 1],
            round: Round::default(),
            neighbour: Round::default(),
            rows: [(); 2].map(|()| vec![0.0; rules.features]),
            values: Vec::new(),
        }
    }

    /// Draws the rows and plays the first round. Returns the sample's and the holdout's streams.
    fn begin(&mut self, trial: usize) -> [Stream; 2] {
        let (rules, Sets { guarded, training }) = (self.rules, &mut self.sets);
        let mut streams = [Purpose::Sample, Purpose::Ghost].map(|of| rules.stream(of, trial));
        for (set, stream) in training.iter_mut().chain([guarded]).zip(&mut streams) {
            set.draw(stream);
        }
        rules.mechanism.draw(&mut rules.stream(Purpose::Learner, trial), &mut self.noises);
        self.round.play(rules, &self.sets.guarded.means, self.sets.sample_means(), &self.noises);
        streams
    }

    fn accuracies(&mut self, [first, second]: &mut [Stream; 2]) -> [f64; 8] {
        let (law, Round { answers, weights }) = (self.rules.law(), &self.round);
        let training = self.sets.training.as_mut().map(|set| set.score(weights, first));
        let stream = if training.is_some() { second } else { first };
        let guarded = self.sets.guarded.score(weights, stream);
        let (sample, truth) = (training.unwrap_or(guarded).overall, law.accuracy(weights));
        let noise = self.noises[self.rules.features];
        let reported = self.rules.mechanism.answer(guarded.last, sample, noise);
        let (biased, fair) = answers.split_at(law.signal);
        let errors = biased.iter().map(|answer| answer - law.shift);
        let error = errors.map(f64::abs).fold(max_abs(fair), f64::max);
        let (gap, misreport) = (sample - truth, reported - truth);
        [
            reported,
            sample,
            guarded.overall,
            truth,
            gap,
            misreport,
            error,
            error.max(misreport.abs()),
        ]
    }

    /// Replaces guarded rows. The noise stays, so that it is not taken for instability.
    fn swaps(&mut self, trial: usize) -> [f64; 3] {
        let Self { rules, sets, noises, round, neighbour, rows: [removed, fresh], values } = self;
        let (law, stream) = (rules.law(), &mut rules.stream(Purpose::Swaps, trial));
        let (mut product_change, mut beta, mut total) = (0f64, 0f64, 0.0);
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
        [product_change / 2.0 / sets.guarded.blocks.size as f64, beta, total / rules.swaps as f64]
    }
}
