//! Populations, seeded streams, samples and swaps. Internal to stabilab.
//!
//! Every distribution is a finite weighted [`Population`], drawn once by a [`Generator`] or read
//! from a table. A sample is a slice of its [`Row`]s, drawn from a [`stream`]. A [`Batch`] names
//! several related samples, so that a learner can share work between them, and [`Points`] are
//! the rows at which predictions are wanted.
//!
//! ```
//! use stabilab_sampler::{Generator, GeneratorKind, Purpose, stream};
//!
//! let population = Generator::new(GeneratorKind::Sine).population(1)?;
//! let mut sample = Vec::new();
//! population.draw_sample(50, &mut stream(1, Purpose::Sample, 50, 0), &mut sample);
//! assert_eq!(sample.len(), 50);
//! # Ok::<(), stabilab_sampler::PopulationError>(())
//! ```

mod batch;
mod generator;
mod groups;
mod moments;
mod multisets;
mod normal;
mod points;
mod population;
mod preparation;
mod ranks;
mod row;
mod runs;
mod stream;

pub use batch::{Batch, SampleList, Signs, Swap};
pub use generator::{Generator, GeneratorKind};
pub use groups::Groups;
pub use moments::{Moments, is_rounding};
pub use multisets::{for_each_multiset, multisets};
pub use normal::normal;
pub use points::Points;
pub use population::{Population, PopulationError, in_rows};
pub use preparation::Preparation;
pub use ranks::{Cut, Ranks};
pub use row::Row;
pub use runs::Run;
pub use stream::{Purpose, Stream, stream};
