//! Statistical queries: mechanisms and analysts. Internal to stabilab.
//!
//! In a [`Game`], an [`Analyst`] asks a [`Mechanism`] for the mean of x_j·y of every feature, builds
//! a vote from the answers, and asks for that vote's accuracy. It is a
//! [`Subject`](stabilab_estimator::Subject) of trials. `docs/lecture.md` defines them.
//!
//! ```
//! use stabilab_adaptive::{Analyst, Game, Mechanism, Rules};
//! use stabilab_estimator::{Mode, Subject, Trials, tabulate};
//!
//! let game = Game::new(Rules::new(Analyst::MajorityVote, Mechanism::Empirical, 200, 500));
//! let passes = Game::passes(&["gap"], &game.constants(), Mode::MonteCarlo);
//! let tables = tabulate(&Trials { subject: &game, passes }, 10)?;
//! // The labels are random, and yet the vote fits its sample.
//! assert!(tables[0].column("gap").unwrap().iter().all(|&gap| gap > 0.2));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod analyst;
mod binomial;
mod data;
mod game;
mod law;
mod measurements;
mod mechanism;
mod round;
mod rules;
mod trial;
mod tv;

pub use analyst::Analyst;
pub use game::Game;
pub use mechanism::{Mechanism, Split};
pub use rules::Rules;
