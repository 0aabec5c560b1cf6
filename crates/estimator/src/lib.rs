//! The trial loop, the quantities and their intervals. Internal to stabilab.
//!
//! A [`Subject`] is one cell of a study; that of a hypothesis set is a [`Setup`], whose [`Design`] draws its samples. Each
//! [`Measurement`] of it declares some [`Quantity`]s and the [`Pass`] of a trial that fills their
//! columns, by the formulas in [`definitions`]. [`run_trials`] spreads trials over threads, and
//! [`Records`] hold what one pass gave. [`find_witnesses`] then looks for worst cases. Under a
//! [`Scheme`], [`Evidence`] turns all that into [`Estimate`]s without needing the data again.
//!
//! ```
//! use std::sync::Arc;
//! use stabilab_estimator::{Draws, Mode, Setup, Subject, Trials, tabulate};
//! use stabilab_hypothesis_set::{Loss, families::Fixed};
//! use stabilab_sampler::{Generator, GeneratorKind};
//!
//! let population = Arc::new(Generator::new(GeneratorKind::Hypercube).population(1)?);
//! let draws = Draws::Random { seed: 1, swaps: 4, sigmas: 4 };
//! let setup = Setup::new(population, Arc::new(Fixed::Stumps), Loss::ZeroOne, 20, draws);
//! let passes = Setup::passes(&["gap_sup"], &setup.constants(), Mode::MonteCarlo);
//! let records = tabulate(&Trials { subject: &setup, passes }, 10)?;
//! assert!(records[0].column("gap_sup").unwrap().iter().all(|&gap| gap >= 0.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod complexity;
mod constants;
mod cost;
pub mod definitions;
mod design;
pub mod designs;
mod enumeration;
mod estimate;
mod evidence;
pub mod information;
mod jobs;
mod joined;
mod last_stage;
mod measurement;
pub mod measurements;
mod meter;
mod multinomial;
pub mod names;
mod neighbourhood;
mod quantity;
mod randomness;
mod records;
mod runner;
mod scheme;
mod search;
mod series;
mod setup;
mod signed_counts;
pub mod statistics;
mod stored_number;
mod trial;
mod witness;
mod workspace;
mod worst_case;

pub use constants::Constants;
pub use cost::{population_bytes, proof_bytes};
pub use design::{Design, Refusal, RiskOn, Sampling};
pub use estimate::Estimate;
pub use evidence::{Basis, Evidence, Supremum};
pub use jobs::run_jobs;
pub use joined::Joined;
pub use last_stage::{Budget, find_witnesses, replay};
pub use measurement::{Columns, Curve, Measurement, Pass, Size, Subject};
pub use meter::Meter;
pub use quantity::{Group, Needs, Quantity, QuantityKind, Variable};
pub use randomness::{Randomness, Reseed};
pub use records::{Column, Layout, Outcome, Records, Status};
pub use runner::{Simulation, Trials, Worker, run_trials, tabulate};
pub use scheme::{Count, Grounds, Mode, Scheme};
pub use series::Series;
pub use setup::{Draws, Setup, USUAL_POSTERIORS, WeightedSwaps};
pub use stabilab_sampler::Purpose;
pub use trial::Trial;
pub use witness::{SecondLook, Witness};
pub use workspace::Workspace;
pub use worst_case::WorstCase;
