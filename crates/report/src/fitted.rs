//! A claim with a free constant, in sentences.

use stabilab_bounds::{Direction, Interval, Judgement};
use stabilab_findings::{Findings, FreeConstant, Trend, free_constants};

use crate::words::{brief, claim_name, hundredths, setting};

/// The line that speaks most against a claim: by its trend, and then by its constant.
pub fn worst_fit<'a>(findings: &'a Findings, claim: &Judgement) -> Option<FreeConstant<'a>> {
    let all = findings.lines().into_iter().flat_map(free_constants);
    let own = all.filter(|fit| (&fit.row.claim, fit.row.form) == (&claim.claim, claim.form));
    let has_wrong_rate = |fit: &FreeConstant<'_>| fit.trend() == Some(Trend::WrongRate);
    let demand = |fit: &FreeConstant<'_>| match fit.direction {
        Direction::Least => fit.c.unwrap_or(fit.limits.low),
        Direction::Greatest => -fit.c.unwrap_or(fit.limits.high),
    };
    own.max_by(|a, b| {
        has_wrong_rate(a).cmp(&has_wrong_rate(b)).then(demand(a).total_cmp(&demand(b)))
    })
}

/// What the fit says of the claim's rate, and then its constant.
pub fn describe_fit(findings: &Findings, fit: &FreeConstant<'_>) -> String {
    let mut name = claim_name(fit.row);
    if fit.direction == Direction::Greatest {
        name += ", a lower bound,";
    }
    let lines = findings.lines().len();
    let place = match setting(findings, fit.cell) {
        swept if lines > 1 => format!(" That is at {swept}, the worst of {lines} settings."),
        _ => String::new(),
    };
    format!("{name} {} {}{place}", rate(fit), constant(fit))
}

fn rate(fit: &FreeConstant<'_>) -> String {
    let (Some(trend), Some((exponent, interval))) = (fit.trend(), fit.exponent) else {
        return format!(
            "has a free C, and its rate is not tested: {}.",
            fit.why_no_exponent().unwrap_or_default()
        );
    };

    let verb = if fit.direction == Direction::Least { "needs" } else { "allows" };
    let moves = |how: &str| {
        let power = hundredths(exponent) + &within(interval, hundredths);
        format!("the C that it {verb} {how} as m to the power {power}")
    };
    let way = if exponent > 0.0 { "grows" } else { "falls" };
    let [from, to] = [fit.needed[0], fit.needed[fit.needed.len() - 1]].map(|(m, needed)| {
        format!("{} at m = {m}", needed.estimate.map_or_else(String::new, brief))
    });

    match trend {
        Trend::WrongRate => {
            format!("has the wrong rate over these sizes: {}, from {from} to {to}.", moves(way))
        }
        Trend::Drifts => format!(
            "has a rate that these sizes do not settle: {}, but it may be levelling off.",
            moves(way)
        ),
        Trend::Unclear => {
            format!("has a rate that these trials do not settle: {}.", moves("moves"))
        }
        Trend::Loose => {
            format!("has a weaker rate than these sizes show: {}, from {from} to {to}.", moves(way))
        }
        Trend::Steady => format!("has a rate that fits these sizes: {}.", moves("moves only")),
    }
}

fn constant(fit: &FreeConstant<'_>) -> String {
    let value = fit.c.map_or("not measured".to_owned(), brief);
    let value = value + &within(fit.limits, brief);
    let direction = fit.direction.name();
    let m = fit.cell.plan.m;

    match (fit.needed.len(), fit.left_out) {
        (1, _) => format!("The {direction} C that serves m = {m} is {value}."),
        (count, 0) => {
            format!("The {direction} C that serves all {count} sizes is {value}, set by m = {m}.")
        }
        (count, _) => format!(
            "The {direction} C that serves the {count} sizes where it is fitted is {value}, set by m = {m}."
        ),
    }
}

/// An interval in brackets, unless its ends look the same.
fn within(interval: Interval, word: fn(f64) -> String) -> String {
    match (interval.low.is_finite(), interval.high.is_finite()) {
        (true, true) if word(interval.low) == word(interval.high) => String::new(),
        (true, true) => format!(" ({} to {})", word(interval.low), word(interval.high)),
        (true, false) => format!(" (at least {})", word(interval.low)),
        (false, true) => format!(" (at most {})", word(interval.high)),
        (false, false) => " (with no limit on either side)".to_owned(),
    }
}
