//! Studies of an analyst against a mechanism.

use stabilab_adaptive::{Analyst, Game, Mechanism, Rules, Split};
use stabilab_estimator::{Simulation, Trials};
use stabilab_memory::Footprint;
use stabilab_settings::{
    About, Domain, Key, Kind, NOT_NEGATIVE, Part, Range, Read, Reader, keys_by_kind,
};

use crate::analysis::{Analysis, Catalogue, Context, Draft, Runner, Term};
use crate::keys::SWAPS;
use crate::spec_at::SpecAt;
use crate::{Nature, Selection};

pub(super) const ANALYSIS: Analysis = Analysis {
    table: Key::of("adaptive", Domain::Table(KEYS), "the game"),
    noun: "an adaptive study",
    subject: "analyst and mechanism",
    unused: &[
        ("data", "draws its own rows"),
        ("family", "has an analyst in place of a family"),
        ("loss", "scores by accuracy"),
        ("sigmas", "draws no sign vectors; the noise is `sigma`, inside `mechanism`"),
        ("posteriors", "has no posterior"),
        ("randomness", "draws all of its noise anew in each trial"),
        ("precision", "has no `gap_sup` for a pilot to go by, and runs all its `trials`"),
        ("mode", "cannot be enumerated"),
        ("search", "does not search for worst cases"),
    ],
    optional: &["sigma", "threshold"],
    kinds: || Term::all("mechanism", &MECHANISMS),
    catalogue: Catalogue::of::<Game>(),
    build,
};

/// The most bits of one set of ±1 rows. Each thread holds one or two such sets.
const MOST_BITS: f64 = 2e9;

const ANALYST: Key = Key {
    default: "",
    ..Key::choice("analyst", &["majority-vote", "feature-selection"], "who asks")
};
const MECHANISM: Key = Key::of("mechanism", Domain::Part(mechanism_keys), "who answers");
const FEATURES: Key = Key::count("features", "1000", [1, 1_000_000], "the number of features");
const SELECT: Key = Key { name: "select", default: "500", ..FEATURES };
const SIGNAL: Key = Key::count("signal", "0", [0, 1_000_000], "the number with a signal");
const SHIFT: Key = Key::real(
    "shift",
    "0.06",
    Range("from 0 to 1", |x| (0.0..=1.0).contains(&x)),
    "the signal's size",
);
const DRAWS: Key = Key { name: "draws", meaning: "the number of outputs in a trial", ..SWAPS };
const SIGMA: Key = Key::real("sigma", "1/sqrt(m)", NOT_NEGATIVE, "the noise");
const THRESHOLD: Key = Key::real("threshold", "4/sqrt(m)", NOT_NEGATIVE, "the threshold");
const PER: Key = Key::choice("per", &["query", "round"], "what gets rows of its own");
const KEYS: &[Key] = &[ANALYST, MECHANISM, FEATURES, SIGNAL, SHIFT, DRAWS, SELECT];

type ReadMechanism = fn(&Reader<'_>) -> Read<Mechanism>;
const MECHANISMS: [Kind<ReadMechanism>; 5] = [
    Kind {
        name: "empirical",
        about: About {
            words: "Answers a query with its exact mean on the sample.",
            formula: "answer = mean",
            source: "",
            assumes: "",
        },
        keys: &[],
        quantities: &[],
        build: |_| Ok(Mechanism::Empirical),
    },
    Kind {
        name: "gaussian",
        about: About {
            words: "Adds normal noise to each answer.",
            formula: "answer = mean + N(0, sigma²)",
            source: "",
            assumes: "",
        },
        keys: &[SIGMA],
        quantities: &[],
        build: |table| Ok(Mechanism::Gaussian { sigma: table.real(SIGMA)? }),
    },
    Kind {
        name: "laplace",
        about: About {
            words: "Adds Laplace noise to each answer.",
            formula: "answer = mean + Laplace noise of standard deviation sigma",
            source: "",
            assumes: "",
        },
        keys: &[SIGMA],
        quantities: &[],
        build: |table| Ok(Mechanism::Laplace { sigma: table.real(SIGMA)? }),
    },
    Kind {
        name: "sample-splitting",
        about: About {
            words: "Answers each query, or each round of queries, from rows of its own.",
            formula: "answer = mean over those rows",
            source: "",
            assumes: "",
        },
        keys: &[PER],
        quantities: &[],
        build: |table| {
            let per_query = table.choice(PER)? == "query";
            Ok(Mechanism::SampleSplitting(if per_query { Split::Query } else { Split::Round }))
        },
    },
    Kind {
        name: "thresholdout",
        about: About {
            words: "Answers from the training set unless a holdout disagrees, and then from the holdout \
                with noise.",
            formula: "answer = training mean if it is within threshold + noise of the holdout's, else \
                holdout mean + noise",
            source: "Dwork et al. 2015",
            assumes: "",
        },
        keys: &[THRESHOLD, SIGMA],
        quantities: &[],
        build: |table| {
            Ok(Mechanism::Thresholdout {
                threshold: table.real(THRESHOLD)?,
                sigma: table.real(SIGMA)?,
            })
        },
    },
];

fn mechanism_keys() -> Vec<(&'static str, &'static [Key<'static>])> {
    keys_by_kind(&MECHANISMS)
}

fn build(cell: &SpecAt<'_>, _: &mut Context<'_>) -> Read<Draft> {
    let m = cell.m;
    let table = cell.subject("[adaptive] with analyst = \"majority-vote\"")?;

    let analyst = if table.choice(ANALYST)? == "majority-vote" {
        table.allow_only(&[ANALYST, MECHANISM, FEATURES, SIGNAL, SHIFT, DRAWS])?;
        Analyst::MajorityVote
    } else {
        Analyst::FeatureSelection { select: table.count(SELECT)? }
    };

    let features = table.count(FEATURES)?;
    let default = Part::of_kind("empirical", mechanism_keys);
    let mechanism = table.part(MECHANISM).unwrap_or_else(|| table.within(MECHANISM.name, &default));
    let mut rules = Rules::new(analyst, mechanism.kind(MECHANISMS)?(&mechanism)?, m, features);
    rules.signal = table.count(Key { domain: Domain::Count(0, features), ..SIGNAL })?;
    rules.shift = table.real(SHIFT)?;

    if m < rules.least_m() {
        let cause = format!("m = {m} is too few rows to split into {} parts", rules.least_m());
        let fix = match rules.mechanism {
            Mechanism::SampleSplitting(Split::Query) => {
                "each feature's query and the last one need a row: raise m, lower `features`, \
                 or add per = \"round\" to the mechanism"
            }
            _ => "raise m",
        };
        return Err(table.fault("mechanism", cause, fix));
    }

    if analyst == Analyst::MajorityVote && m as f64 * features as f64 > MOST_BITS {
        let cause = format!("m × features passes the limit of {MOST_BITS:e} at m = {m}");
        return Err(table.fault("features", cause, "lower one of them"));
    }

    rules.seed = cell.seed()?;
    rules.swaps = cell.swaps()?;
    rules.draws = table.count(DRAWS)?;
    cell.delta()?;
    let game = Game::new(rules);
    let recorded = cell.scope.settings.borrow();
    let named = |name: &str, key: &str| format!("{name}={}", recorded[key].value);

    Ok(Draft {
        traits: vec![
            "adaptive".to_owned(),
            named("analyst", "adaptive.analyst"),
            named("mechanism", "adaptive.mechanism.kind"),
        ],
        nature: Nature::default(),
        named_tables: &["adaptive.", "adaptive.mechanism."],
        constants: game.constants(),
        data: None,
        runner: Box::new(game),
    })
}

impl Runner for Game {
    fn simulation(&self, selection: &Selection<'_>) -> Box<dyn Simulation + '_> {
        Box::new(Trials { subject: self, passes: selection.passes() })
    }

    fn footprint(&self, _: &Selection<'_>) -> Footprint {
        Game::footprint(self)
    }
}
