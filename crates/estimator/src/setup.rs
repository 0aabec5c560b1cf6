//! One cell of a study of hypothesis sets, and the draws of its trials.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use rand::Rng;
use stabilab_hypothesis_set::{Bracket, Family, Loss, Proved};
use stabilab_learner::FitError;
use stabilab_sampler::{Population, Purpose, Row, Run, Stream, Swap, stream};

use crate::designs::{INDEPENDENT, WithReplacement};
use crate::enumeration::{Enumeration, is_counted, is_unordered};
use crate::{Constants, Design, Meter, Randomness, Reseed, Sampling, names};

/// The posteriors in one bracket of an information, unless a study says otherwise.
pub const USUAL_POSTERIORS: usize = 256;

/// Where samples, swaps and sign vectors come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Draws {
    /// They are drawn at random.
    Random {
        /// The study's seed.
        seed: u64,
        /// Replacements in a trial.
        swaps: usize,
        /// Sign vectors in a trial.
        sigmas: usize,
    },
    /// All are listed, and a trial is one sample. Check [`Setup::enumeration_cost`] first.
    Listed,
}

/// A family of hypothesis sets on a population, under a loss, at one sample size.
#[derive(Clone)]
pub struct Setup {
    /// D.
    pub population: Arc<Population>,
    /// S ↦ H_S.
    pub family: Arc<dyn Family>,
    /// L.
    pub loss: Loss,
    /// The sample size.
    pub m: usize,
    /// Where its trials come from.
    pub draws: Draws,
    /// How a random sample is drawn, and on which rows a risk is taken.
    pub design: &'static Design,
    /// That design's draws from this population.
    pub sampling: Arc<dyn Sampling>,
    /// What is proved of the family there.
    pub proved: Proved,
    /// The family as it is built for m − 1 points, if a pass needs that.
    pub smaller_family: Option<Arc<dyn Family>>,
    /// Builds a user's family from another seed, for any size. Ours reseed themselves.
    pub custom_reseed: Option<Reseed>,
    /// What becomes of the family's own randomness from trial to trial.
    pub randomness: Randomness,
    /// How many posteriors a random trial makes for each bracket of an information.
    pub posteriors: usize,
    /// The work that has been done on it.
    pub meter: Arc<Meter>,
    pub(crate) bayes_risk: OnceLock<Result<Bracket, FitError>>,
    enumeration: Arc<OnceLock<Enumeration>>,
}

/// Swaps of one sample, each with its weight in an average.
#[derive(Debug, Default)]
pub struct WeightedSwaps {
    /// The swaps.
    pub swaps: Vec<Swap>,
    /// Their weights, which add up to 1.
    pub weights: Vec<f64>,
}

impl WeightedSwaps {
    pub(crate) fn clear(&mut self) {
        self.swaps.clear();
        self.weights.clear();
    }

    pub(crate) fn draw(
        &mut self,
        setup: &Setup,
        sample: &[Row],
        count: usize,
        stream: &mut Stream,
    ) {
        self.clear();
        setup.sampling.draw_swaps(
            &setup.population,
            setup.m,
            sample,
            count,
            stream,
            &mut self.swaps,
        );
        self.weights.resize(count, 1.0 / count as f64);
    }

    /// Every swap. If order is ignored, the first of a run of equal rows stands for the run.
    pub(crate) fn enumerate(&mut self, setup: &Setup, sample: &[Row]) {
        let runs = sample.chunk_by(|a, b| a == b && setup.family.ignores_order());
        self.enumerate_runs(&setup.population, sample.len(), runs.map(<[Row]>::len));
    }

    /// The same for a sample of `m` points, whose runs have these lengths.
    pub(crate) fn enumerate_runs(
        &mut self,
        population: &Population,
        m: usize,
        lengths: impl Iterator<Item = usize>,
    ) {
        self.clear();
        let mut position = 0;
        for length in lengths {
            self.swaps.extend(population.rows().map(|replacement| Swap { position, replacement }));
            let share = length as f64 / m as f64;
            self.weights.extend(population.weights().iter().map(|weight| weight * share));
            position += length;
        }
    }
}

impl Setup {
    /// The family must have been built for samples of size `m`. They are independent draws.
    pub fn new(
        population: Arc<Population>,
        family: Arc<dyn Family>,
        loss: Loss,
        m: usize,
        draws: Draws,
    ) -> Self {
        Self {
            proved: family.proved(m, population.radius()),
            population,
            family,
            loss,
            m,
            draws,
            design: &INDEPENDENT,
            sampling: Arc::new(WithReplacement),
            smaller_family: None,
            custom_reseed: None,
            randomness: Randomness::Fixed,
            posteriors: USUAL_POSTERIORS,
            meter: Arc::default(),
            bayes_risk: OnceLock::new(),
            enumeration: Arc::default(),
        }
    }

    /// The same with a share of its swaps and sign vectors, and a meter of its own: for a rehearsal.
    pub fn reduced(&self, share: f64) -> Self {
        let mut reduced = Self { meter: Arc::default(), ..self.clone() };
        if let Draws::Random { swaps, sigmas, .. } = &mut reduced.draws {
            [swaps, sigmas]
                .into_iter()
                .for_each(|count| *count = (*count as f64 * share).ceil() as usize);
        }
        reduced
    }

    /// The same with this randomness. Unless that is fixed, its proofs must hold for every seed.
    pub fn with_randomness(mut self, randomness: Randomness) -> Self {
        if !randomness.is_fixed() {
            self.proved = self.family.proved_for_any_seed(self.m, self.population.radius());
        }
        Self { randomness, ..self }
    }

    /// The same with its family's own randomness fixed by `seed`, and the proofs that go with that.
    pub(crate) fn reseeded(&self, seed: u64) -> Self {
        let reseeded = |family: &Arc<dyn Family>| match &self.custom_reseed {
            Some(reseed) => reseed(seed),
            None => family.reseeded(seed).map_or_else(|| family.clone(), Arc::from),
        };
        let family = match &self.randomness {
            Randomness::Listed { family, .. } => reseeded(family),
            Randomness::Fixed | Randomness::Fresh => reseeded(&self.family),
        };

        Self {
            proved: family.proved(self.m, self.population.radius()),
            family,
            smaller_family: self.smaller_family.as_ref().map(reseeded),
            ..self.clone()
        }
    }

    /// What one trial is run on, unless that is this very setup.
    pub(crate) fn of_trial(&self, trial: usize) -> Option<Self> {
        let seed = match self.randomness {
            Randomness::Fixed => return None,
            // The stream of trial 0 gives the fixed seed.
            Randomness::Fresh => self.stream(Purpose::Learner, trial + 1).next_u64(),
            Randomness::Listed { outcomes, .. } => (trial % outcomes) as u64,
        };
        Some(self.reseeded(seed))
    }

    /// The probability of one trial of an enumeration.
    pub(crate) fn probability(&self, trial: usize) -> f64 {
        let outcomes = self.randomness.outcomes();
        self.enumeration().probability(trial / outcomes, self.population.weights())
            / outcomes as f64
    }

    /// The number of trials that exhaustive mode has; `None` in Monte Carlo mode.
    pub fn enumerated_samples(&self) -> Option<usize> {
        (self.draws == Draws::Listed)
            .then(|| self.enumeration().count() * self.randomness.outcomes())
    }

    /// Everything that summaries and claims need to know besides the trials.
    pub fn constants(&self) -> Constants {
        let mut constants = Constants::proved(&self.proved, self.loss, self.m);
        constants.set(names::ROWS, self.population.size() as f64);
        constants.set(names::DIMENSION, self.population.dimension() as f64);
        constants.set(names::R, self.population.radius());
        constants.set(names::CONSTANT_RISK, self.loss.constant_risk(&self.population));
        constants.set(names::LOSS_DEGREE, self.loss.degree(self.population.is_binary()));
        if let Some(most) = self.family.most_members(&self.population, self.m) {
            constants.set_most_members(most);
        }
        constants.set(names::SWAPS, self.swaps_in_a_trial() as f64);
        if let Some((learner, _)) = self.family.sole_learner() {
            let own = learner.constants(&self.population, self.m);
            own.into_iter().for_each(|(name, value)| constants.set(name, value));
        }
        self.sampling.add_constants(&self.population, &mut constants);
        constants
    }

    pub(crate) fn swaps_in_a_trial(&self) -> usize {
        match self.draws {
            Draws::Random { swaps, .. } => swaps,
            Draws::Listed => self.m * self.population.size(),
        }
    }

    /// The proved β, or the trivial 1.
    pub fn beta(&self) -> f64 {
        self.proved.beta(self.loss).unwrap_or(1.0)
    }

    /// Whether an enumeration takes the samples that differ only in order together.
    pub fn lists_multisets(&self) -> bool {
        is_unordered(self.population.size(), self.m, self.family.ignores_order())
    }

    /// The rows of a trial's sample with their counts, if samples are measured by those.
    pub(crate) fn runs(&self, trial: usize) -> Option<&[Run]> {
        let is_by_counts =
            self.draws == Draws::Listed && is_counted(self.lists_multisets(), self.m);
        is_by_counts.then(|| self.enumeration().runs(trial / self.randomness.outcomes()))
    }

    /// The rows' weights, if some listed sample is too unlikely for a float to hold its probability.
    pub fn weights_behind_rare_samples(&self) -> Option<&[f64]> {
        let weights = self.population.weights();
        let lightest = weights.iter().copied().fold(1.0, f64::min);
        let has_rare = lightest.powf(self.m as f64) < f64::MIN_POSITIVE;
        let is_by_multiset = self.lists_multisets() && self.randomness.is_fixed();
        (self.draws == Draws::Listed && is_by_multiset && has_rare).then_some(weights)
    }

    pub(crate) fn enumeration(&self) -> &Enumeration {
        self.enumeration.get_or_init(|| {
            Enumeration::new(self.population.size(), self.m, self.lists_multisets())
        })
    }

    pub(crate) fn stream(&self, purpose: Purpose, trial: usize) -> Stream {
        let seed = if let Draws::Random { seed, .. } = self.draws { seed } else { 0 };
        stream(seed, purpose, self.m, trial as u64)
    }

    /// A sample that is independent of `other`.
    pub(crate) fn draw(&self, purpose: Purpose, trial: usize, other: &[Row], out: &mut Vec<Row>) {
        self.sampling.draw(&self.population, self.m, other, &mut self.stream(purpose, trial), out);
    }

    /// The weight of each row in the true risk of a fit that has seen these rows.
    pub(crate) fn risk_weights(&self, seen: &[Row]) -> Cow<'_, [f64]> {
        self.sampling.risk_weights(&self.population, seen)
    }

    pub(crate) fn sample(&self, trial: usize, out: &mut Vec<Row>) {
        match self.draws {
            Draws::Random { .. } => self.draw(Purpose::Sample, trial, &[], out),
            Draws::Listed => {
                out.clear();
                out.extend(self.enumeration().sample(trial / self.randomness.outcomes()));
            }
        }
    }

    /// The trial's sample followed by `n` further draws, and the stream that goes on from there.
    pub(crate) fn supersample(&self, trial: usize, sample: &[Row], n: usize) -> (Vec<Row>, Stream) {
        let mut stream = self.stream(Purpose::Transductive, trial);
        let further = (0..n).map(|_| self.population.draw(&mut stream));
        (sample.iter().copied().chain(further).collect(), stream)
    }

    pub(crate) fn swaps(&self, trial: usize, sample: &[Row], out: &mut WeightedSwaps) {
        match self.draws {
            Draws::Random { swaps, .. } => {
                out.draw(self, sample, swaps, &mut self.stream(Purpose::Swaps, trial))
            }
            Draws::Listed => out.enumerate(self, sample),
        }
    }
}
