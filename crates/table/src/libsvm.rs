//! Rewrites LIBSVM's sparse `label index:value …` lines as dense comma-separated text.

use crate::TableError;
use crate::error::Result;
use crate::limits::Limits;
use crate::report::quoted;
use crate::rewritten::{Declared, Rewritten};
use crate::spelling::Spelling;
use crate::text::lines;

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_whitespace()
}

fn is_number(word: &str) -> bool {
    word.parse::<f64>().is_ok()
}

fn pair(word: &str) -> Option<(usize, &str)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse::<u32>().ok()? as usize, value)).filter(|_| is_number(value))
}

/// Judged by the first line with more than a label, since a row of zeros has no pairs.
pub(crate) fn is_libsvm(text: &str) -> bool {
    for (_, line) in lines(text).take(10_000) {
        let mut words = words(line);
        match (words.next(), words.next()) {
            (Some(label), _) if !label.split(',').all(is_number) => return false,
            (_, Some(word)) => return pair(word).is_some() || word.starts_with("qid:"),
            _ => {}
        }
    }
    false
}

/// The query that a line of a ranking task belongs to.
fn query(word: &str) -> Option<&str> {
    word.strip_prefix("qid:").filter(|id| id.parse::<i64>().is_ok())
}

/// Any queries become the last column.
pub(crate) fn to_text(text: &str, say: Spelling) -> Result<(String, Rewritten)> {
    let (first, last) = index_range(text, say)?;
    let query_of = |line| words(line).nth(1).and_then(query);
    let has_queries = lines(text).any(|(_, line)| query_of(line).is_some());
    let mut dense = String::new();

    for (_, line) in lines(text) {
        let mut words = words(line);
        if let Some(label) = words.next() {
            dense.push_str(label);
            let mut pairs = words.filter_map(pair).peekable();
            for index in first..=last {
                dense.push(',');
                dense.push_str(pairs.next_if(|pair| pair.0 == index).map_or("0", |pair| pair.1));
            }
            if has_queries {
                dense.extend([",", query_of(line).unwrap_or("")]);
            }
        }
        dense.push('\n');
    }

    let features = (first..=last).map(|index| format!("feature {index}"));
    let mut headings: Vec<String> = std::iter::once("label".to_owned()).chain(features).collect();
    let mut kinds = vec![None; headings.len()];
    if has_queries {
        headings.push("qid".to_owned());
        kinds.push(Some(Declared::Identifier));
    }
    Ok((dense, Rewritten::new("LIBSVM text", headings, kinds)))
}

/// Checks every line. Indices start at 1, unless 0 occurs.
fn index_range(text: &str, say: Spelling) -> Result<(usize, usize)> {
    let mut first = 1;
    let mut last = 0;
    let mut rows = 0;
    let limits = Limits::default();

    for (offset, line) in lines(text) {
        let refuse = |word: &str, fault: &str| {
            let fix = format!(
                "write each line as `label index:value …`, with rising indices, or set {}",
                say.key("separator")
            );
            TableError::new(format!("{} {fault} in this LIBSVM file", quoted(word)), fix)
                .at(text, offset)
        };
        let mut words = words(line);
        let Some(label) = words.next() else { continue };
        if !is_number(label) {
            return Err(refuse(label, "is no label"));
        }
        let mut previous = None;
        let mut words = words.peekable();
        words.next_if(|word| query(word).is_some());
        for word in words {
            let (index, _) = pair(word).ok_or_else(|| refuse(word, "is no index and value"))?;
            if previous.replace(index) >= Some(index) {
                return Err(refuse(word, "is out of order"));
            }
            first = first.min(index);
            last = last.max(index);
        }
        rows += 1;
        limits
            .check_source_shape(rows, last + 2 - first)
            .map_err(|error| error.at(text, offset))?;
    }
    Ok((first, last))
}
