//! Squared loss on a linear body, where the objective is a quadratic with curvature of both signs.

use stabilab_learner::FitError;
use stabilab_linalg::{Eigen, add_scaled, dot};

use super::concave::Concave;
use super::expansion::{Expander, Expansion};
use super::form::Form;
use super::oracle::{Oracle, centre};
use super::problem::{Goal, Problem};
use super::trust_region;
use crate::{Bracket, Shape};

/// Maximises Σ c_j (h(x_j) − y_j)²/4 over the shape, and writes the best w.
pub(super) fn maximise(
    problem: &Problem<'_>,
    goal: Goal,
    expander: &mut Expander,
    oracle: &mut Oracle,
    concave: &mut Concave,
    w: &mut Vec<f64>,
) -> Result<Bracket, FitError> {
    let Expansion { constant, slope, curvature: eigen } = &expander.expand(problem)?;
    let shape = &problem.shape;
    let curvature = Form::of(eigen, |value| value);
    let mut quadratic =
        Quadratic { slope, eigen, curvature, gradient: Vec::new(), vertex: Vec::new() };
    let upper = match (*shape, goal) {
        (Shape::Ball { radius }, _) => trust_region::maximise(eigen, slope, radius, w),
        (_, Goal::Minimiser) => quadratic.maximise_concave(shape, oracle, concave, w)?,
        (_, Goal::Value) => quadratic.maximise_indefinite(shape, oracle, concave, w)?,
    };
    Ok(Bracket::new(constant + quadratic.value(w), constant + upper))
}

/// The objective less its constant, slope·w + wᵀ·curvature·w.
struct Quadratic<'a> {
    slope: &'a [f64],
    eigen: &'a Eigen,
    curvature: Form<'a>,
    gradient: Vec<f64>,
    vertex: Vec<f64>,
}

impl<'a> Quadratic<'a> {
    fn value(&self, w: &[f64]) -> f64 {
        dot(self.slope, w) + self.curvature.at(w)
    }

    /// The concave part, negated.
    fn penalty(&self) -> Form<'a> {
        Form::of(self.eigen, |value| (-value).max(0.0))
    }

    /// Writes the gradient at `w` and the best vertex along it; returns the rise of the tangent.
    fn tangent_gain(
        &mut self,
        shape: &Shape<'_>,
        oracle: &mut Oracle,
        w: &[f64],
    ) -> Result<f64, FitError> {
        self.curvature.apply(2.0, w, &mut self.gradient);
        add_scaled(&mut self.gradient, 1.0, self.slope);
        Ok(oracle.maximise(shape, &self.gradient, &mut self.vertex)? - dot(&self.gradient, w))
    }

    /// Least squares over a polytope. A slight pull towards the centre settles ties.
    fn maximise_concave(
        &mut self,
        shape: &Shape<'_>,
        oracle: &mut Oracle,
        concave: &mut Concave,
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        let dimension = self.slope.len();
        let pull = -1e-9 * self.eigen.values.iter().sum::<f64>();
        let penalty = self.penalty().with_ridge(pull);
        let mut slope = self.slope.to_vec();
        add_scaled(&mut slope, 2.0 * pull, &centre(shape, dimension));
        oracle.maximise_concave(&penalty, &slope, shape, concave, w)?;
        if pull == 0.0 {
            // All members agree on the sample.
            oracle.maximise_centrally(shape, self.slope, concave, w)?;
        }
        Ok(self.value(w) + self.tangent_gain(shape, oracle, w)?.max(0.0))
    }

    /// Keeps the concave part, and replaces the convex part by something linear above it.
    fn maximise_indefinite(
        &mut self,
        shape: &Shape<'_>,
        oracle: &mut Oracle,
        concave: &mut Concave,
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        let eigen = self.eigen;
        let (upper, norm_squared) = if let Some(vertices) = oracle.vertices(shape, self.slope.len())
        {
            // A convex function lies below the mixture of its values at the vertices.
            let convex = Form::of(eigen, |value| value.max(0.0));
            let rows = || (0..vertices.rows()).map(|i| vertices.row(i));
            let values: Vec<f64> = rows().map(|v| dot(self.slope, v) + convex.at(v)).collect();
            let penalty = self.penalty();
            let upper = concave.maximise_over_vertices(&penalty, &vertices, &values, w)?;
            (upper, rows().map(|v| dot(v, v)).fold(0.0, f64::max))
        } else {
            self.secant_bound(shape, oracle, concave, w)?
        };

        let mut best = self.ascend(shape, oracle, w)?;
        let mut start = Vec::new();
        for vertex in concave.support_vertices().take(4) {
            vertex.clone_into(&mut start);
            let reached = self.ascend(shape, oracle, &mut start)?;
            if reached > best {
                best = reached;
                w.clone_from(&start);
            }
        }
        Ok(upper + eigen.residual * norm_squared)
    }

    /// Along each convex eigenvector, t² ≤ (low + high)·t − low·high over the shape's range.
    /// Returns the bound, and a bound on ‖w‖².
    fn secant_bound(
        &mut self,
        shape: &Shape<'_>,
        oracle: &mut Oracle,
        concave: &mut Concave,
        w: &mut Vec<f64>,
    ) -> Result<(f64, f64), FitError> {
        let eigen = self.eigen;
        let mut slope = self.slope.to_vec();
        let mut lift = 0.0;
        let mut norm_squared = 0.0;

        // Weights that sum to 1 have a norm of at most 1, so only convex directions need a range.
        let is_blend = matches!(shape, Shape::Ranked(_));
        for (i, &value) in
            eigen.values.iter().enumerate().filter(|(_, value)| **value > 0.0 || !is_blend)
        {
            let direction = eigen.vectors.row(i);
            let (low, high) = oracle.range(shape, direction, &mut self.vertex)?;
            norm_squared += (low * low).max(high * high);
            if value > 0.0 {
                add_scaled(&mut slope, value * (low + high), direction);
                lift -= value * low * high;
            }
        }

        let norm_squared = if is_blend { 1.0 } else { norm_squared };
        let penalty = self.penalty();
        Ok((lift + oracle.maximise_concave(&penalty, &slope, shape, concave, w)?, norm_squared))
    }

    /// Frank–Wolfe steps with an exact line search, from the member `w`. Returns its new value.
    fn ascend(
        &mut self,
        shape: &Shape<'_>,
        oracle: &mut Oracle,
        w: &mut [f64],
    ) -> Result<f64, FitError> {
        for _ in 0..12 {
            let gain = self.tangent_gain(shape, oracle, w)?;
            add_scaled(&mut self.vertex, -1.0, w);
            let bend = self.curvature.at(&self.vertex);
            let length = if bend < 0.0 { (gain / (-2.0 * bend)).clamp(0.0, 1.0) } else { 1.0 };
            if length * (gain + length * bend) <= 1e-15 {
                break;
            }
            add_scaled(w, length, &self.vertex);
        }
        Ok(self.value(w))
    }
}
