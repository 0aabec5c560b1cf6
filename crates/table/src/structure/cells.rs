//! A column as plain numbers.

use stabilab_sampler::Groups;

/// What the values of a column stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// Numbers.
    Amount,
    /// Texts, each as a number that is equal for equal ones.
    Level,
    /// Dates, as numbers that rise with time.
    Date,
}

/// One column.
#[derive(Clone, Debug)]
pub struct Cells {
    /// Its heading.
    pub name: String,
    /// What its values stand for.
    pub meaning: Meaning,
    /// One for each row. A missing cell is NaN.
    pub values: Vec<f64>,
}

impl Cells {
    /// The times of rows that are in time order as they stand.
    pub fn row_numbers(rows: usize) -> Self {
        let values = (0..rows).map(|row| row as f64).collect();
        Self { name: "rows".to_owned(), meaning: Meaning::Amount, values }
    }

    pub(crate) fn known(&self) -> impl Iterator<Item = f64> + Clone {
        self.values.iter().copied().filter(|value| !value.is_nan())
    }
}

/// A key that is the same for equal values, and for all missing ones.
pub(super) fn key(value: f64) -> u64 {
    if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }
}

/// Rows with equal values make a group.
pub(super) fn groups_of(values: &[f64]) -> Groups {
    Groups::new(&values.iter().map(|&value| key(value)).collect::<Vec<_>>())
}
