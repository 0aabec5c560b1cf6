//! What a key came to in one cell.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::csv_number;

/// The value of a setting. Files hold it as its text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Value {
    /// A real number.
    Real(f64),
    /// A count or a seed.
    Whole(u64),
    /// Anything else.
    Text(String),
}

/// A setting as it was written, and as it was read.
#[derive(Clone, Debug)]
pub struct Setting {
    /// Its text, with any formula as it stands.
    pub written: String,
    /// Its value.
    pub value: Value,
}

impl Value {
    /// The value, if it is a count or a seed.
    pub fn whole(&self) -> Option<u64> {
        if let Self::Whole(whole) = *self { Some(whole) } else { None }
    }

    /// The value, if it is a number.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Real(real) => Some(real),
            Self::Whole(whole) => Some(whole as f64),
            Self::Text(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Real(real) => formatter.write_str(&csv_number(*real)),
            Self::Whole(whole) => whole.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
        }
    }
}

impl From<Value> for String {
    fn from(value: Value) -> Self {
        value.to_string()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        let number = text.parse().map(Self::Whole).or(text.parse().map(Self::Real)).ok();
        number.filter(|number| number.to_string() == text).unwrap_or(Self::Text(text))
    }
}

/// A value is equal to what it becomes in a file.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}
