//! Runs, merges and replays studies, and runs assessments. Internal to stabilab.
//!
//! [`run`] computes what a run folder lacks of a study, and writes its results; [`report`] only
//! writes them again, [`plot`] adds a figure to them, and [`forecast`] says what it would take. [`merge`] joins the folders of
//! shards. [`evaluate`] does all of a small study in memory. [`write_jobs`] spreads a study over a
//! Slurm cluster. An [`AssessmentJob`] makes its fits by the same loop and options. The engine knows nothing of terminals: it tells an [`Observer`].
//!
//! ```
//! use stabilab_study::{Extensions, Study};
//!
//! let text = r#"
//!     m = 30
//!     trials = 20
//!     measure = ["gap_sup"]
//!     data = { kind = "hypercube", size = 200 }
//!     family = { kind = "fixed", class = "stumps" }
//! "#;
//! let study = Study::parse(text, "example.toml".as_ref())?;
//! let cells = stabilab_engine::evaluate(&study, &Extensions::default())?;
//! assert!(cells[0].estimate("gap_sup").unwrap().estimate > Some(0.0));
//! # Ok::<(), stabilab_study::Error>(())
//! ```

mod assess;
mod backlog;
mod capacity;
mod clips;
mod cpu;
mod evaluate;
mod forecast;
mod merge;
mod observer;
mod paths;
mod prepare;
mod recorder;
mod rehearsal;
mod replay;
mod results;
mod run;
mod slurm;

pub use assess::{Assessed, AssessmentJob};
pub use capacity::pool;
pub use clips::settle_clips;
pub use evaluate::evaluate;
pub use forecast::{Forecast, forecast};
pub use merge::merge;
pub use observer::{Observer, Silent};
pub use replay::{Replay, replay};
pub use results::{plot, report};
pub use run::{RunOptions, did_its_trials, run};
pub use slurm::{Jobs, SlurmOptions, write_jobs};
