//! Statistical queries: mechanisms and analysts. Internal to stabilab.
//!
//! In a [`Game`], an [`Analyst`] asks a [`Mechanism`] for the mean of x_j·y of every feature, builds
//! a vote from the answers, and asks for that vote's accuracy. Its trials are a
//! [`Simulation`](stabilab_estimator::Simulation) made of [`Part`]s, which measure the
//! [`QUANTITIES`]. `docs/lecture.md` has the formulas and the proofs.
//!
//! ```
//! use stabilab_adaptive::{Analyst, Game, Mechanism, Part, Rules};
//! use stabilab_estimator::tabulate;
//!
//! let game = Game::new(Rules::new(Analyst::MajorityVote, Mechanism::Empirical, 200, 500));
//! let tables = tabulate(&game.trials(vec![Part::Accuracy]), 10)?;
//! // The labels are random, and yet the vote fits its sample.
//! assert!(tables[0].column("gap").unwrap().iter().all(|&gap| gap > 0.2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analyst;
mod binomial;
mod data;
mod game;
mod law;
mod mechanism;
mod quantities;
mod round;
mod trial;
mod tv;

pub use analyst::Analyst;
pub use game::{Game, Rules};
pub use mechanism::{Mechanism, Split};
pub use quantities::{Part, QUANTITIES};
