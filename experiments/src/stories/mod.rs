//! Each experiment's finding, worked out from its studies. Every conclusion follows from the data.

pub(crate) mod atlas;
pub(crate) mod concentration;
pub(crate) mod conjectures;
pub(crate) mod counterexamples;
pub(crate) mod families;
pub(crate) mod lecture;
pub(crate) mod literature;
mod parts;
pub(crate) mod paths;
pub(crate) mod peaks;
pub(crate) mod penguins;
pub(crate) mod second_stage;
pub(crate) mod sets;
pub(crate) mod special_cases;
mod sweeps;
pub(crate) mod theorems;
