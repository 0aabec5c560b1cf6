//! How words are matched, and numbers spelled.

/// Kinds are the same in any case, and with `_` or a space for `-`.
pub fn canonical(word: &str) -> String {
    word.trim().to_lowercase().replace(['_', ' '], "-")
}

/// A number in the fewest digits that read back to it, with no `.0`; empty if it is NaN.
pub fn csv_number(value: f64) -> String {
    if value.is_nan() {
        return String::new();
    }
    let mut text = format!("{:?}", value + 0.0);
    text.truncate(text.strip_suffix(".0").map_or(text.len(), str::len));
    text
}

/// The choice that a misspelt word was most likely meant to be, if any is near.
pub fn suggestion<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(100).collect();
    // The first measure forgives a missing end, and the second two letters swapped in a short word.
    let likeness = |choice: &str| {
        strsim::jaro_winkler(&word, choice).max(
            if word.len() > 2 && strsim::osa_distance(&word, choice) == 1 { 0.95 } else { 0.0 },
        )
    };
    let scored = choices.into_iter().map(|choice| (likeness(&choice.to_lowercase()), choice));
    let best = scored.min_by(|a, b| b.0.total_cmp(&a.0));
    best.filter(|(score, _)| *score > 0.7).map(|(_, choice)| choice)
}

/// Advice for a word that is none of `choices`: the nearest if one is near, and the whole list.
pub fn nearest<'a>(word: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let mut choices: Vec<&str> = choices.into_iter().collect();
    choices.dedup();
    let all = choices.join(", ");
    match suggestion(word, choices) {
        Some(choice) => format!("did you mean `{choice}`? The choices are: {all}"),
        None if all.is_empty() => "there is nothing to choose here, so remove it".to_owned(),
        None => format!("the choices are: {all}"),
    }
}

/// The text as one word of a POSIX shell, whatever it holds.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./=:,+@".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
