//! Principal components regression (K.2).

use std::sync::Arc;

use itertools::Itertools;
use stabilab_learner::{Extent, FitError, Scratch, is_wide};
use stabilab_linalg::{Eigen, Matrix, dot, max_abs, orthonormal_span, product, transposed_product};
use stabilab_sampler::{Batch, Population, Row, Swap};
use stabilab_settings::{About, Key, Reader};

use crate::kind::{Built, FamilyKind, RADIUS, Site};
use crate::{Body, Cover, Family, Holdings, Linear, LocalShift, Proved, Sets, Shape, Visitor};

/// Stored runs have ties between eigenvalues settled in all dimensions, so that stays while it is cheap.
const MOST_DIMENSIONS_FOR_TIES: usize = 1024;

const COMPONENTS: Key = Key::count("components", "1", [1, 100_000], "the number of components");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "pcr",
    about: About {
        words: "Principal components regression: linear predictors on the sample's top principal \
            components.",
        formula: "H_S = {x ↦ w·Π_S x : ‖w‖₂ ≤ radius}, where Π_S projects on the top eigenvectors of Σ \
            x·xᵀ",
        source: "Foster et al., Appendix K.2",
        assumes: "A Lipschitz loss, with constant μ. Then β ≤ μ·radius·r. It does not fall with m, \
            since one point can break a tie of two eigenvalues.",
    },
    keys: &[COMPONENTS, RADIUS],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let components = table.count(COMPONENTS)?;
    let dimension = site.population.dimension();
    if components > dimension {
        let cause =
            format!("{components} components are more than the data's {dimension} dimensions");
        return Err(table.fault(COMPONENTS.name, cause, format!("use at most {dimension}")));
    }
    Ok(Arc::new(Pcr { components, radius: table.real(RADIUS)? }))
}

/// x ↦ w·Π_S x with ‖w‖₂ ≤ radius, where Π_S projects on the top eigenvectors of Σ x xᵀ over S.
///
/// Directions in which the sample has no extent are left out, even among the top ones.
#[derive(Clone, Copy, Debug)]
pub struct Pcr {
    /// How many eigenvectors are kept; at most d.
    pub components: usize,
    /// The bound on ‖w‖₂.
    pub radius: f64,
}

#[derive(Default)]
struct Components {
    sorted: Vec<Row>,
    rows: Matrix,
    moments: Matrix,
    /// The kept eigenvectors, one a row.
    kept: Matrix,
    /// The last kept eigenvalue of (1/m) Σ x xᵀ less the next.
    eigengap: f64,
}

impl Components {
    fn find(
        &mut self,
        population: &Population,
        sample: &[Row],
        count: usize,
    ) -> Result<(), FitError> {
        // Summing in one order settles equal eigenvalues the same way for every order of S.
        sample.clone_into(&mut self.sorted);
        self.sorted.sort_unstable();
        let eigen = self.in_span(population, count).or_else(|| self.in_all_dimensions(population));
        let Eigen { values, vectors, .. } = eigen.ok_or(FitError::NoConvergence)?;
        self.kept.reset(count, population.dimension());
        for i in (0..count.min(values.len())).filter(|&i| values[i] > 1e-13 * values[0]) {
            self.kept.row_mut(i).copy_from_slice(vectors.row(i));
        }
        let value = |i: usize| values.get(i).unwrap_or(&0.0);
        self.eigengap = (value(count - 1) - value(count)) / sample.len() as f64;
        Ok(())
    }

    fn in_all_dimensions(&mut self, population: &Population) -> Option<Eigen> {
        let Self { sorted, rows, moments, .. } = self;
        rows.set_rows(sorted.len(), population.dimension(), |i| population.x(sorted[i]));
        transposed_product(rows, rows, moments);
        Eigen::of_symmetric(moments)
    }

    /// The same within the span of the sample, if that is much smaller.
    fn in_span(&mut self, population: &Population, count: usize) -> Option<Eigen> {
        let distinct = || self.sorted.iter().dedup_with_count();
        let dimension = population.dimension();
        if !is_wide(distinct().count(), dimension) {
            return None;
        }

        let distinct = distinct().collect_vec();
        let weighted = Matrix::from_fn(distinct.len(), dimension, |i, j| {
            (distinct[i].0 as f64).sqrt() * population.x(*distinct[i].1)[j]
        });
        let frame = orthonormal_span(weighted.clone());
        let eigen = Eigen::of_symmetric(&moments_within(&weighted, &frame))?;
        let is_tie = |pair: &[f64]| pair[0] - pair[1] <= 1e-9 * eigen.values[0];
        let is_tied = eigen.values.get(count - 1..=count).is_some_and(is_tie);
        (!is_tied || dimension > MOST_DIMENSIONS_FOR_TIES).then(|| eigen.within(&frame))
    }

    /// Davis and Kahan's sin 2θ bound on ‖Π_S − Π_S′‖, where the eigengap is wide enough for it.
    fn turn_bound(&self, r: f64) -> Option<f64> {
        let a = r * r / (self.eigengap * self.sorted.len() as f64);
        (0.0..0.5).contains(&a).then(|| ((2.0 * a).asin() / 2.0).sin())
    }
}

/// Σ v·vᵀ over the rows of `vectors`, in the coordinates of the orthonormal rows of `frame`.
fn moments_within(vectors: &Matrix, frame: &Matrix) -> Matrix {
    let within =
        Matrix::from_fn(vectors.rows(), frame.rows(), |i, j| dot(vectors.row(i), frame.row(j)));
    let mut moments = Matrix::default();
    transposed_product(&within, &within, &mut moments);
    moments
}

/// ‖Π − Π′‖, for the projections on two lists of as many orthonormal or zero rows.
fn projection_distance(first: &Matrix, second: &Matrix) -> Result<f64, FitError> {
    let mut both = Matrix::default();
    both.set_rows(2 * first.rows(), first.columns(), |i| [first, second][i % 2].row(i / 2));
    let frame = orthonormal_span(both);
    let [before, after] = [first, second].map(|kept| moments_within(kept, &frame));
    let change = Matrix::from_fn(frame.rows(), frame.rows(), |i, j| after[(i, j)] - before[(i, j)]);
    Ok(max_abs(&Eigen::of_symmetric(&change).ok_or(FitError::NoConvergence)?.values))
}

impl Family for Pcr {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let shape = Shape::Ball { radius: self.radius };
        let reach = self.radius * sets.population.radius();
        scratch.with(|(components, scores): &mut (Components, Matrix), scratch| {
            sets.for_each(scratch, |index, sample, _| {
                components.find(sets.population, sample, self.components)?;
                product(&components.kept, sets.at.features(), scores);
                visit(index, Body::Linear(Linear::new(scores, shape, reach)))
            })
        })
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let basis = self.components as f64;
        let side = extent.dimension;
        let decomposition = if is_wide(extent.distinct() as usize, side as usize) {
            extent.distinct() * (5.0 * side + 6.0 * extent.distinct())
        } else {
            extent.points * extent.width() + 6.0 * side * side
        };
        Holdings {
            each_thread: decomposition + basis * (extent.rows + side),
            basis,
            ..Holdings::default()
        }
    }

    fn proved(&self, _m: usize, r: f64) -> Proved {
        let reach = self.radius * r;
        Proved::new(Some(reach), Some(2.0 * reach))
            .reaching(reach)
            .covered_by(Cover::Ball(self.radius))
            .with("ball_radius", self.radius)
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn local_shift(&self, population: &Population, sample: &[Row]) -> Option<LocalShift> {
        let mut components = Components::default();
        let r = population.radius();
        components.find(population, sample, self.components).ok()?;
        let shift = self.radius * r * components.turn_bound(r)?;
        Some(LocalShift { outward: shift, both: shift })
    }

    fn projection_shifts(
        &self,
        population: &Population,
        sample: &[Row],
        swaps: &[Swap],
    ) -> Result<Option<(Vec<f64>, f64)>, FitError> {
        let mut components = Components::default();
        let mut rows = Vec::new();
        components.find(population, sample, self.components)?;
        let before = components.kept.clone();
        let bound = components.turn_bound(population.radius()).unwrap_or(1.0);
        let shifts = (1..=swaps.len()).map(|index| {
            let neighbour = Batch::Neighbours { sample, swaps }.sample(index, &mut rows);
            components.find(population, neighbour, self.components)?;
            projection_distance(&before, &components.kept)
        });
        Ok(Some((shifts.collect::<Result<_, FitError>>()?, bound)))
    }
}
