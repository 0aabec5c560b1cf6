//! Writing to the terminal. Results go to standard output, and all else to standard error.
//! Styles are dropped where the stream is not a terminal.

pub(crate) mod assessment;
pub(crate) mod details;
pub(crate) mod figures;
pub(crate) mod forecast;
mod grid;
mod output;
pub(crate) mod overview;
mod progress;
mod ranking;

pub use self::assessment::{plain_assessment, plain_certification};
pub use self::grid::Grid;
pub use self::output::{BOLD, note, print, wrapped};
pub(crate) use self::output::{
    GREEN, RED, complain, printable, significant, tell_of, warn, written,
};
pub use self::progress::Progress;
