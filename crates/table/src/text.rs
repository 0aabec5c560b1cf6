//! Bytes as text, and text as lines.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

/// The text of a file, its encoding, and whether some bytes broke that. A byte-order mark comes
/// before the `stated` encoding.
pub fn decode<'a>(
    bytes: &'a [u8],
    stated: Option<&'static Encoding>,
) -> (Cow<'a, str>, &'static Encoding, bool) {
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    stated.unwrap_or_else(guess).decode(bytes)
}

/// Each line without its end, and the offset of its start.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut next = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    std::iter::from_fn(move || {
        let start = next;
        let rest = &text[next..];
        let length = rest.find(['\r', '\n']).unwrap_or(rest.len());
        let end = if rest[length..].starts_with("\r\n") { 2 } else { 1 };
        next = text.len().min(start + length + end);
        (!rest.is_empty()).then(|| (start, &rest[..length]))
    })
}
