//! Distillation into linear students (§6.3): a polytope, reached through linear programs.

use std::sync::{Arc, OnceLock};

use stabilab_learner::{Extent, FitError, Learner, Scratch};
use stabilab_linalg::{Matrix, add_scaled, combine_rows, dot, max_abs, norm};
use stabilab_sampler::Population;

use crate::solve::simplex::Simplex;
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
    /// At each row, the most that a linear function reaches if it is within ±1 at every row.
    reaches: OnceLock<Result<Vec<f64>, FitError>>,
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
        Self { basis, independent, reaches: OnceLock::new() }
    }

    fn slab<'a>(&'a self, middle: &'a [f64], half_width: f64) -> Slab<'a> {
        Slab { normals: &self.basis, independent: &self.independent, middle, half_width }
    }

    /// Whether these predictions are a student's. `buffer` gets the nearest student's, less them.
    fn holds(&self, predictions: &[f64], buffer: &mut Vec<f64>) -> bool {
        let along: Vec<f64> =
            (0..self.basis.rows()).map(|i| dot(self.basis.row(i), predictions)).collect();
        combine_rows(&along, &self.basis, buffer);
        add_scaled(buffer, -1.0, predictions);
        max_abs(buffer) <= 1e-13
    }

    /// Around a linear teacher the set is always the same shape, so one program a row serves all.
    fn reaches(&self) -> Result<&[f64], FitError> {
        let solve = || {
            let origin = vec![0.0; self.basis.columns()];
            let mut simplex = Simplex::default();
            let mut w = Vec::new();
            let reach = |j| {
                let direction: Vec<f64> =
                    (0..self.basis.rows()).map(|i| self.basis[(i, j)]).collect();
                simplex.maximise(&self.slab(&origin, 1.0), &direction, &mut w)?;
                Ok(dot(&direction, &w))
            };
            (0..origin.len()).map(reach).collect()
        };

        self.reaches.get_or_init(solve).as_deref().map_err(Clone::clone)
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
    simplex: Simplex,
    direction: Vec<f64>,
    vertex: Vec<f64>,
    intervals: Ranges,
}

impl Family for LinearStudents {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let space = self.space.get_or_init(|| StudentSpace::of(sets.population.original()));
        scratch.with(
            |Buffers { teachers, basis_at_points, simplex, direction, vertex, intervals },
             scratch| {
                // The constraints stand at every row, wherever the body is wanted.
                let everywhere = Sets::new(sets.population, sets.batch, sets.population.points());
                everywhere.predict(&*self.teacher, self.seed, teachers, scratch)?;
                basis_at_points.reshape(space.basis.rows(), sets.at.count());
                for i in 0..space.basis.rows() {
                    let values = sets.at.rows().iter().map(|row| space.basis[(i, row.index())]);
                    basis_at_points
                        .row_mut(i)
                        .iter_mut()
                        .zip(values)
                        .for_each(|(entry, value)| *entry = value);
                }
                for index in 0..teachers.rows() {
                    let middle = teachers.row(index);
                    let slab = space.slab(middle, self.gamma);
                    // Any one program tells whether the set is empty.
                    direction.clear();
                    direction.resize(space.basis.rows(), 1.0);
                    simplex.restart();
                    simplex.maximise(&slab, direction, vertex)?;
                    if space.basis.rows() == 0 {
                        combine_rows(&[], basis_at_points, vertex);
                        visit(index, Body::Point(vertex))?;
                        continue;
                    }
                    let mut body = Linear::new(
                        basis_at_points,
                        Shape::Slab(slab),
                        max_abs(middle) + self.gamma,
                    );
                    if space.holds(middle, vertex) {
                        let reaches = space.reaches()?;
                        intervals.resize(sets.at.count());
                        for ((low, high), row) in intervals.iter_mut().zip(sets.at.rows()) {
                            let centre = middle[row.index()];
                            let half = self.gamma * reaches[row.index()];
                            *low = centre - half;
                            *high = centre + half;
                        }
                        body.intervals = Some(intervals);
                    }
                    visit(index, Body::Linear(body))?;
                }
                Ok(())
            },
        )
    }

    fn near_fits(&self) -> Option<(Vec<&dyn Learner>, f64)> {
        Some((vec![&*self.teacher], self.gamma))
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let fits = Holdings::of_fits(&*self.teacher, extent);
        let basis = extent.dimension.min(extent.rows);
        // The simplex method holds a few square matrices.
        let each_thread = fits.each_thread + basis * (extent.rows + 4.0 * basis);
        Holdings {
            shared: fits.shared + 3.0 * extent.rows * extent.dimension,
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
