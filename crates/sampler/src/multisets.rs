//! The samples of a size, without regard to their order.

use crate::{Row, Run};

/// Visits each multiset of `size` rows, in dictionary order, as its rows with their counts.
pub fn for_each_multiset(rows: usize, size: usize, mut visit: impl FnMut(&[Run])) {
    let mut runs = Vec::from_iter((size > 0).then_some((Row::new(0), size as u32)));
    loop {
        visit(&runs);
        let at_the_end =
            runs.pop_if(|(row, _)| row.index() + 1 == rows).map_or(0, |(_, count)| count);
        let Some((row, count)) = runs.pop() else { return };
        runs.extend((count > 1).then_some((row, count - 1)));
        runs.push((Row::new(row.index() + 1), at_the_end + 1));
    }
}

/// How many multisets of `size` there are, of so many kinds.
pub fn multisets(kinds: usize, size: usize) -> f64 {
    (1..=size.min(kinds - 1)).map(|i| (kinds + size - i) as f64 / i as f64).product::<f64>().round()
}
