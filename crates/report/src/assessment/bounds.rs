//! How a certificate is put in words, by `assess` and `certify` alike.

use stabilab_assess::{Certificate, Certified, DELTA, Task};

use super::numbers::plain_percent;
use crate::words::at_least;
use crate::{at_most, brief};

/// When so many bounds hold. `scope` follows the confidence, with its comma.
pub(super) fn confidence(task: &Task, count: usize, scope: &str) -> String {
    format!(
        "With {} % confidence{}{scope}, if {}.",
        brief(100.0 * (1.0 - DELTA)),
        if count > 1 { ", all at once" } else { "" },
        if task.has_groups() {
            "groups are independent. Each group counts alike"
        } else {
            "rows are independent"
        },
    )
}

/// The bound, rounded so that it stays true.
pub(super) fn limit(of: &Certificate) -> String {
    match of.certified {
        Certified::ErrorRate => format!("at most {} %", at_most(100.0 * of.bound)),
        Certified::Found { .. } => format!("at least {} %", at_least(100.0 * of.bound)),
        Certified::MostErrors => format!("within {}", at_most(of.bound)),
        Certified::CappedRmse { .. } => format!("at most {}", at_most(of.bound)),
    }
}

/// A value that was observed.
pub(super) fn shown(certified: Certified, value: f64) -> String {
    match certified {
        Certified::ErrorRate | Certified::Found { .. } => plain_percent(value),
        Certified::MostErrors | Certified::CappedRmse { .. } => brief(value),
    }
}

/// The shares of the classes that a guess finds add up to 1, however it guesses.
pub(super) fn is_no_better_than_guessing(all: &[Certificate]) -> bool {
    let of_classes = all.iter().filter(|of| of.certified.class().is_some());
    of_classes.map(|of| of.bound).reduce(|a, b| a + b).is_some_and(|sum| sum <= 1.0)
}
