//! A grown tree, and its predictions.

use std::mem::take;

use stabilab_linalg::{Coded, Matrix, vectorised};
use stabilab_sampler::Points;

use super::leaves::{LEAST_RANKED, Leaves, Move};

/// How many points go through the tree together. The rows of a [`Matrix`] are padded to this.
const BLOCK: usize = 16;
/// How many blocks share one pass over the splits.
const BLOCKS: usize = 4;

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
    /// What each node's subtree predicts at the current points.
    predictions: Vec<[[f64; BLOCK]; BLOCKS]>,
    /// Each node's code: a left child keeps its parent's, so only leaves use codes up.
    codes: Vec<u8>,
    leaves: Leaves,
    coded: Coded,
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

    /// The number of nodes, and so the index of the next one.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// Gives the leaf `node` two new children, at `depth` and with these values.
    pub fn split(
        &mut self,
        node: usize,
        depth: usize,
        (feature, threshold): (usize, f64),
        values: [f64; 2],
    ) {
        self.nodes[node] = Node { feature, threshold, left: self.count(), ..self.nodes[node] };
        self.splits.push(node);
        self.depth = self.depth.max(depth);
        values.into_iter().for_each(|value| self.push_leaf(value));
    }

    /// Writes the prediction at each point.
    pub fn predict(&mut self, at: &Points, out: &mut [f64]) {
        let points = at.features();
        if let Some(ranks) = at.ranks()
            && at.count() >= LEAST_RANKED
            && self.splits.len() < Coded::VALUES
        {
            let mut leaves = take(&mut self.leaves);
            let mut coded = take(&mut self.coded);
            leaves.clear();
            coded.reshape(1, at.count());
            leaves.push_tree(self.moves(coded.row_mut(0).1));
            leaves.find(ranks, &mut coded);
            coded.decode_row(0, out);
            self.leaves = leaves;
            self.coded = coded;
        } else if self.splits.len() <= (6 * self.depth).min(64) {
            vectorised(
                #[inline(always)]
                || self.blend(points, out),
            );
        } else {
            self.descend(points, out);
        }
    }

    /// Gives each leaf a code, and writes the value of each code. Returns the splits as moves.
    pub fn moves(&mut self, values: &mut [f64; Coded::VALUES]) -> impl Iterator<Item = Move> {
        let Self { nodes, splits, codes, .. } = self;
        assert!(splits.len() < Coded::VALUES);
        codes.clear();
        codes.resize(nodes.len(), 0);

        for (&split, new) in splits.iter().zip(1..=u8::MAX) {
            let left = nodes[split].left;
            codes[left] = codes[split];
            codes[left + 1] = new;
        }

        // Children come after their parents, so each code ends with the value of its leaf.
        nodes.iter().zip(&*codes).for_each(|(node, &code)| values[usize::from(code)] = node.value);
        splits.iter().map(|&split| {
            let Node { feature, threshold, left, .. } = nodes[split];
            Move { feature, threshold, from: codes[split], to: codes[left + 1] }
        })
    }

    /// For a small tree: from the leaves up, every split chooses between its children's
    /// predictions at every point, in SIMD.
    #[inline(always)]
    fn blend(&mut self, points: &Matrix, out: &mut [f64]) {
        let Self { nodes, splits, predictions, .. } = self;
        predictions.clear();
        predictions.extend(nodes.iter().map(|node| [[node.value; BLOCK]; BLOCKS]));

        for (out, first) in out.chunks_mut(BLOCK * BLOCKS).zip((0..).step_by(BLOCKS)) {
            for &split in splits.iter().rev() {
                let Node { feature, threshold, left, .. } = nodes[split];
                let (earlier, children) = predictions.split_at_mut(left);
                let parent = &mut earlier[split];
                let children = &children[..2];
                let blocks = &points.padded_row(feature).as_chunks::<BLOCK>().0[first..];
                for (block, values) in blocks.iter().take(BLOCKS).enumerate() {
                    let mut chosen = children[0][block];
                    let right = children[1][block];
                    for ((chosen, right), &value) in chosen.iter_mut().zip(right).zip(values) {
                        *chosen = if value > threshold { right } else { *chosen };
                    }
                    parent[block] = chosen;
                }
            }
            out.copy_from_slice(&predictions[0].as_flattened()[..out.len()]);
        }
    }

    /// For a large tree: a block of points goes down a level at a time, so that loads overlap.
    fn descend(&self, points: &Matrix, out: &mut [f64]) {
        for (out, first) in out.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)) {
            let mut places = [0; BLOCK];
            for _ in 0..self.depth {
                for (place, point) in places.iter_mut().zip(first..) {
                    let Node { feature, threshold, left, .. } = self.nodes[*place];
                    *place = left + usize::from(points.padded_row(feature)[point] > threshold);
                }
            }
            for (prediction, leaf) in out.iter_mut().zip(places) {
                *prediction = self.nodes[leaf].value;
            }
        }
    }
}
