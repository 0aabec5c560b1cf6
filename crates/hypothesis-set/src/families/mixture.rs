//! Mixtures of several learners, near the uniform one (§6.1).

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Learner, Reads, Scratch, learner_keys};
use stabilab_linalg::Matrix;
use stabilab_settings::{About, Domain, Key, NOT_NEGATIVE, Read, Reader};

use super::blend::RankedWeights;
use crate::kind::{Built, FamilyKind, Site};
use crate::{Basis, Family, Holdings, Proved, Sets, Visitor};

const LEARNERS: Key = Key::of("learners", Domain::Parts(learner_keys), "the algorithms");
const RADIUS: Key =
    Key::real("radius", "1/(2*mu*sqrt(m))", NOT_NEGATIVE, "the distance from uniform weights");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "mixture",
    about: About {
        words: "Several learners are fitted on the whole sample. The set holds their weighted \
            averages near equal weights.",
        formula: "H_S = {Σ α_j·learner_j(S) : α in the simplex, ‖α − uniform‖₁ ≤ radius}",
        source: "Foster et al., §6.1",
        assumes: "A Lipschitz loss, with constant μ. Then β ≤ μs for the largest sensitivity s, and Δ \
            ≤ 2μ·radius.",
    },
    keys: &[LEARNERS, RADIUS],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let example = "learners = [{ kind = \"ridge\" }, { kind = \"knn\" }]";
    let members = table.parts(LEARNERS).ok_or_else(|| table.missing(LEARNERS.name, example))?;
    if members.is_empty() {
        return Err(table.fault(LEARNERS.name, "a mixture needs a learner", "list at least one"));
    }

    let learner = |member: &Reader<'_>| (site.read_learner)(member, site.m);
    let learners: Vec<_> = members.iter().map(learner).collect::<Read<_>>()?;
    table.record(LEARNERS.name, learners.len());

    if table.scope.variable("mu").is_none() {
        table
            .require("radius", "radius = 0.1; the default, 1/(2·mu·√m), needs a Lipschitz loss")?;
    }
    Ok(Arc::new(Mixture::new(learners, site.seed, table.real(RADIUS)?)))
}

/// Σ α_j learner_j(S), for α in the simplex and within an ℓ1 radius of uniform.
pub struct Mixture {
    learners: Vec<Arc<dyn Learner>>,
    seed: u64,
    weights: RankedWeights,
}

impl Mixture {
    /// The mixtures of one or more learners, whose own randomness has this seed.
    pub fn new(learners: Vec<Arc<dyn Learner>>, seed: u64, radius: f64) -> Self {
        let count = learners.len();
        // An ℓ1 distance of `radius` moves half that much weight from the worst to the best.
        let total =
            |best: usize| if best == 0 { 0.0 } else { best as f64 / count as f64 + radius / 2.0 };
        Self { learners, seed, weights: RankedWeights::from_totals(count, total) }
    }
}

#[derive(Default)]
struct Buffers {
    by_learner: Vec<Matrix>,
    members: Matrix,
    mean: Vec<f64>,
}

impl Family for Mixture {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|Buffers { by_learner, members, mean }, scratch| {
            by_learner.resize_with(self.learners.len(), Matrix::default);
            for ((learner, predictions), offset) in
                self.learners.iter().zip(&mut *by_learner).zip(0..)
            {
                sets.predict(&**learner, self.seed.wrapping_add(offset), predictions, scratch)?;
            }
            (0..sets.batch.count()).try_for_each(|index| {
                members.set_rows(by_learner.len(), sets.at.count(), |i| by_learner[i].row(index));
                visit(index, self.weights.body((Basis::Dense(members), None), None, mean))
            })
        })
    }

    fn near_fits(&self) -> Option<(Vec<&dyn Learner>, f64)> {
        Some((self.learners.iter().map(|learner| &**learner).collect(), 0.0))
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let each = self.learners.iter().map(|learner| Holdings::of_fits(&**learner, extent));
        let shared = each.clone().map(|fits| fits.shared).fold(0.0, f64::max);
        let fits = each.map(|fits| fits.each_thread);
        let basis = self.learners.len() as f64;
        Holdings {
            shared,
            each_thread: fits.sum::<f64>() + basis * extent.rows,
            basis,
            ..Holdings::default()
        }
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        let s = (self.learners.iter())
            .try_fold(0.0, |most: f64, learner| Some(most.max(learner.sensitivity(m, r)?)));
        Proved::new(s, Some(self.weights.width())).clipped().with("s", s)
    }

    fn reads(&self) -> Reads {
        self.learners.iter().map(|learner| learner.reads()).fold(Reads::Nothing, Reads::max)
    }

    fn ignores_order(&self) -> bool {
        self.learners.iter().all(|learner| learner.ignores_order())
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        Some(Box::new(Self {
            learners: self.learners.clone(),
            seed,
            weights: self.weights.clone(),
        }))
    }
}
