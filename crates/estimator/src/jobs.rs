//! The one parallel loop, over the trials of a study or the fits of an assessment.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// Does each job on the current rayon pool. They begin in order, and may end in any.
///
/// Each thread calls `worker` once, and gives its jobs to the function that this returns. Once
/// `stop` is set, or a job fails, those under way are finished and no others begin.
pub fn run_jobs<J, E: Send, W: FnMut(J) -> Result<(), E>>(
    jobs: impl Iterator<Item = J> + Send,
    stop: &AtomicBool,
    worker: impl Fn() -> W + Sync,
) -> Result<(), E> {
    let queue = Mutex::new(jobs);
    let has_failed = AtomicBool::new(false);
    let next = || {
        let is_halted = stop.load(Ordering::Relaxed) || has_failed.load(Ordering::Relaxed);
        // A poisoned lock means that another thread panicked, which rayon passes on.
        if is_halted { None } else { queue.lock().ok()?.next() }
    };

    let of_thread = |_: rayon::BroadcastContext<'_>| {
        let done = std::iter::from_fn(next).try_for_each(worker());
        done.inspect_err(|_| has_failed.store(true, Ordering::Relaxed))
    };
    rayon::broadcast(of_thread).into_iter().collect()
}
