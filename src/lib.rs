//! A Monte Carlo simulator that checks learning theory against measurement.
//!
//! This crate is stabilab's one public Rust API. Every `stabilab-*` crate is internal.
//!
//! A [`Study`] is read from the same TOML as the command line's. Running it gives [`Results`]: for
//! each [`Cell`], an [`Estimate`] of each quantity and a verdict on each [`Claim`]. A program can
//! bring its own [`Data`], [`Learner`] or [`Family`].
//!
//! ```
//! let results = stabilab::Study::parse(
//!     r#"
//!     m = [20, 40]
//!     trials = 50
//!     measure = ["gap_sup"]
//!     data = { kind = "linear", size = 500 }
//!     family = { kind = "linear-span" }
//!     "#,
//! )?
//! .run()?;
//! for cell in &results.cells {
//!     let gap = cell.estimate("gap_sup").unwrap();
//!     println!("m = {}: {:?}, within {:?}", cell.m, gap.value, gap.interval);
//! }
//! # assert_eq!(results.cells.len(), 2);
//! # Ok::<(), stabilab::Error>(())
//! ```

mod data;
mod error;
mod family;
mod learner;
mod results;
mod statements;
mod study;

pub use data::{Data, Sample};
pub use error::{BoxError, Error, ErrorKind};
pub use family::{Family, HypothesisSet};
pub use learner::Learner;
/// The array library that this API gives and takes, in the version that it uses.
pub use ndarray;
pub use results::{Basis, Cell, Claim, Estimate, Results, Verdict};
pub use study::Study;
