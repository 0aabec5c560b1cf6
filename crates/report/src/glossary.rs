//! Every name that a user meets, explained from where it is declared.

use itertools::Itertools;
use stabilab_bounds::{Claim, Form, Verdict, ledger};
use stabilab_estimator::designs::DESIGNS;
use stabilab_estimator::{Grounds, Quantity, QuantityKind, names};
use stabilab_findings::Findings;
use stabilab_study::{ANALYSES, About, Term};

/// The letters of the paper, for the names of formulas.
pub(crate) const LETTERS: [(&str, &str); 13] = [
    (names::GAP_SUP, "Ψ"),
    (names::BETA, "β"),
    (names::CHI, "χ"),
    (names::DIAMETER, "Δ"),
    (names::RADEMACHER, "ℜ"),
    (names::SWAP_VARIANCE, "V"),
    ("delta", "δ"),
    ("epsilon", "ε"),
    ("eta", "η"),
    ("gamma", "γ"),
    ("lambda", "λ"),
    ("mu", "μ"),
    ("sigma", "σ"),
];

/// The words of the output that nothing else declares.
const WORDS: [(&str, &str); 29] = [
    ("m", "The sample size."),
    (
        "delta",
        "δ, the probability with which a tail bound may fail. It is 0.05 unless a study sets it.",
    ),
    ("mu", "μ, the most that the loss changes for each unit that the prediction does."),
    ("r", "The length of the population's longest feature vector."),
    (
        "s",
        "A learner's sensitivity: a proved bound on how far one replaced point moves a prediction.",
    ),
    (
        "risk",
        "The mean loss, from 0 to 1. True risk is over the whole population, and sample risk over the m points drawn.",
    ),
    (
        names::CONSTANT_RISK,
        "The true risk of the best prediction that ignores the features. A learner has learned something if its risk on unseen rows is lower.",
    ),
    (
        "gap",
        "How much worse a hypothesis does in truth than on the sample. The gap of a set, Ψ, is that of its worst member: see gap_sup.",
    ),
    (
        "best constant",
        "The prediction with the least true risk among those that ignore the features: see constant_risk.",
    ),
    (
        "best-fitting member",
        "The hypothesis of the set with the least sample risk, or empirical minimiser. Its true risk is risk_erm, its risk on unseen rows risk_unseen, and its sample risk risk_train.",
    ),
    (
        "quantile",
        "The value that the gap stays below in a share 1 − δ of the samples. No true guarantee can be smaller.",
    ),
    (
        "teacher",
        "In distillation, the fit that the set is centred on. The members of the set are its students.",
    ),
    (
        "hypotheses",
        "The size of the largest set at this m, where members that predict alike count once. It is known for a single predictor, stumps and a finite list.",
    ),
    (
        names::CLASS_SIZE,
        "The number of hypotheses that the family gibbs draws from, equal ones included.",
    ),
    (
        "step_sum",
        "The sum of a training path's step sizes, each shrunk by the penalty of the steps after it.",
    ),
    ("step_max", "The largest of those step sizes."),
    (
        "divergence_bound",
        "The bound of hrs-nonconvex under the absolute loss, from the step sizes alone.",
    ),
    (
        "path_capacity",
        "The most information, in nats, that the noisy steps of langevin can take from the sample.",
    ),
    (
        "ranking",
        "Every bound on the gap that applies to a cell, by its ratio to the mean gap or to the gap's quantile. It is in ranking.csv.",
    ),
    (
        "randomness",
        "A key of a study. With \"fresh\", each trial draws the learner's seed and the bags anew, so means are over those too. The default is \"fixed\".",
    ),
    (
        "posteriors",
        "A key of a study: how many posteriors a trial makes for each bracket of an information. More make the brackets narrower. It is 256 unless a study sets it.",
    ),
    (
        "gap_quantile",
        "In a figure's formula, the value that the gap stays below with probability 1 − δ. A tail bound is compared with this.",
    ),
    ("trial", "One sample of m points, with everything that is measured of it."),
    ("cell", "One sample size with one value of each swept setting."),
    ("swap", "The replacement of one sample point by a fresh draw."),
    (
        "witness",
        "The worst case that was found. It is a lower bound on the true worst case, of which a proof gives an upper bound.",
    ),
    (
        "guarantee",
        "The upper end of a proved bound on the gap. It takes each worst case at its proof, and allows for sampling error.",
    ),
    (
        "informative",
        "A guarantee is informative at a sample if that sample's training risk plus the guarantee is below the best constant's risk. Except with probability δ, it then shows the fit's true risk to be below the constant's. informative_share in claims.csv is the share of such samples; the column informative goes by the mean training risk.",
    ),
    (
        "slack",
        "The room that a claim has: the lower end of its bound, over what was measured. It is the column ratio of claims.csv.",
    ),
];

/// One thing, explained.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// Its name in studies and output.
    pub name: &'static str,
    /// What sort of thing it is, such as "quantity".
    pub sort: String,
    /// What else a reader may call it.
    pub title: &'static str,
    /// What it means, in plain sentences.
    pub words: &'static str,
    /// Further parts, each after its label, such as its formula and its source.
    pub parts: Vec<(String, String)>,
}

impl Explanation {
    /// The letter that stands for it in formulas, if it has one.
    pub fn letter(&self) -> Option<&'static str> {
        LETTERS.iter().find(|(name, _)| *name == self.name).map(|(_, letter)| *letter)
    }

    fn new(name: &'static str, sort: impl Into<String>, words: &'static str) -> Self {
        Self { name, sort: sort.into(), title: "", words, parts: Vec::new() }
    }

    fn with(mut self, label: &str, text: impl Into<String>) -> Self {
        self.parts
            .extend(Some((label.to_owned(), text.into())).filter(|(_, text)| !text.is_empty()));
        self
    }

    fn about(name: &'static str, sort: impl Into<String>, about: About) -> Self {
        (Self::new(name, sort, about.words).with("Formula", about.formula))
            .with("Source", about.source)
            .with("Assumes", about.assumes)
    }

    fn of_quantity(quantity: &Quantity, study: &str) -> Self {
        let shown = match quantity.kind.is_worst_case() {
            true => "as a range from its witness, the worst case found, up to what is proved",
            false if quantity.kind == QuantityKind::Constant => "exactly",
            false if quantity.is_information => {
                "exactly in exhaustive mode, and else as a bracket with a 95 % interval"
            }
            false => "as its mean over the trials, with a 95 % interval",
        };
        let sort = format!("quantity of {study}");

        Self { title: quantity.meaning, ..Self::about(quantity.name, sort, quantity.about) }
            .with("Reported", shown)
            .with(
                if quantity.kind.is_worst_case() { "At most" } else { "Mean at most" },
                quantity.bounded_by.map_or("", |(_, words)| words),
            )
            .with(
                "Measured",
                if quantity.is_default {
                    ""
                } else {
                    "if listed under `measure`, or a claim that is checked needs it"
                },
            )
    }

    fn of_term(term: &Term) -> Self {
        let keys = term.keys.iter().map(|key| match key.default {
            "" => format!("{}: {}", key.name, key.meaning),
            default => format!("{} = {default}: {}", key.name, key.meaning),
        });
        Self::about(term.name, term.sort, term.about).with("Keys", keys.collect_vec().join("\n"))
    }

    fn of_claim(forms: &[&'static Claim]) -> Self {
        let first = forms[0];
        let mut all = Self { title: &first.title, ..Self::new(&first.id, "claim", first.meaning) };
        for claim in forms {
            let label = match claim.form {
                _ if forms.len() == 1 => "Formula",
                Form::Printed => "As printed",
                Form::Corrected => "Corrected",
                _ => "Derived",
            };
            all = all.with(label, claim.to_string());
        }

        let places = ["Theorem", "Lemma", "Proposition", "Appendix", "§", "proof of"];
        let source = match first.source {
            "lecture" => "the lecture on stability by Jess Sorrell".to_owned(),
            place if places.iter().any(|start| place.starts_with(start)) => {
                format!("Foster et al., {place}")
            }
            source => source.to_owned(),
        };

        let source = if first.form == Form::Derived {
            format!("this project, building on {source}")
        } else {
            source
        };
        let usual = "losses in [0, 1] and independent draws".to_owned();
        let assumed = forms.iter().flat_map(|claim| claim.assumptions_in_words()).unique();
        (all.with("Source", source).with("About", first.scope_in_words()))
            .with("Assumes", std::iter::once(usual).chain(assumed).join("; "))
            .with(
                "Checked",
                first.occasion_in_words().map_or(String::new(), |when| format!("if {when}")),
            )
    }
}

fn words() -> impl Iterator<Item = Explanation> {
    let verdicts = Verdict::ALL.map(|of| Explanation::new(of.name(), "verdict", of.meaning()));
    let grounds =
        Grounds::ALL.map(|of| Explanation::new(of.name(), "kind of evidence", of.meaning()));
    let words = WORDS.map(|(name, words)| Explanation::new(name, "term", words));
    words.into_iter().chain(verdicts).chain(grounds)
}

/// `sampling`, and each of its values.
fn designs() -> impl Iterator<Item = Explanation> {
    let names = DESIGNS.iter().map(|design| design.name).join(", ");
    let key = Explanation::new(
        "sampling",
        "key",
        "How a study draws its samples, and which rows a risk is taken on.",
    );
    let each = DESIGNS.iter().map(|design| {
        Explanation::new(design.name, "design", design.words)
            .with("Caution", design.caution.unwrap_or(""))
    });
    std::iter::once(key.with("Values", names)).chain(each)
}

/// Each key of a family, learner or loss, with what it means in each that has it.
fn all_keys() -> Vec<Explanation> {
    let terms = ANALYSES.iter().flat_map(|analysis| (analysis.kinds)()).collect_vec();
    let keys = || terms.iter().flat_map(|term| term.keys.iter().map(move |key| (term, key)));
    let explain = |name| {
        let uses = keys().filter(|(_, key)| key.name == name);
        let uses = uses.map(|(term, key)| format!("{}: {}", term.name, key.meaning)).join("\n");
        Explanation::new(name, "key", "A key of a study file.").with("In", uses)
    };
    keys().map(|(_, key)| key.name).unique().map(explain).collect()
}

/// Everything that can be explained. A few things share a name.
pub fn glossary() -> Vec<Explanation> {
    let mut all = Vec::new();
    for analysis in ANALYSES {
        all.extend(analysis.quantities().map(|of| Explanation::of_quantity(of, analysis.noun)));
        all.extend((analysis.kinds)().iter().map(Explanation::of_term));
    }
    let claims = ledger().iter().chunk_by(|claim| &claim.id);
    all.extend(claims.into_iter().map(|(_, forms)| Explanation::of_claim(&forms.collect_vec())));
    all.into_iter().chain(words()).chain(designs()).chain(all_keys()).collect()
}

/// The part of it that a study's report uses. The claims are explained where they are stated.
pub(crate) fn of_study(findings: &Findings) -> Vec<Explanation> {
    let analysis = findings.study.analysis;
    let cells = &findings.cells;
    let is_named = |term: &&Term| {
        let settings = cells.iter().flat_map(|cell| &cell.plan.resolved);
        let mut kinds =
            settings.filter(|(key, _)| key.ends_with(".kind") && key.contains(term.sort));
        kinds.any(|(_, kind)| kind.to_string() == term.name)
    };

    let measured = analysis
        .quantities()
        .filter(|of| cells.iter().any(|cell| cell.estimate(of.name).is_some()));
    ((analysis.kinds)().iter().filter(is_named).map(Explanation::of_term))
        .chain(measured.map(|of| Explanation::of_quantity(of, analysis.noun)))
        .chain(words())
        .collect()
}

pub(crate) fn is_of_a_sample(name: &str) -> bool {
    let mut all = ANALYSES.iter().flat_map(|analysis| analysis.quantities());
    all.any(|quantity| quantity.name == name && quantity.kind == QuantityKind::Sample)
}

#[cfg(test)]
mod tests {
    #[test]
    fn everything_is_explained_once() {
        let all = super::glossary();
        for (index, thing) in all.iter().enumerate() {
            let has_formula =
                thing.parts.iter().any(|(label, _)| label == "Formula" || label == "As printed");
            let is_word = ["term", "key", "design", "verdict", "kind of evidence"]
                .contains(&thing.sort.as_str());
            assert!(thing.words.ends_with('.') && (has_formula || is_word), "{thing:?}");
            assert!(
                all[..index]
                    .iter()
                    .all(|other| (other.name, &other.sort) != (thing.name, &thing.sort))
            );
        }
    }
}
