//! The extension module of the Python package. Internal to stabilab.
//!
//! The engine runs on threads of its own, which never touch Python. What they need of it, such as
//! fits, goes as a `Message` to the thread that called `run`, which passes it to a Python host.
//! So Ctrl-C, exceptions and joblib's settings behave as in any Python call.

#![cfg(feature = "extension")]

mod assess;
mod bridge;
mod certify;
mod columns;
mod convert;
mod falsify;
mod forecast;
mod run;
mod server;
mod study;
mod task;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::assess::{Assessed, Assessment};
    #[pymodule_export]
    use crate::certify::certify;
    #[pymodule_export]
    use crate::columns::{copies, far_out_code, identifiers, read_target};
    #[pymodule_export]
    use crate::falsify::falsify;
    #[pymodule_export]
    use crate::run::run;
    #[pymodule_export]
    use crate::study::{GivenTable, Study, is_missing, leaves_rows_out};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Counts what Python holds now against the memory, and so many `more` bytes.
    #[pyfunction]
    fn count_python(more: f64) {
        stabilab_memory::count_host(more);
    }

    /// The most threads, up to `wanted`, that there is room to start.
    #[pyfunction]
    fn most_threads(wanted: usize) -> usize {
        stabilab_memory::Footprint::default().most_threads(wanted).unwrap_or(1)
    }

    /// Runs a command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| stabilab_experiments::command_line(words))
    }
}
