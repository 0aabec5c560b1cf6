//! Statistical queries: mechanisms and analysts. Internal to stabilab.
