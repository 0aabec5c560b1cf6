//! Figures and the HTML report. Internal to stabilab.
//!
//! [`write()`] draws a study's findings into `figures/` and `report.html`, and computes no
//! statistics. A [`Figure`] is plain data: the same points give its CSV file
//! and its drawing. A [`Page`] escapes all the text that it is given.
//!
//! ```
//! use stabilab_report::{Axis, Figure, Mark, Point, Series};
//!
//! let points = [10.0, 100.0].map(|m: f64| Point::new(m, 1.0 / m));
//! let figure = Figure::new("rate", "A rate", Axis::log("m"), Axis::log("β"))
//!     .with(Series::new("1/m", Mark::Line, points));
//! assert!(figure.svg()?.contains("1/m"));
//! # Ok::<(), stabilab_study::Error>(())
//! ```

pub mod assessment;
mod charts;
mod figure;
mod fitted;
mod glossary;
mod guarantee;
mod headlines;
mod markup;
mod page;
mod paper;
mod ranking;
mod report;
mod study_page;
mod words;

pub use charts::{exponents_in_words, figures};
pub use figure::{Axis, Drawn, Figure, Mark, Point, Series, write_figures, write_svg_figures};
pub use fitted::{describe_fit, worst_fit};
pub use glossary::{Explanation, glossary};
pub use guarantee::{among_which, informative_samples, tightest_guarantee};
pub use headlines::{Brief, cautions, claims_in_brief, describe_cell, headlines, tally};
pub use page::{Field, Page};
pub use paper::write_paper;
pub use ranking::{
    Section, least_bounds, ranking_key, ranking_table, ratio_in_words, sections, subject_in_words,
};
pub use report::{figures_in, remove, write};
pub use words::{
    at_most, bound_range, brief, claim_name, counted, estimate, measured_in_words, path_name,
    place, ranged, setting,
};
