//! Searches for a population on which a claim fails. Internal to stabilab.
//!
//! [`falsify`] keeps a study's loss and, unless told otherwise, its kinds of family. It varies the
//! data, m and every number. It judges a candidate of a few rows exactly and shrinks what it finds,
//! and takes a second look at one that was sampled. It writes the [`Instance`] as an ordinary study.
//! `docs/conjectures.md` tells how.
//!
//! ```
//! let options = stabilab_falsify::FalsifyOptions::new("gap-cv", "found");
//! assert_eq!(options.effort, stabilab_falsify::Effort::Candidates(2000));
//! ```

mod assess;
mod bench;
mod candidate;
mod document;
mod draw;
mod falsify;
mod families;
mod files;
mod leads;
mod question;
mod search;
mod shrink;
mod template;

pub use falsify::{Falsification, FalsifyOptions, Instance, falsify};
pub use files::check_instance_folder;
pub use search::{Effort, Tally};
