//! Linear predictors on features learned from the sample (§6.2).

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Network, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::Row;
use stabilab_settings::{About, Key, POSITIVE, Reader};

use crate::kind::{Built, FamilyKind, RADIUS, Site};
use crate::{Body, Family, Holdings, Linear, Proved, Sets, Shape, Visitor};

const MAP: Key = Key::choice("map", &["centre", "standardise", "network"], "the feature map");
const HIDDEN: Key = Key::count("hidden", "8", [1, 4096], "the number of hidden units");
const EPOCHS: Key = Key::count("epochs", "50", [0, 100_000], "the number of gradient steps");
const STEP: Key = Key::real("step", "0.5", POSITIVE, "the step size");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "feature-map",
    about: About {
        words: "Features are learned from the sample. The set holds the linear predictors on those \
            features.",
        formula: "H_S = {x ↦ w·Φ_S(x) : ‖w‖₂ ≤ radius}",
        source: "Foster et al., §6.2",
        assumes: "A Lipschitz loss, with constant μ. Then centring has β ≤ 2μ·radius·r/m. Nothing is \
            proved of the other maps.",
    },
    keys: &[MAP, RADIUS, HIDDEN, EPOCHS, STEP],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let map = match table.choice(MAP)? {
        "network" => Map::Network(Network {
            hidden: table.count(HIDDEN)?,
            epochs: table.count(EPOCHS)?,
            step: table.real(STEP)?,
        }),
        plain => {
            table.allow_only(&[MAP, RADIUS])?;
            if plain == "centre" { Map::Centre } else { Map::Standardise }
        }
    };
    Ok(Arc::new(FeatureMap { map, radius: table.real(RADIUS)?, seed: site.seed }))
}

/// How the features Φ_S are learned.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Map {
    /// x less the sample's mean.
    Centre,
    /// That, divided by the sample's standard deviation. A feature constant on S becomes 0.
    Standardise,
    /// The hidden layer of a network trained on S.
    Network(Network),
}

/// x ↦ w·Φ_S(x) with ‖w‖₂ ≤ radius.
#[derive(Clone, Copy, Debug)]
pub struct FeatureMap {
    /// Φ.
    pub map: Map,
    /// The bound on ‖w‖₂.
    pub radius: f64,
    /// The seed of the network's first weights.
    pub seed: u64,
}

impl FeatureMap {
    /// A bound on ‖Φ_S(x)‖₂.
    fn feature_norm(&self, r: f64) -> Option<f64> {
        match self.map {
            Map::Centre => Some(2.0 * r),
            Map::Standardise => None,
            Map::Network(_) => Some(1.0),
        }
    }
}

fn recentre(sets: &Sets<'_>, sample: &[Row], standardise: bool, out: &mut Matrix) {
    out.copy_from(sets.at.features());
    let m = sample.len() as f64;
    for feature in 0..out.rows() {
        let values = || sample.iter().map(|&row| sets.population.x(row)[feature]);
        // Measured from the first value, a constant feature has a deviation of exactly 0.
        let origin = sets.population.x(sample[0])[feature];
        let mean = origin + values().map(|x| x - origin).sum::<f64>() / m;
        let factor = match standardise
            .then(|| (values().map(|x| (x - mean).powi(2)).sum::<f64>() / m).sqrt())
        {
            None => 1.0,
            Some(deviation) if deviation > 0.0 => 1.0 / deviation,
            Some(_) => 0.0,
        };
        out.row_mut(feature).iter_mut().for_each(|x| *x = (*x - mean) * factor);
    }
}

impl Family for FeatureMap {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        let reach = self
            .feature_norm(sets.population.radius())
            .map_or(f64::INFINITY, |norm| self.radius * norm);

        scratch.with(|features: &mut Matrix, scratch| {
            sets.for_each(scratch, |index, sample, scratch| {
                match self.map {
                    Map::Centre => recentre(sets, sample, false, features),
                    Map::Standardise => recentre(sets, sample, true, features),
                    Map::Network(network) => {
                        network.features(
                            sets.population,
                            sample,
                            self.seed,
                            sets.at,
                            features,
                            scratch,
                        )?;
                    }
                }
                visit(
                    index,
                    Body::Linear(Linear::new(features, Shape::Ball { radius: self.radius }, reach)),
                )
            })
        })
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        let (basis, training) = match self.map {
            Map::Network(Network { hidden, .. }) => {
                let hidden = hidden as f64;
                (hidden, (extent.points + hidden) * 2.0 * extent.width() + extent.points * hidden)
            }
            _ => (extent.dimension, 0.0),
        };
        Holdings { each_thread: basis * extent.rows + training, basis, ..Holdings::default() }
    }

    fn proved(&self, m: usize, r: f64) -> Proved {
        let s = matches!(self.map, Map::Centre).then_some(2.0 * r / m as f64);
        let width = self.feature_norm(r).map(|norm| 2.0 * self.radius * norm);
        Proved::new(s.map(|s| self.radius * s), width)
            .reaching(width.map(|width| width / 2.0))
            .with("s", s)
    }

    fn ignores_order(&self) -> bool {
        true
    }

    fn reseeded(&self, seed: u64) -> Option<Box<dyn Family>> {
        Some(Box::new(Self { seed, ..*self }))
    }
}
