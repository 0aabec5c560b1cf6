//! The leaf of every point of a population in several trees, found on the ranks of its features.

use stabilab_linalg::{Coded, vectorised};
use stabilab_sampler::{Cut, Ranks};

/// Fewer points than this do not repay finding the rank of each threshold.
pub(super) const LEAST_RANKED: usize = 256;
/// The ranks of so many points stay in the nearest cache while every tree passes over them.
const PIECE: usize = 2048;

/// Of a tree's points with the code `from`, those above the threshold get the code `to`.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub feature: usize,
    pub threshold: f64,
    pub from: u8,
    pub to: u8,
}

/// The splits of some trees, each after its parent.
#[derive(Default)]
pub(super) struct Leaves {
    /// Each move, with the cut of its threshold in the current chunk.
    moves: Vec<(Move, Cut)>,
    /// Where the moves of each tree end.
    ends: Vec<usize>,
}

impl Leaves {
    pub fn clear(&mut self) {
        self.moves.clear();
        self.ends.clear();
    }

    pub fn push_tree(&mut self, moves: impl Iterator<Item = Move>) {
        self.moves.extend(moves.map(|one| (one, Cut::default())));
        self.ends.push(self.moves.len());
    }

    /// Writes the codes of each tree into its row. Every point starts with the code 0.
    pub fn find<'a>(&mut self, ranks: impl Fn(usize) -> &'a Ranks, out: &mut Coded) {
        for start in (0..out.columns()).step_by(PIECE) {
            if start % Ranks::CHUNK == 0 {
                for (Move { feature, threshold, .. }, cut) in &mut self.moves {
                    *cut = ranks(*feature).cut(start, *threshold);
                }
            }
            let points = start..out.columns().min(start + PIECE);
            let mut first = 0;
            vectorised(
                #[inline(always)]
                || {
                    for (tree, &end) in self.ends.iter().enumerate() {
                        let codes = &mut out.row_mut(tree).0[points.clone()];
                        codes.fill(0);
                        for &(Move { feature, from, to, .. }, cut) in &self.moves[first..end] {
                            move_on(codes, ranks(feature).are_above(points.clone(), cut), from, to);
                        }
                        first = end;
                    }
                },
            );
        }
    }
}

#[inline(always)]
fn move_on(codes: &mut [u8], are_above: impl Iterator<Item = bool>, from: u8, to: u8) {
    for (code, is_above) in codes.iter_mut().zip(are_above) {
        *code ^= u8::from((*code == from) & is_above).wrapping_neg() & (from ^ to);
    }
}
