//! A bound on the gap of a penalised linear fit, from a ball around the population's own fit.
//! `docs/proofs/guarantees.md` has the proof, in the same letters.

use stabilab_learner::Objective;
use stabilab_linalg::{Eigen, Matrix, combine_rows, dot, lower_gram, norm, product, sigmoid};
use stabilab_sampler::Population;

use crate::{Family, Loss};

/// The most rows × dimensions² of a population, with at least 16 dimensions counted.
const MOST_WORK: f64 = 1e8;
const MOST_DIMENSIONS: usize = 256;
/// The shares f of δ that are tried for the gap at the centre.
const SHARES: [f64; 4] = [0.3, 0.5, 0.7, 0.9];
const NEWTON_STEPS: usize = 30;

/// With probability 1 − δ over samples of size `m`, Ψ is at most this. `None` where it is not proved,
/// or would cost too much.
pub fn localised_gap(
    family: &dyn Family,
    population: &Population,
    loss: Loss,
    m: usize,
    delta: f64,
) -> Option<f64> {
    let (objectives, distance) = affordable_objectives(family, population)?;
    let mu = loss.mu()?;
    // The gap of a blend is the blend of the gaps only under a linear loss.
    if objectives.len() > 1 && loss.degree(population.is_binary()) != Some(1.0) {
        return None;
    }
    let each = delta / objectives.len() as f64;
    let bound = |objective| of_one_fit(objective, population, loss, m as f64, each);
    let largest =
        objectives.into_iter().try_fold(0.0, |most: f64, of| Some(most.max(bound(of)?)))?;
    Some(largest + 2.0 * mu * distance)
}

/// About how many numbers [`localised_gap`] holds while it works.
pub fn localised_numbers(family: &dyn Family, population: &Population) -> f64 {
    let entries = population.size() * population.dimension().next_multiple_of(16);
    affordable_objectives(family, population).map_or(0.0, |_| 4.0 * entries as f64)
}

/// Those of the family's fits, and how far a member can be from their blend.
fn affordable_objectives(
    family: &dyn Family,
    population: &Population,
) -> Option<(Vec<Objective>, f64)> {
    let (learners, distance) = family.near_fits()?;
    let d = population.dimension();
    let objectives = learners.iter().map(|learner| learner.objective()).collect::<Option<_>>()?;
    let work = population.size() as f64 * (d.max(16) as f64).powi(2);
    (d <= MOST_DIMENSIONS && work <= MOST_WORK).then_some((objectives, distance))
}

fn of_one_fit(
    objective: Objective,
    population: &Population,
    loss: Loss,
    m: f64,
    delta: f64,
) -> Option<f64> {
    let weights = population.weights();
    let labels = population.labels();
    let d = population.dimension();
    let x = Matrix::from_fn(labels.len(), d, |row, j| population.features()[(row, j)]);
    let (w, g) = population_fit(objective, &x, population)?;
    let (lambda, slope, predict): (_, _, fn(f64) -> f64) = match objective {
        Objective::Ridge { lambda } => (lambda, 1.0, |score| score.clamp(-1.0, 1.0)),
        Objective::Logistic { lambda } => (lambda, 0.5, |score| (score / 2.0).tanh()),
    };
    let lipschitz = slope * loss.mu()?;
    let losses: Vec<f64> = (0..labels.len())
        .map(|row| loss.value(predict(dot(&w, x.row(row))), labels[row]))
        .collect();

    let around = |x: &Spread, g: &Spread, curvature: f64, t: f64| {
        let bousquet = |mean: f64, variance: f64, range: f64| {
            mean + (2.0 * t * (variance + 2.0 * range * mean) / m).sqrt() + range * t / (3.0 * m)
        };
        // E G would be 0 at the exact minimiser. What is left of it is allowed for.
        let gradient = g.centre + bousquet((g.trace / m).sqrt(), g.top, g.longest + g.centre);
        let reach = lipschitz * gradient / curvature;
        bousquet(
            2.0 * reach * (x.trace / m).sqrt(),
            reach * reach * x.top,
            reach * (x.longest + x.mean_length),
        )
    };

    let plain = (Spread::of(&x, weights)?, Spread::of(&g, weights)?);
    let whitened = match objective {
        Objective::Ridge { .. } => Whitened::of(&x, &g, weights, lambda),
        Objective::Logistic { .. } => None,
    };

    let with_share = |f: f64| {
        let t = |events: f64| (events / ((1.0 - f) * delta)).ln();
        let sharper = whitened.as_ref().map_or(f64::INFINITY, |white| {
            let kappa = white.least_curvature((t(3.0) + (d as f64).ln()) / m);
            around(&white.x, &white.g, kappa, t(3.0)).min(around(
                &white.x,
                &white.g,
                white.floor,
                t(2.0),
            ))
        });
        chernoff(&losses, weights, -(f * delta).ln() / m)
            + around(&plain.0, &plain.1, lambda, t(2.0)).min(sharper)
    };

    SHARES.map(with_share).into_iter().filter(|bound| bound.is_finite()).reduce(f64::min)
}

/// w* by Newton's method, and G there at each row. The bound is valid around any w.
fn population_fit(
    objective: Objective,
    x: &Matrix,
    population: &Population,
) -> Option<(Vec<f64>, Matrix)> {
    let weights = population.weights();
    let labels = population.labels();
    let (Objective::Ridge { lambda } | Objective::Logistic { lambda }) = objective;

    // Half the first and second derivatives of the loss in the score.
    let derivatives = |score: f64, y: f64| match objective {
        Objective::Ridge { .. } => (score - y, 1.0),
        Objective::Logistic { .. } => {
            let wrong = sigmoid(-y * score);
            (-y * wrong / 2.0, y * y * wrong * (1.0 - wrong) / 2.0)
        }
    };

    let mut w = vec![0.0; x.columns()];
    let mut mean = Vec::new();
    let mut step = Vec::new();

    for steps_left in (0..NEWTON_STEPS).rev() {
        let at: Vec<_> =
            (0..x.rows()).map(|row| derivatives(dot(&w, x.row(row)), labels[row])).collect();
        let g = Matrix::from_fn(x.rows(), x.columns(), |row, j| {
            at[row].0 * x[(row, j)] + lambda * w[j]
        });
        combine_rows(weights, &g, &mut mean);
        if steps_left == 0 || norm(&mean) <= 1e-12 * population.radius() {
            return Some((w, g));
        }
        let hessian = second_moment(x, |row| weights[row] * at[row].1)?;
        combine_rows(
            &mean,
            &hessian.with_values(|value| 1.0 / (value.max(0.0) + lambda)),
            &mut step,
        );
        w.iter_mut().zip(&step).for_each(|(w, step)| *w -= step);
    }
    None
}

/// Σ weight(row)·v vᵀ over the rows v.
fn second_moment(rows: &Matrix, weight: impl Fn(usize) -> f64) -> Option<Eigen> {
    let d = rows.columns();
    let mut lower = Matrix::default();
    let roots: Vec<f64> = (0..rows.rows()).map(|row| weight(row).sqrt()).collect();
    lower_gram(&Matrix::from_fn(rows.rows(), d, |row, j| roots[row] * rows[(row, j)]), &mut lower);
    Eigen::of_symmetric(&Matrix::from_fn(d, d, |i, j| lower[(i.max(j), i.min(j))]))
}

/// What the bound needs of a random vector v.
struct Spread {
    /// The trace and the largest eigenvalue of E v vᵀ.
    trace: f64,
    top: f64,
    /// max ‖v‖, E ‖v‖ and ‖E v‖.
    longest: f64,
    mean_length: f64,
    centre: f64,
}

impl Spread {
    fn of(rows: &Matrix, weights: &[f64]) -> Option<Self> {
        let moment = second_moment(rows, |row| weights[row])?;
        let mut mean = Vec::new();
        let lengths: Vec<f64> = (0..rows.rows()).map(|row| norm(rows.row(row))).collect();
        combine_rows(weights, rows, &mut mean);

        Some(Self {
            trace: lengths
                .iter()
                .zip(weights)
                .map(|(length, weight)| weight * length * length)
                .sum(),
            top: moment.values[0].max(0.0) + moment.residual,
            longest: lengths.iter().copied().fold(0.0, f64::max),
            mean_length: dot(&lengths, weights),
            centre: norm(&mean),
        })
    }
}

/// x and G after multiplication by H^(−½), where H = Σ + λI.
struct Whitened {
    x: Spread,
    g: Spread,
    /// The least curvature that any sample has.
    floor: f64,
    /// R, the most that one point can have.
    ceiling: f64,
}

impl Whitened {
    /// `None` if H is too near singular for its root to be trusted.
    fn of(x: &Matrix, g: &Matrix, weights: &[f64], lambda: f64) -> Option<Self> {
        let sigma = second_moment(x, |row| weights[row])?;
        let [most, least] = [sigma.values[0], *sigma.values.last()?].map(|of| of.max(0.0) + lambda);
        let root = (least > (1e-8 * most).max(1e6 * sigma.residual))
            .then(|| sigma.with_values(|of| (of.max(0.0) + lambda).powf(-0.5)))?;
        let whitened = |rows: &Matrix| {
            let mut out = Matrix::default();
            product(rows, &root, &mut out);
            Spread::of(&out, weights)
        };
        let x = whitened(x)?;
        let g = whitened(g)?;
        Some(Self { ceiling: x.longest.powi(2) + lambda / least, floor: lambda / most, x, g })
    }

    /// κ: the largest at which (1 − κ + κ·ln κ)/R is still `budget`, or else the floor.
    fn least_curvature(&self, budget: f64) -> f64 {
        let mut low = self.floor;
        let mut high = 1.0;
        for _ in 0..40 {
            let kappa = (low + high) / 2.0;
            let is_rare = (1.0 - kappa + kappa * kappa.ln()) / self.ceiling >= budget;
            *(if is_rare { &mut low } else { &mut high }) = kappa;
        }
        low
    }
}

/// ε₁: the least over θ of (ln E exp(θ·(E ℓ − ℓ)) + budget)/θ. Every θ gives a bound.
fn chernoff(losses: &[f64], weights: &[f64], budget: f64) -> f64 {
    let risk = dot(losses, weights);
    let least = losses.iter().copied().fold(1.0, f64::min);
    let at = |log_theta: f64| {
        let theta = log_theta.exp();
        let terms = losses
            .iter()
            .zip(weights)
            .map(|(loss, weight)| weight * (theta * (least - loss)).exp());
        risk - least + (terms.sum::<f64>().ln() + budget) / theta
    };

    // A golden-section search, as the function falls and then rises.
    let mut far = -8.0;
    let mut other = 14.0;
    let mut best = far + 0.618 * (other - far);
    let mut value = at(best);

    for _ in 0..14 {
        let next = far + 0.618 * (best - far);
        match at(next) {
            lower if lower < value => (other, best, value) = (best, next, lower),
            _ => (far, other) = (other, next),
        }
    }
    value.max(0.0)
}
