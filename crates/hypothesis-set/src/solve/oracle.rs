//! Linear questions about a shape: its best point in a direction, and what follows from that.

use itertools::Itertools;
use stabilab_learner::FitError;
use stabilab_linalg::{
    Matrix, add_scaled, dot, greater, max_abs, norm, product, products_with, vectorised,
};
use stabilab_sampler::{Population, Row};

use super::concave::Concave;
use super::form::Form;
use super::problem::TIE;
use super::ranked::SortedMembers;
use super::simplex::Simplex;
use crate::{Basis, Ranges, Shape};

/// Shapes other than the span are not listed vertex by vertex beyond this.
const MOST_VERTICES: usize = 512;

#[derive(Debug, Default)]
pub(super) struct Oracle {
    pub(super) simplex: Simplex,
    keys: Vec<u128>,
    order: Vec<usize>,
    sorted: SortedMembers,
    sizes: Vec<f64>,
    along: Vec<f64>,
    spanning: Matrix,
    products: Matrix,
}

impl Oracle {
    /// Writes a maximiser of `direction · w` over the shape, and returns the maximum.
    pub(super) fn maximise(
        &mut self,
        shape: &Shape<'_>,
        direction: &[f64],
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        w.clear();
        match *shape {
            Shape::Ball { radius } => {
                let length = norm(direction);
                w.extend(
                    direction.iter().map(|g| if length > 0.0 { radius * g / length } else { 0.0 }),
                );
            }
            Shape::Span { population, sample, radius } => {
                self.along.resize(sample.len(), 0.0);
                products_with(direction, |i| population.x(sample[i]), &mut self.along);
                let largest = max_abs(&self.along);
                let best =
                    self.along.iter().position(|product| product.abs() == largest).unwrap_or(0);
                let row = sample[best];
                let product = self.along[best];
                w.extend(population.x(row).iter().map(|x| radius.copysign(product) * x));
            }
            Shape::Ranked(weights) => {
                // Whole numbers that fall as the direction rises, and then the member, sort fastest.
                let key = |(member, value): (usize, &f64)| {
                    let bits = value.to_bits();
                    let falling = if value.is_sign_negative() { bits } else { !bits ^ 1 << 63 };
                    u128::from(falling) << 64 | member as u128
                };
                self.keys.clear();
                self.keys.extend(direction.iter().enumerate().map(key));
                self.keys.sort_unstable();
                self.order.clear();
                self.order.extend(self.keys.iter().map(|&key| key as usize));
                w.resize(direction.len(), 0.0);
                self.order.iter().zip(weights).for_each(|(&member, &weight)| w[member] = weight);
            }
            Shape::Slab(slab) => self.simplex.maximise(&slab, direction, w)?,
        }
        Ok(dot(direction, w))
    }

    /// The least and greatest of `direction · w` over the shape. `w` is only a buffer.
    pub(super) fn range(
        &mut self,
        shape: &Shape<'_>,
        direction: &[f64],
        w: &mut Vec<f64>,
    ) -> Result<(f64, f64), FitError> {
        let high = self.maximise(shape, direction, w)?;
        let low = match *shape {
            Shape::Ball { .. } | Shape::Span { .. } => -high,
            Shape::Ranked(weights) => {
                self.order.iter().rev().zip(weights).map(|(&i, weight)| weight * direction[i]).sum()
            }
            Shape::Slab(_) => -self.maximise(
                shape,
                &direction.iter().map(|entry| -entry).collect::<Vec<_>>(),
                w,
            )?,
        };
        Ok((low, high))
    }

    /// Like [`Self::maximise`], but of all the maximisers writes the one nearest the centre.
    pub(super) fn maximise_centrally(
        &mut self,
        shape: &Shape<'_>,
        direction: &[f64],
        concave: &mut Concave,
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        let most = self.maximise(shape, direction, w)?;
        match *shape {
            Shape::Ball { .. } | Shape::Span { .. } if most <= TIE => w.fill(0.0),
            Shape::Ball { .. } => {}
            Shape::Ranked(_) => {
                for tied in self.order.chunk_by(|&i, &j| direction[i] - direction[j] <= TIE) {
                    let share = tied.iter().map(|&i| w[i]).sum::<f64>() / tied.len() as f64;
                    tied.iter().for_each(|&i| w[i] = share);
                }
            }
            Shape::Span { population, sample, radius } => {
                let reaches =
                    |row: &&Row| radius * dot(population.x(**row), direction).abs() >= most - TIE;
                let tied: Vec<Row> = sample
                    .iter()
                    .filter(reaches)
                    .map(|&row| population.site(row))
                    .unique()
                    .collect();
                if tied.len() > 1 {
                    let face = Matrix::from_fn(tied.len(), w.len(), |i, j| {
                        let x = population.x(tied[i]);
                        radius.copysign(dot(x, direction)) * x[j]
                    });
                    let identity = Form::ridge(w.len(), 1.0);
                    concave.maximise_over_vertices(&identity, &face, &vec![0.0; tied.len()], w)?;
                }
            }
            Shape::Slab(_) => {
                // A small enough pull towards the centre picks among the maximisers and no others.
                let pull = 1e-9 / (1.0 + dot(w, w));
                let curvature = Form::ridge(w.len(), pull);
                let centre = centre(shape, w.len());
                let slope: Vec<f64> =
                    (direction.iter().zip(centre)).map(|(g, c)| g + 2.0 * pull * c).collect();
                self.maximise_concave(&curvature, &slope, shape, concave, w)?;
            }
        }
        Ok(most)
    }

    /// Maximises slope·w − wᵀPw over the shape. Writes the best w, and returns an upper bound.
    pub(super) fn maximise_concave(
        &mut self,
        curvature: &Form<'_>,
        slope: &[f64],
        shape: &Shape<'_>,
        concave: &mut Concave,
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        concave.maximise(curvature, w, |tangent, vertex| {
            add_scaled(tangent, 1.0, slope);
            self.maximise(shape, tangent, vertex)?;
            Ok(dot(slope, vertex))
        })
    }

    /// Writes the least and greatest of `w · column` over the shape, for each column of `basis`.
    pub(super) fn intervals(
        &mut self,
        shape: &Shape<'_>,
        basis: Basis<'_>,
        out: &mut Ranges,
    ) -> Result<(), FitError> {
        if let Shape::Ranked(weights) = *shape {
            self.sorted.sort(basis, weights, out, |_, _| {});
            return Ok(());
        }

        let mut decoded = Matrix::default();
        let basis = basis.dense(&mut decoded);
        self.sizes.clear();
        self.sizes.resize(basis.columns(), 0.0);

        match *shape {
            Shape::Ball { radius } => {
                for i in 0..basis.rows() {
                    self.sizes.iter_mut().zip(basis.row(i)).for_each(|(size, x)| *size += x * x);
                }
                self.sizes.iter_mut().for_each(|size| *size = size.sqrt());
                out.set_symmetric(radius, &self.sizes);
            }
            Shape::Span { population, sample, radius } => {
                self.largest_products(population, sample, basis);
                out.set_symmetric(radius, &self.sizes);
            }
            Shape::Ranked(_) => {}
            Shape::Slab(slab) => {
                out.resize(basis.columns());
                let mut direction = vec![0.0; basis.rows()];
                let mut w = Vec::new();
                for (j, (low, high)) in out.iter_mut().enumerate() {
                    direction.iter_mut().enumerate().for_each(|(i, entry)| *entry = basis[(i, j)]);
                    *low = -self.simplex.reach(&slab, (-1.0, &direction), None, &mut w)?;
                    *high = self.simplex.reach(&slab, (1.0, &direction), None, &mut w)?;
                }
            }
        }
        Ok(())
    }

    /// Raises `sizes` to the largest |x · column| over the sample.
    fn largest_products(&mut self, population: &Population, sample: &[Row], basis: &Matrix) {
        for rows in sample.chunks(12) {
            self.spanning.set_rows(rows.len(), basis.rows(), |i| population.x(rows[i]));
            product(&self.spanning, basis, &mut self.products);
            vectorised(
                #[inline(always)]
                || {
                    for i in 0..rows.len() {
                        for (size, product) in self.sizes.iter_mut().zip(self.products.row(i)) {
                            *size = greater(*size, product.abs());
                        }
                    }
                },
            );
        }
    }

    /// Points whose hull is the shape, one a row, unless there are too many.
    pub(super) fn vertices(&mut self, shape: &Shape<'_>, dimension: usize) -> Option<Matrix> {
        let listed = match *shape {
            Shape::Ball { radius } => {
                (dimension == 1).then(|| vec![vec![-radius], vec![radius]])?
            }
            Shape::Span { population, sample, radius } => {
                let sites = sample.iter().map(|&row| population.site(row)).sorted_unstable();
                let sites: Vec<Row> = sites.dedup().collect();
                return Some(Matrix::from_fn(2 * sites.len(), dimension, |i, j| {
                    [radius, -radius][i % 2] * population.x(sites[i / 2])[j]
                }));
            }
            Shape::Ranked(weights) => distinct_orderings(weights)?,
            Shape::Slab(slab) => self.simplex.vertices(&slab, MOST_VERTICES)?,
        };
        Some(Matrix::from_fn(listed.len(), dimension, |i, j| listed[i][j]))
    }
}

/// The point that ties go to. A slab's, the least-squares fit to its middles, may lie outside it.
pub(super) fn centre(shape: &Shape<'_>, dimension: usize) -> Vec<f64> {
    match shape {
        Shape::Ball { .. } | Shape::Span { .. } => vec![0.0; dimension],
        Shape::Ranked(_) => vec![1.0 / dimension as f64; dimension],
        Shape::Slab(slab) => {
            (0..dimension).map(|i| dot(slab.normals.row(i), slab.middle)).collect()
        }
    }
}

/// Each distinct ordering of weights that are given largest first, in falling dictionary order.
fn distinct_orderings(weights: &[f64]) -> Option<Vec<Vec<f64>>> {
    let repeats = weights.chunk_by(|a, b| a == b).flat_map(|equal| 1..=equal.len());
    let count: f64 =
        repeats.enumerate().map(|(i, repeat)| (i + 1) as f64 / repeat as f64).product();

    (count <= MOST_VERTICES as f64).then(|| {
        let next = |last: &Vec<f64>| {
            let mut order = last.clone();
            let descent = order.windows(2).rposition(|pair| pair[0] > pair[1])?;
            let smaller = order.iter().rposition(|&weight| weight < order[descent])?;
            order.swap(descent, smaller);
            order[descent + 1..].reverse();
            Some(order)
        };
        std::iter::successors(Some(weights.to_vec()), next).collect()
    })
}
