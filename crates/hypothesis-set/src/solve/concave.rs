//! Concave quadratic programs over a polytope, by Wolfe's method of corrals.
//!
//! Each vertex v carries a value. The program is to mix vertices so as to maximise the mean
//! value less wᵀPw, where w is the mean vertex and P is positive semidefinite. The tangent plane
//! at any mixture bounds the optimum from above, so stopping early costs only tightness.

use stabilab_learner::FitError;
use stabilab_linalg::{Matrix, add_scaled, dot, solve_positive_definite};

use super::form::Form;

#[derive(Debug, Default)]
struct Atom {
    vertex: Vec<f64>,
    /// P · vertex.
    curved: Vec<f64>,
    value: f64,
    share: f64,
    /// vertexᵀ P v for the vertex v of each atom in the corral.
    products: Vec<f64>,
}

#[derive(Debug, Default)]
pub(super) struct Concave {
    corral: Vec<Atom>,
    spare: Vec<Atom>,
    tangent: Vec<f64>,
    hessian: Matrix,
    gradient: Vec<f64>,
    step: Vec<f64>,
}

impl Concave {
    /// Maximises a value less wᵀPw over listed vertices, each with a value of its own. Writes the
    /// best w, and returns an upper bound.
    pub(super) fn maximise_over_vertices(
        &mut self,
        curvature: &Form<'_>,
        vertices: &Matrix,
        values: &[f64],
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        self.maximise(curvature, w, |tangent, vertex| {
            let scores = (0..values.len()).map(|i| (i, values[i] + dot(tangent, vertices.row(i))));
            let best = scores.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(i, _)| i);
            vertex.clear();
            vertex.extend_from_slice(vertices.row(best));
            Ok(values[best])
        })
    }

    /// The vertices of the last solution.
    pub(super) fn support_vertices(&self) -> impl Iterator<Item = &[f64]> {
        self.corral.iter().map(|atom| atom.vertex.as_slice())
    }

    /// `best_vertex(t, v)` writes the vertex with the greatest value + t·v, and returns its value.
    pub(super) fn maximise(
        &mut self,
        curvature: &Form<'_>,
        w: &mut Vec<f64>,
        mut best_vertex: impl FnMut(&mut [f64], &mut Vec<f64>) -> Result<f64, FitError>,
    ) -> Result<f64, FitError> {
        let dimension = curvature.dimension;
        self.spare.append(&mut self.corral);
        w.clear();
        w.resize(dimension, 0.0);
        let mut upper = f64::INFINITY;
        let mut stalls = 0;
        let mut reached = f64::NEG_INFINITY;

        for _ in 0..20 * dimension + 50 {
            curvature.apply(-2.0, w, &mut self.tangent);
            let penalty = -dot(&self.tangent, w) / 2.0;
            let mut atom = self.spare.pop().unwrap_or_default();
            atom.value = best_vertex(&mut self.tangent, &mut atom.vertex)?;
            curvature.apply(1.0, &atom.vertex, &mut atom.curved);
            upper = upper.min(atom.value - 2.0 * dot(&atom.curved, w) + penalty);
            if !self.corral.is_empty() {
                let value = self.corral.iter().map(|a| a.share * a.value).sum::<f64>() - penalty;
                stalls = if value > reached { 0 } else { stalls + 1 };
                reached = reached.max(value);
                if upper - value <= 1e-15 * (value.abs() + penalty) || stalls > 1 {
                    self.spare.push(atom);
                    break;
                }
            }
            self.admit(atom);
            while self.corral.len() > 1 && !self.newton_step() {}
            w.fill(0.0);
            self.corral.iter().for_each(|atom| add_scaled(w, atom.share, &atom.vertex));
        }
        Ok(upper)
    }

    fn admit(&mut self, mut atom: Atom) {
        if self.corral.iter().any(|other| other.vertex == atom.vertex) {
            return self.spare.push(atom);
        }
        atom.share = f64::from(self.corral.is_empty());
        atom.products.clear();
        for other in &mut self.corral {
            let product = dot(&other.vertex, &atom.curved);
            other.products.push(product);
            atom.products.push(product);
        }
        atom.products.push(dot(&atom.vertex, &atom.curved));
        self.corral.push(atom);
    }

    /// Moves the shares towards the optimum of their affine hull. Returns whether it got there;
    /// otherwise an atom ran out of share and has been dropped.
    fn newton_step(&mut self) -> bool {
        let corral = &self.corral;
        let slope = |atom: &Atom| {
            atom.value
                - 2.0 * atom.products.iter().zip(corral).map(|(p, a)| p * a.share).sum::<f64>()
        };
        let first = slope(&corral[0]);
        let free = corral.len() - 1;
        self.gradient.clear();
        self.gradient.extend(corral[1..].iter().map(|atom| slope(atom) - first));

        // Along a flat direction the ridge gives a long step, which a share reaching 0 then ends.
        let scale = corral.iter().enumerate().map(|(i, a)| a.products[i].abs()).fold(0.0, f64::max);
        let mut ridge = 1e-14 * scale + 1e-100;

        loop {
            self.hessian.reshape(free, free);
            for i in 0..free {
                let row = &corral[i + 1].products;
                let top = &corral[0].products;
                for j in 0..=i {
                    let entry = 2.0 * (row[j + 1] - row[0] - top[j + 1] + top[0]);
                    self.hessian[(i, j)] = entry + if i == j { ridge } else { 0.0 };
                }
            }
            self.step.clone_from(&self.gradient);
            if solve_positive_definite(&mut self.hessian, &mut self.step).is_ok() {
                break;
            }
            ridge *= 100.0;
            if !ridge.is_finite() {
                return true;
            }
        }

        self.step.insert(0, -self.step.iter().sum::<f64>());
        let blocking = (corral.iter().zip(&self.step).enumerate())
            .filter(|(_, (atom, step))| atom.share + **step < 0.0)
            .map(|(index, (atom, step))| (index, -atom.share / step))
            .min_by(|a, b| a.1.total_cmp(&b.1));
        let length = blocking.map_or(1.0, |(_, length)| length);
        for (atom, step) in self.corral.iter_mut().zip(&self.step) {
            atom.share = (atom.share + length * step).max(0.0);
        }

        if let Some((index, _)) = blocking {
            self.spare.push(self.corral.remove(index));
            self.corral.iter_mut().for_each(|atom| _ = atom.products.remove(index));
        }

        let total: f64 = self.corral.iter().map(|atom| atom.share).sum();
        self.corral.iter_mut().for_each(|atom| atom.share /= total);
        blocking.is_none()
    }
}
