//! All students near a teacher: distillation (§6.3) and anti-distillation (K.1).

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Learner, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_settings::{About, Key, NOT_NEGATIVE, Reader};

use super::LinearStudents;
use crate::body::widened;
use crate::kind::{Built, FamilyKind, LEARNER, Site};
use crate::{Band, Body, Family, Holdings, Proved, Ranges, Sets, Visitor};

/// Each set of linear students takes two linear programs for every row.
const MOST_STUDENT_ROWS: usize = 5000;

const GAMMA: Key = Key::real("gamma", "0.1", NOT_NEGATIVE, "the distance from the teacher");
const STUDENTS: Key = Key::choice("students", &["all", "linear"], "the class of students");
const WIDE_GAMMA: Key = Key { default: "1", ..GAMMA };
const SAMPLE_GAMMA: Key =
    Key::real("sample_gamma", "1/sqrt(m)", NOT_NEGATIVE, "that distance on the sample");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "distillation",
    about: About {
        words: "A teacher is fitted on the sample. The set holds every student whose predictions \
            stay within gamma of the teacher's.",
        formula: "H_S = {h : |h(x) − teacher_S(x)| ≤ gamma at every x}",
        source: "Foster et al., §6.3",
        assumes: "A Lipschitz loss, with constant μ. Then β ≤ μs for a teacher of sensitivity s, and Δ \
            ≤ 2μ·gamma. Linear students need a linear teacher that is never clipped.",
    },
    keys: &[LEARNER, GAMMA, STUDENTS],
    quantities: &[],
    build,
};
pub(super) const ANTI_KIND: FamilyKind = FamilyKind {
    name: "anti-distillation",
    about: About {
        words: "As distillation, but a student must stay closer to the teacher on the sample than \
            elsewhere.",
        formula: "H_S = {h : within gamma of teacher_S everywhere, and within sample_gamma on S}",
        source: "Foster et al., Appendix K.1",
        assumes: "A Lipschitz loss, with constant μ. Then β ≤ μ·(s + max(0, gamma − sample_gamma)).",
    },
    keys: &[LEARNER, WIDE_GAMMA, SAMPLE_GAMMA],
    quantities: &[],
    build: |table, site| {
        let teacher = site.learner(table, site.m)?;
        let gamma = table.real(WIDE_GAMMA)?;
        let sample_gamma = Some(table.real(SAMPLE_GAMMA)?);
        Ok(Arc::new(Distillation { teacher, seed: site.seed, gamma, sample_gamma }))
    },
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let teacher = site.learner(table, site.m)?;
    let seed = site.seed;
    let gamma = table.real(GAMMA)?;
    if table.choice(STUDENTS)? == "all" {
        return Ok(Arc::new(Distillation { teacher, seed, gamma, sample_gamma: None }));
    }

    if site.population.size() > MOST_STUDENT_ROWS {
        return Err(table.fault(
            STUDENTS.name,
            format!(
                "the data has {} rows, and the limit for linear students is {MOST_STUDENT_ROWS}",
                site.population.size()
            ),
            "use fewer rows (`size` for a generator): each set takes two linear programs a row",
        ));
    }
    Ok(Arc::new(LinearStudents::new(teacher, seed, gamma)))
}

/// Every function into [-1, 1] that is within `gamma` of the teacher at every row.
pub struct Distillation {
    /// The algorithm that fits the teacher.
    pub teacher: Arc<dyn Learner>,
    /// The seed of its own randomness.
    pub seed: u64,
    /// How far a student may be from the teacher.
    pub gamma: f64,
    /// For anti-distillation: how far it may be at the sample's x, where that is less.
    pub sample_gamma: Option<f64>,
}

#[derive(Default)]
struct Buffers {
    teachers: Matrix,
    band: Ranges,
    in_sample: Vec<bool>,
    sample: Vec<stabilab_sampler::Row>,
}

impl Distillation {
    fn gamma_on_sample(&self) -> f64 {
        self.sample_gamma.map_or(self.gamma, |narrow| narrow.min(self.gamma))
    }
}

impl Family for Distillation {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let population = sets.population;
        let gamma = self.gamma;
        let narrow = self.gamma_on_sample();

        scratch.with(|Buffers { teachers, band, in_sample, sample }, scratch| {
            sets.predict(&*self.teacher, self.seed, teachers, scratch)?;
            for index in 0..teachers.rows() {
                let centre = teachers.row(index);
                let mut students = Band { low: centre, centre, high: centre, margin: gamma };
                if narrow < gamma {
                    in_sample.clear();
                    in_sample.resize(population.size(), false);
                    for &row in sets.batch.sample(index, sample) {
                        in_sample[population.site(row).index()] = true;
                    }
                    band.resize(centre.len());
                    let teachers = centre.iter().zip(sets.at.rows());
                    for ((low, high), (&teacher, &row)) in band.iter_mut().zip(teachers) {
                        let is_narrow = in_sample[population.site(row).index()];
                        (*low, *high) =
                            widened(teacher, teacher, [gamma, narrow][usize::from(is_narrow)]);
                    }
                    students = Band { low: &band.low, centre, high: &band.high, margin: 0.0 };
                }
                visit(index, Body::Band(students))?;
            }
            Ok(())
        })
    }

    fn sole_learner(&self) -> Option<(&dyn Learner, u64)> {
        Some((&*self.teacher, self.seed))
    }

    fn near_fits(&self) -> Option<(Vec<&dyn Learner>, f64)> {
        Some((vec![&*self.teacher], self.gamma))
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let fits = Holdings::of_fits(&*self.teacher, extent);
        let ends = if self.gamma_on_sample() < self.gamma { 2.0 * extent.rows } else { 0.0 };
        Holdings { each_thread: fits.each_thread + ends, ..fits }
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        let s = self.teacher.sensitivity(m, r);
        let narrow = self.gamma_on_sample();
        // The narrow part of the band moves with the sample.
        let shift = s.map(|s| s + (self.gamma - narrow));
        Proved::new(shift, Some(2.0 * narrow.min(1.0))).clipped().with("s", s)
    }

    fn reads(&self) -> Reads {
        self.teacher.reads()
    }

    fn builds_by_counts(&self) -> bool {
        self.teacher.fits_by_counts() && self.gamma_on_sample() == self.gamma
    }

    fn ignores_order(&self) -> bool {
        self.teacher.ignores_order()
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        Some(Box::new(Self { teacher: self.teacher.clone(), seed, ..*self }))
    }
}
