//! Whether some work fits in memory. Internal to stabilab.
//!
//! A failed allocation ends a Rust program, so whatever can be large states its [`Footprint`]
//! beforehand, and is refused if that passes the [`Room`].
//!
//! ```
//! use stabilab_memory::Footprint;
//!
//! assert!(Footprint::shared(1e6).check(8).is_ok());
//! let shortage = Footprint::shared(1e15).check(1).unwrap_err();
//! assert!(shortage.to_string().starts_with("about 1000000 GB of memory, and "));
//! ```

mod footprint;
mod limits;
mod room;

pub use footprint::{Footprint, NUMBER, Shortage};
pub use room::{Room, cores, count_host, in_words, stated_gigabytes};
