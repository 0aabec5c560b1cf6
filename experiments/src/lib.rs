//! The experiments that ship with stabilab. Internal to stabilab.
//!
//! An experiment is a few study files from `studies/`, embedded here, and a function in `stories/`
//! that works out its finding. Each also has a binary, which is `stabilab reproduce NAME`.
//!
//! ```
//! let study = stabilab_experiments::STUDIES.iter().find(|study| study.name == "penguins");
//! assert_eq!(study.unwrap().experiment.name, "real-data");
//! ```

mod catalogue;
mod stories;

use std::env::args_os;
use std::process::ExitCode;

pub use catalogue::STUDIES;

/// Reproduces one experiment, with the options of the command line.
pub fn main(experiment: &str) -> ExitCode {
    let command = ["stabilab", "reproduce", experiment].map(Into::into);
    stabilab_cli::main(command.into_iter().chain(args_os().skip(1)), STUDIES).into()
}
