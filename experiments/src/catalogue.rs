//! Every experiment, with its studies.

use stabilab_cli::{Example, Experiment, Story};

use crate::stories::{families, lecture, sets, statements, theorems};

macro_rules! studies {
    ($($experiment:ident: [$($name:literal),+ $(,)?]),+ $(,)?) => {
        &[$($(Example {
            name: $name,
            text: include_str!(concat!("../studies/", $name, ".toml")),
            experiment: &$experiment,
        }),+),+]
    };
}

/// Every file in `studies/`, in the order in which its experiment's story takes them.
pub const STUDIES: &[Example] = studies![
    TWO_STAGE: ["two-stage"],
    DISTILLATION_SETS: ["distillation-sets"],
    SPECIAL_CASES: ["fixed-set", "singleton"],
    LINEAR_SPAN: ["linear-span", "linear-span-radius"],
    DISTILLATION: ["distillation", "distillation-gamma", "distillation-penalty"],
    BAGGING: ["bagging", "bagging-bags"],
    MIXTURE: ["mixture", "mixture-radius"],
    FEATURE_MAP: ["feature-map", "feature-map-radius"],
    PCR: ["pcr", "pcr-eigengap"],
    ANTI_DISTILLATION: ["anti-distillation", "anti-distillation-gamma"],
    THEOREMS: ["theorems"],
    CONCENTRATION: ["concentration", "transductive"],
    COUNTEREXAMPLES: [
        "counterexample-anti-distillation",
        "counterexample-bagging",
        "counterexample-thm6",
        "counterexample-weak-stability",
        "counterexample-prop18",
        "counterexample-lemma8",
    ],
    ADAPTIVE: ["adaptive", "adaptive-overfitting", "adaptive-mechanisms"],
    REUSABLE_HOLDOUT: ["reusable-holdout"],
    SUBBAGGING: ["subbagging", "subbagging-plain"],
    REAL_DATA: ["penguins"],
    CONJECTURES: ["conjecture-open", "conjecture-guesses"],
];

const USUAL: Experiment = Experiment {
    name: "",
    shows: "",
    figures: &[],
    refutes: &[],
    hunts: &[],
    quick_trials: 30,
    tell: |_| Ok(Story::default()),
};

const TWO_STAGE: Experiment = Experiment {
    name: "two-stage",
    shows: "Figure 1, from computed sets",
    tell: sets::two_stage,
    ..USUAL
};

const DISTILLATION_SETS: Experiment = Experiment {
    name: "distillation-sets",
    shows: "Figure 2, from computed sets",
    tell: sets::distillation,
    ..USUAL
};

const SPECIAL_CASES: Experiment = Experiment {
    name: "special-cases",
    shows: "Fixed sets and singletons recover the classical bounds",
    figures: &["fixed-set/gap", "singleton/gap", "singleton/stability"],
    tell: families::special_cases,
    ..USUAL
};

const LINEAR_SPAN: Experiment = Experiment {
    name: "linear-span",
    shows: "The span of the sample, over m and its radius",
    figures: &[
        "linear-span/gap",
        "linear-span/stability",
        "linear-span/slack",
        "linear-span-radius/sweep",
        "linear-span-radius/price",
    ],
    tell: families::family,
    ..USUAL
};

const DISTILLATION: Experiment = Experiment {
    name: "distillation",
    shows: "Students near a teacher, over m, γ and the penalty",
    figures: &[
        "distillation/gap",
        "distillation/stability",
        "distillation/slack",
        "distillation-gamma/sweep",
        "distillation-penalty/sweep",
        "distillation-penalty/price",
    ],
    tell: families::family,
    ..USUAL
};

const BAGGING: Experiment = Experiment {
    name: "bagging",
    shows: "Weighted votes of bags, over m, p and the cap",
    figures: &["bagging/gap", "bagging/stability", "bagging/slack", "bagging-bags/sweep"],
    tell: families::family,
    ..USUAL
};

const MIXTURE: Experiment = Experiment {
    name: "mixture",
    shows: "Mixtures of stable learners, over m and the radius",
    figures: &["mixture/gap", "mixture/stability", "mixture/slack", "mixture-radius/sweep"],
    tell: families::family,
    ..USUAL
};

const FEATURE_MAP: Experiment = Experiment {
    name: "feature-map",
    shows: "A feature map from the sample, over m and the radius",
    figures: &[
        "feature-map/gap",
        "feature-map/stability",
        "feature-map/slack",
        "feature-map-radius/sweep",
        "feature-map-radius/price",
    ],
    tell: families::family,
    ..USUAL
};

const PCR: Experiment = Experiment {
    name: "pcr",
    shows: "Principal components, over m and the eigengap",
    figures: &["pcr/gap", "pcr/stability", "pcr/slack", "pcr-eigengap/sweep"],
    tell: families::family,
    ..USUAL
};

const ANTI_DISTILLATION: Experiment = Experiment {
    name: "anti-distillation",
    shows: "Students held close on the sample, over m and γ",
    figures: &[
        "anti-distillation/gap",
        "anti-distillation/stability",
        "anti-distillation/slack",
        "anti-distillation-gamma/sweep",
    ],
    refutes: &["anti-distillation-beta", "anti-distillation"],
    tell: families::family,
    ..USUAL
};

const THEOREMS: Experiment = Experiment {
    name: "theorems",
    shows: "Where Theorem 7, Theorem 10 or neither says anything",
    figures: &["theorems/gap-1", "theorems/gap-2", "theorems/gap-3"],
    tell: theorems::map,
    ..USUAL
};

const CONCENTRATION: Experiment = Experiment {
    name: "concentration",
    shows: "McDiarmid's tail, and the lemmas behind the theorems",
    figures: &["concentration/tail", "concentration/claims", "transductive/claims"],
    tell: statements::concentration,
    ..USUAL
};

const COUNTEREXAMPLES: Experiment = Experiment {
    name: "counterexamples",
    shows: "Each statement that fails as printed, and its repair",
    refutes: &[
        "anti-distillation-beta",
        "anti-distillation",
        "bagging-count",
        "bagging-beta",
        "thm6",
        "weak-stability",
        "prop18",
        "lemma8",
    ],
    quick_trials: usize::MAX,
    tell: statements::counterexamples,
    ..USUAL
};

const ADAPTIVE: Experiment = Experiment {
    name: "adaptive",
    shows: "Adaptive queries overfit, and noise stops them",
    figures: &["adaptive-mechanisms/sweep-accuracy"],
    tell: lecture::adaptive,
    ..USUAL
};

const REUSABLE_HOLDOUT: Experiment = Experiment {
    name: "reusable-holdout",
    shows: "Thresholdout, beside the published figure",
    tell: lecture::reusable_holdout,
    ..USUAL
};

const SUBBAGGING: Experiment = Experiment {
    name: "subbagging",
    shows: "Bagging makes an unstable learner stable",
    quick_trials: 3,
    tell: lecture::subbagging,
    ..USUAL
};

const REAL_DATA: Experiment = Experiment {
    name: "real-data",
    shows: "Three families on the Palmer penguins",
    figures: &["penguins/price", "penguins/sweep", "penguins/sweep-risk"],
    tell: families::real_data,
    ..USUAL
};

const CONJECTURES: Experiment = Experiment {
    name: "conjectures",
    shows: "Guesses put to the test, and an open one",
    figures: &["conjecture-guesses/claim-1", "conjecture-guesses/claim-2"],
    refutes: &["contraction", "chi-below-diameter"],
    hunts: &[
        ("conjecture-open", "open", 4000),
        ("conjecture-guesses", "contraction", 4000),
        ("conjecture-guesses", "chi-below-diameter", 4000),
        ("conjecture-guesses", "lemma4", 500),
        ("conjecture-guesses", "gap-rademacher", 500),
        ("conjecture-guesses", "gap-cv", 500),
    ],
    tell: statements::conjectures,
    ..USUAL
};
