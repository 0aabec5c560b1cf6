//! The quantities that only a population of two classes has.

use stabilab_estimator::Quantity;
use stabilab_settings::{Read, Reader};

/// The trait of a cell whose labels are ±1.
pub(crate) const TWO_CLASSES: &str = "labels=classes";

/// Whether the labels of a cell with these traits suit the quantity.
pub(crate) fn suit(traits: &[String], quantity: &Quantity) -> bool {
    !quantity.needs_two_classes || traits.iter().any(|had| had == TWO_CLASSES)
}

/// Refuses a quantity that the study names and the labels do not suit.
pub(crate) fn check(top: &Reader<'_>, traits: &[String], quantity: &Quantity) -> Read<()> {
    if suit(traits, quantity) {
        return Ok(());
    }
    let cause = format!("`{}` needs two classes, and these labels are amounts", quantity.name);
    Err(top.fault("measure", cause, "remove it, or name a class with `positive` under [data]"))
}
