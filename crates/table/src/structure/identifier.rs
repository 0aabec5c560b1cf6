//! The column that says whose a row is.

use itertools::Itertools;

use super::cells::{Cells, Meaning, groups_of, key};
use crate::TableError;
use crate::error::Result;
use crate::report::listed;
use crate::spelling::Spelling;

/// Those of whom a study takes several rows.
const SUBJECTS: [&str; 5] = ["subject", "subj", "participant", "patient", "respondent"];
const OTHER_OWNERS: [&str; 14] = [
    "person",
    "individual",
    "volunteer",
    "donor",
    "student",
    "speaker",
    "writer",
    "user",
    "customer",
    "client",
    "household",
    "animal",
    "mouse",
    "rat",
];
const ID_WORDS: [&str; 6] = ["id", "uuid", "guid", "uid", "pid", "identifier"];
/// After an owner, these also make an identifier.
const NAMING_WORDS: [&str; 8] = ["", "id", "no", "nr", "num", "number", "code", "name"];
/// With fewer values than this, a column such as `type_id` is more likely a category.
const FEWEST_GROUPS: usize = 10;

/// The words of a heading, in lower case. A capital after a small letter starts one.
pub(crate) fn words(heading: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in heading.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    let parts = spaced.split(|letter: char| !letter.is_alphanumeric());
    parts.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn names_one_of(owners: &[&str], heading: &str) -> bool {
    let joined = words(heading).concat();
    let mut endings = owners.iter().filter_map(|owner| joined.strip_prefix(owner));
    endings.any(|ending| NAMING_WORDS.contains(&ending))
}

/// Whether a column with this heading may say whose a row is.
pub(crate) fn names_identifier(heading: &str) -> bool {
    let words = words(heading);
    let mut ends = words.first().into_iter().chain(words.last());
    ends.any(|word| ID_WORDS.contains(&word.as_str()))
        || names_one_of(&SUBJECTS, heading)
        || names_one_of(&OTHER_OWNERS, heading)
}

fn is_repeating_identifier(column: &Cells) -> bool {
    if column.meaning == Meaning::Date || !names_identifier(&column.name) {
        return false;
    }
    let distinct = column.known().map(key).unique().count();
    // A bare `subject` that holds a few texts may be a school's.
    let is_surely_named = column.meaning == Meaning::Amount || words(&column.name) != ["subject"];
    let fewest =
        if is_surely_named && names_one_of(&SUBJECTS, &column.name) { 3 } else { FEWEST_GROUPS };
    let known = column.known().count();
    column.known().all(|value| value.fract() == 0.0)
        && (fewest..known).contains(&distinct)
        && 2 * known > column.values.len()
}

/// The places of the columns that are a repeating identifier. They all group the rows alike.
///
/// # Errors
///
/// If two group them differently.
pub fn find_identifier(columns: &[Cells], spelling: Spelling) -> Result<Vec<usize>> {
    let places = columns.iter().positions(is_repeating_identifier).collect_vec();
    if places.iter().map(|&place| groups_of(&columns[place].values)).all_equal() {
        return Ok(places);
    }

    let names = places.iter().map(|&place| &columns[place].name).collect_vec();
    let choices = spelling.either("group", names.iter().map(|name| name.as_str()));
    Err(TableError::new(
        format!("each of {} may mark rows that belong together", listed(&names)),
        format!(
            "name the one whose values will be new, with {choices}; or set {}",
            spelling.setting("group", "none")
        ),
    ))
}
