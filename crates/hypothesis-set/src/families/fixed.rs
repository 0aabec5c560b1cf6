//! Sets that ignore the sample: the classical setting of Rademacher complexity.

use std::sync::Arc;

use stabilab_learner::{Extent, FitError, Reads, Scratch};
use stabilab_linalg::Matrix;
use stabilab_sampler::Population;
use stabilab_settings::{About, Key, Range, Reader};

use super::stump_count::count_stumps;
use crate::kind::{Built, FamilyKind, RADIUS, Site};
use crate::{Band, Body, Bracket, Cover, Family, Holdings, Linear, Proved, Sets, Shape, Visitor};

const CLASS: Key = Key::choice("class", &["linear", "stumps", "all", "constant"], "the class");
const VALUE: Key =
    Key::real("value", "1", Range("from -1 to 1", |value| value.abs() <= 1.0), "the constant");
pub(super) const KIND: FamilyKind = FamilyKind {
    name: "fixed",
    about: About {
        words: "A set that ignores the sample, so that β = 0 and the bounds become the classical \
            Rademacher bounds.",
        formula: "H_S = linear predictors with ‖w‖₂ ≤ radius, or stumps, or all functions, or one \
            constant",
        source: "Foster et al., as a special case",
        assumes: "",
    },
    keys: &[CLASS, RADIUS, VALUE],
    quantities: &[],
    build,
};

fn build(table: &Reader<'_>, _: &Site<'_>) -> Built {
    let (fixed, keys): (_, &[Key]) = match table.choice(CLASS)? {
        "linear" => (Fixed::Linear { radius: table.real(RADIUS)? }, &[CLASS, RADIUS]),
        "stumps" => (Fixed::Stumps, &[CLASS]),
        "all" => (Fixed::All, &[CLASS]),
        _ => (Fixed::Constant(table.real(VALUE)?), &[CLASS, VALUE]),
    };
    table.allow_only(keys)?;
    Ok(Arc::new(fixed))
}

/// H_S = H, whatever S is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Fixed {
    /// x ↦ w·x with ‖w‖₂ ≤ radius.
    Linear {
        /// The bound on ‖w‖₂.
        radius: f64,
    },
    /// The constants ±1, and ±1 on the two sides of any threshold on any feature.
    Stumps,
    /// Every function into [-1, 1].
    All,
    /// The one function that predicts this value in [-1, 1] everywhere.
    Constant(f64),
}

impl Family for Fixed {
    fn visit_sets(
        &self,
        sets: &Sets<'_>,
        scratch: &mut Scratch,
        visit: &mut Visitor<'_>,
    ) -> Result<(), FitError> {
        scratch.with(|levels: &mut Matrix, _| {
            let body = match *self {
                Self::Linear { radius } => {
                    let reach = radius * sets.population.radius();
                    Body::Linear(Linear::new(sets.at.features(), Shape::Ball { radius }, reach))
                }
                Self::Constant(value) => {
                    levels.reshape(1, sets.at.count());
                    levels.row_mut(0).fill(value);
                    Body::Point(levels.row(0))
                }
                Self::Stumps => Body::Stumps(sets.population),
                Self::All => Body::Band(all_functions(sets.at.count(), levels)),
            };
            (0..sets.batch.count()).try_for_each(|index| visit(index, body))
        })
    }

    fn holdings(&self, extent: Extent) -> Holdings {
        match self {
            Self::Linear { .. } => Holdings { basis: extent.dimension, ..Holdings::default() },
            // The population keeps its rows in the order of each feature, at half a number a row.
            Self::Stumps => Holdings {
                shared: extent.dimension * (0.5 * extent.rows + 4.0),
                each_thread: 3.0 * extent.rows,
                ..Holdings::default()
            },
            _ => Holdings { each_thread: 3.0 * extent.rows, ..Holdings::default() },
        }
    }

    fn proved(&self, _m: usize, r: f64) -> Proved {
        let radius = if let Self::Linear { radius } = *self { Some(radius) } else { None };
        let reach = radius.map_or(1.0, |radius| radius * r);
        let width = if let Self::Constant(_) = self { 0.0 } else { 2.0 * reach };
        Proved::new(Some(0.0), Some(width))
            .reaching(reach)
            .covered_by(Cover::Fixed)
            .with("ball_radius", radius)
    }

    fn most_members(&self, population: &Population, _: usize) -> Option<Bracket> {
        match self {
            Self::Constant(_) => Some(Bracket::exact(1.0)),
            Self::Stumps => Some(Bracket::exact(count_stumps(population) as f64)),
            Self::Linear { .. } | Self::All => None,
        }
    }

    fn reads(&self) -> Reads {
        match self {
            Self::Linear { .. } => Reads::Values,
            Self::Stumps => Reads::Order,
            Self::All | Self::Constant(_) => Reads::Nothing,
        }
    }

    fn builds_by_counts(&self) -> bool {
        true
    }

    fn ignores_order(&self) -> bool {
        true
    }
}

/// The band from −1 to 1 about 0, stored in `levels`.
pub(super) fn all_functions(count: usize, levels: &mut Matrix) -> Band<'_> {
    levels.reshape(3, count);
    (0..3).for_each(|i| levels.row_mut(i).fill(i as f64 - 1.0));
    Band { low: levels.row(0), centre: levels.row(1), high: levels.row(2), margin: 0.0 }
}
