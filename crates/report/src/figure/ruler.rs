//! An axis as drawn: its range, and ticks that are round and far enough apart.

use std::ops::Range;

use itertools::Itertools;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};

use super::model::LEAST_POSITIVE;
use super::text::width;
use crate::words::{brief, superscript};

#[derive(Clone, Debug)]
pub(super) struct Ruler {
    log: bool,
    /// The ends, as logarithms if `log`. The first is at the left or the bottom.
    ends: [f64; 2],
    pub(super) ticks: Vec<(f64, String)>,
}

impl Ruler {
    /// Covers `values`, with at most about `most` ticks.
    pub(super) fn covering(values: impl Iterator<Item = f64>, log: bool, most: usize) -> Self {
        let usable =
            values.filter(|value| value.abs() < 1e100 && !(log && *value < LEAST_POSITIVE));
        let (low, high) = usable
            .map(|value| if log { value.log10() } else { value })
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), v| (low.min(v), high.max(v)));
        let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
        let is_flat = high - low <= 1e-9 * high.abs().max(1.0);
        let margin = if is_flat { 0.5 * high.abs().max(1.0) } else { 0.05 * (high - low) };
        Self::between([low - margin, high + margin], log, most)
    }

    pub(super) fn between(ends: [f64; 2], log: bool, most: usize) -> Self {
        let ticks = if log { log_ticks(ends, most) } else { linear_ticks(ends, most) };
        Self { log, ends, ticks }
    }

    /// Categories 0, 1, …, from the top down, with a line between neighbours.
    pub(super) fn categories(count: usize) -> Self {
        let ticks = (0..count).map(|index| (index as f64 - 0.5, String::new())).collect();
        Self { log: false, ends: [count as f64 - 0.5, -0.5], ticks }
    }

    /// A level axis of `length` pixels, with as many ticks as have room for their labels.
    pub(super) fn level(
        values: impl Iterator<Item = f64>,
        log: bool,
        length: f64,
        size: f64,
    ) -> Self {
        let ends = Self::covering(values, log, 1).ends;
        let has_room = |ruler: &Self| {
            ruler.ticks.iter().tuple_windows().all(|((a, left), (b, right))| {
                let needed = (width(left, size) + width(right, size)) / 2.0 + size;
                (ruler.share(*b) - ruler.share(*a)) * length >= needed
            })
        };

        let mut rulers = (3..=8).rev().map(|most| Self::between(ends, log, most));
        let ruler = rulers.find(has_room).unwrap_or_else(|| Self::between(ends, log, 2));

        // A label may reach past the end of the axis only as far as the margin does.
        let fits = |(at, label): &&(f64, String)| {
            width(label, size) / 2.0 <= (1.0 - ruler.share(*at)) * length + 1.5 * size
        };
        Self { ticks: ruler.ticks.iter().filter(fits).cloned().collect(), ..ruler }
    }

    pub(super) fn ends(&self) -> [f64; 2] {
        self.ends
    }

    /// How far along the axis a value lies, from 0 to 1. A value beyond an end stays at that end.
    fn share(&self, value: f64) -> f64 {
        let position = if self.log { value.max(f64::MIN_POSITIVE).log10() } else { value };
        ((position - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }
}

fn linear_ticks([low, high]: [f64; 2], most: usize) -> Vec<(f64, String)> {
    let least = (high - low) / most as f64;
    let unit = 10f64.powf(least.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|factor| factor * unit).into_iter().find(|&step| step >= least);
    let step = step.unwrap_or(10.0 * unit);
    let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;

    let label = |value: f64| {
        if value.abs() >= 1e6 {
            brief(value)
        } else {
            format!("{value:.decimals$}").replace('-', "−")
        }
    };

    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    multiples.map(|k| k as f64 * step).map(|value| (value, label(value))).collect()
}

fn log_ticks([low, high]: [f64; 2], most: usize) -> Vec<(f64, String)> {
    if high - low < 0.9 {
        let ends = [low, high].map(|end| 10f64.powf(end));
        return linear_ticks(ends, most.min(5));
    }

    let decades = low.floor() as i32..=high.ceil() as i32;
    let at = |digits: &[f64], stride: i32| -> Vec<f64> {
        let powers = decades.clone().filter(|power| power % stride == 0);
        let values = powers.flat_map(|power| digits.iter().map(move |d| d * 10f64.powi(power)));
        values.filter(|value| (low..=high).contains(&value.log10())).collect()
    };
    let fine = [at(&[1.0, 2.0, 5.0], 1), at(&[1.0, 3.0], 1)];
    if let Some(values) = fine.into_iter().find(|values| values.len() <= most) {
        return values.into_iter().map(|value| (value, brief(value))).collect();
    }

    let label = |value: f64| match value.log10().round() as i32 {
        _ if low > -4.0 && high < 5.0 => brief(value),
        0 => "1".to_owned(),
        power => format!("10{}", superscript(&power.to_string())),
    };
    let stride = ((high - low) / most as f64).ceil().max(1.0) as i32;
    at(&[1.0], stride).into_iter().map(|value| (value, label(value))).collect()
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_minor = hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| !is_minor).map(|(value, _)| *value).collect()
    }

    fn range(&self) -> Range<f64> {
        let [start, end] = self.ends.map(|end| if self.log { 10f64.powf(end) } else { end });
        start..end
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|(at, _)| at == value);
        tick.map_or(String::new(), |(_, label)| label.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_range_gets_a_few_distinct_ticks() {
        let values = [0.0, -3.0, 1e-12, 2e-7, 0.049, 0.05, 0.0500001, 0.3, 1.0, 7.0, 4096.0, 1e40];
        for ((a, b), log) in
            values.iter().cartesian_product(values).cartesian_product([false, true])
        {
            let ruler = Ruler::covering([*a, b, f64::NAN, f64::INFINITY].into_iter(), log, 7);
            assert!((2..=8).contains(&ruler.ticks.len()), "{a} to {b}: {ruler:?}");
            assert!(ruler.ticks.iter().map(|(_, label)| label).all_unique(), "{ruler:?}");
        }
    }
}
