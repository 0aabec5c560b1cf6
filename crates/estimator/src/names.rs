//! The names of the quantities and constants that code refers to, so that a misspelling does not
//! compile. `tests/layout.rs` keeps them from being spelled out anywhere else.

// `stabilab explain NAME` says what each is.
#![allow(missing_docs)]

// Quantities.
pub const GAP_SUP: &str = "gap_sup";
pub const GAP_ERM: &str = "gap_erm";
pub const RISK_ERM: &str = "risk_erm";
pub const RISK_TRAIN: &str = "risk_train";
pub const ERM_SLACK: &str = "erm_slack";
pub const BETA: &str = "beta";
pub const BETA_MEAN: &str = "beta_mean";
pub const CHI: &str = "chi";
pub const CHI_BAR: &str = "chi_bar";
pub const DIAMETER: &str = "diameter";
pub const DIAMETER_BAR: &str = "diameter_bar";
pub const DIAMETER_MAX: &str = "diameter_max";
pub const GAP_SENSITIVITY: &str = "gap_sensitivity";
pub const RADEMACHER: &str = "rademacher";
pub const RADEMACHER_H: &str = "rademacher_h";
pub const RADEMACHER_TRANSDUCTIVE: &str = "rademacher_transductive";
pub const RADEMACHER_TRANSDUCTIVE_MAX: &str = "rademacher_transductive_max";
pub const LOO_CHANGE: &str = "loo_change";
pub const SWAP_VARIANCE: &str = "swap_variance";
pub const BETA_ERM: &str = "beta_erm";
pub const RISK_BEST: &str = "risk_best";
pub const BAYES_RISK: &str = "bayes_risk";
pub const RISK_LOO: &str = "risk_loo";
pub const BETA_POINTWISE: &str = "beta_pointwise";
pub const RISK_UNSEEN: &str = "risk_unseen";
pub const ERROR_RATE: &str = "error_rate";
pub const KL_PRIOR: &str = "kl_prior";
pub const MI: &str = "mi";
pub const LAUTUM: &str = "lautum";
pub const MI_ONE: &str = "mi_one";
pub const CMI: &str = "cmi";
pub const CMI_ONE: &str = "cmi_one";
pub const CMI_LOSS: &str = "cmi_loss";
pub const TV: &str = "tv";
pub const PRIVACY_EPSILON: &str = "privacy_epsilon";

// Constants that every cell of sets has, or that a study sets.
pub const M: &str = "m";
pub const DELTA: &str = "delta";
pub const MU: &str = "mu";
pub const R: &str = "r";
pub const ROWS: &str = "rows";
pub const DIMENSION: &str = "dimension";
pub const SWAPS: &str = "swaps";
pub const REACH: &str = "reach";
pub const HYPOTHESES: &str = "hypotheses";

// Constants that only some cells have.
pub const BETA_PROVED: &str = "beta_proved";
pub const CHI_PROVED: &str = "chi_proved";
pub const DIAMETER_PROVED: &str = "diameter_proved";
pub const GAP_SENSITIVITY_PROVED: &str = "gap_sensitivity_proved";
pub const SWAP_VARIANCE_PROVED: &str = "swap_variance_proved";
pub const RADEMACHER_TRANSDUCTIVE_MAX_PROVED: &str = "rademacher_transductive_max_proved";
pub const HYPOTHESES_FOUND: &str = "hypotheses_found";
pub const HYPOTHESES_PROVED: &str = "hypotheses_proved";
pub const CONSTANT_RISK: &str = "constant_risk";
pub const LOCALISED_GAP: &str = "localised_gap";
pub const LOSS_DEGREE: &str = "loss_degree";
pub const DUPLICATE_ROWS: &str = "duplicate_rows";
pub const CLASS_SIZE: &str = "class_size";
pub const TV_PROVED: &str = "tv_proved";
pub const PRIVACY_EPSILON_PROVED: &str = "privacy_epsilon_proved";
