//! Reads a table as people have it. Internal to stabilab. Where two readings are possible, it
//! refuses to choose.
//!
//! Every format is first turned into delimited text (`source`), but for a `frame`, which has cells already.
//! The text's first lines give the
//! `separator` and the `header`, and so a `grid` of cells. A `draft` reads that twice, so that no
//! cell need be stored: once for a `profile` of each column, from which `roles` and `notation`
//! follow, and once for the values of the `rows`. If `infer` finds that some column means
//! something else, a second draft is read; if that is in doubt, it asks one of the `questions`.
//! The rows then become `labels` and `features`. Where they will be split, they are also
//! `evidence` of a `structure`. A table of a model's predictions is read as `predicted`.

mod arff;
mod book;
mod cell;
mod cell_value;
mod classes;
mod codes;
mod date;
mod date_pattern;
mod draft;
mod error;
mod evidence;
mod features;
mod foreign;
mod frame;
mod given;
mod grid;
mod header;
mod infer;
mod inference;
mod labels;
mod libsvm;
mod limits;
mod markers;
mod more_headers;
mod names;
mod notation;
mod numbers;
mod options;
mod parquet;
mod predicted;
mod profile;
mod questions;
mod read;
mod records;
mod report;
mod rewritten;
mod roles;
mod row_reader;
mod rows;
mod separator;
mod sheet;
mod signs;
mod source;
mod spelling;
mod structure;
mod target;
mod text;
mod unused_columns;
mod workbook;

pub use cell::is_missing;
pub use error::TableError;
pub use frame::{Frame, FrameCells};
pub use given::{Given, Reading};
pub use limits::MAX_TABLE_BYTES;
pub use numbers::read_numbers;
pub use options::{Column, Handover, ManyClasses, Missing, Order, Scale, Search, TableOptions};
pub use predicted::{Predicted, PredictionColumn, read_predicted};
pub use read::{Table, read_table};
pub use report::{ColumnReport, LabelKind, LabelUnits, TableReport, Warning};
pub use spelling::Spelling;
pub use structure::{Cells, Evidence, Meaning, Stated, Structure, find_identifier};
pub use target::{NumericTarget, Target};
pub use text::decode;
