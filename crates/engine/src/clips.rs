//! `clips.json`: how many predictions of a program's own learners and families were clipped.

use std::collections::BTreeMap;
use std::path::Path;

use stabilab_store::write_atomically;
use stabilab_study::{Error, Extensions};

/// Adds the clips counted since the last call to those that the run folder remembers, unless the
/// run was `fresh`, and tells of them all in sentences.
pub fn settle_clips(
    extensions: &Extensions,
    folder: &Path,
    fresh: bool,
) -> Result<Vec<String>, Error> {
    let learners =
        extensions.learners.iter().map(|(kind, own)| (kind, &own.identity, own.take_counts()));
    let families =
        extensions.families.iter().map(|(kind, own)| (kind, &own.identity, own.take_counts()));
    let counted: Vec<_> = learners.chain(families).collect();
    let path = folder.join("clips.json");
    let mut stored: BTreeMap<String, [u64; 2]> = BTreeMap::new();

    if path.exists() && !counted.is_empty() {
        let bytes = std::fs::read(&path).map_err(Error::reading(&path))?;
        stored = serde_json::from_slice(&bytes).map_err(|_| Error::in_the_way(&path))?;
        stored.retain(|_, _| !fresh);
    }

    let mut notices = Vec::new();
    for (kind, identity, [new, newly_clipped]) in &counted {
        let [made, clipped] = stored.entry(format!("{kind}: {identity}")).or_default();
        *made = made.saturating_add(*new);
        *clipped = clipped.saturating_add(*newly_clipped);
        if *clipped > 0 {
            let share = 100.0 * *clipped as f64 / *made as f64;
            notices.push(format!(
                "Clipped {clipped} of the {made} predictions of `{kind}` ({share:.2} %) to [-1, 1]."
            ));
        }
    }

    if counted.iter().any(|(.., [made, _])| *made > 0) {
        let text = serde_json::to_vec_pretty(&stored).map_err(Error::writing(&path))?;
        write_atomically(&path, &text)?;
    }
    Ok(notices)
}
