//! How numbers, quantities, claims and settings are put in words.

use itertools::Itertools;
use stabilab_bounds::{Form, Interval, Judgement, Statement, ledger};
use stabilab_estimator::{Basis, Estimate};
use stabilab_findings::{CellFindings, Findings, Ranged, Rate};
use stabilab_study::STEPS;

/// A number to three significant digits, with a power of ten where that is shorter.
pub fn brief(value: f64) -> String {
    let scientific = format!("{:.2e}", value + 0.0);
    let text = match (scientific.split_once('e'), scientific.parse::<f64>()) {
        _ if value.is_infinite() => if value > 0.0 { "∞" } else { "-∞" }.to_owned(),
        _ if value == 0.0 => "0".to_owned(),
        _ if value.fract() == 0.0 && value.abs() < 1e6 => value.to_string(),
        (Some((digits, power)), Ok(rounded)) if !(1e-4..1e6).contains(&rounded.abs()) => {
            let digits = digits.trim_end_matches('0').trim_end_matches('.');
            let factor = if digits == "1" { String::new() } else { format!("{digits}×") };
            format!("{factor}10{}", superscript(power))
        }
        (_, rounded) => rounded.unwrap_or(value).to_string(),
    };

    text.replace('-', "−")
}

/// An upper bound to three significant digits, rounded up so that it stays true.
pub fn at_most(value: f64) -> String {
    if !value.is_finite() || value.fract() == 0.0 {
        return brief(value);
    }
    let unit = 10f64.powf(value.abs().max(1e-300).log10().floor() - 2.0);
    brief((value / unit - 1e-9).ceil() * unit)
}

/// A lower bound that is not negative, likewise rounded down.
pub(crate) fn at_least(value: f64) -> String {
    at_most(-value).replace('−', "")
}

/// Text as it must be written in HTML or SVG.
pub(crate) fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\u{fffe}' | '\u{ffff}' => escaped.push(' '),
            _ if letter.is_control() && letter != '\n' => escaped.push(' '),
            _ => escaped.push(letter),
        }
    }
    escaped
}

pub(crate) fn hundredths(value: f64) -> String {
    format!("{:.2}", (value * 100.0).round() / 100.0 + 0.0).replace('-', "−")
}

pub(crate) fn superscript(digits: &str) -> String {
    let raised = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize);
    digits.chars().map(|c| raised(c).unwrap_or('⁻')).collect()
}

pub(crate) fn range(low: f64, high: f64) -> String {
    if brief(low) == brief(high) {
        brief(low)
    } else {
        format!("{} … {}", brief(low), at_most(high))
    }
}

/// A bound from its lower end to its upper, which is never rounded down.
pub fn bound_range(Interval { low, high }: Interval) -> String {
    if brief(low) == brief(high) { at_most(high) } else { range(low, high) }
}

/// What a row measured, said to be a probability where it is one.
pub fn measured_in_words(row: &Judgement, measured: f64) -> String {
    let is_rate = ledger().iter().any(|claim| {
        claim.id == row.claim && matches!(claim.statement, Statement::Probability { .. })
    });
    format!("{}{}", if is_rate { "a probability of " } else { "" }, brief(measured))
}

/// A count with its noun, in the plural where it must be.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A value and its margin, to the last digit that either the margin or three digits allow. The margin
/// is rounded up, so a very small one shows as 1 in that digit.
pub(crate) fn with_margin(value: f64, margin: f64) -> String {
    let power = |number: f64| number.abs().log10().floor() as i32;
    // A margin that begins with 1 keeps a second digit.
    let last = (power(value.abs().max(margin)) - 2).max(power(margin / 2.0));
    let margin = (margin / 10f64.powi(last) - 1e-9).ceil().max(1.0) * 10f64.powi(last);
    let scale = Some(power(value.abs().max(margin))).filter(|scale| !(-4..6).contains(scale));
    let unit = 10f64.powi(scale.unwrap_or(0));
    let decimals = (scale.unwrap_or(0) - last).max(0) as usize;
    let rounded = (value / 10f64.powi(last)).round() * 10f64.powi(last) + 0.0;
    let both =
        format!("{:.decimals$} ± {:.decimals$}", rounded / unit, margin / unit).replace('-', "−");
    scale.map_or(both.clone(), |scale| format!("({both})×10{}", superscript(&scale.to_string())))
}

/// A value with the interval about it.
pub fn ranged(Ranged { value, low, high }: Ranged) -> String {
    match (value - low).max(high - value) {
        margin if margin < 1e-13 => brief(without_rounding(value)),
        // An interval that is long on one side only would hide the value behind its margin.
        margin if margin > value.abs().max(3.0 * (value - low).min(high - value)) => {
            let [value, low, high] =
                [value, low, high].map(|end| two_digits(without_rounding(end)));
            format!("{value} ({low} to {high})")
        }
        margin => with_margin(value, margin),
    }
}

/// A value with what is uncertain about it.
pub fn estimate(row: &Estimate) -> String {
    let Some(value) = row.estimate else { return "no value".to_owned() };
    let [value, upper] = [value, row.upper.unwrap_or(f64::INFINITY)].map(without_rounding);
    let ends = range(value, upper);

    match (row.basis, row.margin()) {
        (Basis::Witness, _) => ends,
        _ if value.is_infinite() => ends,
        // The low end is too small on average, so it never stands alone.
        (Basis::Bracket, Some(_)) if row.quantity.is_information => {
            let (low, high) = row.interval.unwrap_or_default();
            let margin = (value - low).max(high - upper);
            format!("{} … {} ± {}", brief(value), at_most(upper), two_digits(margin))
        }
        (_, None) => format!("{ends} ± ?"),
        (_, Some(margin)) if margin < 1e-13 => ends,
        // A bracket that is narrow beside the sampling error goes into the margin.
        (_, Some(margin)) if ends == brief(value) || upper - value < margin => {
            let (low, high) = row.interval.unwrap_or_default();
            ranged(Ranged { value, low, high: high + upper - value })
        }
        (_, Some(margin)) => format!("{ends} ± {}", two_digits(margin)),
    }
}

/// A measured value this small is a zero that has been rounded.
fn without_rounding(value: f64) -> f64 {
    if value.abs() < 1e-13 { 0.0 } else { value }
}

fn two_digits(value: f64) -> String {
    brief(format!("{value:.1e}").parse().unwrap_or(value))
}

/// A fitted exponent with its margin, or why there is none.
pub(crate) fn exponent(rate: &Rate) -> String {
    fitted_power(rate.exponent, rate.interval).unwrap_or_else(|| rate.note.to_owned())
}

/// An exponent with the margin of its interval.
pub(crate) fn fitted_power(exponent: Option<f64>, interval: Option<(f64, f64)>) -> Option<String> {
    let exponent = exponent?;
    let margin = interval.map(|(_, high)| (100.0 * (high - exponent) - 1e-6).ceil() / 100.0);
    Some(format!("{} ± {}", hundredths(exponent), margin.map_or("?".to_owned(), hundredths)))
}

/// What a reader calls a claim, with its form where it is the second of two.
pub fn claim_name(row: &Judgement) -> String {
    let is_second = row.form != Form::User
        && ledger()
            .iter()
            .find(|claim| claim.id == row.claim)
            .is_some_and(|first| first.form != row.form);
    if is_second { format!("{} ({})", row.title, row.form.name()) } else { row.title.clone() }
}

/// A swept key without the tables that hold it.
pub(crate) fn short_key(key: &str) -> &str {
    match key.rsplit('.').next().unwrap_or(key) {
        "lambda" => "λ",
        "gamma" => "γ",
        "delta" => "δ",
        "sigma" => "σ",
        "kind" => key.trim_end_matches(".kind").rsplit('.').next().unwrap_or(key),
        short => short,
    }
}

/// A swept value without TOML's punctuation.
pub(crate) fn short_value(value: &str) -> String {
    if value == "inf" {
        return "∞".to_owned();
    }
    if !value.trim_start_matches(['[', ' ']).starts_with(['{', '"']) {
        return value.to_owned();
    }
    let plain = value.replace("learner = ", "").replace("kind = ", "").replace(['{', '}', '"'], "");
    let plain = plain.replace("lambda =", "λ =").replace(" gamma =", " γ =");
    plain.split_whitespace().join(" ").replace(" ,", ",")
}

/// The swept values of a cell; empty if the study sweeps nothing.
pub fn setting(findings: &Findings, cell: &CellFindings) -> String {
    setting_apart_from(findings, cell, "")
}

/// The same without one key.
fn setting_apart_from(findings: &Findings, cell: &CellFindings, key: &str) -> String {
    let swept = findings.swept_keys.iter().zip(&cell.plan.swept);
    swept.filter(|(own, _)| *own != key).map(|(key, value)| one_setting(key, value)).join(", ")
}

/// A swept key with one of its values.
pub(crate) fn one_setting(key: &str, value: &str) -> String {
    if value.starts_with('{') {
        short_value(value)
    } else {
        format!("{} = {}", short_key(key), short_value(value))
    }
}

/// What tells a cell's training path from the others: its swept values, or else its learner.
pub fn path_name(findings: &Findings, cell: &CellFindings) -> String {
    let learner = || cell.plan.resolved.get("family.learner.kind").map(ToString::to_string);
    let setting = Some(setting_apart_from(findings, cell, STEPS)).filter(|text| !text.is_empty());
    setting.or_else(learner).unwrap_or_default()
}

/// Where a cell is: its m, and its swept values if it has any.
pub fn place(findings: &Findings, cell: &CellFindings) -> String {
    match setting(findings, cell) {
        swept if swept.is_empty() => format!("m = {}", cell.plan.m),
        swept => format!("m = {} ({swept})", cell.plan.m),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits() {
        let cases = [
            (0.123456, "0.123"),
            (-0.5, "−0.5"),
            (0.99996, "1"),
            (4096.0, "4096"),
            (2.5e-7, "2.5×10⁻⁷"),
            (1e12, "10¹²"),
            (-0.0, "0"),
            (4.3e-21, "4.3×10⁻²¹"),
            (f64::INFINITY, "∞"),
        ];
        for (value, text) in cases {
            assert_eq!(brief(value), text);
        }
    }

    #[test]
    fn a_margin_decides_the_digits_and_is_never_rounded_down() {
        for (value, margin, text) in [
            (0.4556152, 0.0000018, "0.456 ± 0.001"),
            (0.0252, 0.00161, "0.0252 ± 0.0017"),
            (0.0252, 0.0042, "0.025 ± 0.005"),
            (1.5123e-5, 3.6e-7, "(1.51 ± 0.04)×10⁻⁵"),
            (-0.0001, 0.03, "0.00 ± 0.03"),
            (1.719, 0.0102, "1.72 ± 0.02"),
        ] {
            assert_eq!(with_margin(value, margin), text);
        }
    }

    #[test]
    fn a_guarantee_is_never_rounded_down() {
        assert_eq!([at_most(0.12301), at_most(0.25)], ["0.124", "0.25"]);
        assert_eq!(bound_range(Interval::point(0.020223)), "0.0203");
    }
}
