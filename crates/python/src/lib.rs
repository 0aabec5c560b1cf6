//! The extension module of the Python package. Internal to stabilab.
//!
//! The engine runs on threads of its own, which never touch Python. What they need of it, such as
//! fits, goes as a `Message` to the thread that called `run`, which passes it to a Python host.
//! So Ctrl-C, exceptions and joblib's settings behave as in any Python call.

mod bridge;
mod forecast;
mod run;
mod study;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use stabilab_study::Error;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::run::run;
    #[pymodule_export]
    use crate::study::{Study, Table};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, words: Vec<OsString>) -> u8 {
        py.detach(|| stabilab_cli::main(words, stabilab_experiments::STUDIES))
    }
}

fn raise(error: Error) -> PyErr {
    match error {
        Error::Input(message) => PyValueError::new_err(message),
        other => PyRuntimeError::new_err(other.to_string()),
    }
}

/// Numbers as `numpy.frombuffer` reads them.
fn float_bytes<'py, 'a>(
    py: Python<'py>,
    values: impl IntoIterator<Item = &'a f64>,
) -> Bound<'py, PyBytes> {
    PyBytes::new(py, &values.into_iter().flat_map(|value| value.to_ne_bytes()).collect::<Vec<_>>())
}
