//! The progress bar.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressState, ProgressStyle};
use stabilab_engine::Observer;

use super::output::duration;
use super::output::printable;

/// Shows a bar with an ETA while standard error is a terminal, and clears it when dropped.
pub struct Progress {
    bar: ProgressBar,
    /// The bits of how far the unfinished units have come together.
    under_way: Arc<AtomicU64>,
}

impl Progress {
    /// If `quiet`, it shows only notices.
    pub fn new(quiet: bool) -> Self {
        Self::counting("trials", quiet)
    }

    pub(crate) fn counting(units: &'static str, quiet: bool) -> Self {
        let target =
            if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let bar =
            ProgressBar::with_draw_target(Some(0), target).with_finish(ProgressFinish::AndClear);
        let under_way = Arc::new(AtomicU64::new(0));
        let shown = under_way.clone();

        let count = move |state: &ProgressState, out: &mut dyn Write| {
            let begun = f64::from_bits(shown.load(Ordering::Relaxed));
            let [elapsed, eta] = [state.elapsed(), state.eta()].map(|time| time.as_secs_f64());
            let tally =
                Tally { done: state.pos(), begun, all: state.len().unwrap_or(0), elapsed, eta };
            let _ = out.write_str(&tally.in_words(units));
        };

        let style = ProgressStyle::with_template("{count}  {wide_msg}");
        bar.set_style(
            style.unwrap_or_else(|_| ProgressStyle::default_bar()).with_key("count", count),
        );
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Self { bar, under_way }
    }
}

/// How far some work has come.
struct Tally {
    done: u64,
    begun: f64,
    all: u64,
    elapsed: f64,
    /// The seconds that are left at the recent pace of finished units.
    eta: f64,
}

impl Tally {
    fn in_words(&self, units: &str) -> String {
        const WIDTH: usize = 24;
        /// With fewer finished units than this, the unfinished ones matter.
        const FEW: u64 = 20;
        let Self { done, all, elapsed, .. } = *self;
        if all == 0 {
            return duration(elapsed);
        }

        let share = ((done as f64 + self.begun) / all as f64).min(1.0);
        let filled = (share * WIDTH as f64) as usize;
        let time = match done {
            _ if share == 0.0 || done >= all => format!("{} so far", duration(elapsed)),
            ..FEW => format!("ETA {}", duration(elapsed * (1.0 - share) / share)),
            _ => format!("ETA {}", duration(self.eta)),
        };
        let bar = "█".repeat(filled) + &"░".repeat(WIDTH - filled);
        format!("{bar} {done}/{all} {units}, {:.0} %, {time}", (100.0 * share).floor())
    }
}

impl Observer for Progress {
    fn notice(&self, text: &str) {
        self.bar.suspend(|| super::note(text));
    }

    fn warning(&self, text: &str) {
        self.bar.suspend(|| super::warn(text));
    }

    fn expect(&self, trials: u64) {
        self.bar.set_length(trials);
    }

    fn stage(&self, text: &str) {
        self.bar.set_message(printable(text));
    }

    fn under_way(&self, trials: f64) {
        self.under_way.store(trials.to_bits(), Ordering::Relaxed);
    }

    fn advance(&self) {
        // Until it is told again, the unit that ended must not count twice.
        let less = |bits| Some((f64::from_bits(bits) - 1.0).max(0.0).to_bits());
        let _ = self.under_way.fetch_update(Ordering::Relaxed, Ordering::Relaxed, less);
        self.bar.inc(1);
    }
}

#[cfg(test)]
mod tests {
    use super::Tally;

    #[test]
    fn there_is_no_eta_until_something_is_done_and_unfinished_trials_count() {
        let words =
            |begun| Tally { done: 0, begun, all: 2, elapsed: 60.0, eta: 0.0 }.in_words("trials");
        assert!(words(0.0).ends_with("0/2 trials, 0 %, 60 s so far"), "{}", words(0.0));
        assert!(words(0.5).ends_with("0/2 trials, 25 %, ETA 3 min"), "{}", words(0.5));
    }
}
