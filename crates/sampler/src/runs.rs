//! A long sample of few rows, as how often it has each.

use crate::{Batch, Row};

/// A row, and how often it stands in a sample at one stretch.
pub type Run = (Row, u32);

impl Batch<'_> {
    /// Writes the rows of one sample with their counts into `out`, in rising order.
    ///
    /// `known` has the same of S in a batch of neighbours, which spares a pass over its points. It
    /// may be empty.
    pub fn runs(&self, index: usize, known: &[Run], out: &mut Vec<Run>) {
        out.clear();
        match *self {
            Self::Neighbours { sample, swaps } if !known.is_empty() => {
                out.extend_from_slice(known);
                if let Some(swap) = index.checked_sub(1).map(|swap| swaps[swap]) {
                    *count_of(swap.replacement, out) += 1;
                    *count_of(sample[swap.position], out) -= 1;
                    out.retain(|&(_, count)| count > 0);
                }
            }
            _ => {
                let mut rows = Vec::new();
                self.sample(index, &mut rows);
                rows.sort_unstable();
                out.extend(rows.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)));
            }
        }
    }
}

/// The count of a row, which is added if it is absent.
fn count_of(row: Row, runs: &mut Vec<Run>) -> &mut u32 {
    let place = runs.binary_search_by_key(&row, |&(own, _)| own).unwrap_or_else(|place| {
        runs.insert(place, (row, 0));
        place
    });
    &mut runs[place].1
}
