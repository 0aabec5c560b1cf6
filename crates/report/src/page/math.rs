//! A claim's statement, typeset.

use stabilab_bounds::{Claim, Form, Formula, Statement};

use crate::glossary::{LETTERS, is_of_a_sample};
use crate::words::escape;

/// The element for a name, if it is not just that name.
pub(super) fn letter(name: &str) -> Option<String> {
    let plain = |name: &str| {
        LETTERS
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, letter)| format!("<mi>{letter}</mi>"))
    };

    let with = |suffix: &str, tag: &str, mark: &str| {
        Some(format!("<{tag}>{}{mark}</{tag}>", plain(name.strip_suffix(suffix)?)?))
    };
    let mean = || {
        let of = symbol(name.strip_prefix("mean_")?);
        Some(format!("<mrow><mi mathvariant=\"normal\">E</mi><mo>[</mo>{of}<mo>]</mo></mrow>"))
    };

    plain(name)
        .or_else(|| with("_bar", "mover", "<mo>¯</mo>"))
        .or_else(|| with("_h", "msub", "<mi>h</mi>"))
        .or_else(|| with("0", "msub", "<mn>0</mn>"))
        .or_else(mean)
}

fn symbol(name: &str) -> String {
    letter(name).unwrap_or_else(|| format!("<mi>{}</mi>", escape(name)))
}

pub(super) fn math(content: &str) -> String {
    format!("<math displaystyle=\"true\">{content}</math>")
}

/// In a claim about means, the name of a sample's value stands for its mean.
fn averaged(name: &str) -> String {
    if is_of_a_sample(name) { symbol(&format!("mean_{name}")) } else { symbol(name) }
}

pub(super) fn statement(claim: &Claim) -> String {
    let outer = if claim.statement.is_of_means() { averaged } else { symbol };
    let set = |formula: &Formula| formula.mathml(outer, symbol);
    let left = set(&claim.left);
    let right = set(&claim.right);
    let inequality = math(&format!("{left}<mo>≤</mo>{right}"));
    let conditions = claim.assumptions.iter().filter(|_| claim.form == Form::User);
    let conditions =
        conditions.map(|given| format!("Given {}:<br>", math(&given.mathml(outer, symbol))));

    conditions.collect::<String>()
        + &match &claim.statement {
            Statement::Tail(level) => {
                format!(
                    "With probability at least {},<br>{inequality}",
                    math(&set(&level.complement()))
                )
            }
            Statement::Probability { bound, inclusive } => math(&format!(
                "<mi mathvariant=\"normal\">P</mi><mrow><mo>[</mo>{left}<mo>{}</mo>{right}<mo>]</mo></mrow><mo>≤</mo>{}",
                if *inclusive { "≥" } else { "&gt;" },
                set(bound)
            )),
            Statement::Cases { .. } => format!("In every case,<br>{inequality}"),
            Statement::Equality => math(&format!("{left}<mo>=</mo>{right}")),
            _ => inequality,
        }
}
