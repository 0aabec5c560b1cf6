//! How well models do on the unseen rows of one table. Internal to stabilab. `docs/assess.md` gives
//! the methods.
//!
//! A [`Task`] is the labels of a table, and an [`Assessment`] draws the [`Schedule`] of splits that
//! all its models share. The engine has a [`Fitter`] make each [`Fit`] of that schedule, which gives
//! [`Predictions`]; [`BuiltIn`] is that of our own learners. They become a [`Model`], with
//! its scores, its [`Certificate`]s and the [`Stability`] of each row. A [`Certification`] needs no
//! fits: it is of predictions that a model has already made.
//!
//! ```
//! use stabilab_assess::{Assessment, BuiltIn, Metric, Task};
//!
//! let rows = (0..60).map(|row| format!("{},{}\n", row * 7 % 60, row * 7 % 60 >= 30));
//! let text = format!("dose,cured\n{}", rows.collect::<String>());
//! let (task, features) = Task::read("trial", text.as_bytes(), stabilab_study::table_options("target = 2")?)?;
//! let tree = BuiltIn::named("tree", &task, &features)?;
//! let mut assessment = Assessment::new(task.clone(), 0, &["tree".into()])?;
//! let fit = |fit| tree.fit(&assessment.schedule.training_rows(fit), fit.seed);
//! let fits = assessment.schedule.fits().iter().map(fit).map(Into::into).collect();
//! assessment.add("tree", fits)?;
//! assert!(assessment.models[0].final_score(Metric::ErrorRate).unwrap().estimate.value < 0.05);
//! # Ok::<(), stabilab_study::Error>(())
//! ```

mod assessment;
mod baseline;
mod built_in;
mod cautions;
mod certificate;
mod certification;
mod features;
mod fitter;
mod halvings;
mod interval;
mod limits;
mod losses;
mod metric;
mod model;
mod prediction_table;
mod predictions;
mod reading;
mod reliability;
mod schedule;
mod score;
mod scorer;
mod stability;
mod tables;
mod task;
mod tenfold;
mod tenths;
mod terms;

pub use assessment::Assessment;
pub use baseline::{CONSTANT, LAST_VALUE};
pub use built_in::BuiltIn;
pub use certificate::{Certificate, Certified, DELTA};
pub use certification::Certification;
pub use features::Features;
pub use fitter::{Fitted, Fitter};
pub use limits::rows_for_most_errors;
pub use metric::Metric;
pub use model::Model;
pub use predictions::{Outcome, Predictions};
pub use reliability::{Bin, Reliability};
pub use schedule::{Fit, Role, Schedule};
pub use score::Score;
pub use stability::{RowStability, Stability};
pub use tables::{CERTIFICATES, PREDICTIONS, TABLES};
pub use task::{Average, Task};
