//! Dates, with or without a time, as days since 1970-01-01.

use super::cell::Readings;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// The readings with the day first and with the month first. A date with a two-digit year has
/// neither, as its century is unknown.
pub(super) fn parse(text: &str) -> Option<Readings> {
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

fn month_number(text: &str) -> Option<u16> {
    digits(text).or_else(|| {
        let name = Some(text.to_ascii_lowercase()).filter(|name| name.len() >= 3)?;
        MONTHS.iter().zip(1..).find(|(month, _)| month.starts_with(&name)).map(|(_, number)| number)
    })
}

fn days(year: u16, month: u16, day: u16) -> Option<f64> {
    let leap_days = |year: i32| year / 4 - year / 100 + year / 400;
    let (year, month, day) = (i32::from(year), usize::from(month).checked_sub(1)?, i32::from(day));
    let february = 28 + leap_days(year) - leap_days(year - 1);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    (1..=*lengths.get(month)?).contains(&day).then(|| {
        let years = 365 * (year - 1970) + leap_days(year - 1) - leap_days(1969);
        f64::from(years + lengths[..month].iter().sum::<i32>() + day - 1)
    })
}

/// In days, less any offset from UTC.
fn time_of_day(text: &str) -> Option<f64> {
    let end = text.find(|mark: char| !mark.is_ascii_digit() && !":.".contains(mark));
    let (clock, suffix) = text.split_at(end.unwrap_or(text.len()));
    let mut parts = clock.splitn(3, ':');
    let (hour, minute) = (digits(parts.next()?)?, digits(parts.next()?)?);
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
