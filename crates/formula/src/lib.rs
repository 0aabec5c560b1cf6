//! Formulas, evaluated on intervals. Internal to stabilab.
//!
//! A [`Formula`] is evaluated on [`Interval`]s, so that every uncertainty in an input reaches the
//! result. What a [`Moment`] such as `E[…]` comes to is left to the caller, like any name.
//!
//! ```
//! use stabilab_formula::{Formula, Interval};
//!
//! let formula = Formula::parse("1/m + 2*beta")?;
//! let bound = formula.evaluate(|name| match name {
//!     "m" => Interval::point(4.0),
//!     _ => Interval::new(0.125, 0.25),
//! });
//! assert_eq!(bound, Interval::new(0.5, 0.75));
//! # Ok::<(), stabilab_formula::FormulaError>(())
//! ```

mod binomial;
mod definitions;
mod divergence;
mod formula;
mod interval;
mod mathml;
mod moment;
mod parser;
mod slope;
mod wide;

pub use binomial::ln_choose;
pub use definitions::{DefinitionError, Definitions};
pub use divergence::kl_inverse;
pub use formula::{Comparison, Formula, Moment, Relation, Term};
pub use interval::Interval;
pub use parser::FormulaError;
pub use slope::Enclosure;
pub use wide::Wide;
