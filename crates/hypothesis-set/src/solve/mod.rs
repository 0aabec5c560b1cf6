//! Questions about a body: its loss ranges, its suprema and its empirical minimiser.

mod band;
mod concave;
mod expansion;
mod factored;
mod form;
mod hausdorff;
mod lagrangian;
mod linear;
mod oracle;
mod problem;
mod quadratic;
mod ranked;
pub(crate) mod reranked;
pub(crate) mod simplex;
mod stumps;
mod trust_region;

use std::sync::Arc;

use itertools::Itertools;
use stabilab_learner::{Extent, FitError};
use stabilab_linalg::{Matrix, dot, greater, lesser};
use stabilab_sampler::Points;

pub use self::hausdorff::LossPolytope;
use self::linear::LinearSolver;
use self::problem::{Goal, TIE};
use self::stumps::StumpSolver;
use crate::body::widened;
use crate::{Body, Bracket, Loss, Ranges};

/// One thread's buffers for solving. No answer depends on an earlier question.
#[derive(Debug, Default)]
pub struct Solver {
    linear: LinearSolver,
    stumps: StumpSolver,
    candidates: Vec<f64>,
    negated: Vec<f64>,
}

impl Solver {
    /// About how many numbers it holds for linear bodies with so large a basis, unless the loss is
    /// a straight line on them. `is_within_unit` says that their predictions stay in [-1, 1].
    pub fn numbers_held(basis: f64, extent: Extent, loss: Loss, is_within_unit: bool) -> f64 {
        let Extent { rows, points, .. } = extent;
        // Points of weight zero are left out of a copy. From m = N on, a gap can have some too.
        let weighted = basis * if points < rows { extent.distinct() } else { rows };

        // Beyond [-1, 1], the squared loss meets its cap, and is solved like any bent loss.
        let bent = if loss == Loss::Squared && is_within_unit { 0.0 } else { (basis + 6.0) * rows };
        if loss != Loss::Squared {
            return weighted + bent;
        }

        let rank = [rows, extent.distinct()].into_iter().find(|&count| count < basis);
        let side = basis.min(rows);
        let block = rows.min(expansion::BLOCK as f64);

        weighted
            + bent
            + 2.0 * rows
            + 2.5 * basis * rank.unwrap_or(0.0)
            + side * (7.0 * side + 2.0 * block)
    }

    /// Writes the least and greatest loss that the body allows at each point. Always exact.
    pub fn loss_ranges(
        &mut self,
        body: Body<'_>,
        at: &Points,
        loss: Loss,
        out: &mut Ranges,
    ) -> Result<(), FitError> {
        admit(&body, loss)?;
        let labels = at.labels();
        let whole = |low, high| (low, high);

        match body {
            Body::Point(predictions) => loss.ranges([predictions; 2], whole, labels, out),
            Body::Lottery(lottery) => {
                loss.of_lottery(lottery, labels, &mut out.low);
                out.high.clone_from(&out.low);
            }
            Body::Band(band) => {
                let margin = band.margin;
                loss.ranges(
                    [band.low, band.high],
                    move |low, high| widened(low, high, margin),
                    labels,
                    out,
                )
            }
            Body::Linear(linear) => {
                let intervals = self.linear.intervals(&linear)?;
                loss.ranges([&intervals.low, &intervals.high], whole, labels, out);
            }
            Body::Finite(members) => {
                attained_ranges(loss, labels, members.rows(), |i, j| members[(i, j)], out);
            }
            Body::Stumps(_) => attained_ranges(loss, labels, 2, |i, _| [-1.0, 1.0][i], out),
        }
        Ok(())
    }

    /// The maximum of Σ c_j h(x_j) over the body. Always exact.
    pub fn support(&mut self, body: Body<'_>, at: &Points, c: &[f64]) -> Result<f64, FitError> {
        Ok(match body {
            Body::Point(predictions) => dot(c, predictions),
            Body::Lottery(lottery) => {
                lottery.mean_predictions(&mut self.candidates);
                dot(c, &self.candidates)
            }
            Body::Finite(members) => best_member(members, |member| dot(c, member)).1,
            Body::Stumps(population) => self.stumps.best(population, at, |j, u| c[j] * u).1,
            Body::Band(band) => band::support(&band, at, c),
            Body::Linear(linear) => self.linear.support(&linear, c)?,
        })
    }

    /// The supremum of Σ c_j L(h, z_j) over the body, for weights of either sign.
    pub fn supremum(
        &mut self,
        body: Body<'_>,
        at: &Points,
        loss: Loss,
        c: &[f64],
    ) -> Result<Bracket, FitError> {
        admit(&body, loss)?;
        let labels = at.labels();
        let objective = |predictions: &[f64]| loss.weighted_sum(c, predictions, labels);
        Ok(Bracket::exact(match body {
            Body::Point(predictions) => objective(predictions),
            Body::Lottery(lottery) => {
                loss.of_lottery(lottery, labels, &mut self.candidates);
                dot(c, &self.candidates)
            }
            Body::Finite(members) => best_member(members, objective).1,
            Body::Stumps(population) => {
                self.stumps.best(population, at, |j, u| c[j] * loss.value(u, labels[j])).1
            }
            Body::Band(band) => band::supremum(&band, at, loss, c, &mut self.candidates)?,
            Body::Linear(linear) => return self.linear.maximise(&linear, at, loss, c, Goal::Value),
        }))
    }

    /// Writes the predictions of the member with the least Σ weights_j L(h, z_j); ties go to the
    /// member nearest the centre. Returns how far above the least its sum may be: 0 when solved.
    ///
    /// A lottery gives its mean predictions, whose losses are not its own.
    pub fn minimiser(
        &mut self,
        body: Body<'_>,
        at: &Points,
        loss: Loss,
        weights: &[f64],
        predictions: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        admit(&body, loss)?;
        self.negated.clear();
        self.negated.extend(weights.iter().map(|weight| -weight));
        let c = &self.negated;
        let labels = at.labels();
        predictions.clear();

        match body {
            Body::Point(only) => predictions.extend_from_slice(only),
            Body::Lottery(lottery) => lottery.mean_predictions(predictions),
            Body::Finite(members) => {
                let (best, _) = best_member(members, |member| loss.weighted_sum(c, member, labels));
                predictions.extend_from_slice(members.row(best));
            }
            Body::Stumps(population) => {
                let gain = |j: usize, u| c[j] * loss.value(u, labels[j]);
                let (stump, _) = self.stumps.best(population, at, gain);
                predictions.extend(at.rows().iter().map(|&row| stump.predict(population.x(row))));
            }
            Body::Band(band) => {
                band::maximiser(&band, at, loss, c, &mut self.candidates, predictions)?
            }
            Body::Linear(linear) => {
                let found = self.linear.maximise(&linear, at, loss, c, Goal::Minimiser)?;
                self.linear.predictions(&linear, predictions);
                return Ok(found.upper - found.lower);
            }
        }
        Ok(0.0)
    }

    /// As [`Self::minimiser`], but writes that member's loss at each point.
    pub fn minimiser_losses(
        &mut self,
        body: Body<'_>,
        at: &Points,
        loss: Loss,
        weights: &[f64],
        losses: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        if let Body::Lottery(lottery) = body {
            loss.of_lottery(lottery, at.labels(), losses);
            return Ok(0.0);
        }

        let slack = self.minimiser(body, at, loss, weights, losses)?;
        losses.iter_mut().zip(at.labels()).for_each(|(u, &y)| *u = loss.value(*u, y));
        Ok(slack)
    }

    /// The body's loss vectors as a few points or their hull, where they are that.
    pub fn loss_polytope(
        &mut self,
        body: Body<'_>,
        at: &Points,
        loss: Loss,
    ) -> Result<Option<LossPolytope>, FitError> {
        admit(&body, loss)?;
        let predictions = match body {
            Body::Finite(members) => Some(members.clone()),
            Body::Point(only) => Some(Matrix::from_fn(1, only.len(), |_, j| only[j])),
            Body::Linear(linear) => self.linear.affine_vertices(&linear, at, loss)?,
            _ => None,
        };
        let is_hull = matches!(body, Body::Linear(_));
        Ok(predictions.map(|vertices| LossPolytope::new(&vertices, is_hull, at.labels(), loss)))
    }
}

impl Body<'_> {
    /// Whether, between two bodies of which this holds, the largest shift of a loss range is the
    /// very distance of Definition 1, and not just a lower bound on it.
    pub fn ranges_give_distance(&self, at: &Points, loss: Loss) -> bool {
        match self {
            Self::Point(_) | Self::Lottery(_) => true,
            // Each x has its own prediction. It must serve one label, or losses that are monotone.
            Self::Band(_) => {
                (at.is_binary() && loss != Loss::ZeroOne)
                    || at.shared_sites().all(|site| site.map(|j| at.labels()[j]).all_equal())
            }
            _ => false,
        }
    }
}

/// The error for a body whose suprema cannot be certified under a loss: the cause, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.join("; "))]
pub struct Uncertified([&'static str; 2]);

fn admit(body: &Body<'_>, loss: Loss) -> Result<(), FitError> {
    loss.refusal(body).map_or(Ok(()), |words| Err(FitError::Other(Arc::new(Uncertified(words)))))
}

/// The first member with the greatest objective, and that objective.
fn best_member(members: &Matrix, objective: impl Fn(&[f64]) -> f64) -> (usize, f64) {
    (0..members.rows())
        .map(|index| (index, objective(members.row(index))))
        .fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 + TIE { next } else { best })
}

/// Loss ranges over `count` members, where member i predicts `prediction(i, j)` at point j.
fn attained_ranges(
    loss: Loss,
    labels: &[f64],
    count: usize,
    prediction: impl Fn(usize, usize) -> f64,
    out: &mut Ranges,
) {
    out.resize(labels.len());
    for (j, (low, high)) in out.iter_mut().enumerate() {
        let losses = (0..count).map(|i| loss.value(prediction(i, j), labels[j]));
        (*low, *high) =
            losses.fold((1.0, 0.0), |(a, b), value| (lesser(a, value), greater(b, value)));
    }
}
