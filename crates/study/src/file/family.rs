//! The families and losses that a study can name.

use std::sync::Arc;

use stabilab_hypothesis_set::families::{
    Bagging, Bags, Distillation, FeatureMap, Fixed, LinearSpan, LinearStudents, Map, Mixture, Pcr,
    Singleton, Switching,
};
use stabilab_hypothesis_set::{Family, Loss};
use stabilab_learner::{Learner, Network};

use super::document::{Node, Read, Value};
use super::learner;
use super::reader::{Allowed, NOT_NEGATIVE, POSITIVE, Reader};
use crate::Extensions;

const MOST_MEMBERS: usize = 100_000;
/// The most positions in all bags together, and the most predictions that one set holds.
const MOST_ENTRIES: f64 = 5e8;
/// Each set of linear students takes two linear programs for every row.
const MOST_STUDENT_ROWS: usize = 5000;

/// What a family is built for.
pub(crate) struct Site<'a> {
    pub(crate) m: usize,
    pub(crate) seed: u64,
    pub(crate) rows: usize,
    pub(crate) dimension: usize,
    /// False if only its proofs are wanted, so that limits on size do not matter.
    pub(crate) will_run: bool,
    pub(crate) extensions: &'a Extensions,
}

impl Site<'_> {
    /// The seed of a learner's own randomness, apart from every other stream.
    fn learner_seed(&self) -> u64 {
        rand::Rng::next_u64(&mut stabilab_sampler::stream(
            self.seed,
            stabilab_sampler::Purpose::Learner,
            self.m,
            0,
        ))
    }
}

type Built = Read<Arc<dyn Family>>;
type Build = fn(&Reader<'_>, &Site<'_>) -> Built;

/// Each kind with its keys.
const FAMILIES: &[(&str, &[&str], Build)] = &[
    ("singleton", &["learner"], singleton),
    ("fixed", &["class", "radius", "value"], fixed),
    ("linear-span", &["radius"], |table, _| Ok(Arc::new(LinearSpan::new(radius(table)?)))),
    ("distillation", &["learner", "gamma", "students"], distillation),
    ("anti-distillation", &["learner", "gamma", "sample_gamma"], anti_distillation),
    ("bagging", &["learner", "k", "p", "cap", "replace", "bags"], bagging),
    ("mixture", &["learners", "radius"], mixture),
    ("feature-map", &["map", "radius", "hidden", "epochs", "step"], feature_map),
    ("pcr", &["components", "radius"], pcr),
    ("switching", &[], |_, _| Ok(Arc::new(Switching))),
];

/// The `kind` of each built-in family.
pub fn family_kinds() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().map(|entry| entry.0)
}

pub(crate) fn read(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let custom = &site.extensions.families;
    let kinds: Vec<&str> =
        FAMILIES.iter().map(|entry| entry.0).chain(custom.keys().map(String::as_str)).collect();
    let kind = table.choice("kind", None, &kinds)?;
    let Some((_, keys, build)) =
        FAMILIES.iter().find(|entry| entry.0 == kind && !custom.contains_key(kind))
    else {
        table.allow(&["kind"])?;
        table.record("identity", &custom[kind].identity);
        return Ok((custom[kind].build)(site.m, site.learner_seed()));
    };
    table.allow(&[&["kind"], *keys].concat())?;
    build(table, site)
}

pub(crate) fn read_loss(top: &Reader<'_>, binary: bool) -> Read<Loss> {
    let default =
        Node { value: Value::Text(if binary { "absolute" } else { "squared" }.into()), span: 0..0 };
    let table = top.within("loss", top.get("loss").unwrap_or(&default))?;
    let kind = table.choice("kind", None, &["absolute", "squared", "ramp", "zero-one"])?;
    table.allow(if kind == "ramp" { &["kind", "margin"] } else { &["kind"] })?;
    Ok(match kind {
        "absolute" => Loss::Absolute,
        "squared" => Loss::Squared,
        "ramp" => Loss::Ramp { margin: table.real("margin", "1", POSITIVE)? },
        _ => Loss::ZeroOne,
    })
}

fn radius(table: &Reader<'_>) -> Read<f64> {
    table.real("radius", "1", POSITIVE)
}

fn own_learner(table: &Reader<'_>, site: &Site<'_>, points: usize) -> Read<Arc<dyn Learner>> {
    let node = table.require("learner", "learner = { kind = \"ridge\", lambda = 0.01 }")?;
    learner::read(&table.within("learner", node)?, site, points)
}

fn singleton(table: &Reader<'_>, site: &Site<'_>) -> Built {
    Ok(Arc::new(Singleton {
        learner: own_learner(table, site, site.m)?,
        seed: site.learner_seed(),
    }))
}

fn fixed(table: &Reader<'_>, _: &Site<'_>) -> Built {
    let class = table.choice("class", Some("linear"), &["linear", "stumps", "all", "constant"])?;
    let (fixed, keys): (_, &[&str]) = match class {
        "linear" => (Fixed::Linear { radius: radius(table)? }, &["radius"]),
        "stumps" => (Fixed::Stumps, &[]),
        "all" => (Fixed::All, &[]),
        _ => (
            Fixed::Constant(table.real(
                "value",
                "1",
                Allowed("from -1 to 1", |value| value.abs() <= 1.0),
            )?),
            &["value"],
        ),
    };
    table.allow(&[&["kind", "class"], keys].concat())?;
    Ok(Arc::new(fixed))
}

fn distillation(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let (teacher, seed) = (own_learner(table, site, site.m)?, site.learner_seed());
    let gamma = table.real("gamma", "0.1", NOT_NEGATIVE)?;
    if table.choice("students", Some("all"), &["all", "linear"])? == "all" {
        return Ok(Arc::new(Distillation { teacher, seed, gamma, sample_gamma: None }));
    }
    if site.rows > MOST_STUDENT_ROWS {
        let cause = format!(
            "the data has {} rows, and the limit for linear students is {MOST_STUDENT_ROWS}",
            site.rows
        );
        return Err(table.fault(
            "students",
            cause,
            "use fewer rows (`size` for a generator): each set takes two linear programs a row",
        ));
    }
    Ok(Arc::new(LinearStudents::new(teacher, seed, gamma)))
}

fn anti_distillation(table: &Reader<'_>, site: &Site<'_>) -> Built {
    Ok(Arc::new(Distillation {
        teacher: own_learner(table, site, site.m)?,
        seed: site.learner_seed(),
        gamma: table.real("gamma", "1", NOT_NEGATIVE)?,
        sample_gamma: Some(table.real("sample_gamma", "1/sqrt(m)", NOT_NEGATIVE)?),
    }))
}

fn bagging(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let (bags, k, largest) = match table.get("bags") {
        Some(listed) => given_bags(table, listed, site.m)?,
        None => drawn_bags(table, site.m)?,
    };
    if site.will_run && k as f64 * largest.max(site.rows) as f64 > MOST_ENTRIES {
        let cause = format!(
            "{k} bags of {largest} on {} rows pass the limit of {MOST_ENTRIES:e} for k·p and k·rows",
            site.rows
        );
        return Err(table.fault("k", cause, "use fewer bags"));
    }
    let cap = table.real(
        "cap",
        "1",
        Allowed("at least 1, or no weights can sum to 1", |cap| cap >= 1.0),
    )?;
    Ok(Arc::new(Bagging::new(
        own_learner(table, site, largest)?,
        site.learner_seed(),
        site.m,
        cap,
        bags,
    )))
}

/// The bags, their number and the size of the largest.
fn drawn_bags(table: &Reader<'_>, m: usize) -> Read<(Bags, usize, usize)> {
    let (k, p) =
        (table.count("k", "32", 1, MOST_MEMBERS)?, table.count("p", "ceil(m/2)", 1, 1 << 50)?);
    let replace = table.flag("replace")?.unwrap_or(false);
    if p > m && !replace {
        return Err(table.fault(
            "p",
            format!("a bag of p = {p} cannot be drawn from m = {m} points"),
            "lower p, say to \"ceil(m/2)\", or set replace = true",
        ));
    }
    table.record("bags", "drawn");
    table.record("replace", replace.to_string());
    Ok((Bags::Drawn { k, p, replace }, k, p))
}

fn given_bags(table: &Reader<'_>, listed: &Node, m: usize) -> Read<(Bags, usize, usize)> {
    if let Some(key) = ["k", "p", "replace"].into_iter().find(|key| table.get(key).is_some()) {
        return Err(table.fault(
            key,
            format!("`{key}` draws bags, but `bags` gives them outright"),
            "remove one of the two",
        ));
    }
    let shape = |node: &Node| {
        node.fault(
            "each bag must be a list of positions, with at least one",
            "write them like bags = [[0, 1], [1, 2]]",
        )
    };
    let position = |node: &Node| {
        Ok(table.whole("a position", node, table.evaluate(node)?, 0, m - 1)? as usize)
    };
    let bag = |node: &Node| match &node.value {
        Value::List(positions) if !positions.is_empty() => positions.iter().map(position).collect(),
        _ => Err(shape(node)),
    };
    let bags: Vec<Vec<usize>> = listed.items().iter().map(bag).collect::<Read<_>>()?;
    let (k, largest) = (bags.len(), bags.iter().map(Vec::len).max().ok_or_else(|| shape(listed))?);
    table.record("bags", format!("{bags:?}"));
    Ok((Bags::Given(bags), k, largest))
}

fn mixture(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let listed =
        table.require("learners", "learners = [{ kind = \"ridge\" }, { kind = \"knn\" }]")?;
    let member = |(index, node)| {
        learner::read(&table.within(&format!("learners.{}", index + 1), node)?, site, site.m)
    };
    let learners: Vec<_> = listed.items().iter().enumerate().map(member).collect::<Read<_>>()?;
    if learners.is_empty() {
        return Err(listed.fault("a mixture needs a learner", "list at least one"));
    }
    table.record("learners", learners.len().to_string());
    let has_mu = table.scope.variables.borrow().iter().any(|(name, _)| *name == "mu");
    if !has_mu {
        table
            .require("radius", "radius = 0.1; the default, 1/(2·mu·√m), needs a Lipschitz loss")?;
    }
    Ok(Arc::new(Mixture::new(
        learners,
        site.learner_seed(),
        table.real("radius", "1/(2*mu*sqrt(m))", NOT_NEGATIVE)?,
    )))
}

fn feature_map(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let map = match table.choice("map", Some("centre"), &["centre", "standardise", "network"])? {
        "network" => Map::Network(Network {
            hidden: table.count("hidden", "8", 1, 4096)?,
            epochs: table.count("epochs", "50", 0, 100_000)?,
            step: table.real("step", "0.5", POSITIVE)?,
        }),
        plain => {
            table.allow(&["kind", "map", "radius"])?;
            if plain == "centre" { Map::Centre } else { Map::Standardise }
        }
    };
    Ok(Arc::new(FeatureMap { map, radius: radius(table)?, seed: site.learner_seed() }))
}

fn pcr(table: &Reader<'_>, site: &Site<'_>) -> Built {
    let components = table.count("components", "1", 1, MOST_MEMBERS)?;
    if components > site.dimension {
        let cause = format!(
            "{components} components are more than the data's {} dimensions",
            site.dimension
        );
        return Err(table.fault("components", cause, format!("use at most {}", site.dimension)));
    }
    Ok(Arc::new(Pcr { components, radius: radius(table)? }))
}
