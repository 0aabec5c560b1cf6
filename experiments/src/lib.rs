//! The studies that ship with stabilab, embedded. Internal to stabilab.

use stabilab_cli::Example;

macro_rules! studies {
    ($($name:literal),* $(,)?) => {
        &[$(Example { name: $name, text: include_str!(concat!("../studies/", $name, ".toml")) }),*]
    };
}

/// Every file in `studies/`.
pub const STUDIES: &[Example] = studies![
    "penguins",
    "counterexample-anti-distillation",
    "counterexample-bagging",
    "counterexample-thm6",
    "counterexample-weak-stability",
    "counterexample-prop18",
    "counterexample-lemma8",
];
