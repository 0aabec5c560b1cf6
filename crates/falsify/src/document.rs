//! A candidate as a study file.

use stabilab_bounds::{Claim, Form};
use stabilab_settings::{Content, Node};
use stabilab_study::{CellSpec, Study};

use crate::candidate::{Candidate, Data, Rows};

/// The files that an instance names.
pub(crate) const TABLE: &str = "table.csv";
pub(crate) const HYPOTHESES: &str = "hypotheses.csv";
pub(crate) const SETS: &str = "sets.csv";

/// The file of a study that has the candidate's one cell, and judges the claim on it. `study` is
/// that which built the cell from `spec`.
pub(crate) fn document(
    name: &str,
    study: &Study,
    claim: &Claim,
    spec: &CellSpec,
    candidate: &Candidate,
) -> Node {
    let mut entries = vec![
        ("name", name.into()),
        ("mode", study.mode.name().into()),
        ("m", (candidate.m as f64).into()),
        ("measure", list(Vec::new())),
        asking_for(study, claim),
    ];

    entries.extend(reported(study).map(|table| ("quantities", table)));

    let of_the_spec = spec.to_node();
    let given = of_the_spec.entries().iter();
    entries.extend(given.map(|entry| (entry.key.as_str(), entry.node.clone())));

    match &candidate.data {
        Data::Rows(rows) => entries.extend(table_entries(rows)),
        Data::Generated(generated) => entries.push(("trials", (generated.trials as f64).into())),
    }

    let mut document = Node::table();
    for (key, value) in entries {
        document.set(key, &(0..0), value).expect("each key is new, or inside a new table");
    }
    document
}

/// A claim of the ledger is named, and the user's own is copied as it was written.
fn asking_for(study: &Study, claim: &Claim) -> (&'static str, Node) {
    if claim.form != Form::User {
        return ("verify", list(vec![claim.id.as_str().into()]));
    }

    let is_this_one = |written: &&Node| {
        written.get("id").is_some_and(|id| id.text("id").is_ok_and(|id| id == claim.id))
    };
    let written = study.document().get("claim").map_or(&[][..], Node::items);
    ("claim", list(written.iter().filter(is_this_one).cloned().collect()))
}

/// The ranges of the quantities that the claim needs of the user's learner, if it needs any.
fn reported(study: &Study) -> Option<Node> {
    let all = study.document().get("quantities")?.entries().iter();
    let needed: Vec<_> =
        all.filter(|entry| study.reported().any(|of| of.name == entry.key)).cloned().collect();
    (!needed.is_empty()).then(|| Content::Table(needed).into())
}

fn table_entries(rows: &Rows) -> [(&'static str, Node); 5] {
    let features = rows.feature_names().iter().map(|name| name.as_str().into()).collect();
    [
        ("data.path", TABLE.into()),
        ("data.features", list(features)),
        ("data.target", "y".into()),
        ("data.weight", "weight".into()),
        ("data.scale", "none".into()),
    ]
}

fn list(items: Vec<Node>) -> Node {
    Content::List(items).into()
}
