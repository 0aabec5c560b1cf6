//! The union of H_S over all subsamples S of a supersample U: the set of Theorem 6.

use itertools::Itertools;
use stabilab_learner::{FitError, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Points, Population, Row, SampleList};

use crate::families::Fixed;
use crate::{Body, Bracket, Cover, Family, Loss, Sets, Solver};

/// More subsamples than this are not enumerated.
const MOST_SUBSAMPLES: f64 = 1000.0;

/// The hypotheses that a family reaches from any `m` positions of a supersample.
pub struct Union<'a> {
    /// The family, for samples of size `m`.
    pub family: &'a dyn Family,
    /// What is proved to hold all of its sets.
    pub cover: Cover,
    /// Where the rows come from.
    pub population: &'a Population,
    /// U.
    pub supersample: &'a [Row],
    /// The size of a subsample.
    pub m: usize,
    /// The loss.
    pub loss: Loss,
}

impl Union<'_> {
    /// For each row σ of `weights`, the supremum of Σ_i σ_i L(h, U_i) over the union.
    pub fn suprema(
        &self,
        weights: &Matrix,
        solver: &mut Solver,
        scratch: &mut Scratch,
    ) -> Result<Vec<Bracket>, FitError> {
        let mut at = Points::default();
        let mut point_at = Vec::new();
        self.population.gather(self.supersample, &mut at, &mut point_at);
        let mut c = Matrix::zeros(weights.rows(), at.count());

        for vector in 0..weights.rows() {
            point_at
                .iter()
                .zip(weights.row(vector))
                .for_each(|(&j, weight)| c[(vector, j)] += weight);
        }

        // The best of each supremum over the sets of a batch; with `paired`, one set for each.
        let mut best_over = |family: &dyn Family, batch: Batch<'_>, paired: bool| {
            let mut best = vec![Bracket::exact(f64::NEG_INFINITY); c.rows()];
            let mut at_vertices = true;
            family.visit_sets(&Sets::new(self.population, batch, &at), scratch, &mut |index, body| {
                at_vertices &= matches!(body, Body::Linear(linear) if self.loss.is_affine_over(&linear, &at));
                for vector in if paired { index..index + 1 } else { 0..c.rows() } {
                    let found = solver.supremum(body, &at, self.loss, c.row(vector))?;
                    best[vector] = best[vector].max(found);
                }
                Ok(())
            })?;
            Ok::<_, FitError>((best, at_vertices))
        };

        let whole = Batch::single(self.supersample);
        let outer = match self.cover {
            Cover::Fixed => return Ok(best_over(self.family, whole, false)?.0),
            Cover::Supersample => {
                // A member of the hull needs at most d rows (Carathéodory), and a vertex one.
                let (hull, at_vertices) = best_over(self.family, whole, false)?;
                if at_vertices || self.m >= self.population.dimension() {
                    return Ok(hull);
                }
                hull
            }
            Cover::Ball(radius) => best_over(&Fixed::Linear { radius }, whole, false)?.0,
            Cover::Clipped => best_over(&Fixed::All, whole, false)?.0,
            Cover::Unknown => {
                let most = |vector| c.row(vector).iter().map(|weight| weight.max(0.0)).sum();
                (0..c.rows()).map(|vector| Bracket::exact(most(vector))).collect()
            }
        };

        if let Some(all) = self.all_subsamples() {
            return Ok(best_over(self.family, Batch::Listed(&all), false)?.0);
        }

        let (inner, _) =
            best_over(self.family, Batch::Listed(&self.favoured_subsamples(weights)), true)?;
        Ok(inner
            .iter()
            .zip(outer)
            .map(|(inner, outer)| Bracket::new(inner.lower, outer.upper))
            .collect())
    }

    fn all_subsamples(&self) -> Option<SampleList> {
        let size = self.supersample.len();
        let unordered = self.family.ignores_order();
        let choices = |i: usize| (size - i) as f64 / if unordered { (i + 1) as f64 } else { 1.0 };

        ((0..self.m).map(choices).product::<f64>() <= MOST_SUBSAMPLES).then(|| {
            let rows = self.supersample.iter().copied().sorted();
            let mut list = SampleList::default();
            if unordered {
                rows.combinations(self.m).unique().for_each(|sample| list.push(sample))
            } else {
                rows.permutations(self.m).unique().for_each(|sample| list.push(sample))
            }
            list
        })
    }

    /// For each vector, the positions where it most rewards a low loss.
    fn favoured_subsamples(&self, weights: &Matrix) -> SampleList {
        let mut list = SampleList::default();
        for vector in 0..weights.rows() {
            let weight = weights.row(vector);
            let positions = (0..weight.len()).sorted_by(|&i, &j| weight[i].total_cmp(&weight[j]));
            list.push(positions.take(self.m).map(|position| self.supersample[position]));
        }
        list
    }
}
