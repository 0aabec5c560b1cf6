//! What the tables of one cell share while it is built.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::{Setting, Value};

/// The names that a cell's formulas can use, and the settings that it has come to.
#[derive(Debug, Default)]
pub struct Scope {
    /// What formulas may name.
    pub variables: RefCell<Vec<(&'static str, f64)>>,
    /// Every setting read so far, by its dotted key.
    pub settings: RefCell<BTreeMap<String, Setting>>,
    /// The keys that belong at the top of the file.
    pub top_keys: &'static [&'static str],
}

impl Scope {
    /// The scope of a cell with this sample size.
    pub fn at(m: usize, top_keys: &'static [&'static str]) -> Self {
        Self { variables: vec![("m", m as f64)].into(), top_keys, ..Self::default() }
    }

    /// The value of a name in a formula.
    pub fn variable(&self, name: &str) -> Option<f64> {
        self.variables.borrow().iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }

    /// Records a setting at its dotted key.
    pub fn store(&self, path: String, setting: Setting) {
        self.settings.borrow_mut().insert(path, setting);
    }

    /// Records some text that the cell's trials depend on.
    pub fn record(&self, path: impl Into<String>, text: impl ToString) {
        let written = text.to_string();
        self.store(path.into(), Setting { value: Value::Text(written.clone()), written });
    }
}
