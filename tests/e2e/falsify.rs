//! falsify
