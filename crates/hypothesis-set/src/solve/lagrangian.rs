//! Any loss on a linear body: ascent from below, and Lagrangian relaxation from above.
//!
//! For any slopes λ, Σ g_j(u_j) = Σ (g_j(u_j) − λ_j·u_j) + λ·u. The first sum is at most its
//! maximum over each point's interval, and the second at most the body's support. Secants of g_j
//! over a window about the current member serve both as λ and as the direction of ascent.

use stabilab_learner::FitError;
use stabilab_linalg::{add_scaled, combine_rows, dot, greater, lesser};

use super::oracle::{Oracle, centre};
use super::problem::{Goal, Problem};
use crate::{Basis, Bracket, Loss, Ranges, Shape};

#[derive(Debug, Default)]
pub(super) struct Lagrangian {
    slopes: Vec<f64>,
    mean_slopes: Vec<f64>,
    direction: Vec<f64>,
    vertex: Vec<f64>,
    at_vertex: Vec<f64>,
    member: Vec<f64>,
    at_member: Vec<f64>,
}

/// The objective straight·w + Σ c_j ℓ(h(x_j), y_j), where the sum is over the bent points.
pub(super) struct Relaxed<'a> {
    pub(super) bent: &'a Problem<'a>,
    pub(super) intervals: &'a Ranges,
    pub(super) loss: Loss,
    pub(super) straight: &'a [f64],
}

impl Lagrangian {
    /// Brackets the supremum of the objective, and writes the best w.
    pub(super) fn maximise(
        &mut self,
        objective: &Relaxed<'_>,
        goal: Goal,
        oracle: &mut Oracle,
        w: &mut Vec<f64>,
    ) -> Result<Bracket, FitError> {
        let Relaxed { bent, intervals, loss, .. } = *objective;
        let steps = if goal == Goal::Minimiser { 60 } else { 10 };
        self.slopes.clear();
        self.slopes.resize(bent.c.len(), 0.0);
        let mut lower = f64::NEG_INFINITY;
        let mut upper = self.relax(objective, oracle)?;

        for from_centre in [true, false] {
            self.start(objective, from_centre, oracle)?;
            let mut value = self.score(objective);
            self.mean_slopes.clear();
            self.mean_slopes.resize(bent.c.len(), 0.0);
            for step in 0..steps {
                // From the whole interval down to a small window, where the secant is a tangent.
                let window = (-(step as f64) * 8.0 / steps as f64).exp2();
                secants(bent, intervals, loss, &self.at_member, window, &mut self.slopes);
                upper = upper.min(self.relax(objective, oracle)?);
                value = self.move_towards_vertex(objective, value);
                let share = 2.0 / (step + 2) as f64;
                self.mean_slopes.iter_mut().for_each(|slope| *slope *= 1.0 - share);
                add_scaled(&mut self.mean_slopes, share, &self.slopes);
                if upper - value <= 1e-12 {
                    break;
                }
            }
            std::mem::swap(&mut self.slopes, &mut self.mean_slopes);
            upper = upper.min(self.relax(objective, oracle)?);
            // Scored afresh, since rounding can carry a moved prediction across a jump of the loss.
            value = self.score(objective);
            if value > lower + super::TIE {
                lower = value;
                w.clone_from(&self.member);
            }
            if upper - lower <= 1e-12 {
                break;
            }
        }
        Ok(Bracket::new(lower, upper))
    }

    /// Starts at the centre, or at the vertex that the secants over the whole intervals favour.
    fn start(
        &mut self,
        objective: &Relaxed<'_>,
        from_centre: bool,
        oracle: &mut Oracle,
    ) -> Result<(), FitError> {
        let Relaxed { bent, intervals, loss, .. } = *objective;
        if from_centre && !matches!(bent.shape, Shape::Slab(_)) {
            self.member = centre(&bent.shape, bent.basis.rows());
            return Ok(());
        }

        secants(bent, intervals, loss, &intervals.low, 1.0, &mut self.slopes);
        if from_centre {
            // A slab's centre may lie outside it, so take the opposite vertex.
            self.slopes.iter_mut().for_each(|slope| *slope = -*slope);
        }

        self.relax(objective, oracle)?;
        self.member.clone_from(&self.vertex);
        Ok(())
    }

    /// Computes the current member's predictions, and returns its value.
    fn score(&mut self, objective: &Relaxed<'_>) -> f64 {
        let Relaxed { bent, loss, straight, .. } = *objective;
        combine_rows(&self.member, bent.basis, &mut self.at_member);
        dot(straight, &self.member) + loss.weighted_sum(bent.c, &self.at_member, bent.labels)
    }

    /// Finds the vertex that the slopes favour, and returns the upper bound that they give.
    fn relax(&mut self, objective: &Relaxed<'_>, oracle: &mut Oracle) -> Result<f64, FitError> {
        let Relaxed { bent, intervals, loss, straight } = *objective;
        Basis::Dense(bent.basis).pull_back(&self.slopes, &mut self.direction);
        add_scaled(&mut self.direction, 1.0, straight);
        let support = oracle.maximise(&bent.shape, &self.direction, &mut self.vertex)?;
        Ok(support + separated_maximum(bent, intervals, loss, &self.slopes))
    }

    /// Takes the best of a few steps towards the vertex, if any gains. Returns the new value.
    fn move_towards_vertex(&mut self, objective: &Relaxed<'_>, value: f64) -> f64 {
        let Relaxed { bent, loss, straight, .. } = *objective;
        combine_rows(&self.vertex, bent.basis, &mut self.at_vertex);
        let straight_from = dot(straight, &self.member);
        let straight_to = dot(straight, &self.vertex);
        let mut best = (0.0, value);

        for length in [1.0, 0.5, 0.2, 0.07, 0.02, 0.004] {
            let between = |from: f64, to: f64| (1.0 - length) * from + length * to;
            let bent_part = loss.sum_over(
                [bent.c, &self.at_member, &self.at_vertex, bent.labels],
                #[inline(always)]
                |loss, [c, from, to, y]| c * loss.value(between(from, to), y),
            );
            let reached = between(straight_from, straight_to) + bent_part;
            if reached > best.1 + super::TIE {
                best = (length, reached);
            }
        }

        for (current, target) in
            [(&mut self.member, &self.vertex), (&mut self.at_member, &self.at_vertex)]
        {
            current.iter_mut().for_each(|entry| *entry *= 1.0 - best.0);
            add_scaled(current, best.0, target);
        }
        best.1
    }
}

/// The slope of each c_j·ℓ(·, y_j) across `window` times its interval's width, either side of u_j.
pub(super) fn secants(
    problem: &Problem<'_>,
    intervals: &Ranges,
    loss: Loss,
    about: &[f64],
    window: f64,
    slopes: &mut Vec<f64>,
) {
    let count = problem.c.len();
    slopes.resize(count, 0.0);
    let low = &intervals.low[..count];
    let high = &intervals.high[..count];
    let about = &about[..count];
    let c = problem.c;
    let labels = &problem.labels[..count];
    let slopes = &mut slopes[..count];

    loss.specialised(
        #[inline(always)]
        |loss| {
            for j in 0..count {
                let reach = window * (high[j] - low[j]);
                let left = greater(about[j] - reach, low[j]);
                let right = lesser(about[j] + reach, high[j]);
                let rise = c[j] * (loss.value(right, labels[j]) - loss.value(left, labels[j]));
                slopes[j] = if right - left > 1e-13 { rise / (right - left) } else { 0.0 };
            }
        },
    );
}

/// Σ_j of the maximum of c_j·ℓ(u, y_j) − slopes_j·u over the point's interval.
fn separated_maximum(problem: &Problem<'_>, intervals: &Ranges, loss: Loss, slopes: &[f64]) -> f64 {
    loss.sum_over(
        [&intervals.low, &intervals.high, problem.c, problem.labels, slopes],
        #[inline(always)]
        |loss, [low, high, c, y, slope]| {
            let tilted = |u: f64| {
                let u = lesser(greater(u, low), high);
                c * loss.value(u, y) - slope * u
            };
            let [first, second] = loss.peaks(c, y, slope);
            greater(greater(tilted(low), tilted(high)), greater(tilted(first), tilted(second)))
        },
    )
}
