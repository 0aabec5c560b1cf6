//! What `--plan` prints.

use stabilab_engine::Forecast;
use stabilab_memory::{Room, in_words};
use stabilab_report::counted;

use super::output::duration;

pub(crate) fn of_study(forecast: &Forecast) -> String {
    let counts = [
        ("cells", forecast.cells.to_string()),
        ("trials", besides_stored(forecast.trials, forecast)),
        ("sets", roughly(forecast.sets)),
        ("fits", roughly(forecast.fits)),
    ];
    with_costs(&counts, forecast)
}

pub(crate) fn of_assessment(forecast: &Forecast) -> String {
    with_costs(&[("fits", besides_stored(forecast.fits as usize, forecast))], forecast)
}

fn besides_stored(count: usize, forecast: &Forecast) -> String {
    match forecast.stored {
        0 => count.to_string(),
        stored => format!("{count}, besides {stored} that are stored"),
    }
}

fn with_costs(counts: &[(&str, String)], forecast: &Forecast) -> String {
    let Forecast { seconds, threads, bytes, .. } = *forecast;
    let time = if seconds < 1.0 {
        "a second or two".to_owned()
    } else {
        format!("about {}", duration(seconds))
    };
    let room = Room::with_threads(threads);
    let room = if room.bytes.is_finite() { format!("; {room}") } else { String::new() };

    let costs = [
        ("time", format!("{time} on {}", counted(threads, "thread"))),
        ("memory", format!("about {}{room}", in_words(bytes))),
    ];
    let lines: String =
        counts.iter().chain(&costs).map(|(name, value)| format!("{name:8}{value}\n")).collect();
    lines + "This is a forecast from a short rehearsal. Nothing was stored.\n"
}

/// A count to two significant digits.
fn roughly(count: f64) -> String {
    let unit = 10f64.powi((count.max(10.0).log10() as i32) - 1);
    if count < 0.5 {
        "none".to_owned()
    } else {
        format!("about {:.0}", (count / unit).round() * unit)
    }
}
