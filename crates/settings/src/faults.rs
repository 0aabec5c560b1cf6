//! The faults that parsing a table and building it have in common. A `prefix` is the table's
//! dotted key followed by a dot.

use crate::{Domain, Fault, Key, Read, Span, canonical, nearest};

pub(crate) fn missing_key(prefix: &str, key: &str, example: &str, span: &Span) -> Fault {
    let cause = format!("`{prefix}{key}` is missing");
    Fault { span: span.clone(), cause, fix: format!("add it, as in {example}") }
}

pub(crate) fn unknown_key(
    prefix: &str,
    key: &str,
    span: &Span,
    known: Vec<&str>,
    top_keys: &[&str],
) -> Fault {
    let fix = if !prefix.is_empty() && top_keys.contains(&key) {
        "it belongs at the top of the file, above the first [table]".to_owned()
    } else {
        nearest(key, known)
    };
    Fault { span: span.clone(), cause: format!("unknown key `{prefix}{key}`"), fix }
}

/// The one of `words` that `word` is, however it is spelled.
pub(crate) fn word_among<'k>(
    words: &[&'k str],
    word: &str,
    prefix: &str,
    key: &str,
    span: &Span,
) -> Read<&'k str> {
    let found = words.iter().copied().find(|known| canonical(known) == canonical(word));

    found.ok_or_else(|| {
        let cause = match key {
            "kind" => format!("`{word}` is not a kind of `{}`", prefix.trim_end_matches('.')),
            _ => format!("`{word}` is not a choice for `{prefix}{key}`"),
        };
        Fault { span: span.clone(), cause, fix: nearest(word, words.iter().copied()) }
    })
}

/// The word of a choice that was not given, in the table at `span`.
pub(crate) fn default_word<'k>(key: Key<'k>, prefix: &str, span: &Span) -> Read<&'k str> {
    match key.domain {
        Domain::Choice([first, ..]) if key.default.is_empty() => {
            Err(missing_key(prefix, key.name, &format!("{} = {first:?}", key.name), span))
        }
        _ => Ok(key.default),
    }
}
