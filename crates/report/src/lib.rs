//! Figures and the HTML report, from a run folder alone. Internal to stabilab.
