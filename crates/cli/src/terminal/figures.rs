//! Where the figures are that a user has asked for, and their exponents.

use std::path::Path;

use stabilab_findings::Findings;
use stabilab_report::{counted, exponents_in_words};

use super::{printable, wrapped};

const MOST_CURVES: usize = 8;

/// Of the figures whose names are `wanted`.
pub(crate) fn render(findings: &Findings, folder: &Path, wanted: impl Fn(&str) -> bool) -> String {
    let mut text = String::new();
    for (name, curves) in exponents_in_words(findings).iter().filter(|(name, _)| wanted(name)) {
        let path = folder.join("figures").join(format!("{name}.svg"));
        text += &if path.exists() {
            let path = printable(&path.display().to_string());
            format!("Figure: {path}, with .png, .pdf, .csv, .tex and .md\n")
        } else {
            format!("The figure {name} is not drawn.\n")
        };

        text.extend(curves.iter().take(MOST_CURVES).map(|curve| wrapped(curve, "  ", "    ")));
        if curves.len() > MOST_CURVES {
            text += &format!(
                "  {name}.md has {}.\n",
                counted(curves.len() - MOST_CURVES, "more curve")
            );
        }
    }

    text.extend(findings.undrawn.iter().map(|sentence| wrapped(sentence, "", "  ")));
    text
}
