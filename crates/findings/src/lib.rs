//! From stored trials to estimates, verdicts, rates and their CSV files. Internal to stabilab.
//!
//! [`CellFindings`] are what one cell's evidence shows: its estimates, the judge's verdicts and the
//! gap's [`Tail`]. [`rates`], [`free_constants`] and [`CellFindings::slack`] follow from those. [`write_results`] turns
//! what a run folder stores, and nothing else, into [`Findings`] and CSV files.
//!
//! ```
//! // Users' text is never taken for a formula.
//! assert_eq!(stabilab_findings::csv_text("=1+1"), "'=1+1");
//! ```

mod caution;
mod cell_rows;
mod cell_table;
mod csv_row;
mod csv_table;
mod extras;
mod findings;
mod formula_value;
mod free_constants;
mod plots;
mod power_law;
mod ranking;
mod ranking_table;
mod rates;
mod results;
mod risk_bound;
mod slack;
mod slope;
mod tail;

pub use caution::Topic;
pub use csv_row::{CsvField, CsvRow, csv_text};
pub use csv_table::{CsvTable, csv_bytes, optional};
pub use findings::{CellFindings, Findings, reconcile_outlooks};
pub use free_constants::{FreeConstant, Trend, free_constants};
pub use plots::{Curve, Plot};
pub use ranking::{Ranked, subject_name};
pub use rates::{Rate, rates};
pub use results::write_results;
pub use risk_bound::RiskBound;
pub use slack::Step;
pub use slope::{Shortfall, Slope};
pub use tail::{Ranged, Tail};
