//! Tells a study that has grown from one that has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::CellPlan;

/// What a stored cell was computed from.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredCell {
    pub(super) id: String,
    pub(super) m: usize,
    pub(super) settings: BTreeMap<String, String>,
}

fn is_under(key: &str, swept: &str) -> bool {
    key.strip_prefix(swept).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// What has changed since these cells were stored, in words; nothing if the study only has other
/// sample sizes or swept values.
pub(super) fn changes(stored: &[StoredCell], cells: &[CellPlan], swept: &[String]) -> Vec<String> {
    let is_stored = |cell: &CellPlan| stored.iter().any(|old| old.id == cell.id);
    let is_swept = |key: &str| swept.iter().any(|swept| is_under(key, swept));
    // A new m of a line that is known by content, however its settings are spelled now.
    let extends_a_line = |cell: &CellPlan| {
        stored.iter().all(|old| old.m != cell.m)
            && cells.iter().any(|other| other.line == cell.line && is_stored(other))
    };
    for cell in cells.iter().filter(|cell| !is_stored(cell) && !extends_a_line(cell)) {
        let differing = |old: &StoredCell| -> Vec<&String> {
            cell.written
                .iter()
                .filter(|(key, new)| old.settings.get(*key).is_some_and(|old| old != *new))
                .map(|(key, _)| key)
                .collect()
        };
        let on_this_line = |old: &StoredCell| !differing(old).into_iter().any(|key| is_swept(key));
        let any_on_this_line = stored.iter().any(on_this_line);
        let unexplained = |old: &StoredCell| {
            let mut keys = differing(old);
            // Content is compared only where nothing else accounts for it. A generator's follows
            // from its keys, which may be formulas of m.
            let accounted = keys.iter().any(|key| *key != "data.content" && is_under(key, "data"))
                || cell.written.contains_key("data.size")
                || is_swept("data.path");
            keys.retain(|key| !(is_swept(key) || (accounted && *key == "data.content")));
            keys
        };
        let comparable = stored.iter().filter(|old| !any_on_this_line || on_this_line(old));
        let Some(nearest) = comparable.min_by_key(|old| unexplained(old).len()) else { break };
        let describe = |key: &String| match key.as_str() {
            "data.content" => "the data's content".to_owned(),
            _ => format!(
                "{} ({} → {})",
                key.trim_end_matches(".kind"),
                nearest.settings[key],
                cell.written[key]
            ),
        };
        let found: Vec<String> = unexplained(nearest).into_iter().map(describe).collect();
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}
