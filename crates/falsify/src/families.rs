//! Every built-in family with every learner.

use itertools::Itertools;
use stabilab_settings::{Domain, Given, Key, KindKeys, Part};
use stabilab_study::Analysis;

use crate::document::{HYPOTHESES, SETS};

/// Each kind of family, with each learner and each word of its choices. They come from the
/// declarations, so that a new family or learner is searched too.
pub(crate) fn all(analysis: &Analysis) -> Vec<Part> {
    let Domain::Part(families) = analysis.table.domain else { return Vec::new() };
    let mut all = Vec::new();

    for (name, keys) in families() {
        // A file can take the place of a choice, as it does for a class.
        let has_file = keys.iter().any(|key| key.name == "path");
        for values in keys.iter().map(|key| values_of(key, has_file)).multi_cartesian_product() {
            let mut family = Part::of_kind(name, families);
            for (key, value) in keys.iter().zip(values) {
                value.into_iter().for_each(|value| family.set(key.name, value));
            }
            all.push(family);
        }
    }
    all
}

/// The values of one key that make different families. `None` leaves the key out.
fn values_of(key: &Key<'static>, has_file: bool) -> Vec<Option<Given>> {
    let small = || Some(Given::Amount(0.1.into()));
    let file = |name: &str| Some(Given::Text(name.to_owned()));

    match key.domain {
        Domain::Choice(words) => {
            let given = words.iter().map(|word| Some(Given::Word(word)));
            given.chain(has_file.then_some(None)).collect()
        }
        Domain::Part(kinds) => each_kind(kinds).into_iter().map(Given::Part).map(Some).collect(),
        Domain::Parts(kinds) => {
            let members = each_kind(kinds);
            let with_first = |member: &Part| Given::Parts(vec![member.clone(), members[0].clone()]);
            members.iter().map(with_first).map(Some).collect()
        }
        Domain::Text if key.name == "path" => vec![None, file(HYPOTHESES)],
        Domain::Text if key.name == "sets" => vec![None, file(SETS)],
        Domain::Real(_) if key.default.is_empty() => vec![None, small()],
        // Such a default has no value under a loss that is not Lipschitz.
        Domain::Real(_) if key.default.contains("mu") => vec![small()],
        _ => vec![None],
    }
}

fn each_kind(kinds: KindKeys) -> Vec<Part> {
    kinds().into_iter().map(|(name, _)| Part::of_kind(name, kinds)).collect()
}
