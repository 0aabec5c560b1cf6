//! Projected stochastic gradient descent.

use std::f64::consts::LN_2;
use std::sync::Arc;

use stabilab_linalg::{Matrix, add_scaled, dot, norm};
use stabilab_sampler::{Population, Row};
use stabilab_settings::{About, Key, NOT_NEGATIVE, OwnQuantity, POSITIVE, Reader};

use crate::descent::{MOST_STEPS, Memory, OBJECTIVE, Path, Visits, numbers_kept};
use crate::kind::Built;
use crate::linear::fit_and_expect_labels;
use crate::own_quantities::{GRADIENT_SUM, LOSS_SUM, WEIGHT_SHIFT, weight_shift};
use crate::{Extent, FitError, Fits, Learner, LearnerKind, Order, Probe, Rule, SampleSize};
use crate::{Schedule, Scratch, Slope};

const STEP: Key = Key::real("step", "0.1", POSITIVE, "the step size, which may be a formula of t");
const EPOCHS: Key = Key::count("epochs", "1", [1, 100_000], "the number of passes");
const STEPS: Key =
    Key::count("steps", "", [1, MOST_STEPS], "the number of steps, in place of `epochs`");
const RADIUS: Key = Key::real("radius", "10", POSITIVE, "the largest norm of the weights");
const LAMBDA: Key = Key::real("lambda", "0", NOT_NEGATIVE, "the penalty");
const ORDER: Key = Key::choice("order", &["shuffle", "replace"], "how positions are visited");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "sgd",
    about: About {
        words: "Stochastic gradient descent on the logistic loss, or on a sigmoid that is not \
            convex, from w = 0 and in an order that the seed fixes. With `steps` it has no radius \
            unless one is given.",
        formula: "h(x) = tanh(w·x/2) at the last w; each step is projected on ‖w‖₂ ≤ radius",
        source: "Hardt, Recht and Singer 2016, for its stability",
        assumes: "On the logistic loss with step ≤ 8/(r² + 16·lambda), shuffled epochs have the \
            sensitivity s = r²·step·epochs.",
    },
    keys: &[STEP, EPOCHS, STEPS, RADIUS, LAMBDA, ORDER, OBJECTIVE],
    quantities: &[WEIGHT_SHIFT, GRADIENT_SUM, LOSS_SUM],
    build,
};

fn build(table: &Reader<'_>, size: SampleSize) -> Built {
    let length = match (table.has(STEPS.name), table.has(EPOCHS.name)) {
        (true, true) => {
            return Err(table.fault(
                STEPS.name,
                "`steps` and `epochs` both give the length",
                "remove one",
            ));
        }
        (true, false) => Length::Steps(table.count(STEPS)?),
        (false, _) => Length::Epochs(table.count(EPOCHS)?),
    };
    let steps = length.steps(size.points);
    let rule = Rule::read(table, STEP, steps, size)?;

    let is_projected = table.has(RADIUS.name) || !table.has(STEPS.name);
    let radius = if is_projected { table.real(RADIUS)? } else { f64::INFINITY };
    let lambda = table.real_unless_default(LAMBDA)?.unwrap_or(0.0);
    if lambda * rule.largest(steps) > 1.0 + 1e-12 {
        let cause = "a step times the penalty is above 1, so the penalty would blow the weights up";
        return Err(table.fault(LAMBDA.name, cause, "use a smaller `step` or `lambda`"));
    }

    let is_replaced = table.word(ORDER).is_some_and(|word| word != ORDER.default);
    let order = if is_replaced { Order::Replace } else { Order::Shuffle };
    let sgd = Sgd::new(rule, length, order, lambda, radius);

    // Plain epochs have ids without these keys.
    if !sgd.is_plain() {
        table.real(LAMBDA)?;
        table.choice(ORDER)?;
        table.choice(OBJECTIVE)?;
    }
    Ok(Arc::new(sgd))
}

/// How long a fit trains.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// So many steps for each point of its sample.
    Epochs(usize),
    /// So many steps in all.
    Steps(usize),
}

impl Length {
    fn steps(self, n: usize) -> usize {
        match self {
            Self::Epochs(epochs) => epochs * n,
            Self::Steps(steps) => steps,
        }
    }
}

/// From w = 0, takes a gradient step on f(y·w·x) + λ‖w‖² at each point that it visits, projects on
/// ‖w‖₂ ≤ `radius` after each, and predicts tanh(w·x/2) with the last w.
///
/// `docs/proofs/constants.md` proves its sensitivity, and `docs/proofs/atlas.md` the bounds that use its sums.
#[derive(Clone, Debug, PartialEq)]
pub struct Sgd {
    rule: Rule,
    length: Length,
    order: Order,
    lambda: f64,
    radius: f64,
    /// Whether a seed is the number of an outcome of its visits.
    is_listed: bool,
    /// What its paths are kept under.
    identity: Arc<str>,
}

/// One fit, as far as it has come.
#[derive(Default)]
struct State {
    weights: Vec<f64>,
    visits: Visits,
    /// The norm is measured only when the steps since it last was could have left the ball.
    norm_bound: f64,
    gradient_sum: f64,
    loss_sum: f64,
}

impl Sgd {
    /// `radius` may be infinite. No step times `lambda` is above 1.
    pub fn new(rule: Rule, length: Length, order: Order, lambda: f64, radius: f64) -> Self {
        let identity = format!("{} {order:?} {lambda:?} {radius:?}", rule.identity()).into();
        Self { rule, length, order, lambda, radius, is_listed: false, identity }
    }

    /// Shuffled epochs of one step size, on the logistic loss with no penalty.
    pub fn plain(step: f64, epochs: usize, radius: f64) -> Self {
        let rule = Rule { schedule: Schedule::Constant(step), slope: Slope::Logistic };
        Self::new(rule, Length::Epochs(epochs), Order::Shuffle, 0.0, radius)
    }

    fn is_plain(&self) -> bool {
        matches!((&self.rule.schedule, self.length), (Schedule::Constant(_), Length::Epochs(_)))
            && (self.rule.slope, self.order, self.lambda) == (Slope::Logistic, Order::Shuffle, 0.0)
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
                let path =
                    self.path(fits.population, fits.batch.sample(index, rows), fits.seed(index));
                Memory::follow(&path, scratch, |state, taken, _| {
                    self.descend(&path, state, taken, self.keeps_sums())?;
                    weights.row_mut(index).copy_from_slice(&state.weights);
                    Ok(())
                })
            })
        })
    }

    /// Whether every fit adds up its sums on the way, as the claims about it will want them.
    fn keeps_sums(&self) -> bool {
        self.order == Order::Replace
    }

    fn path<'a>(&'a self, population: &'a Population, sample: &'a [Row], seed: u64) -> Path<'a> {
        let learner = Some(&self.identity).filter(|_| !self.is_plain());
        Path { learner, population, sample, seed, steps: self.length.steps(sample.len()) }
    }

    /// Takes the path's steps after the first `taken`.
    fn descend(
        &self,
        path: &Path<'_>,
        state: &mut State,
        taken: usize,
        with_sums: bool,
    ) -> Result<(), FitError> {
        let population = path.population;
        let r = population.radius();
        if taken == 0 {
            state.begin(path, self.is_listed);
        }

        for taken in taken..path.steps {
            let row = state.visits.next(self.order, taken);
            let x = population.x(row);
            let y = population.y(row);
            let size = self.rule.size(taken);
            let margin = y * dot(&state.weights, x);
            let push = size * y * self.rule.slope.pull(margin);

            let kept = 1.0 - 2.0 * self.lambda * size;
            if self.lambda > 0.0 {
                state.weights.iter_mut().for_each(|weight| *weight *= kept);
            }
            add_scaled(&mut state.weights, push, x);
            state.norm_bound += push.abs() * r;
            if state.norm_bound > self.radius {
                state.norm_bound = self.project(&mut state.weights)?;
            }

            if with_sums {
                let share = 2.0 / path.sample.len() as f64;
                let by_loss = size * r * (self.rule.slope.value(margin) / 2.0).sqrt();
                state.gradient_sum = kept.abs() * state.gradient_sum + share * push.abs() * norm(x);
                state.loss_sum = kept.abs() * state.loss_sum + share * by_loss;
            }
        }
        Ok(())
    }

    /// Projects on the ball, and returns the norm that is left.
    fn project(&self, weights: &mut [f64]) -> Result<f64, FitError> {
        let length = norm(weights);
        if !length.is_finite() {
            return Err(FitError::NoConvergence);
        }
        if length > self.radius {
            let shrink = self.radius / length;
            weights.iter_mut().for_each(|weight| *weight *= shrink);
        }
        Ok(length.min(self.radius))
    }

    /// Σ η_t, with each term shrunk by the penalty's share of the steps after it.
    fn discounted_steps(&self, steps: usize) -> f64 {
        let add = |sum: f64, size: f64| (1.0 - 2.0 * self.lambda * size).abs() * sum + size;
        self.rule.sizes(steps).fold(0.0, add)
    }

    /// The bound of `hrs-nonconvex` under the absolute loss. The runs on two neighbours agree for k
    /// steps except with probability k/n, and each later step can stretch what parts them.
    fn divergence_bound(&self, n: usize, r: f64) -> f64 {
        let steps = self.length.steps(n);
        let slope = self.rule.slope;
        let mut stretch = 1.0;
        let mut least = steps as f64;

        for (size, k) in self.rule.sizes(steps).rev().zip((0..steps).rev()) {
            stretch *= 1.0 + size * slope.curvature() * r * r;
            least = least
                .min(k as f64 + slope.steepest() / (2.0 * slope.curvature()) * (stretch - 1.0));
        }
        least / n as f64
    }
}

impl State {
    fn begin(&mut self, path: &Path<'_>, is_listed: bool) {
        self.weights.clear();
        self.weights.resize(path.population.dimension(), 0.0);
        self.visits.begin(path.sample, path.seed, is_listed);
        self.norm_bound = 0.0;
        self.gradient_sum = 0.0;
        self.loss_sum = 0.0;
    }
}

impl Learner for Sgd {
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

        let mut path = self.path(probe.population, probe.sample, probe.seed);
        path.learner = path.learner.filter(|_| self.keeps_sums());
        Memory::follow(&path, scratch, |state: &mut State, taken, _| {
            self.descend(&path, state, taken, true)?;
            Ok(if *quantity == GRADIENT_SUM { state.gradient_sum } else { state.loss_sum })
        })
    }

    fn constants(&self, population: &Population, n: usize) -> Vec<(&'static str, f64)> {
        if self.is_plain() {
            return Vec::new();
        }

        let r = population.radius();
        let steps = self.length.steps(n);
        let step_sum = self.discounted_steps(steps);
        let largest_norm = (r * self.rule.sum(steps)).min(self.radius);
        let largest_loss = (LN_2 + r * largest_norm).max(2.0);
        let gradient_sum = 2.0 * r * step_sum / n as f64;

        vec![
            ("step_sum", step_sum),
            ("step_max", self.rule.largest(steps)),
            ("divergence_bound", self.divergence_bound(n, r)),
            ("weight_shift_proved", 2.0 * largest_norm),
            ("gradient_sum_proved", gradient_sum),
            ("loss_sum_proved", gradient_sum * (largest_loss / 2.0).sqrt()),
        ]
    }

    fn listed(&self, n: usize) -> Option<(f64, Arc<dyn Learner>)> {
        let identity = format!("{} listed", self.identity).into();
        let listed = Self { is_listed: true, identity, ..self.clone() };
        Some((self.order.outcomes(n, self.length.steps(n)), Arc::new(listed)))
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        // A path has its sample, and that again in the order of the epoch.
        let kept = if self.is_plain() { 0.0 } else { numbers_kept(extent, 2.0) };
        extent.samples() * extent.width() + extent.points + kept
    }

    fn path_length(&self, n: usize) -> Option<usize> {
        (!self.is_plain()).then(|| self.length.steps(n))
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        let steps = self.length.steps(n);
        // A step at the replaced point parts the predictions by r² times its size, at most. With
        // replacement, some seed takes every step there.
        let shift = match self.order {
            Order::Shuffle => r * r * self.rule.largest(steps) * steps.div_ceil(n) as f64,
            Order::Replace => r * r * self.rule.sum(steps),
        };
        self.rule.never_expands(steps, self.lambda, r).then_some(shift.min(2.0))
    }
}
