//! The run folder. Internal to stabilab. `docs/run-folder.md` gives its format.
//!
//! A [`RunFolder`] is locked while it is open, and knows which study it belongs to. Its
//! [`CellStore`] keeps a cell's trials in one [`Journal`] for each pass. Every file beside the store
//! is an [`Output`], which is replaced or deleted only once it is seen to be ours.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! std::fs::write(folder.path().join("summary.csv"), "my own notes")?;
//! assert!(stabilab_store::Output::SUMMARY.write(folder.path(), "").is_err());
//! # Ok::<(), std::io::Error>(())
//! ```

mod atomic;
mod cells;
mod changes;
mod contents;
mod fit_journal;
mod folder;
mod identity;
mod journal;
mod manifest;
mod migration;
mod output;
mod plots;
mod provenance;
mod results;

pub use atomic::{Pending, write_atomically};
pub use cells::CellStore;
pub use fit_journal::{FitJournal, FitRecord};
pub use folder::{RunFolder, lock};
pub use journal::{Appender, Journal};
pub use manifest::{Manifest, Progress, Shard};
pub use output::{Output, remove_file};
pub use provenance::{Flaw, Provenance};
pub use results::{EXTRAS, Extra};
