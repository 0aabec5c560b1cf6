//! A grown tree, and its predictions.

use stabilab_linalg::{Matrix, vectorised};

/// How many points go through the tree together.
const BLOCK: usize = 16;

/// A leaf is its own left child and has an infinite threshold, so that points stay in it.
#[derive(Clone, Copy)]
struct Node {
    feature: usize,
    threshold: f64,
    /// The right child comes next.
    left: usize,
    value: f64,
}

/// A binary tree whose root is node 0.
#[derive(Default)]
pub(super) struct Nodes {
    nodes: Vec<Node>,
    /// The nodes that are split, each after its parent.
    splits: Vec<usize>,
    depth: usize,
}

impl Nodes {
    /// Becomes a single leaf.
    pub fn reset(&mut self, value: f64) {
        self.nodes.clear();
        self.splits.clear();
        self.depth = 0;
        self.push_leaf(value);
    }

    fn push_leaf(&mut self, value: f64) {
        let left = self.nodes.len();
        self.nodes.push(Node { feature: 0, threshold: f64::INFINITY, left, value });
    }

    /// Gives the leaf `node`, at `depth`, two children with these values, and returns the first.
    pub fn split(
        &mut self,
        (node, depth): (usize, usize),
        feature: usize,
        threshold: f64,
        values: [f64; 2],
    ) -> usize {
        let left = self.nodes.len();
        self.nodes[node] = Node { feature, threshold, left, ..self.nodes[node] };
        self.splits.push(node);
        self.depth = self.depth.max(depth + 1);
        values.into_iter().for_each(|value| self.push_leaf(value));
        left
    }

    /// Writes the prediction for each column of `points`.
    pub fn predict(&self, points: &Matrix, out: &mut [f64]) {
        let is_small = self.splits.len() <= 6 * self.depth;
        vectorised(
            #[inline(always)]
            || {
                for (block, out) in out.chunks_mut(BLOCK).enumerate() {
                    let leaves = match is_small {
                        true => self.sweep(points, block),
                        false => self.descend(points, block),
                    };
                    for (prediction, leaf) in out.iter_mut().zip(leaves) {
                        *prediction = self.nodes[leaf].value;
                    }
                }
            },
        );
    }

    /// Finds the leaves of a block of points by trying every split on all of them, in SIMD.
    #[inline(always)]
    fn sweep(&self, points: &Matrix, block: usize) -> [usize; BLOCK] {
        let mut places = [0; BLOCK];
        for &split in &self.splits {
            let Node { feature, threshold, left, .. } = self.nodes[split];
            let values = &points.padded_row(feature).as_chunks::<BLOCK>().0[block];
            for (place, &value) in places.iter_mut().zip(values) {
                let child = left + usize::from(value > threshold);
                *place = if *place == split { child } else { *place };
            }
        }
        places
    }

    /// Finds them a level at a time, so that the points' loads overlap.
    #[inline(always)]
    fn descend(&self, points: &Matrix, block: usize) -> [usize; BLOCK] {
        let mut places = [0; BLOCK];
        for _ in 0..self.depth {
            for (place, point) in places.iter_mut().zip(block * BLOCK..) {
                let Node { feature, threshold, left, .. } = self.nodes[*place];
                *place = left + usize::from(points.padded_row(feature)[point] > threshold);
            }
        }
        places
    }
}
