//! The memory that this process can have.

use std::fmt;
use std::num::NonZero;
use std::sync::{Mutex, PoisonError};

use crate::limits::{MACHINE, of_process, slurm_cpus, slurm_memory, ulimits};

/// The addresses that each thread reserves for its stack and for the allocator's arena.
const THREAD_ADDRESSES: f64 = 70e6;
/// One working thread is always tried with so many, since an arena gives way to small work.
const LEAST_LEFT: f64 = 64e6;

/// The tightest limit on this process.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// Its size.
    pub bytes: f64,
    /// What sets it, as the start of a sentence.
    cause: &'static str,
}

/// What a program holds that runs us within itself, as Python does.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Host {
    pub(crate) bytes: f64,
    /// The addresses that it has reserved beyond those.
    addresses: f64,
}

static HOST: Mutex<Host> = Mutex::new(Host { bytes: 0.0, addresses: 0.0 });

pub(crate) fn host() -> Host {
    *HOST.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on, counts all that the process holds at this moment, and so many `more` bytes.
pub fn count_host(more: f64) {
    let sizes = of_process(|process| Some([process.memory(), process.virtual_memory()]));
    let [resident, reserved] = sizes.unwrap_or_default().map(|bytes| bytes as f64);
    *HOST.lock().unwrap_or_else(PoisonError::into_inner) =
        Host { bytes: resident + more, addresses: reserved - resident - more };
}

/// The cores that we may use: the machine's, or fewer in a Slurm job.
pub fn cores() -> usize {
    let all = std::thread::available_parallelism().map_or(1, NonZero::get);
    slurm_cpus().map_or(all, |own| all.min(own as usize))
}

/// The user's own figure for the memory, or why it cannot be read.
pub fn stated_gigabytes() -> Result<Option<f64>, String> {
    let stated = std::env::var_os("STABILAB_MEMORY_GB").filter(|text| !text.is_empty());
    let Some(stated) = stated else { return Ok(None) };
    let text = stated.to_string_lossy();
    match text.trim().parse::<f64>() {
        Ok(gigabytes) if gigabytes > 0.0 => Ok(Some(gigabytes)),
        _ => {
            Err(format!("STABILAB_MEMORY_GB is {text:?}; give a plain number above 0, such as 16"))
        }
    }
}

impl Room {
    const ENDLESS: Self = Self { bytes: f64::INFINITY, cause: "" };

    /// The room of a process with so many working threads.
    pub fn with_threads(threads: usize) -> Self {
        // The user's own figure stands in for every limit, since a footprint is only an estimate.
        if let Ok(Some(gigabytes)) = stated_gigabytes() {
            return Self { bytes: gigabytes * 1e9, cause: "STABILAB_MEMORY_GB allows" };
        }

        let [machine, group] = *MACHINE;
        let [addresses, data] = ulimits().map(|limit| Self::of(limit, "`ulimit` leaves"));
        let host = host();
        let left = addresses.bytes - host.addresses - (threads + 2) as f64 * THREAD_ADDRESSES;
        let least = if threads <= 1 { host.bytes + LEAST_LEFT } else { 0.0 };

        Self::of(machine, "this machine has")
            .or_less(Self::of(group, "this job or container may use"))
            .or_less(Self::of(slurm_memory(), "this Slurm job may use"))
            .or_less(data)
            .or_less(Self { bytes: left.max(least), ..addresses })
    }

    fn of(limit: Option<u64>, cause: &'static str) -> Self {
        limit.map_or(Self::ENDLESS, |bytes| Self { bytes: bytes as f64, cause })
    }

    fn or_less(self, other: Self) -> Self {
        if other.bytes < self.bytes { other } else { self }
    }
}

impl fmt::Display for Room {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.cause, in_words(self.bytes))
    }
}

/// A number of bytes, in MB or GB.
pub fn in_words(bytes: f64) -> String {
    match bytes {
        ..1e9 => format!("{:.0} MB", bytes / 1e6),
        ..1e11 => format!("{:.1} GB", bytes / 1e9),
        _ => format!("{:.0} GB", bytes / 1e9),
    }
}
