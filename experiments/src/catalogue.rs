//! Every experiment, with its studies.

use crate::experiment::{Experiment, Story};
use crate::stories::{
    atlas, concentration, conjectures, counterexamples, families, lecture, literature, paths,
    peaks, penguins, second_stage, sets, special_cases, theorems,
};

macro_rules! studies {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../studies/", $name, ".toml")))),+]
    };
}

const USUAL: Experiment = Experiment {
    name: "",
    question: "",
    studies: &[],
    figures: &[],
    refutes: &[],
    searches: &[],
    quick_trials: 30,
    story: |_| Ok(Story::default()),
};

pub(crate) const EXPERIMENTS: &[Experiment] = &[
    Experiment {
        name: "two-stage",
        question: "What does the paper's Figure 1 look like when its sets are computed?",
        studies: studies!["two-stage"],
        story: sets::two_stage,
        ..USUAL
    },
    Experiment {
        name: "distillation-sets",
        question: "How far does one swap move the set of the paper's Figure 2?",
        studies: studies!["distillation-sets"],
        story: sets::distillation,
        ..USUAL
    },
    Experiment {
        name: "special-cases",
        question: "Does Theorem 7 recover the classical bounds?",
        studies: studies!["fixed-set", "singleton"],
        figures: &["fixed-set/gap", "singleton/gap", "singleton/stability"],
        story: special_cases::story,
        ..USUAL
    },
    Experiment {
        name: "second-stage",
        question: "Does a stable set help an unstable learner inside it?",
        studies: studies!["second-stage"],
        figures: &["second-stage/stability"],
        story: second_stage::story,
        ..USUAL
    },
    Experiment {
        name: "linear-span",
        question: "What is proved of linear predictors built from the sample's own points?",
        studies: studies!["linear-span", "linear-span-radius"],
        figures: &[
            "linear-span/gap",
            "linear-span/stability",
            "linear-span/slack",
            "linear-span-radius/sweep",
            "linear-span-radius/price",
        ],
        story: families::family,
        ..USUAL
    },
    Experiment {
        name: "distillation",
        question: "What is proved of every student within γ of a ridge teacher?",
        studies: studies!["distillation", "distillation-gamma", "distillation-penalty"],
        figures: &[
            "distillation/gap",
            "distillation/stability",
            "distillation/slack",
            "distillation-gamma/sweep",
            "distillation-penalty/sweep",
            "distillation-penalty/price",
        ],
        story: families::family,
        ..USUAL
    },
    Experiment {
        name: "bagging",
        question: "What is proved of weighted means of deep trees, each fitted on p points?",
        studies: studies!["bagging", "bagging-bags"],
        figures: &[
            "bagging/gap-1",
            "bagging/gap-2",
            "bagging/stability-1",
            "bagging/slack-1",
            "bagging-bags/sweep",
            "bagging-bags/sweep-risk",
        ],
        refutes: &["bagging-count", "bagging-beta"],
        story: families::bagging,
        ..USUAL
    },
    Experiment {
        name: "mixture",
        question: "What is proved of mixtures of nearest neighbours and ridge?",
        studies: studies!["mixture", "mixture-radius"],
        figures: &["mixture/gap", "mixture/stability", "mixture/slack", "mixture-radius/sweep"],
        story: families::family,
        ..USUAL
    },
    Experiment {
        name: "feature-map",
        question: "What is proved of linear predictors on features centred by the sample?",
        studies: studies!["feature-map", "feature-map-radius"],
        figures: &[
            "feature-map/gap",
            "feature-map/stability",
            "feature-map/slack",
            "feature-map-radius/sweep",
            "feature-map-radius/price",
        ],
        story: families::family,
        ..USUAL
    },
    Experiment {
        name: "pcr",
        question: "What is proved of regression on the sample's top principal component?",
        studies: studies!["pcr", "pcr-eigengap"],
        figures: &["pcr/gap", "pcr/stability", "pcr/slack", "pcr-eigengap/sweep"],
        story: families::family,
        ..USUAL
    },
    Experiment {
        name: "anti-distillation",
        question: "What is proved of students held closer to the teacher on the sample than elsewhere?",
        studies: studies!["anti-distillation", "anti-distillation-gamma"],
        figures: &[
            "anti-distillation/gap",
            "anti-distillation/stability",
            "anti-distillation/slack",
            "anti-distillation-gamma/sweep",
        ],
        refutes: &["anti-distillation-beta", "anti-distillation"],
        story: families::family,
        ..USUAL
    },
    Experiment {
        name: "theorems",
        question: "Where does Theorem 7, Theorem 10 or neither say anything?",
        studies: studies!["theorems"],
        figures: &["theorems/gap-1", "theorems/gap-2", "theorems/gap-3"],
        story: theorems::map,
        ..USUAL
    },
    Experiment {
        name: "concentration",
        question: "Do the steps of the proofs hold, one by one?",
        studies: studies!["concentration", "transductive"],
        figures: &["concentration/tail", "concentration/claims", "transductive/claims"],
        story: concentration::story,
        ..USUAL
    },
    Experiment {
        name: "counterexamples",
        question: "Which statements fail as printed, and why?",
        studies: studies![
            "counterexample-anti-distillation",
            "counterexample-bagging",
            "counterexample-thm6",
            "counterexample-weak-stability",
            "counterexample-prop18",
            "counterexample-lemma8"
        ],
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
        story: counterexamples::story,
        ..USUAL
    },
    Experiment {
        name: "adaptive",
        question: "Do adaptive queries overfit, and what does noise change?",
        studies: studies!["adaptive", "adaptive-overfitting", "adaptive-mechanisms"],
        figures: &["adaptive-mechanisms/sweep-accuracy"],
        story: lecture::adaptive,
        ..USUAL
    },
    Experiment {
        name: "reusable-holdout",
        question: "Does Thresholdout give its published figure?",
        studies: studies!["reusable-holdout"],
        story: lecture::reusable_holdout,
        ..USUAL
    },
    Experiment {
        name: "subbagging",
        question: "Does subbagging make a learner more stable?",
        studies: studies!["subbagging", "subbagging-plain"],
        quick_trials: 3,
        story: lecture::subbagging,
        ..USUAL
    },
    Experiment {
        name: "real-data",
        question: "How do trees, neighbours and ridge fare on the Palmer penguins?",
        studies: studies!["penguins"],
        figures: &["penguins/gap-1", "penguins/price", "penguins/sweep", "penguins/sweep-risk"],
        story: penguins::story,
        ..USUAL
    },
    Experiment {
        name: "literature",
        question: "Do well-known results hold when they are stated as claims?",
        studies: studies!["literature"],
        figures: &["literature/claim-1-2", "literature/claim-4-2", "literature/claim-5-3"],
        story: literature::story,
        ..USUAL
    },
    Experiment {
        name: "conjectures",
        question: "How sharp is the sharpened Theorem 10, and which guesses fall?",
        studies: studies!["sharpness", "conjecture-guesses"],
        figures: &["conjecture-guesses/claim-1", "conjecture-guesses/claim-2"],
        refutes: &["contraction", "chi-below-diameter"],
        searches: &[
            ("sharpness", "thm10-sharp", 2000),
            ("conjecture-guesses", "contraction", 4000),
            ("conjecture-guesses", "chi-below-diameter", 4000),
            ("conjecture-guesses", "lemma4", 500),
            ("conjecture-guesses", "gap-rademacher", 500),
            ("conjecture-guesses", "gap-cv", 500),
        ],
        story: conjectures::story,
        ..USUAL
    },
    Experiment {
        name: "atlas",
        question: "Which theory of generalization comes nearest the true gap of one learner?",
        studies: studies!["atlas"],
        figures: &["atlas/ranking"],
        story: atlas::story,
        ..USUAL
    },
    Experiment {
        name: "training-paths",
        question: "Do the bounds follow the gap as training goes on?",
        studies: studies!["path-sgd", "path-langevin"],
        figures: &["path-sgd/path-1", "path-sgd/path-2", "path-sgd/path-3", "path-langevin/path"],
        story: paths::story,
        ..USUAL
    },
    Experiment {
        name: "double-descent",
        question: "What becomes of risk and stability as least squares comes to interpolate?",
        studies: studies!["double-descent"],
        figures: &["double-descent/risk", "double-descent/stability"],
        story: peaks::story,
        ..USUAL
    },
];
