//! Every built-in family with every learner, as the tables that a study would have.

use itertools::Itertools;
use stabilab_settings::{Content, Domain, Key, Node};
use stabilab_study::{Analysis, Term};

use crate::document::{HYPOTHESES, SETS, with};

/// The `[family]` of each kind, with each learner and each word of its choices. They come from the
/// declarations, so that a new family or learner is searched too.
pub(crate) fn all(analysis: &Analysis) -> Vec<Node> {
    let terms = (analysis.kinds)();
    let of_sort = |sort| terms.iter().filter(move |term| term.sort == sort);
    let learners = of_sort("learner").map(|learner| learner.name).collect_vec();
    of_sort("family").flat_map(|family| variants(family, &learners)).collect()
}

fn variants(family: &Term, learners: &[&str]) -> Vec<Node> {
    let values = |key: &Key<'_>| -> Vec<Option<Node>> {
        let paired =
            |learner: &&str| Content::List(vec![(*learner).into(), learners[0].into()]).into();
        match (key.name, key.domain) {
            (_, Domain::Choice(words)) => words.iter().map(|&word| Some(word.into())).collect(),
            ("learner", _) => learners.iter().map(|&learner| Some(learner.into())).collect(),
            ("learners", _) => learners.iter().map(paired).map(Some).collect(),
            ("path", _) => vec![Some(HYPOTHESES.into())],
            ("sets", _) => vec![None, Some(SETS.into())],
            (_, Domain::Real(_)) if key.default.is_empty() => vec![None, Some(0.1.into())],
            // Such a default has no value under a loss that is not Lipschitz.
            (_, Domain::Real(_)) if key.default.contains("mu") => vec![Some(0.1.into())],
            _ => vec![None],
        }
    };

    let table = |values: Vec<Option<Node>>| {
        let given =
            family.keys.iter().zip(values).filter_map(|(key, value)| Some((key.name, value?)));
        given.fold(with(Node::table(), "kind", family.name), |table, (key, value)| {
            with(table, key, value)
        })
    };

    family.keys.iter().map(values).multi_cartesian_product().map(table).collect()
}
