//! `[quantities]`: the numbers that a user's learner reports of each fit.

use sha2::{Digest, Sha256};
use stabilab_bounds::Formula;
use stabilab_estimator::measurements::Reported;
use stabilab_settings::{Content, Entry, Fault, Node, Read, Section, Span};

use crate::reserved::is_reserved;

pub(crate) const QUANTITIES: &str = "quantities";
const EXAMPLE: &str = "write it like norm = [0, 10], with \"inf\" for an open end";
const LONGEST_NAME: usize = 40;

/// Each with the place of its name.
pub(crate) fn read_reported(top: &Section<'_>) -> Read<Vec<(&'static Reported, Span)>> {
    let Some(table) = top.get(QUANTITIES) else { return Ok(Vec::new()) };
    if !matches!(table.content, Content::Table(_)) {
        let fix = "to choose among the built-in quantities, list them under `measure`";
        return Err(table.fault("`quantities` must be a table of ranges", fix));
    }
    table
        .entries()
        .iter()
        .map(|entry| Ok((read_one(top, entry)?, entry.key_span.clone())))
        .collect()
}

fn read_one(top: &Section<'_>, entry: &Entry) -> Read<&'static Reported> {
    let Entry { key: name, key_span, node } = entry;
    let refuse =
        |cause: String, fix: &str| Fault { span: key_span.clone(), cause, fix: fix.into() };
    let is_name = Formula::parse(name).is_ok_and(|formula| formula.plain_names() == [name]);
    if !(is_name && name.is_ascii() && name.len() <= LONGEST_NAME) {
        let fix = "use up to 40 letters, digits and `_`, a letter first, and neither `e` nor `pi`";
        return Err(refuse(format!("`{name}` cannot name a quantity"), fix));
    } else if is_reserved(name) {
        return Err(refuse(format!("`{name}` already has a meaning"), "choose another name"));
    }

    let (range, identity) = if let Content::Table(_) = node.content {
        let table = top.within(&format!("{QUANTITIES}.{name}"), node)?;
        table.allow(["range", "identity"])?;
        (table.require("range", "range = [0, 10]")?, table.text("identity")?)
    } else {
        (node, None)
    };
    let range = read_range(name, range)?;

    let hash = Sha256::digest(format!("{range:?} {}", identity.unwrap_or_default()));
    Ok(Reported::new(name, range, &format!("{hash:x}")[..12]))
}

fn read_range(name: &str, node: &Node) -> Read<[f64; 2]> {
    let end = |item: &Node| item.text(name).ok()?.parse::<f64>().ok();
    match node.items().iter().map(end).collect::<Vec<_>>()[..] {
        [Some(least), Some(most)] if least < most => Ok([least, most]),
        _ => Err(node.fault(format!("the range of `{name}` must be two rising numbers"), EXAMPLE)),
    }
}
