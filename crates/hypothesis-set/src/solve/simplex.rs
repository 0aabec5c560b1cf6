//! Linear programs over a slab polytope, by the dual simplex method.
//!
//! One set needs two programs for each row, all with the same constraints, so each starts from
//! a known basis. Every constraint has two sides, so any basis is dual feasible for any
//! objective once each of its constraints takes the side that its multiplier asks for.

use itertools::Itertools;
use stabilab_learner::FitError;
use stabilab_linalg::{Matrix, add_scaled, combine_rows, dot, max_abs, norm, product, vectorised};

use crate::Slab;
use crate::starts::Starts;

/// A constraint counts as met when it is missed by less than this.
const FEASIBLE: f64 = 1e-11;
/// Pivots smaller than this share of the largest would make the basis singular.
const SMALLEST_PIVOT: f64 = 1e-9;
/// The inverse is formed afresh after this many updates.
const REFRESH: usize = 50;
/// How many times as wide a loosened slab is.
const LOOSENING: f64 = 16.0;

#[derive(Debug, Default)]
pub(crate) struct Simplex {
    basis: Vec<usize>,
    /// Row i has product 1 with the normal of `basis[i]`, and 0 with the others.
    edges: Matrix,
    /// Which side of each basic constraint is active, ±1.
    sides: Vec<f64>,
    /// The constraint that is loosened for the present program.
    loosened: Option<usize>,
    updates: usize,
    normal: Vec<f64>,
    coordinates: Vec<f64>,
    values: Vec<f64>,
    /// How far a point is from the middle of each constraint.
    misses: Matrix,
    point: Matrix,
}

impl<'a> Slab<'a> {
    pub(crate) fn starts(&self) -> Result<&'a Starts, FitError> {
        let solve = || {
            let origin = vec![0.0; self.normals.columns()];
            let centred = Slab { middle: &origin, half_width: 1.0, ..*self };
            let mut simplex = Simplex::default();
            let mut starts = Starts::default();
            let mut w = Vec::new();

            for j in 0..origin.len() {
                let normal = (0..self.normals.rows()).map(|i| self.normals[(i, j)]).collect_vec();
                let reach = simplex.along_normal(&centred, (1.0, j), &normal, &mut w)?;
                starts.push(&normal, reach, &simplex.basis);
            }
            Ok(starts)
        };
        self.starts.get_or_init(solve).as_ref().map_err(Clone::clone)
    }
}

impl Simplex {
    /// Forgets the last basis, so that what follows depends on the polytope alone.
    pub(crate) fn restart(&mut self) {
        self.basis.clear();
    }

    /// The greatest of `sign · normal · w` over a polytope that is not empty. For one of its own normals
    /// it starts from the basis `near`, or else from the one that is best if every slab is centred on 0.
    /// `w` is only a buffer.
    pub(crate) fn reach(
        &mut self,
        slab: &Slab<'_>,
        (sign, normal): (f64, &[f64]),
        near: Option<&[usize]>,
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        let starts = slab.starts()?;
        let direction = normal.iter().map(|entry| sign * entry).collect_vec();
        let Some(own) = starts.place_of(normal) else {
            self.maximise(slab, &direction, w)?;
            return Ok(dot(&direction, w));
        };

        near.unwrap_or(&starts.bases[own]).clone_into(&mut self.basis);
        self.invert(slab)?;
        self.along_normal(slab, (sign, own), &direction, w)
    }

    /// The same, where `direction` is `sign` times the normal of the constraint `own`.
    ///
    /// If that constraint binds, its whole facet is optimal, and the method wanders without progress.
    /// So it is loosened, and caps the result: by convexity, a value beyond it shows that it is met.
    fn along_normal(
        &mut self,
        slab: &Slab<'_>,
        (sign, own): (f64, usize),
        direction: &[f64],
        w: &mut Vec<f64>,
    ) -> Result<f64, FitError> {
        self.loosened = Some(own);
        let solved = self.maximise(slab, direction, w);
        self.loosened = None;
        solved.map(|()| dot(direction, w).min(sign * slab.middle[own] + slab.half_width))
    }

    /// The constraints that bind at the vertex last found.
    pub(crate) fn basis(&self) -> &[usize] {
        &self.basis
    }

    /// Writes a vertex that maximises `direction · w`.
    pub(crate) fn maximise(
        &mut self,
        slab: &Slab<'_>,
        direction: &[f64],
        w: &mut Vec<f64>,
    ) -> Result<(), FitError> {
        let rank = direction.len();
        if self.basis.is_empty() {
            self.basis.extend_from_slice(slab.independent);
            self.invert(slab)?;
        }

        self.sides.clear();
        self.sides.extend((0..rank).map(|i| 1f64.copysign(dot(self.edges.row(i), direction))));
        let patience = 20 * rank + 100;

        for iteration in 0..100 * patience {
            self.vertex(slab, w);
            // Bland's rule is slow but cannot cycle, so it takes over when the usual one stalls.
            let Some((entering, side)) = self.violated(slab, w, iteration > patience) else {
                return Ok(());
            };
            self.express(slab, entering);
            let smallest = SMALLEST_PIVOT * max_abs(&self.coordinates);
            let ratio = |i: usize| {
                let multiplier = self.sides[i] * dot(self.edges.row(i), direction);
                multiplier.max(0.0) / self.coordinates[i].abs()
            };
            let (leaving, _) = (0..rank)
                .filter(|&i| side * self.sides[i] * self.coordinates[i] > smallest)
                .map(|i| (i, ratio(i)))
                .min_by(|a, b| a.1.total_cmp(&b.1).then(self.basis[a.0].cmp(&self.basis[b.0])))
                .ok_or(FitError::EmptySet)?;
            self.basis[leaving] = entering;
            self.sides[leaving] = side;
            self.pivot(leaving);
            if self.updates > REFRESH {
                self.invert(slab)?;
            }
        }

        Err(FitError::NoConvergence)
    }

    /// Every vertex, some more than once, or `None` if there are more than `most` bases to try.
    pub(super) fn vertices(&mut self, slab: &Slab<'_>, most: usize) -> Option<Vec<Vec<f64>>> {
        let rank = slab.normals.rows();
        let count = slab.normals.columns();
        let bases = (0..rank).map(|i| 2.0 * (count - i) as f64 / (i + 1) as f64).product::<f64>();
        if bases > most as f64 {
            return None;
        }

        let mut vertices = Vec::new();
        for basis in (0..count).combinations(rank) {
            self.basis = basis;
            if self.invert(slab).is_err() {
                continue;
            }
            for sides in (0..rank).map(|_| [-1.0, 1.0]).multi_cartesian_product() {
                let mut w = Vec::new();
                self.sides = sides;
                self.vertex(slab, &mut w);
                if self.violated(slab, &w, true).is_none() {
                    vertices.push(w);
                }
            }
        }

        self.restart();
        (!vertices.is_empty()).then_some(vertices)
    }

    fn vertex(&mut self, slab: &Slab<'_>, w: &mut Vec<f64>) {
        self.values.clear();
        let active = self.basis.iter().zip(&self.sides);
        let widening = |j: usize| if self.loosened == Some(j) { LOOSENING } else { 1.0 };
        let bound =
            |(&j, side): (&usize, &f64)| slab.middle[j] + side * widening(j) * slab.half_width;
        self.values.extend(active.map(bound));
        combine_rows(&self.values, &self.edges, w);
    }

    /// The first or the worst constraint that `w` misses, and on which side.
    fn violated(&mut self, slab: &Slab<'_>, w: &[f64], first: bool) -> Option<(usize, f64)> {
        self.point.set_rows(1, w.len(), |_| w);
        product(&self.point, slab.normals, &mut self.misses);
        let misses = self.misses.row_mut(0);
        add_scaled(misses, -1.0, slab.middle);
        self.basis.iter().for_each(|&j| misses[j] = 0.0);
        if let Some(loosened) = self.loosened {
            misses[loosened] /= LOOSENING;
        }

        let allowed = slab.half_width + FEASIBLE;
        let worst = max_abs(misses);
        if worst <= allowed {
            return None;
        }
        let least = if first { allowed.next_up() } else { worst };
        first_from(misses, least).map(|j| (j, misses[j].signum()))
    }

    /// Writes the coordinates of a constraint's normal in the basis.
    fn express(&mut self, slab: &Slab<'_>, constraint: usize) {
        let rank = self.basis.len();
        self.normal.clear();
        self.normal.extend((0..rank).map(|i| slab.normals[(i, constraint)]));
        self.coordinates.clear();
        self.coordinates.extend((0..rank).map(|i| dot(self.edges.row(i), &self.normal)));
    }

    /// Updates the edges once the constraint last expressed has taken the place `leaving`.
    fn pivot(&mut self, leaving: usize) {
        self.values.clear();
        self.values.extend(self.edges.row(leaving).iter().map(|e| e / self.coordinates[leaving]));
        for (i, &coordinate) in self.coordinates.iter().enumerate() {
            // The rows are too short to repay a call of a kernel.
            let entries = self.edges.row_mut(i).iter_mut().zip(&self.values);
            entries.for_each(|(entry, value)| *entry -= coordinate * value);
        }
        self.edges.row_mut(leaving).copy_from_slice(&self.values);
        self.updates += 1;
    }

    /// Forms the edges from the identity, by pivoting in one basic constraint after another.
    fn invert(&mut self, slab: &Slab<'_>) -> Result<(), FitError> {
        let rank = self.basis.len();
        self.edges.reset(rank, rank);
        (0..rank).for_each(|i| self.edges[(i, i)] = 1.0);

        for place in 0..rank {
            self.express(slab, self.basis[place]);
            let size = |i: &usize| self.coordinates[*i].abs();
            let largest = (place..rank).max_by(|a, b| size(a).total_cmp(&size(b))).unwrap_or(place);
            if size(&largest) <= 1e-12 * norm(&self.normal) {
                return Err(FitError::NoConvergence);
            }
            self.coordinates.swap(place, largest);
            for column in 0..rank {
                let moved = self.edges[(largest, column)];
                self.edges[(largest, column)] =
                    std::mem::replace(&mut self.edges[(place, column)], moved);
            }
            self.pivot(place);
        }

        self.updates = 0;
        Ok(())
    }
}

/// The place of the first value whose size is at least `least`. Whole runs are passed over in SIMD.
fn first_from(values: &[f64], least: f64) -> Option<usize> {
    const RUN: usize = 32;
    let is_large = |value: &f64| value.abs() >= least;
    let runs = values.as_chunks::<RUN>().0;
    let passed = vectorised(
        #[inline(always)]
        || {
            let mut passed = 0;
            while passed < runs.len()
                && !runs[passed].iter().fold(false, |any, of| any | is_large(of))
            {
                passed += 1;
            }
            passed
        },
    );
    Some(passed * RUN + values[passed * RUN..].iter().position(is_large)?)
}
