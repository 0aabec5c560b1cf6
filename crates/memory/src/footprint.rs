//! The memory that some work takes.

use std::fmt;

use crate::room::host;
use crate::{Room, in_words};

/// The bytes of one number.
pub const NUMBER: f64 = 8.0;
/// The program itself, with its fonts and figures.
const PROGRAM: f64 = 25e6;

/// The bytes that some work holds at its peak.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footprint {
    /// What its threads share.
    pub shared: f64,
    /// What each of them holds.
    pub each_thread: f64,
}

/// Work that does not fit. It reads well after "needs".
#[derive(Clone, Copy, Debug)]
pub struct Shortage {
    needed: f64,
    room: Room,
}

impl Footprint {
    /// Bytes that do not grow with the threads.
    pub fn shared(bytes: f64) -> Self {
        Self { shared: bytes, each_thread: 0.0 }
    }

    /// The size of a process that does this work on so many threads.
    pub fn total(self, threads: usize) -> f64 {
        PROGRAM + host().bytes + self.shared + threads as f64 * self.each_thread
    }

    /// Whether it fits on so many threads.
    pub fn check(self, threads: usize) -> Result<(), Shortage> {
        let needed = self.total(threads);
        let room = Room::with_threads(threads);
        if needed <= room.bytes { Ok(()) } else { Err(Shortage { needed, room }) }
    }

    /// The most threads, up to `wanted`, on which it fits.
    pub fn most_threads(self, wanted: usize) -> Result<usize, Shortage> {
        self.check(1)?;
        Ok((1..=wanted).rev().find(|&threads| self.check(threads).is_ok()).unwrap_or(1))
    }
}

impl Shortage {
    /// The bytes that are lacking.
    pub fn excess(self) -> f64 {
        self.needed - self.room.bytes
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "about {} of memory", in_words(self.needed))?;
        if host().bytes > 0.0 {
            write!(formatter, " ({} of it for Python and its workers)", in_words(host().bytes))?;
        }
        write!(formatter, ", and {}", self.room)
    }
}
