//! The settings at the top of a study, which any analysis may use.

use stabilab_estimator::Mode;
use stabilab_settings::{Key, PROBABILITY};

/// The most trials of one cell.
pub const MOST_TRIALS: usize = 100_000_000;

const MODES: &[&str] = &[Mode::MonteCarlo.name(), Mode::Exhaustive.name()];

pub(crate) const M: Key = Key::count("m", "", [1, 10_000_000], "a sample size");
pub(crate) const TRIALS: Key =
    Key::count("trials", "1000", [1, MOST_TRIALS], "the number of trials");
pub(crate) const PRECISION: Key =
    Key::real("precision", "", PROBABILITY, "the relative standard error");
pub(crate) const DELTA: Key =
    Key::real("delta", "0.05", PROBABILITY, "the chance that a bound fails");
pub(crate) const MODE: Key = Key::choice("mode", MODES, "the sampling design");
pub(crate) const SWAPS: Key =
    Key::count("swaps", "16", [1, 100_000], "the number of swaps in a trial");
pub(crate) const SIGMAS: Key =
    Key { name: "sigmas", meaning: "the number of sign vectors", ..SWAPS };
pub(crate) const SEED: Key = Key::count("seed", "0", [0, 1 << 53], "the seed");
pub(crate) const POSTERIORS: Key =
    Key::count("posteriors", "256", [4, 1_000_000], "the number of posteriors in a bracket");
pub(crate) const RANDOMNESS: Key = Key::choice(
    "randomness",
    &["fixed", "fresh"],
    "whether each trial draws the family's seed anew",
);
