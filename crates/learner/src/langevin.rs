//! Langevin dynamics: gradient descent on the whole sample, with Gaussian noise.

use std::sync::Arc;

use rand::SeedableRng;
use stabilab_linalg::{Matrix, combine_rows, dot, products_with, vectorised};
use stabilab_sampler::{Points, Population, Row, Stream, normal};
use stabilab_settings::{About, Key, OwnQuantity, POSITIVE};

use crate::descent::{MOST_STEPS, Memory, OBJECTIVE, Path, numbers_kept};
use crate::linear::fit_and_expect_labels;
use crate::own_quantities::{GRADIENT_SPREAD, WEIGHT_SHIFT, weight_shift};
use crate::{Extent, FitError, Fits, Learner, LearnerKind, Probe, Rule, Scratch};

const STEPS: Key = Key::count("steps", "100", [1, MOST_STEPS], "the number of steps");
const STEP: Key = Key::real("step", "1", POSITIVE, "the step size, which may be a formula of t");
const GAMMA: Key = Key::real("gamma", "100", POSITIVE, "the inverse temperature");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "langevin",
    about: About {
        words: "Gradient descent on the sample's mean logistic loss, or on a sigmoid that is not \
            convex, from w = 0. Each step adds noise, which the seed fixes.",
        formula: "h(x) = tanh(w·x/2) at the last w; a step adds N(0, 2·step/gamma) to each weight",
        source: "Pensia, Jog and Loh 2018, for its information",
        assumes: "On the logistic loss with step ≤ 8/r², its sensitivity is s = r²·Σ step/m.",
    },
    keys: &[STEPS, STEP, GAMMA, OBJECTIVE],
    quantities: &[WEIGHT_SHIFT, GRADIENT_SPREAD],
    build: |table, size| {
        let steps = table.count(STEPS)?;
        table.choice(OBJECTIVE)?;
        Ok(Arc::new(Langevin::new(
            Rule::read(table, STEP, steps, size)?,
            steps,
            table.real(GAMMA)?,
        )))
    },
};

/// That learner. `docs/proofs/constants.md` proves its sensitivity, and `docs/proofs/atlas.md` its bounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Langevin {
    rule: Rule,
    steps: usize,
    gamma: f64,
    /// What its paths are kept under: without their spread, and with it.
    identities: [Arc<str>; 2],
}

/// One fit, as far as it has come.
#[derive(Default)]
struct State {
    weights: Vec<f64>,
    /// Σ η_t·V_t, if it is wanted.
    spread: Option<f64>,
    noise: Option<Stream>,
}

#[derive(Default)]
struct Buffers {
    /// The sample's distinct rows, with the share and the squared norm of each.
    own: Points,
    point_at: Vec<usize>,
    shares: Vec<f64>,
    squared_norms: Vec<f64>,
    on_sample: Descent,
    on_population: Descent,
}

/// The mean of −∇f over some weighted points.
#[derive(Default)]
struct Descent {
    direction: Vec<f64>,
    /// The factor on each point's x in it.
    factors: Vec<f64>,
}

impl Descent {
    fn find(&mut self, rule: &Rule, weights: &[f64], at: &Points, shares: &[f64]) {
        let slope = rule.slope;
        combine_rows(weights, at.features(), &mut self.factors);
        vectorised(
            #[inline(always)]
            || {
                for ((score, y), share) in self.factors.iter_mut().zip(at.labels()).zip(shares) {
                    *score = share * y * slope.pull(y * *score);
                }
            },
        );

        self.direction.resize(weights.len(), 0.0);
        products_with(&self.factors, |feature| at.features().row(feature), &mut self.direction);
    }
}

impl Buffers {
    fn gather(&mut self, population: &Population, sample: &[Row]) {
        population.gather(sample, &mut self.own, &mut self.point_at);
        self.shares.clear();
        self.shares.resize(self.own.count(), 0.0);
        self.point_at.iter().for_each(|&point| self.shares[point] += 1.0 / sample.len() as f64);

        let features = self.own.rows().iter().map(|&row| population.x(row));
        self.squared_norms.clear();
        self.squared_norms.extend(features.map(|x| dot(x, x)));
    }

    /// V, the sample's mean of ‖∇f − g‖², where g is the population's gradient.
    fn spread(&self) -> f64 {
        let points = self.on_sample.factors.iter().zip(&self.shares).zip(&self.squared_norms);
        let squares: f64 =
            points.map(|((factor, share), norm)| factor * factor / share * norm).sum();
        let whole = &self.on_population.direction;
        (squares - 2.0 * dot(&self.on_sample.direction, whole) + dot(whole, whole)).max(0.0)
    }
}

impl Langevin {
    /// The rule has a size for each of the `steps`, and `gamma` is above 0.
    pub fn new(rule: Rule, steps: usize, gamma: f64) -> Self {
        let identities =
            [false, true].map(|spread| format!("{} {gamma:?} {spread}", rule.identity()).into());
        Self { rule, steps, gamma, identities }
    }

    /// The last weights and Σ η_t·V_t of a fit whose standard normal draws come from `noise`.
    pub fn with_noise(
        &self,
        population: &Population,
        sample: &[Row],
        noise: impl FnMut() -> f64,
    ) -> (Vec<f64>, f64) {
        let mut weights = vec![0.0; population.dimension()];
        let mut spread = Some(0.0);
        let path = Path { learner: None, population, sample, seed: 0, steps: self.steps };
        self.descend(&path, 0, (&mut weights, &mut spread), noise, &mut Buffers::default());
        (weights, spread.unwrap_or_default())
    }

    /// Takes the path's steps after the first `taken`.
    fn descend(
        &self,
        path: &Path<'_>,
        taken: usize,
        (weights, spread): (&mut [f64], &mut Option<f64>),
        mut noise: impl FnMut() -> f64,
        buffers: &mut Buffers,
    ) {
        let population = path.population;
        buffers.gather(population, path.sample);

        for taken in taken..path.steps {
            let size = self.rule.size(taken);
            buffers.on_sample.find(&self.rule, weights, &buffers.own, &buffers.shares);
            if let Some(spread) = spread {
                let everywhere = population.points();
                let chances = population.weights();
                buffers.on_population.find(&self.rule, weights, everywhere, chances);
                *spread += size * buffers.spread();
            }

            let deviation = (2.0 * size / self.gamma).sqrt();
            for (weight, direction) in weights.iter_mut().zip(&buffers.on_sample.direction) {
                *weight += size * direction + deviation * noise();
            }
        }
    }

    /// Shows `read` the end of one sample's path.
    fn follow<R>(
        &self,
        (population, sample, seed): (&Population, &[Row], u64),
        with_spread: bool,
        scratch: &mut Scratch,
        read: impl FnOnce(&State) -> R,
    ) -> Result<R, FitError> {
        let learner = Some(&self.identities[usize::from(with_spread)]);
        let path = Path { learner, population, sample, seed, steps: self.steps };

        Memory::follow(&path, scratch, |state: &mut State, taken, scratch| {
            if taken == 0 {
                state.weights.clear();
                state.weights.resize(population.dimension(), 0.0);
                state.spread = with_spread.then_some(0.0);
                state.noise = None;
            }

            let stream = state.noise.get_or_insert_with(|| Stream::seed_from_u64(seed));
            let moving = (&mut state.weights[..], &mut state.spread);
            scratch
                .with(|buffers, _| self.descend(&path, taken, moving, || normal(stream), buffers));
            Ok(read(state))
        })
    }

    /// Writes the last weights of each sample's fit.
    fn fit(
        &self,
        fits: &Fits<'_>,
        weights: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        scratch.with(|rows: &mut Vec<Row>, scratch| {
            (0..fits.batch.count()).try_for_each(|index| {
                let fit = (fits.population, fits.batch.sample(index, rows), fits.seed(index));
                let out = weights.row_mut(index);
                self.follow(fit, false, scratch, |state| out.copy_from_slice(&state.weights))
            })
        })
    }
}

impl Learner for Langevin {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        fit_and_expect_labels(fits, predictions, scratch, |weights, scratch| {
            self.fit(fits, weights, scratch)
        })
    }

    fn measure(
        &self,
        quantity: &OwnQuantity,
        probe: &Probe<'_>,
        scratch: &mut Scratch,
    ) -> Result<f64, FitError> {
        if *quantity == WEIGHT_SHIFT {
            return weight_shift(|fits, out, scratch| self.fit(fits, out, scratch), probe, scratch);
        }
        let fit = (probe.population, probe.sample, probe.seed);
        self.follow(fit, true, scratch, |state| state.spread.unwrap_or_default())
    }

    fn constants(&self, population: &Population, _: usize) -> Vec<(&'static str, f64)> {
        let r = population.radius();
        let d = population.dimension() as f64;
        let step_sum = self.rule.sum(self.steps);

        // A step is a Gaussian channel, whose signal has a norm of at most its size times r.
        let capacity = |size: f64| d / 2.0 * (self.gamma * size * r * r / (2.0 * d)).ln_1p();
        vec![
            ("step_sum", step_sum),
            ("path_capacity", self.rule.sizes(self.steps).map(capacity).sum()),
            ("weight_shift_proved", 2.0 * r * step_sum),
            ("gradient_spread_proved", 4.0 * r * r * step_sum),
        ]
    }

    fn path_length(&self, _: usize) -> Option<usize> {
        Some(self.steps)
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        let shift = r * r * self.rule.sum(self.steps) / n as f64;
        self.rule.never_expands(self.steps, 0.0, r).then_some(shift.min(2.0))
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        let gathered = (extent.dimension + 8.0) * extent.distinct().max(48.0);
        let fits = extent.samples() * extent.width() + 1.5 * extent.points;
        fits + gathered + 2.0 * extent.rows + numbers_kept(extent, 1.0)
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
