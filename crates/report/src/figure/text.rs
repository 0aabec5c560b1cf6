//! The one font of the figures, and text measured in it.

use std::sync::LazyLock;

use ttf_parser::Face;

/// PNG and PDF use the first. A browser may lack it, and the others are no wider.
pub(super) const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

pub(super) fn font() -> &'static [u8] {
    dejavu::sans::regular()
}

/// The width of `text` at a font size.
pub(super) fn width(text: &str, size: f64) -> f64 {
    static FACE: LazyLock<Option<Face<'static>>> = LazyLock::new(|| Face::parse(font(), 0).ok());
    let advance = |letter| {
        let face = FACE.as_ref()?;
        let units = face.glyph_hor_advance(face.glyph_index(letter)?)?;
        Some(f64::from(units) / f64::from(face.units_per_em()))
    };
    size * text.chars().map(|letter| advance(letter).unwrap_or(1.0)).sum::<f64>()
}

/// Breaks text into at most `most` lines that fit in `room`; an ellipsis marks what is cut.
pub(super) fn wrap(text: &str, size: f64, room: f64, most: usize) -> Vec<String> {
    // XML has no way to write these.
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    let mut lines = Vec::new();
    let mut rest = text.trim();

    while !rest.is_empty() {
        let mut used = 0.0;
        let overflow = rest.char_indices().find(|&(index, letter)| {
            used += width(letter.encode_utf8(&mut [0; 4]), size);
            index > 0 && used > room
        });
        let Some((end, _)) = overflow else {
            lines.push(rest.to_owned());
            break;
        };
        if lines.len() + 1 >= most {
            let kept = rest[..end].char_indices().rev().nth(1).map_or(end, |(index, _)| index);
            lines.push(format!("{}…", &rest[..kept]));
            break;
        }
        // A setting stays on one line with its value where it can.
        let spaces = || rest[..end].rmatch_indices(' ').map(|(index, _)| index);
        let between_settings = spaces()
            .find(|&index| !rest[..index].ends_with('=') && !rest[index..].starts_with(" ="));
        let end = between_settings.or(spaces().next()).unwrap_or(end);
        lines.push(rest[..end].to_owned());
        rest = rest[end..].trim_start();
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapped_lines_fit_and_say_where_they_are_cut() {
        for text in ["β and χ over the sample size ".repeat(9), "語".repeat(200), "W".repeat(200)]
        {
            let lines = wrap(&text, 12.0, 150.0, 3);
            assert!(lines.iter().all(|line| width(line, 12.0) <= 156.0), "{lines:?}");
            assert!(lines.len() == 3 && lines[2].ends_with('…'), "{lines:?}");
        }
        assert_eq!(wrap("a\u{1}b", 12.0, 150.0, 3), ["a b"]);
    }
}
