//! Reads a study file into checked cells. Internal to stabilab.
//!
//! A [`Study`] is a file that has been read, and its [`Analysis`] says what kind of cells it has.
//! Each combination of its swept values is parsed once, into a [`CellSpec`] that serves at every m.
//! [`Study::cells`] loads its data and checks every cell of its sweep, so that no trial can meet a
//! bad value. Each has a [`CellPlan`], which a run folder can store, and a [`ReadyCell`], which
//! runs it. Its [`Selection`] says what it measures and judges.
//!
//! ```
//! use stabilab_study::{Extensions, Study};
//!
//! let text = r#"
//!     m = [20, 40]
//!     data = { kind = "linear", size = 500 }
//!     family = { kind = "linear-span" }
//!     sweep = { "family.radius" = [1, "10/m"] }
//! "#;
//! let study = Study::parse(text, "example.toml".as_ref())?;
//! assert_eq!(study.cells(&Extensions::default())?.plan.cells.len(), 4);
//! # Ok::<(), stabilab_study::Error>(())
//! ```

mod analyses;
mod analysis;
mod cells;
mod choice;
mod claim_checks;
mod claims;
mod data;
mod data_spec;
mod error;
mod extensions;
mod family_files;
mod figure_checks;
mod figures;
mod inputs;
mod keys;
mod losses;
mod nature;
mod parameters;
mod places;
mod plan;
mod populations;
mod precision;
mod randomness;
mod ready;
mod reported;
mod reserved;
mod sampling;
mod selection;
mod source;
mod spec;
mod spec_at;
mod study;
mod sweep;
mod table_spec;

pub use analyses::{ANALYSES, known_passes};
pub use analysis::{Analysis, Term};
pub use cells::Cells;
pub use data::{PENGUINS, read_table_file, table_bytes};
pub use data_spec::{DataSpec, generator_kinds};
pub use error::Error;
pub use extensions::{ClipCounter, Custom, Extensions, Place};
pub use figure_checks::Named;
pub use figures::{FigureRequest, FigureSpec, Plotted};
pub use inputs::table_options;
pub use keys::MOST_TRIALS;
pub use nature::Nature;
pub use plan::{CellPlan, DataPlan, Plan, STEPS};
pub use precision::Pilot;
pub use ready::ReadyCell;
pub use reserved::GAP_QUANTILE;
pub use sampling::search_of;
pub use selection::{Check, Selection, error_per_verdict};
pub use source::to_toml;
pub use spec::CellSpec;
pub use stabilab_settings::{About, Key, OwnQuantity, canonical, csv_number, nearest, suggestion};
pub use study::Study;
pub use table_spec::TableSpec;
