//! Any loss on a linear body: ascent from below, and Lagrangian relaxation from above.
//!
//! For any slopes λ, Σ g_j(u_j) = Σ (g_j(u_j) − λ_j·u_j) + λ·u. The first sum is at most its
//! maximum over each point's interval, and the second at most the body's support. Secants of g_j
//! over a window about the current member serve both as λ and as the direction of ascent.

use stabilab_learner::FitError;
use stabilab_linalg::{add_scaled, combine_rows, greater, lesser};

use super::linear::{Goal, Problem, pull_back};
use super::oracle::{Oracle, centre};
use crate::{Bracket, Loss, Ranges, Shape};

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

impl Lagrangian {
    /// Brackets the supremum of Σ c_j ℓ(h(x_j), y_j), and writes the best w.
    pub(super) fn maximise(
        &mut self,
        problem: &Problem<'_>,
        intervals: &Ranges,
        loss: Loss,
        goal: Goal,
        oracle: &mut Oracle,
        w: &mut Vec<f64>,
    ) -> Result<Bracket, FitError> {
        let count = problem.c.len();
        let steps = if goal == Goal::Minimiser { 60 } else { 10 };
        self.slopes.clear();
        self.slopes.resize(count, 0.0);
        let mut upper = separated_maximum(problem, intervals, loss, &self.slopes);
        let mut lower = f64::NEG_INFINITY;
        for from_centre in [true, false] {
            self.start(problem, intervals, loss, from_centre, oracle)?;
            let mut value = loss.weighted_sum(problem.c, &self.at_member, problem.labels);
            self.mean_slopes.clear();
            self.mean_slopes.resize(count, 0.0);
            for step in 0..steps {
                // From the whole interval down to a small window, where the secant is a tangent.
                let window = (-(step as f64) * 8.0 / steps as f64).exp2();
                secants(problem, intervals, loss, &self.at_member, window, &mut self.slopes);
                let support = self.best_vertex(problem, oracle)?;
                upper =
                    upper.min(support + separated_maximum(problem, intervals, loss, &self.slopes));
                value = self.move_towards_vertex(problem, loss, value);
                let share = 2.0 / (step + 2) as f64;
                self.mean_slopes.iter_mut().for_each(|slope| *slope *= 1.0 - share);
                add_scaled(&mut self.mean_slopes, share, &self.slopes);
                if upper - value <= 1e-12 {
                    break;
                }
            }
            std::mem::swap(&mut self.slopes, &mut self.mean_slopes);
            let support = self.best_vertex(problem, oracle)?;
            upper = upper.min(support + separated_maximum(problem, intervals, loss, &self.slopes));
            // Scored afresh, since rounding can carry a moved prediction across a jump of the loss.
            combine_rows(&self.member, problem.basis, &mut self.at_member);
            value = loss.weighted_sum(problem.c, &self.at_member, problem.labels);
            if value > lower + super::TIE {
                lower = value;
                w.clone_from(&self.member);
            }
        }
        Ok(Bracket::new(lower, upper))
    }

    /// Starts at the centre, or at the vertex that the secants over the whole intervals favour.
    fn start(
        &mut self,
        problem: &Problem<'_>,
        intervals: &Ranges,
        loss: Loss,
        from_centre: bool,
        oracle: &mut Oracle,
    ) -> Result<(), FitError> {
        if from_centre && !matches!(problem.shape, Shape::Slab(_)) {
            self.member = centre(&problem.shape, problem.basis.rows());
        } else {
            secants(problem, intervals, loss, &intervals.low, 1.0, &mut self.slopes);
            if from_centre {
                // A slab's centre may lie outside it, so take the opposite vertex.
                self.slopes.iter_mut().for_each(|slope| *slope = -*slope);
            }
            self.best_vertex(problem, oracle)?;
            self.member.clone_from(&self.vertex);
        }
        combine_rows(&self.member, problem.basis, &mut self.at_member);
        Ok(())
    }

    /// Finds the vertex that the slopes favour, and returns the support.
    fn best_vertex(&mut self, problem: &Problem<'_>, oracle: &mut Oracle) -> Result<f64, FitError> {
        pull_back(problem.basis, &self.slopes, &mut self.direction);
        oracle.maximise(&problem.shape, &self.direction, &mut self.vertex)
    }

    /// Takes the best of a few steps towards the vertex, if any gains. Returns the new value.
    fn move_towards_vertex(&mut self, problem: &Problem<'_>, loss: Loss, value: f64) -> f64 {
        combine_rows(&self.vertex, problem.basis, &mut self.at_vertex);
        let count = problem.c.len();
        let (from, to) = (&self.at_member[..count], &self.at_vertex[..count]);
        let (c, labels) = (problem.c, &problem.labels[..count]);
        let mut best = (0.0, value);
        for length in [1.0, 0.5, 0.2, 0.07, 0.02, 0.004] {
            let reached = loss.sum_over(
                count,
                #[inline(always)]
                |loss, j| c[j] * loss.value((1.0 - length) * from[j] + length * to[j], labels[j]),
            );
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
    let (low, high, about) = (&intervals.low[..count], &intervals.high[..count], &about[..count]);
    let (c, labels, slopes) = (problem.c, &problem.labels[..count], &mut slopes[..count]);
    loss.specialised(
        #[inline(always)]
        |loss| {
            for j in 0..count {
                let reach = window * (high[j] - low[j]);
                let (left, right) =
                    (greater(about[j] - reach, low[j]), lesser(about[j] + reach, high[j]));
                let rise = c[j] * (loss.value(right, labels[j]) - loss.value(left, labels[j]));
                slopes[j] = if right - left > 1e-13 { rise / (right - left) } else { 0.0 };
            }
        },
    );
}

/// Σ_j of the maximum of c_j·ℓ(u, y_j) − slopes_j·u over the point's interval.
fn separated_maximum(problem: &Problem<'_>, intervals: &Ranges, loss: Loss, slopes: &[f64]) -> f64 {
    let count = problem.c.len();
    let (low, high) = (&intervals.low[..count], &intervals.high[..count]);
    let (c, labels, slopes) = (problem.c, &problem.labels[..count], &slopes[..count]);
    loss.sum_over(
        count,
        #[inline(always)]
        |loss, j| {
            let tilted = |u: f64| {
                let u = lesser(greater(u, low[j]), high[j]);
                c[j] * loss.value(u, labels[j]) - slopes[j] * u
            };
            let [first, second] = loss.peaks(c[j], labels[j], slopes[j]);
            greater(
                greater(tilted(low[j]), tilted(high[j])),
                greater(tilted(first), tilted(second)),
            )
        },
    )
}
