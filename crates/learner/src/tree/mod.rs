//! Regression trees.

mod grow;
mod leaves;
mod nodes;
mod pairwise;
mod scan;
mod screen;
mod sorted;

use std::sync::Arc;

use stabilab_linalg::{Coded, Matrix};
use stabilab_sampler::{Ranks, Row};
use stabilab_settings::About;
use stabilab_settings::Key;

use self::grow::{Grower, Search};
use self::leaves::{LEAST_RANKED, Leaves};
use self::nodes::Nodes;
use self::pairwise::Pairwise;
use self::sorted::Sorted;
use crate::LearnerKind;
use crate::{Extent, FitError, Fits, Learner, Reads, Scratch};

const MAX_DEPTH: Key = Key::count("max_depth", "4", [1, 1000], "the greatest depth");
pub(crate) const KIND: LearnerKind = LearnerKind {
    name: "tree",
    about: About {
        words: "A regression tree, in which each split most reduces the squared error. It is \
            unstable: one point can flip a prediction, so s = 2.",
        formula: "h(x) = the mean label of the leaf that holds x",
        source: "CART",
        assumes: "",
    },
    keys: &[MAX_DEPTH],
    quantities: &[],
    build: |table, _| Ok(Arc::new(Tree { max_depth: table.count(MAX_DEPTH)? })),
};

/// A CART regression tree: each split most reduces the squared error, and each leaf predicts its
/// mean label.
///
/// A threshold lies midway between two values in the node, and x ≤ threshold goes left. A node is
/// split, even for no gain, unless it is at `max_depth` or its labels or its x are all equal. Among
/// splits of equal gain, the first feature wins, and then the lowest threshold.
///
/// One replaced point can move a prediction by 2, the whole range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tree {
    /// The most splits on a path from the root.
    pub max_depth: usize,
}

#[derive(Default)]
struct Buffers {
    rows: Vec<Row>,
    grower: Grower,
    pairwise: Pairwise,
    sorted: Sorted,
    nodes: Nodes,
}

impl Tree {
    /// Grows the tree of each sample, and hands it to `visit` with the sample's index.
    fn grow_each(
        &self,
        fits: &Fits<'_>,
        scratch: &mut Scratch,
        mut visit: impl FnMut(usize, &mut Nodes),
    ) {
        scratch.with(|Buffers { rows, grower, pairwise, sorted, nodes }, _| {
            for index in 0..fits.batch.count() {
                let sample = fits.batch.sample(index, rows);
                sorted.is_population_sorted = Sorted::repays_sorting(
                    fits.population.size(),
                    fits.batch.count(),
                    sample.len(),
                );
                let is_small = Pairwise::suits(sample.len(), fits.population.dimension());
                let search: &mut dyn Search = if is_small { pairwise } else { sorted };
                grower.grow(fits.population, sample, self.max_depth, search, nodes);
                visit(index, nodes);
            }
        });
    }
}

impl Learner for Tree {
    fn fit_predict(
        &self,
        fits: &Fits<'_>,
        predictions: &mut Matrix,
        scratch: &mut Scratch,
    ) -> Result<(), FitError> {
        self.grow_each(fits, scratch, |i, nodes| nodes.predict(fits.at, predictions.row_mut(i)));
        Ok(())
    }

    fn gives_codes(&self, n: usize, points: usize) -> bool {
        let is_shallow = self.max_depth <= Coded::VALUES.ilog2() as usize;
        points >= LEAST_RANKED && (is_shallow || n <= Coded::VALUES)
    }

    fn fit_codes(&self, fits: &Fits<'_>, codes: &mut Coded, scratch: &mut Scratch) -> bool {
        let Some(ranks) = fits.at.ranks() else { return false };
        codes.reshape(fits.batch.count(), fits.at.count());
        scratch.with(|leaves: &mut Leaves, scratch| {
            leaves.clear();
            self.grow_each(fits, scratch, |i, nodes| {
                leaves.push_tree(nodes.moves(codes.row_mut(i).1))
            });
            leaves.find(ranks, codes);
        });
        true
    }

    fn stays_within_unit(&self) -> bool {
        true
    }

    fn numbers_held(&self, extent: Extent) -> f64 {
        extent.points * (2.0 * extent.dimension + 10.0)
    }

    fn numbers_shared(&self, extent: Extent) -> f64 {
        let is_ranked = extent.rows >= LEAST_RANKED as f64;
        // The population's orders take half a number for each cell.
        let each = 0.5 + if is_ranked { Ranks::NUMBERS_FOR_EACH } else { 0.0 };
        each * extent.rows * extent.dimension
    }

    fn sensitivity(&self, _n: usize, _r: f64) -> Option<f64> {
        Some(2.0)
    }

    fn reads(&self) -> Reads {
        Reads::Order
    }

    fn ignores_order(&self) -> bool {
        true
    }
}
