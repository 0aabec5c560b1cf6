//! Linear predictors in the ℓ1 span of the sample (§2).

use std::sync::Arc;
use std::sync::OnceLock;

use stabilab_learner::{Extent, FitError, Scratch};
use stabilab_sampler::Batch;
use stabilab_settings::About;

use super::span_products::{Leaders, SpanProducts};
use crate::kind::{FamilyKind, RADIUS};
use crate::{Body, Cover, Family, Holdings, Linear, Proved, Ranges, Sets, Shape, Visitor};

pub(super) const KIND: FamilyKind = FamilyKind {
    name: "linear-span",
    about: About {
        words: "Linear predictors whose weights are a bounded combination of the sample's own \
            points.",
        formula: "H_S = {x ↦ w·x : w = Σ α_i·x_i, ‖α‖₁ ≤ radius}",
        source: "Foster et al., Lemma 11",
        assumes: "A Lipschitz loss, with constant μ. Then β ≤ μ·radius·r², which does not fall with m.",
    },
    keys: &[RADIUS],
    quantities: &[],
    build: |table, _| Ok(Arc::new(LinearSpan::new(table.real(RADIUS)?))),
};

/// x ↦ w·x for w = Σ α_i x_i with ‖α‖₁ ≤ radius.
pub struct LinearSpan {
    radius: f64,
    leaders: OnceLock<Option<Leaders>>,
}

impl LinearSpan {
    /// The span with ‖α‖₁ ≤ `radius`.
    pub fn new(radius: f64) -> Self {
        Self { radius, leaders: OnceLock::new() }
    }
}

impl Family for LinearSpan {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let population = sets.population;
        let radius = self.radius;
        let reach = radius * population.radius().powi(2);

        scratch.with(|(products, ranges): &mut (SpanProducts, Ranges), scratch| {
            let incremental = match sets.batch {
                Batch::Neighbours { sample, swaps } if sets.wants_intervals => {
                    let leaders = self
                        .leaders
                        .get_or_init(|| Leaders::if_worthwhile(population, sample.len()));
                    products.prepare(population, sample, swaps, sets.at, leaders.as_ref());
                    true
                }
                _ => false,
            };
            sets.for_each(scratch, |index, sample, _| {
                if incremental {
                    ranges.set_symmetric(radius, products.largest(index));
                }
                let shape = Shape::Span { population, sample, radius };
                let intervals = incremental.then_some(&*ranges);
                visit(
                    index,
                    Body::Linear(Linear {
                        intervals,
                        ..Linear::new(sets.at.features(), shape, reach)
                    }),
                )
            })
        })
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let depth = Leaders::depth(extent.rows as usize, extent.points as usize).unwrap_or(0);
        let each_thread = (extent.neighbours + 40.0) * extent.rows + 160.0 * extent.width();
        Holdings {
            shared: 2.0 * depth as f64 * extent.rows,
            each_thread,
            basis: extent.dimension,
            ..Holdings::default()
        }
    }

    fn proved(&self, _m: usize, r: f64) -> Proved {
        let reach = self.radius * r * r;
        Proved::new(Some(reach), Some(2.0 * reach))
            .reaching(reach)
            .covered_by(Cover::Supersample)
            .with("ball_radius", self.radius * r)
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
