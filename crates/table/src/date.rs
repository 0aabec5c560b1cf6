//! Dates, with or without a time, as days since 1970-01-01.

use std::sync::LazyLock;

use jiff::civil::{Date, date};

/// The readings with the day first and with the month first. A date with a two-digit year has
/// neither, as its century is unknown.
pub(crate) fn parse(text: &str) -> Option<[Option<f64>; 2]> {
    let (date, time) = match text.find(':') {
        None => (text, 0.0),
        Some(colon) => {
            let split = text[..colon].rfind([' ', 'T'])?;
            (&text[..split], time_of_day(&text[split + 1..])?)
        }
    };

    let mut parts = date.split(['-', '/', '.', ' ', ',']).filter(|part| !part.is_empty());
    let (Some(a), Some(b), Some(c), None) =
        (parts.next(), parts.next(), parts.next(), parts.next())
    else {
        return None;
    };
    let on = |year: &str, month, day| {
        Some(days(digits(year)?, month_number(month)?, digits(day)?)? + time)
    };

    let readings = if a.len() == 4 && digits(a).is_some() {
        [on(a, b, c); 2]
    } else if digits(a).is_none() {
        [on(c, a, b); 2]
    } else if digits(b).is_none() || date.contains('.') {
        [on(c, b, a); 2]
    } else {
        [on(c, b, a), on(c, a, b)]
    };

    match c.len() {
        _ if readings == [None; 2] => None,
        4 => Some(readings),
        _ if a.len() == 4 && digits(a).is_some() => Some(readings),
        2 if date.contains('/') => Some([None; 2]),
        _ => None,
    }
}

fn digits(text: &str) -> Option<u16> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// A month as its number, or by at least three letters of its name.
fn month_number(text: &str) -> Option<i8> {
    static NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
        (1..=12).map(|month| date(1970, month, 1).strftime("%^B").to_string()).collect()
    });
    digits(text).and_then(|number| number.try_into().ok()).or_else(|| {
        let start = Some(text.to_ascii_uppercase()).filter(|start| start.len() >= 3)?;
        NAMES.iter().zip(1..).find(|(name, _)| name.starts_with(&start)).map(|(_, month)| month)
    })
}

fn days(year: u16, month: i8, day: u16) -> Option<f64> {
    let given = Date::new(year.try_into().ok()?, month, day.try_into().ok()?).ok()?;
    Some(f64::from((given - date(1970, 1, 1)).get_days()))
}

/// In days, less any offset from UTC. Tables have the hour 24, which jiff refuses.
fn time_of_day(text: &str) -> Option<f64> {
    let end = text.find(|mark: char| !mark.is_ascii_digit() && !":.".contains(mark));
    let (clock, suffix) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = clock.splitn(3, ':');
    let hour = digits(parts.next()?)?;
    let minute = digits(parts.next()?)?;
    let second: f64 = parts.next().unwrap_or("0").parse().ok()?;
    if hour > 24 || minute > 59 || second >= 61.0 {
        return None;
    }

    let (hour, offset) = match suffix.trim().to_ascii_lowercase().as_str() {
        "" | "z" | "utc" => (hour, 0.0),
        "am" => (hour % 12, 0.0),
        "pm" => (hour % 12 + 12, 0.0),
        zone => (hour, zone_minutes(zone)?),
    };
    Some((60.0 * (f64::from(60 * hour + minute) - offset) + second) / 86_400.0)
}

fn zone_minutes(zone: &str) -> Option<f64> {
    let clock = zone.strip_prefix(['+', '-'])?.replace(':', "");
    let (hours, minutes) = clock.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes)? };
    let total = 60.0 * f64::from(digits(hours)?) + f64::from(minutes);
    Some(if zone.starts_with('-') { -total } else { total })
}
