//! How an assessment writes its numbers.

use stabilab_assess::Metric;
use stabilab_findings::Ranged;

use crate::brief;

/// Whether an end of its interval is infinite.
pub(super) fn is_open(of: Ranged) -> bool {
    (of.high - of.low).is_infinite()
}

/// A value and its interval, to the digits that the interval's width supports.
pub(super) fn interval(of: Ranged, scale: f64, unit: &str) -> String {
    let Ranged { value, low, high } = of;
    // An open end says nothing of the digits.
    let sides = [value - low, high - value].map(|side| if side.is_finite() { side } else { 0.0 });
    let width = scale * (sides[0] + sides[1]);

    if width < 1e-12 * (scale * value).abs() || width == 0.0 {
        let [value, from, to] = [value, low, high].map(|number| brief(scale * number));
        return if is_open(of) {
            format!("{value}{unit} ({from} to {to})")
        } else {
            format!("{value}{unit}")
        };
    }

    let last = width.log10().floor() as i32 - 1;
    let [value, low, high] = [value, low, high].map(|number| match last {
        -6..=5 if number.is_finite() => {
            let rounded = (scale * number / 10f64.powi(last)).round() * 10f64.powi(last) + 0.0;
            format!("{rounded:.*}", (-last).max(0) as usize).replace('-', "−")
        }
        _ => brief(scale * number),
    });

    format!("{value}{unit} ({low} to {high})")
}

pub(super) fn percent(share: Ranged) -> String {
    interval(share, 100.0, " %")
}

pub(super) fn score(metric: Metric, value: Ranged) -> String {
    if metric.is_rate() { percent(value) } else { interval(value, 1.0, "") }
}

pub(super) fn plain(metric: Metric, value: f64) -> String {
    if metric.is_rate() { plain_percent(value) } else { brief(value) }
}

/// A share that is not quite 0 or 1 is never shown as that.
pub(super) fn plain_percent(share: f64) -> String {
    match share {
        _ if share > 0.0 && share < 0.0005 => "below 0.1 %".to_owned(),
        _ if (0.9995..1.0).contains(&share) => "above 99.9 %".to_owned(),
        _ => format!("{:.1} %", 100.0 * share),
    }
}

pub(super) fn difference(metric: Metric, value: Ranged) -> String {
    if metric.is_rate() { interval(value, 100.0, " points") } else { interval(value, 1.0, "") }
}

/// A difference in a metric, with the sign that makes an improvement positive.
pub(super) fn gain(metric: Metric, difference: Ranged) -> Ranged {
    if metric.is_gain() { difference } else { negated(difference) }
}

pub(super) fn negated(Ranged { value, low, high }: Ranged) -> Ranged {
    Ranged { value: -value, low: -high, high: -low }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_open_end_is_always_shown() {
        let shown = |low, high| interval(Ranged { value: 0.5, low, high }, 1.0, "");
        assert_eq!(shown(f64::NEG_INFINITY, f64::INFINITY), "0.5 (−∞ to ∞)");
        assert_eq!(shown(0.5, f64::INFINITY), "0.5 (0.5 to ∞)");
        assert_eq!(shown(0.5, 0.5), "0.5");
    }
}
