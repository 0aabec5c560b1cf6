//! Kernel ridge regression.

mod dual;
mod expansion;
mod faint;

use std::sync::Arc;

use stabilab_linalg::Matrix;
use stabilab_sampler::{Batch, Row};
use stabilab_settings::{About, Key, NOT_NEGATIVE, POSITIVE, Reader};

use self::dual::Dual;
use self::expansion::Expansions;
use crate::conditioning::is_tiny;
use crate::kind::{Built, LAMBDA, LearnerKind, SampleSize};
use crate::{Extent, FitError, Fits, Kernel, Learner, Scratch, least_squares};

/// How many related samples share one evaluation of the kernel at the points.
const GROUP: usize = 64;

/// The setting that marks a [`NarrowKernelRidge`]. Stored trials without it lost their faint signs.
pub const FAINT_SIGNS: &str = "faint_signs";

/// A fit holds a square matrix of this side at most.
const MOST_POINTS: usize = 20_000;

const KERNEL: Key = Key::choice("kernel", &["rbf", "laplace", "polynomial"], "the kernel");
const BANDWIDTH: Key = Key::real("bandwidth", "1", POSITIVE, "the kernel's width");
const DEGREE: Key = Key::count("degree", "2", [1, 20], "the polynomial's degree");
const OFFSET: Key = Key::real("offset", "1", NOT_NEGATIVE, "the polynomial's constant");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "kernel-ridge",
    about: About {
        words: "Ridge regression in the feature space of a kernel, so that it can fit curves.",
        formula: "h minimises (1/n)·Σ (h(x_i) − y_i)² + λ‖h‖² in the kernel's Hilbert space",
        source: "",
        assumes: "Its predictions are clipped to [-1, 1]. A fit on p distinct points takes p² memory \
            and p³ time.",
    },
    keys: &[LAMBDA, KERNEL, BANDWIDTH, DEGREE, OFFSET],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, size: SampleSize) -> Built {
    let points = size.distinct;
    if points > MOST_POINTS {
        let cause = format!(
            "kernel ridge would be fitted on {points} points, and the limit is {MOST_POINTS}"
        );
        return Err(table.fault("kind", cause, "use a smaller m"));
    }

    let name = table.choice(KERNEL)?;
    let kernel = if name == "polynomial" {
        table.allow_only(&[LAMBDA, KERNEL, DEGREE, OFFSET])?;
        Kernel::Polynomial { degree: table.count(DEGREE)? as u32, offset: table.real(OFFSET)? }
    } else {
        table.allow_only(&[LAMBDA, KERNEL, BANDWIDTH])?;
        let bandwidth = table.real(BANDWIDTH)?;
        if name == "rbf" { Kernel::Rbf { bandwidth } } else { Kernel::Laplace { bandwidth } }
    };
    let learner = KernelRidge { lambda: table.real(LAMBDA)?, kernel };
    if size.radius.is_some_and(|r| kernel.is_narrow(r)) {
        table.record(FAINT_SIGNS, "kept");
        return Ok(Arc::new(NarrowKernelRidge(learner)));
    }
    Ok(Arc::new(learner))
}

/// Minimises (1/n) Σ (f(x) − y)² + λ‖f‖² over the kernel's Hilbert space, without an intercept.
///
/// The sensitivity is that of [`Ridge`](crate::Ridge), with r² the largest k(x, x).
/// `docs/proofs/constants.md` has the proof.
///
/// A fit takes memory for the square of the number of distinct x in the sample. If λ < 10⁻⁸·r², a
/// nearly singular sample gives [`FitError::NoConvergence`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KernelRidge {
    /// The penalty λ, above 0.
    pub lambda: f64,
    /// The kernel k.
    pub kernel: Kernel,
}

/// The same, whose predictions keep their signs under the zero-one loss however faint they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NarrowKernelRidge(pub KernelRidge);

#[derive(Default)]
struct Buffers {
    dual: Dual,
    expansions: Expansions,
    sample: Vec<Row>,
}

impl KernelRidge {
    fn predict(
        &self,
        fits: &Fits<'_>,
        keeps_signs: bool,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        let population = fits.population;
        let count = fits.batch.count();
        let r = self.kernel.radius(population.radius()).filter(|r| (r * r).is_finite());
        let tiny = is_tiny(self.lambda, r.ok_or(FitError::NoConvergence)?);

        scratch.with(|Buffers { dual, expansions, sample: buffer }, _| {
            expansions.keeps_signs = keeps_signs;
            let mut fit = |dual: &mut Dual, index: usize| {
                dual.fit((self.kernel, self.lambda), population, fits.batch.sample(index, buffer))?;
                if tiny { dual.check_condition() } else { Ok(()) }
            };
            match fits.batch {
                Batch::Neighbours { sample, swaps } if !tiny => {
                    fit(dual, 0)?;
                    for first in (0..count).step_by(GROUP) {
                        let group = &swaps[first.max(1) - 1..count.min(first + GROUP) - 1];
                        dual.expand(usize::from(first == 0), group, expansions);
                        dual.apply_swaps(
                            (self.kernel, self.lambda),
                            population,
                            sample,
                            group,
                            expansions,
                        );
                        expansions.evaluate(self.kernel, fits, first, predictions)?;
                    }
                }
                Batch::Mixed { sample, ghost, .. } if count > 2 => {
                    for first in (0..count).step_by(GROUP) {
                        let members = GROUP.min(count - first);
                        expansions.reset_over(population, sample.iter().chain(ghost), members);
                        for member in 0..members {
                            fit(dual, first + member)?;
                            expansions.set(member, dual.terms());
                        }
                        expansions.evaluate(self.kernel, fits, first, predictions)?;
                    }
                }
                _ => {
                    for index in 0..count {
                        fit(dual, index)?;
                        dual.expand(1, &[], expansions);
                        expansions.evaluate(self.kernel, fits, index, predictions)?;
                    }
                }
            }
            Ok(())
        })
    }
}

impl Learner for KernelRidge {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        self.predict(fits, false, predictions, scratch)
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        let centres = extent.distinct() * if extent.mixed > 0.0 { 2.0 } else { 1.0 };
        extent.distinct().powi(2)
            + (centres + 32.0)
                * (2.0 * extent.width() + 4.0 * extent.samples().min(GROUP as f64) + 64.0)
            + extent.points
    }

    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        Some(least_squares::sensitivity(self.lambda, n, self.kernel.radius(r)?))
    }

    fn ignores_order(&self) -> bool {
        true
    }
}

impl Learner for NarrowKernelRidge {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        self.0.predict(fits, true, predictions, scratch)
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        self.0.numbers_held(extent)
    }

    /// Keeping a sign moves each of two predictions by a little.
    fn sensitivity(&self, n: usize, r: f64) -> Option<f64> {
        Some((self.0.sensitivity(n, r)? + 2.0 * faint::LARGEST_MOVE).min(2.0))
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
