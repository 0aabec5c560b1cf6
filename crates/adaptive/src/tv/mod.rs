//! Total-variation stability, from formulas and from drawn outputs.

mod formulas;
mod outputs;

pub(crate) use formulas::{of_answers, of_query};
pub(crate) use outputs::Distinguisher;
