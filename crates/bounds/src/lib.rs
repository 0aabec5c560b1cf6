//! The ledger of claims and their verdicts. Internal to stabilab.
//!
//! A [`Claim`] is a few formulas and the conditions under which they apply, with any pass or input
//! that only it needs; the [`ledger`] holds those of the sources. [`judge`] sets a claim against a
//! cell's evidence, and gives a [`Judgement`] with its [`Reason`]s.
//!
//! ```
//! let theorem = stabilab_bounds::ledger().iter().find(|claim| claim.id == "thm7").unwrap();
//! assert!(theorem.guarantees && theorem.names().contains(&"chi_bar"));
//! ```

mod claim;
mod expected_max;
mod judge;
mod ledger;
mod observed;
mod within;

pub use claim::{Claim, FREE_CONSTANT, Form, Parameter, Statement, Theory};
pub use judge::{
    Bounded, Context, Direction, Guarantee, Judgement, NeededConstant, Reason, Remedy, STUDY_ERROR,
    Standing, Verdict, estimate_left, judge, reconcile_outlooks,
};
pub use ledger::{every_claim, ledger};
pub use stabilab_formula::{Comparison, Definitions, Formula, Interval, Relation};
pub use within::MisusedMean;
