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
    /// The optimal basis, by the bits of the normal.
    bases: HashMap<Vec<u64>, Vec<usize>>,
}

impl Starts {
    pub(crate) fn push(&mut self, normal: &[f64], reach: f64, basis: &[usize]) {
        self.reaches.push(reach);
        self.bases.insert(bits(normal), basis.to_vec());
    }

    /// `None` unless the direction is one of the normals.
    pub(crate) fn basis_for(&self, direction: &[f64]) -> Option<&[usize]> {
        self.bases.get(&bits(direction)).map(Vec::as_slice)
    }
}

fn bits(values: &[f64]) -> Vec<u64> {
    values.iter().map(|value| value.to_bits()).collect()
}
