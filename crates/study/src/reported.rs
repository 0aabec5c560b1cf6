//! `[quantities]`: the numbers that a user's learner reports of each fit.

use sha2::{Digest, Sha256};
use stabilab_bounds::Formula;
use stabilab_estimator::Setup;
use stabilab_estimator::measurements::Reported;
use stabilab_settings::{Content, Entry, Fault, Node, Read, Section, Span};

use crate::CellPlan;
use crate::reserved::is_reserved;
use crate::sampling::SCALING;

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

/// Refuses a quantity that the cell's learner cannot report, or whose name the cell uses.
pub(crate) fn check_reported(
    all: &[(&Reported, Span)],
    plan: &CellPlan,
    setup: Option<&Setup>,
) -> Read<()> {
    let can_report = plan.written.contains_key("family.learner.identity")
        && setup.is_some_and(|setup| setup.family.sole_learner().is_some());

    for (reported, span) in all {
        let name = reported.quantity.name;
        let (cause, fix) = if plan.settings.get(name).or(plan.constants.get(name)).is_some() {
            (format!("`{name}` is already a number of this study"), "choose another name")
        } else if can_report {
            continue;
        } else if plan.written.contains_key(SCALING.name) {
            let cause = format!("`{name}` cannot be taken where each sample scales the features");
            (cause, "remove it, or set scaling = \"table\"")
        } else {
            let fix =
                "run the study from Python or Rust, with your learner as a singleton or a teacher";
            (format!("`{name}` needs one fit of a learner of your own on each sample"), fix)
        };
        return Err(Fault { span: span.clone(), cause, fix: fix.into() });
    }
    Ok(())
}
