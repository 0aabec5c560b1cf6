//! The learners against scikit-learn, against their definitions, and against their guarantees.

mod batches;
mod cases;
mod definitions;
mod edges;
mod naive;
mod network;
mod paths;
mod scikit_learn;
mod sensitivity;
