//! counterexamples
