//! Studies that the search puts together.

use std::collections::BTreeMap;

use stabilab_bounds::{Claim, Form};
use stabilab_estimator::{Mode, names};
use stabilab_settings::{Content, Node, Setting};
use stabilab_study::Study;

pub(crate) const HYPOTHESES: &str = "hypotheses.csv";
pub(crate) const SETS: &str = "sets.csv";

/// Each file of a listed family: the setting that shows it was read, its key, and its name here.
const FILES: [(&str, &str, &str); 2] = [
    ("family.path_content", "family.path", HYPOTHESES),
    ("family.sets_content", "family.sets", SETS),
];

/// Every setting that was read for a cell, by dotted key.
pub(crate) type Settings = BTreeMap<String, Setting>;

/// The document with a value at a dotted key.
pub(crate) fn with(mut document: Node, key: &str, value: impl Into<Node>) -> Node {
    document
        .set(key, &(0..0), value.into())
        .expect("each key is inside a table that has been read");
    document
}

pub(crate) fn is_of_the_model(key: &str) -> bool {
    key.starts_with("family.") || key.starts_with("loss.")
}

/// An exhaustive study of one cell's family and loss, that measures only what the claim needs. The
/// default loss would follow a candidate's labels, so every setting is spelled out.
pub(crate) fn spelled_out(study: &Study, claim: &Claim, settings: &Settings) -> Node {
    let id = claim.id.as_str();
    let list = |items| Node::from(Content::List(items));
    let mut entries = vec![
        ("name", "".into()),
        ("mode", Mode::Exhaustive.name().into()),
        ("m", 1.0.into()),
        ("measure", list(Vec::new())),
    ];

    entries.push(if claim.form == Form::User {
        let written =
            study.root.get("claim").map_or(&[][..], Node::items).iter().zip(study.own_claims());
        let own = written.filter(|(_, other)| other.id == id);
        ("claim", list(own.map(|(node, _)| node.clone()).collect()))
    } else {
        ("verify", list(vec![id.into()]))
    });

    let given = study.root.get("parameters").and_then(|all| all.get(id));
    entries.extend(given.map(|given| ("parameters", with(Node::table(), id, given.clone()))));
    entries.extend(
        settings.get(names::DELTA).and_then(|delta| Some(("delta", delta.value.number()?.into()))),
    );
    let own = settings.iter().filter(|(key, _)| *key == "seed" || is_of_the_model(key));
    let mut own: Vec<_> =
        own.filter_map(|(key, of)| Some((key.as_str(), of.spelled.clone()?))).collect();

    // A list comes before the keys of its items, and a kind before the other keys.
    own.sort_by_key(|(key, node)| {
        (!matches!(node.content, Content::List(_)), !key.ends_with(".kind"))
    });
    let files = FILES.iter().filter(|(read, ..)| settings.contains_key(*read));
    (entries.into_iter().chain(own).chain(files.map(|&(_, key, name)| (key, name.into()))))
        .fold(Node::table(), |document, (key, node)| with(document, key, node))
}
