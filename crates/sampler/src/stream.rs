//! Random streams, one for each unit of work.

use rand::SeedableRng;

/// A seeded source of randomness.
pub type Stream = rand_chacha::ChaCha8Rng;

/// What a stream is for. The numbers are part of every stored run: never change or reuse one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// The rows of a generated population.
    Population = 1,
    /// A trial's sample S.
    Sample = 2,
    /// A trial's ghost sample T.
    Ghost = 3,
    /// A trial's replacements.
    Swaps = 4,
    /// A trial's sign vectors.
    Signs = 5,
    /// The positions in each bag.
    Bags = 6,
    /// A learner's own randomness.
    Learner = 7,
    /// The fresh swaps that measure χ again at a chosen sample.
    SecondLook = 8,
    /// The search for worst cases.
    Search = 9,
    /// The supersample and weights of the transductive complexity.
    Transductive = 10,
    /// A simulation that a single claim needs.
    Verify = 11,
    /// The splits of a table on which models are assessed.
    Splits = 12,
    /// The samples of a bracket for the mutual information.
    Posteriors = 13,
    /// A supersample, and the masks that pick samples from it.
    Masks = 14,
    /// The draws for the information about one point.
    OnePoint = 15,
    /// The same about one pair of a supersample.
    OnePair = 16,
    /// The samples that choose a bound's prior, apart from every trial.
    Pilot = 17,
}

/// The stream for one purpose in one trial.
///
/// Nothing else enters the key, so results depend on neither threads nor shards, and cells that
/// differ only in a setting see the same samples.
pub fn stream(seed: u64, purpose: Purpose, m: usize, trial: u64) -> Stream {
    let words = [seed, purpose as u64, m as u64, trial].map(u64::to_le_bytes);
    let mut key = [0; 32];
    key.copy_from_slice(words.as_flattened());
    Stream::from_seed(key)
}
