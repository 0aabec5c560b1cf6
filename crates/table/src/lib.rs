//! Reads a table as people have it. Internal to stabilab. Where two readings are possible, it
//! refuses to choose.
//!
//! Every format is first turned into delimited text (`source`). Its first lines give the
//! `separator` and the `header`, and so a `grid` of cells, which is then read twice so that no
//! cell need be stored: once for a `profile` of each column, from which `roles` and `notation`
//! follow, and once for the values of the `rows`. These get any `warnings`, and become
//! `labels` and `features`. Where rows will be split, they are also `evidence` of a `structure`.

mod arff;
mod cell;
mod date;
mod error;
mod evidence;
mod features;
mod given;
mod grid;
mod header;
mod labels;
mod libsvm;
mod limits;
mod markers;
mod names;
mod notation;
mod numbers;
mod options;
mod profile;
mod read;
mod records;
mod report;
mod rewritten;
mod roles;
mod rows;
mod separator;
mod sheet;
mod signs;
mod source;
mod structure;
mod text;
mod warnings;
mod workbook;

pub use cell::is_missing;
pub use error::TableError;
pub use given::Given;
pub use limits::MAX_TABLE_BYTES;
pub use numbers::read_numbers;
pub use options::{Column, Handover, Missing, Order, Scale, Search, TableOptions};
pub use read::{Table, read_table};
pub use report::{ColumnReport, LabelKind, LabelUnits, TableReport, Warning};
pub use structure::{Cells, Evidence, Meaning, Spelling, Stated, Structure, find_identifier};
pub use text::decode;
