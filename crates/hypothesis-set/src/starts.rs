//! What the linear programs of all slab polytopes with the same normals have in common.

use std::collections::HashMap;

/// Each normal's own program, solved over the slabs of width ±1 about 0.
///
/// Around a linear teacher the polytope has that very shape. Around a clipped one only a few slabs
/// are moved, so the same bases are optimal or nearly so.
#[derive(Debug, Default)]
pub(crate) struct Starts {
    /// For each normal, the most that its product reaches.
    pub(crate) reaches: Vec<f64>,
    /// For each normal, the optimal basis.
    pub(crate) bases: Vec<Vec<usize>>,
    /// The place of each normal, by its bits.
    places: HashMap<Vec<u64>, usize>,
}

impl Starts {
    pub(crate) fn push(&mut self, normal: &[f64], reach: f64, basis: &[usize]) {
        self.places.insert(bits(normal), self.reaches.len());
        self.reaches.push(reach);
        self.bases.push(basis.to_vec());
    }

    /// `None` unless the direction is one of the normals.
    pub(crate) fn place_of(&self, direction: &[f64]) -> Option<usize> {
        self.places.get(&bits(direction)).copied()
    }
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}
