//! What a cell's best proved bound on the gap says, in words.

use stabilab_bounds::{Guarantee, Judgement, Reason};
use stabilab_findings::{CellFindings, RiskBound};

use crate::words::{at_most, brief, claim_name, ranged};

/// The least upper end among a cell's proved bounds on the gap, vacuous or not, with its claim.
pub fn tightest_guarantee(cell: &CellFindings) -> Option<(f64, &Judgement)> {
    cell.guarantees()
        .filter_map(|row| Some((row.bound?.high, row)))
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The samples whose own training risk plus the bound is below the best constant's risk.
pub fn informative_samples(cell: &CellFindings, risk: RiskBound) -> String {
    let share = risk.informative_share.value;
    if !cell.is_enumerated() {
        return format!("{:.0} of {} samples", share * cell.done as f64, cell.done);
    }
    // Rounding must not turn "nearly all" into "all".
    let percent = if share > 1.0 - 1e-12 { 100.0 } else { (100.0 * share).min(99.9) };
    format!("{} % of samples", brief(percent))
}

/// The sentences on a cell's best guarantee, if any bound on its gap is proved.
pub(crate) fn describe(cell: &CellFindings) -> Option<String> {
    let (bound, row) = tightest_guarantee(cell)?;
    if row.guarantee != Guarantee::Proved {
        return Some(vacuous(cell, bound));
    }
    let quantile = cell.tail.as_ref().and_then(|tail| tail.quantile);
    let quantile =
        quantile.map(|quantile| format!("; the measured quantile is {}", ranged(quantile)));
    let best = format!(
        "The best guarantee{} is Ψ ≤ {}, from {}{}.",
        among_which(cell),
        at_most(bound),
        in_a_sentence(row),
        quantile.unwrap_or_default()
    );

    let Some(risk) = cell.risk_bound(row) else {
        return Some(format!("{best} Measure risk_train to see whether it is informative."));
    };
    Some(format!(
        "{best} So, except with probability {}, a fit's {} is at most its own training risk plus {}. \
         That sum is typically {}, and is below the best constant's {} in {}.",
        brief(row.level?),
        cell.risk_name(),
        at_most(bound),
        brief(risk.typical),
        brief(risk.constant),
        informative_samples(cell, risk),
    ))
}

/// A guarantee is one number, and on the atlas a sample can have a better bound of its own.
pub fn among_which(cell: &CellFindings) -> &'static str {
    let is_its_own = |row: &Judgement| {
        row.reasons.iter().any(|of| matches!(of, Reason::BoundOfEachSample { .. }))
    };
    if cell.judgements.iter().any(is_its_own) { " that is the same for every sample" } else { "" }
}

fn vacuous(cell: &CellFindings, least: f64) -> String {
    let outlook = cell.guarantees().filter_map(|row| Some((row.guarantee_from_m?, row)));
    let outlook = match outlook.min_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((m, row)) => format!(
            "The first that is projected to fall below 1 is {}, by about m = {}",
            in_a_sentence(row),
            brief(m)
        ),
        None => "None is known to fall below 1 at a larger m".to_owned(),
    };

    format!(
        "Every proved bound{} is vacuous: the least is {}, and a gap cannot exceed 1. {outlook}.",
        if cell.is_on_the_atlas() { " on the tail that is the same for every sample" } else { "" },
        at_most(least)
    )
}

fn in_a_sentence(row: &Judgement) -> String {
    let has_article = row.title.contains(" bound") || row.title.starts_with("Sharpened");
    format!("{}{}", if has_article { "the " } else { "" }, claim_name(row))
}
