//! End-to-end tests, through the binary wherever a user could do the same.

mod api;
mod assess;
mod atlas;
mod bad_input;
mod commands;
mod constructions;
mod counterexamples;
mod degenerate;
mod exact;
mod extremes;
mod falsify;
mod figures;
mod guarantees;
mod holdout;
mod honesty;
mod language;
mod learning;
mod lecture;
mod limits;
mod long_runs;
mod machines;
mod reading;
mod real_data;
mod report;
#[cfg(target_os = "linux")]
mod scale;
mod sentences;
mod support;
mod tables;
mod tutorials;
mod verdicts;
mod witnesses;
