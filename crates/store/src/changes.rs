//! Tells a study that has grown from one that has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use stabilab_study::{CellPlan, Plan};

const CONTENT: &str = "data.content";
/// The change of a population that no setting accounts for.
pub(crate) const OTHER_CONTENT: &str = "the data's content";
/// A holdout that scales by its sample has this setting, and can stand beside one that does not.
const SCALING: &str = "scaling";

/// What a stored cell was computed from.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct StoredCell {
    id: String,
    m: usize,
    /// Its swept values, but for those that only verdicts depend on.
    pub(crate) line: BTreeMap<String, String>,
    settings: BTreeMap<String, String>,
    /// The numerics of the trials beside it, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) numerics: Option<u32>,
}

impl StoredCell {
    pub(crate) fn new(cell: &CellPlan, swept: &[String]) -> Self {
        let mut line: BTreeMap<_, _> = swept.iter().cloned().zip(cell.swept.clone()).collect();
        line.retain(|key, _| key != "delta" && !is_under(key, "parameters"));
        Self {
            id: cell.id.clone(),
            m: cell.m,
            line,
            settings: cell.written.clone(),
            numerics: None,
        }
    }

    /// How `new` differs from this cell, where neither m nor the sweep accounts for it.
    fn differences(&self, new: &Self) -> Vec<String> {
        let is_swept =
            |key: &str| self.line != new.line && new.line.keys().any(|swept| is_under(key, swept));
        let differs =
            |key: &&String| self.settings.get(*key).is_some_and(|old| *old != new.settings[*key]);
        let mut keys: Vec<&String> = new.settings.keys().filter(differs).collect();

        // A generator's content follows from the seed and its keys, which may be formulas of m.
        let is_generated = new.settings.contains_key("data.size");
        let follows = |key: &&String| {
            (*key != CONTENT && is_under(key, "data")) || (is_generated && *key == "seed")
        };
        let content_is_explained = keys.iter().any(follows)
            || (is_generated && self.m != new.m)
            || (self.line != new.line && new.line.keys().any(|key| is_under(key, "data")));
        keys.retain(|key| !(is_swept(key) || (content_is_explained && *key == CONTENT)));

        let describe = |key: &String| match key.as_str() {
            CONTENT => OTHER_CONTENT.to_owned(),
            _ => {
                let old = &self.settings[key];
                let new = &new.settings[key];
                format!("{} ({old} → {new})", key.trim_end_matches(".kind"))
            }
        };

        let mut found: Vec<String> = keys.into_iter().map(describe).collect();
        let is_rescaled = self.settings.contains_key(SCALING) != new.settings.contains_key(SCALING);
        if found.is_empty() && !is_rescaled && (self.m, &self.line) == (new.m, &new.line) {
            let added = new.settings.keys().filter(|key| !self.settings.contains_key(*key));
            let added: String = added.map(|key| format!(" (`{key}` is new)")).collect();
            found.push(format!("which settings there are{added}"));
        }
        found
    }
}

fn is_under(key: &str, table: &str) -> bool {
    key.strip_prefix(table).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// What has changed since these cells were stored, in words; nothing if the study only has other
/// sample sizes or swept values.
pub(crate) fn changes(stored: &[StoredCell], cells: &[CellPlan], swept: &[String]) -> Vec<String> {
    let by_id: BTreeMap<&String, &StoredCell> = stored.iter().map(|old| (&old.id, old)).collect();
    let any_is_known = cells.iter().any(|cell| by_id.contains_key(&cell.id));
    for cell in cells.iter().filter(|cell| !by_id.contains_key(&cell.id)) {
        let new = StoredCell::new(cell, swept);
        let mut siblings = cells.iter().filter(|other| other.line == cell.line);
        let sibling = siblings.find_map(|other| by_id.get(&other.id));
        let is_on_its_line = |old: &&StoredCell| {
            old.line == new.line || sibling.is_some_and(|sibling| sibling.line == old.line)
        };
        let on_its_line: Vec<&StoredCell> = stored.iter().filter(is_on_its_line).collect();
        // Cells that are known by content vouch for new neighbours, however their settings are
        // spelled now, and whatever defaults a new swept value brings with it.
        let is_new_line = on_its_line.is_empty() && any_is_known;
        let is_new_m = sibling.is_some() && on_its_line.iter().all(|old| old.m != new.m);
        if is_new_line || is_new_m {
            continue;
        }
        let comparable = if on_its_line.is_empty() { stored.iter().collect() } else { on_its_line };
        let nearest = comparable.iter().map(|old| (old.m != new.m, old.differences(&new)));
        match nearest.min_by_key(|(other_m, found)| (*other_m, found.len())) {
            Some((_, found)) if !found.is_empty() => return found,
            _ => {}
        }
    }
    Vec::new()
}

/// How to get back the stored reading of a table that is now read otherwise.
pub(crate) fn restoring(stored: &Plan, new: &Plan) -> Option<String> {
    let pairs = stored.data.iter().zip(&new.data).filter(|(old, new)| old.hash != new.hash);
    let mut tables = pairs.filter_map(|(old, new)| old.table.as_ref().zip(new.table.as_ref()));

    tables.find_map(|(old, new)| {
        if !new.undo.is_empty() && new.undo != old.undo {
            let settings = new.undo.join("\n    ");
            Some(format!("If the table is the same, go on with its earlier reading by setting:\n    {settings}"))
        } else if new.format != old.format && new.format.contains("text") {
            let format = &old.format;
            Some(format!("The table was read as {format}. If the file is the same, `encoding` restores that"))
        } else {
            None
        }
    })
}
