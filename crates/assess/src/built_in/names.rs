//! From a name such as `knn:k=1` to a learner's table, with settings that suit a real table.

use itertools::Itertools;
use stabilab_learner::{LEARNERS, learner_keys};
use stabilab_settings::{Node, Part, Read, Section, canonical, nearest};

/// Before a learner's kind, this names the mean of its fits on so many random halves of the rows.
pub(super) const BAGGED: &str = "bagged-";

/// The settings that differ from a study's defaults. The penalties of the two linear learners are
/// scikit-learn's on standardised features.
const DEFAULTS: [(&str, &str); 6] = [
    ("ridge", "lambda=1/(m*d)"),
    ("logistic", "lambda=0.5/(m*d)"),
    ("kernel-ridge", "lambda=1/m"),
    ("sgd", "step=0.05,epochs=20,radius=100"),
    ("knn", "k=ceil(sqrt(m))"),
    ("bagged-tree", "max_depth=10"),
];

/// The name of a learner as we spell it, or else advice.
pub(super) fn known_name(asked: &str) -> Result<String, String> {
    let plain = LEARNERS.iter().map(|kind| kind.name.to_owned());
    let bagged = LEARNERS.iter().map(|kind| format!("{BAGGED}{}", kind.name));
    let known = plain.chain(bagged).collect_vec();

    let found = known.iter().find(|known| canonical(known) == canonical(asked.trim()));
    found.cloned().ok_or_else(|| nearest(asked, known.iter().map(String::as_str)))
}

/// The table of a learner of this `kind` and `full` name, with the `given` settings over ours.
pub(super) fn settings(kind: &str, full: &str, given: &str) -> Read<Part> {
    let defaults = DEFAULTS.iter().filter(|(of, _)| [kind, full].contains(of));
    let named = format!("kind={kind}");
    let mut table = Node::table();

    for pair in defaults.map(|(_, keys)| *keys).chain([given, &named]).flat_map(pairs) {
        let unreadable =
            || Node::table().fault(format!("`{pair}` is no setting"), "write it like knn:k=1");
        let (key, value) = pair.split_once('=').ok_or_else(unreadable)?;
        table.set(key.trim(), &(0..0), value.trim().into()).map_err(|_| unreadable())?;
    }

    // Our own number of epochs gives way to a length in steps.
    if table.get("steps").is_some() && !given.contains("epochs") {
        table.remove("epochs");
    }
    Part::parse_kind(&Section::top(&table, &[]), learner_keys)
}

/// The parts of a list of settings. A comma within brackets belongs to a formula.
fn pairs(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_between = move |letter: char| {
        depth += i32::from(letter == '(') - i32::from(letter == ')');
        letter == ',' && depth == 0
    };
    list.split(is_between).filter(|pair| !pair.trim().is_empty())
}
