//! `[adaptive]`: an analyst and a mechanism.

use stabilab_adaptive::{Analyst, Mechanism, Rules, Split};

use super::document::{Node, Read, Value};
use super::reader::{Allowed, NOT_NEGATIVE, Reader};

const MOST_FEATURES: usize = 1_000_000;
/// The most bits of one set of ±1 rows. Each thread holds one or two such sets.
const MOST_BITS: f64 = 2e9;

const KEYS: &[&str] = &["analyst", "mechanism", "features", "signal", "shift", "draws"];

type Build = fn(&Reader<'_>) -> Read<Mechanism>;

/// Each kind with its keys.
const MECHANISMS: &[(&str, &[&str], Build)] = &[
    ("empirical", &[], |_| Ok(Mechanism::Empirical)),
    ("gaussian", &["sigma"], |table| Ok(Mechanism::Gaussian { sigma: sigma(table)? })),
    ("laplace", &["sigma"], |table| Ok(Mechanism::Laplace { sigma: sigma(table)? })),
    ("sample-splitting", &["per"], |table| {
        let per_query = table.choice("per", Some("query"), &["query", "round"])? == "query";
        Ok(Mechanism::SampleSplitting(if per_query { Split::Query } else { Split::Round }))
    }),
    ("thresholdout", &["threshold", "sigma"], |table| {
        let threshold = table.real("threshold", "4/sqrt(m)", NOT_NEGATIVE)?;
        Ok(Mechanism::Thresholdout { threshold, sigma: sigma(table)? })
    }),
];

fn sigma(table: &Reader<'_>) -> Read<f64> {
    table.real("sigma", "1/sqrt(m)", NOT_NEGATIVE)
}

/// Reads all but the seed and the numbers of swaps and draws.
pub(crate) fn read(table: &Reader<'_>, m: usize) -> Read<Rules> {
    table.allow(&[KEYS, &["select"]].concat())?;
    let analyst = match table.choice("analyst", None, &["majority-vote", "feature-selection"])? {
        "majority-vote" => table.allow(KEYS).map(|()| Analyst::MajorityVote)?,
        _ => Analyst::FeatureSelection { select: table.count("select", "500", 1, MOST_FEATURES)? },
    };
    let features = table.count("features", "1000", 1, MOST_FEATURES)?;
    let mut rules = Rules::new(analyst, read_mechanism(table)?, m, features);
    rules.signal = table.count("signal", "0", 0, features)?;
    rules.shift = table.real(
        "shift",
        "0.06",
        Allowed("from 0 to 1", |shift| (0.0..=1.0).contains(&shift)),
    )?;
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
    Ok(rules)
}

fn read_mechanism(outer: &Reader<'_>) -> Read<Mechanism> {
    let default = Node { value: Value::Text("empirical".into()), span: 0..0 };
    let table = outer.within("mechanism", outer.get("mechanism").unwrap_or(&default))?;
    let kinds: Vec<&str> = MECHANISMS.iter().map(|entry| entry.0).collect();
    let kind = table.choice("kind", None, &kinds)?;
    let (_, keys, build) =
        MECHANISMS.iter().find(|entry| entry.0 == kind).expect("the choice is one of the kinds");
    table.allow(&[&["kind"], *keys].concat())?;
    build(&table)
}
