//! Arguments, progress and terminal tables. Internal to stabilab.
//!
//! [`main`] is the whole command line. It is handed the [`Example`]s that ship with the product,
//! so that they can live in a package of their own.
//!
//! ```
//! let status = stabilab_cli::main(["stabilab", "bound", "gap-cv", "chi_bar=0.1"], &[]);
//! assert_eq!(status, 0);
//! ```

mod arguments;
mod commands;
mod experiment;
mod terminal;

use std::ffi::OsString;

use clap::Parser;
use stabilab_study::Error;

pub use crate::experiment::{Experiment, Outcome, Story};

/// A study file that ships with the product.
#[derive(Clone, Copy, Debug)]
pub struct Example {
    /// What `init --example` calls it.
    pub name: &'static str,
    /// The file.
    pub text: &'static str,
    /// The experiment that it is part of. The studies of one experiment are listed together.
    pub experiment: &'static Experiment,
}

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Refuted = 3,
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn main(
    words: impl IntoIterator<Item = impl Into<OsString> + Clone>,
    examples: &[Example],
) -> u8 {
    let command = match arguments::Arguments::try_parse_from(words) {
        Ok(arguments) => arguments.command,
        Err(error) => {
            // With nowhere to write, there is nobody to tell.
            let _ = error.print();
            return if error.use_stderr() { Exit::BadInput } else { Exit::Done } as u8;
        }
    };
    commands::execute(command, examples).unwrap_or_else(|error| {
        terminal::complain(&error.to_string());
        if let Error::Input(_) = error { Exit::BadInput } else { Exit::Failed }
    }) as u8
}
