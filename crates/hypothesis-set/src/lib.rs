//! Losses, hypothesis sets and the solvers for their suprema. Internal to stabilab.
//!
//! A [`Family`] turns each sample of a batch into a [`Body`]: the predictions that H_S allows at
//! some points. A [`Solver`] answers questions about a body under a [`Loss`], either exactly or
//! with a [`Bracket`] whose ends are both certain. Nothing is estimated by sampling members.
//!
//! ```
//! use stabilab_hypothesis_set::{Loss, Sets, Solver, Family, families::LinearSpan};
//! use stabilab_sampler::{Batch, Generator, GeneratorKind, Row};
//!
//! let population = Generator::new(GeneratorKind::GaussianClasses).population(1)?;
//! let sample = [Row::new(0), Row::new(1)];
//! let sets = Sets::new(&population, Batch::single(&sample), population.points());
//! LinearSpan::new(1.0).visit_sets(&sets, &mut Default::default(), &mut |_, body| {
//!     // With the rows' probabilities as weights, this is the worst true risk in H_S.
//!     let worst = Solver::default().supremum(body, sets.at, Loss::Absolute, population.weights())?;
//!     assert!(worst.is_exact() && worst.lower > 0.5);
//!     Ok(())
//! })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod basis;
mod body;
pub mod families;
mod family;
mod formula_loss;
pub mod gibbs;
mod kind;
mod localised;
mod loss;
mod lottery;
mod solve;
mod starts;
mod union;

pub use basis::Basis;
pub use body::{Band, Body, Bracket, Linear, Ranges, Shape, Slab};
pub use family::{Cover, Family, Holdings, LocalShift, Proved, Sets, Visitor};
pub use formula_loss::{Flaw, FormulaLoss};
pub use kind::{Content, FamilyKind, Site};
pub use localised::{localised_gap, localised_numbers};
pub use loss::Loss;
pub use lottery::Lottery;
pub use solve::{LossPolytope, Solver, Uncertified};
pub use union::Union;
