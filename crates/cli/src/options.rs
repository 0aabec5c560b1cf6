//! What several commands share: their options, and how they end.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use stabilab_engine::RunOptions;
use stabilab_study::{Error, canonical, nearest};

use crate::terminal::note;

/// How a command ended, as its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Refuted = 3,
}

/// The options of every command that computes.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Working {
    /// Threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = count)]
    pub threads: Option<usize>,
    /// Print no progress and no table; warnings and errors remain
    #[arg(long, short)]
    pub quiet: bool,
}

impl Working {
    /// The options of a run into `out`, which a signal stops.
    pub fn options(&self, out: PathBuf) -> RunOptions {
        let mut options = RunOptions::new(out);
        options.threads = self.threads;
        options.stop = stop_on_signal();
        options
    }
}

/// A flag that Ctrl-C or SIGTERM sets. A second Ctrl-C ends the process at once.
pub(crate) fn stop_on_signal() -> Arc<AtomicBool> {
    let stop = Arc::new(AtomicBool::new(false));
    let impatient = Arc::new(AtomicBool::new(false));

    // Without a handler the signal ends the process, which loses a second of trials at most.
    let _ = signal_hook::flag::register_conditional_default(SIGINT, impatient.clone());
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register(signal, stop.clone());
    }

    // `timeout` and other wrappers deliver one Ctrl-C twice, so only a later one is a second.
    let stopping = stop.clone();
    let _ = thread::Builder::new().spawn(move || {
        while !stopping.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(50));
        }
        if std::io::stderr().is_terminal() {
            // Past the bar and the echoed ^C.
            let _ = writeln!(std::io::stderr());
        }
        note("Stopping once the work under way is done. A second Ctrl-C ends it now.");
        thread::sleep(Duration::from_millis(200));
        impatient.store(true, Ordering::Relaxed);
    });
    stop
}

/// A whole number from 1 up, which may be written like `1e6`.
pub(crate) fn count(text: &str) -> Result<usize, String> {
    let most = stabilab_study::MOST_TRIALS;
    match text.replace('_', "").parse::<f64>() {
        Ok(number) if number.fract() == 0.0 && (1.0..=most as f64).contains(&number) => {
            Ok(number as usize)
        }
        _ => Err(format!("it must be a whole number from 1 to {most}")),
    }
}

/// The one of `choices` that `word` names, in any case and with `_` for `-`.
pub fn pick<'a>(
    what: &str,
    word: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Result<&'a str, Error> {
    let choices: Vec<&str> = choices.into_iter().collect();
    let wanted = canonical(word);
    let found = choices.iter().find(|choice| canonical(choice) == wanted).copied();
    found.ok_or_else(|| {
        Error::Input(format!("there is no {what} `{word}`; {}", nearest(word, choices)))
    })
}
