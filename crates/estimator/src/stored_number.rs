//! A number that may be infinite, in JSON, which has no such number.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

const INFINITY: &str = "inf";

/// It is written as a number if it is finite, and as a word if it is +∞.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct StoredNumber(#[serde(with = "self")] pub(crate) f64);

#[derive(Deserialize)]
#[serde(untagged)]
enum Written {
    Number(f64),
    Word(String),
}

pub(crate) fn serialize<S: Serializer>(number: &f64, to: S) -> Result<S::Ok, S::Error> {
    if *number == f64::INFINITY { to.serialize_str(INFINITY) } else { to.serialize_f64(*number) }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<f64, D::Error> {
    match Written::deserialize(from)? {
        Written::Number(number) => Ok(number),
        Written::Word(word) if word == INFINITY => Ok(f64::INFINITY),
        Written::Word(word) => Err(D::Error::custom(format!("`{word}` is no number"))),
    }
}
