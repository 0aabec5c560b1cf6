//! Distillation into linear students (§6.3): a polytope, reached through linear programs.

use std::sync::{Arc, OnceLock};

use stabilab_learner::{Extent, FitError, Learner, Scratch};
use stabilab_linalg::{Matrix, add_scaled, combine_rows, dot, max_abs, norm};
use stabilab_sampler::{Points, Population};

use crate::solve::simplex::Simplex;
use crate::starts::Starts;
use crate::{Body, Family, Holdings, Linear, Proved, Ranges, Sets, Shape, Slab, Visitor};

/// Every x ↦ w·x that is within `gamma` of the teacher at every row. It may be empty.
pub struct LinearStudents {
    teacher: Arc<dyn Learner>,
    seed: u64,
    gamma: f64,
    /// It depends on the population alone, so every seed shares it.
    space: Arc<OnceLock<StudentSpace>>,
}

impl LinearStudents {
    /// The students within `gamma` of a teacher whose own randomness has this seed.
    pub fn new(teacher: Arc<dyn Learner>, seed: u64, gamma: f64) -> Self {
        Self { teacher, seed, gamma, space: Arc::default() }
    }
}

/// The linear functions on the population, without the redundancy of dependent features.
struct StudentSpace {
    /// Orthonormal functions, each given by its value at every row.
    basis: Matrix,
    /// One row for each function, at which together they are independent.
    independent: Vec<usize>,
    starts: OnceLock<Result<Starts, FitError>>,
}

impl StudentSpace {
    fn of(population: &Population) -> Self {
        let features = population.points().features();
        let functions =
            orthonormalise((0..features.rows()).map(|i| features.row(i).to_vec()).collect());
        let basis = Matrix::from_fn(functions.len(), population.size(), |i, j| functions[i].1[j]);
        let at_rows =
            (0..basis.columns()).map(|j| (0..basis.rows()).map(|i| basis[(i, j)]).collect());
        let independent =
            orthonormalise(at_rows.collect()).into_iter().map(|(row, _)| row).collect();
        Self { basis, independent, starts: OnceLock::new() }
    }

    fn slab<'a>(&'a self, middle: &'a [f64], half_width: f64) -> Slab<'a> {
        let Self { basis, independent, starts } = self;
        Slab { normals: basis, independent, starts, middle, half_width }
    }

    /// Whether these predictions are a student's. `buffer` gets the nearest student's, less them.
    fn holds(&self, predictions: &[f64], buffer: &mut Vec<f64>) -> bool {
        let along: Vec<f64> =
            (0..self.basis.rows()).map(|i| dot(self.basis.row(i), predictions)).collect();
        combine_rows(&along, &self.basis, buffer);
        add_scaled(buffer, -1.0, predictions);
        max_abs(buffer) <= 1e-13
    }
}

/// Gram–Schmidt, longest remainder first: an orthonormal basis, with each vector's source.
fn orthonormalise(mut vectors: Vec<Vec<f64>>) -> Vec<(usize, Vec<f64>)> {
    let dependent: Vec<f64> = vectors.iter().map(|vector| 1e-9 * norm(vector)).collect();
    let mut basis: Vec<(usize, Vec<f64>)> = Vec::new();
    loop {
        let lengths = vectors.iter().map(|vector| norm(vector)).enumerate();
        let longest =
            lengths.filter(|&(i, length)| length > dependent[i]).max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((source, length)) = longest else { return basis };
        let unit: Vec<f64> = vectors[source].iter().map(|entry| entry / length).collect();
        // Twice, since once leaves rounding along the vector taken out.
        for _ in 0..2 {
            for vector in &mut vectors {
                let along = dot(vector, &unit);
                add_scaled(vector, -along, &unit);
            }
        }
        basis.push((source, unit));
    }
}

#[derive(Default)]
struct Buffers {
    teachers: Matrix,
    basis_at_points: Matrix,
    programs: Programs,
    intervals: Ranges,
}

/// The room to solve the programs of a batch's sets.
#[derive(Default)]
struct Programs {
    simplex: Simplex,
    direction: Vec<f64>,
    vertex: Vec<f64>,
    /// For both ends of each point's interval, the best basis in the first set that needed them.
    /// The other sets of a batch are near that one.
    first_bases: Vec<usize>,
}

impl Programs {
    /// Any one program tells whether the set is empty.
    fn check_not_empty(&mut self, slab: &Slab<'_>) -> Result<(), FitError> {
        self.direction.clear();
        self.direction.resize(slab.normals.rows(), 1.0);
        self.simplex.restart();
        self.simplex.maximise(slab, &self.direction, &mut self.vertex)
    }

    fn intervals(
        &mut self,
        slab: &Slab<'_>,
        at: &Points,
        out: &mut Ranges,
    ) -> Result<(), FitError> {
        let Self { simplex, direction, vertex, first_bases } = self;
        let rank = slab.normals.rows();
        let mut start = 0;
        out.resize(at.count());

        for ((low, high), row) in out.iter_mut().zip(at.rows()) {
            direction.clear();
            direction.extend((0..rank).map(|i| slab.normals[(i, row.index())]));
            for (sign, end) in [(-1.0, low), (1.0, high)] {
                let near = first_bases.get(start..start + rank);
                *end = sign * simplex.reach(slab, (sign, direction), near, vertex)?;
                if near.is_none() {
                    first_bases.extend(simplex.basis());
                }
                start += rank;
            }
        }
        Ok(())
    }
}

/// Around a linear teacher the set is always the same shape, so one program a row serves all.
fn intervals_around_linear(slab: &Slab<'_>, at: &Points, out: &mut Ranges) -> Result<(), FitError> {
    let reaches = &slab.starts()?.reaches;
    out.resize(at.count());
    for ((low, high), row) in out.iter_mut().zip(at.rows()) {
        let half = slab.half_width * reaches[row.index()];
        *low = slab.middle[row.index()] - half;
        *high = slab.middle[row.index()] + half;
    }
    Ok(())
}

impl Family for LinearStudents {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let space = self.space.get_or_init(|| StudentSpace::of(sets.population.original()));
        scratch.with(|Buffers { teachers, basis_at_points, programs, intervals }, scratch| {
            // The constraints stand at every row, wherever the body is wanted.
            let everywhere = Sets::new(sets.population, sets.batch, sets.population.points());
            everywhere.predict(&*self.teacher, self.seed, teachers, scratch)?;
            basis_at_points.reshape(space.basis.rows(), sets.at.count());
            for i in 0..space.basis.rows() {
                let values = sets.at.rows().iter().map(|row| space.basis[(i, row.index())]);
                let entries = basis_at_points.row_mut(i).iter_mut();
                entries.zip(values).for_each(|(entry, value)| *entry = value);
            }

            programs.first_bases.clear();
            for index in 0..teachers.rows() {
                let middle = teachers.row(index);
                let slab = space.slab(middle, self.gamma);
                programs.check_not_empty(&slab)?;
                if space.basis.rows() == 0 {
                    combine_rows(&[], basis_at_points, &mut programs.vertex);
                    visit(index, Body::Point(&programs.vertex))?;
                    continue;
                }

                let reach = max_abs(middle) + self.gamma;
                let mut body = Linear::new(basis_at_points, Shape::Slab(slab), reach);
                if space.holds(middle, &mut programs.vertex) {
                    intervals_around_linear(&slab, sets.at, intervals)?;
                    body.intervals = Some(intervals);
                } else if sets.wants_intervals {
                    programs.intervals(&slab, sets.at, intervals)?;
                    body.intervals = Some(intervals);
                }
                visit(index, Body::Linear(body))?;
            }
            Ok(())
        })
    }

    fn near_fits(&self) -> Option<(Vec<&dyn Learner>, f64)> {
        Some((vec![&*self.teacher], self.gamma))
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let fits = Holdings::of_fits(&*self.teacher, extent);
        let basis = extent.dimension.min(extent.rows);
        // The simplex method holds a few square matrices.
        let each_thread = fits.each_thread + basis * (3.0 * extent.rows + 4.0 * basis);
        Holdings {
            shared: fits.shared + extent.rows * (3.0 * extent.dimension + 2.0 * basis),
            each_thread,
            basis,
            ..Holdings::default()
        }
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        // Adding f_S′ − f_S keeps a student linear only if the teacher is linear and never clipped.
        let closed = self.teacher.linear_reach(r).is_some_and(|reach| reach <= 1.0 + 1e-12);
        let s = self.teacher.sensitivity(m, r).filter(|_| closed);
        Proved::new(s, Some(2.0 * self.gamma)).reaching(1.0 + self.gamma).with("s", s)
    }

    fn ignores_order(&self) -> bool {
        self.teacher.ignores_order()
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        Some(Box::new(Self {
            teacher: self.teacher.clone(),
            seed,
            space: self.space.clone(),
            ..*self
        }))
    }
}
