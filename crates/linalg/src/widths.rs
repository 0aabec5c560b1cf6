//! Lets a test run a kernel at every width of register, whichever this machine has.

use std::ops::Range;

use pulp::{Arch, WithSimd};

/// One, two, four and eight emulated lanes, and then the machine's own.
pub(crate) const WIDTHS: Range<usize> = 0..5;

pub(crate) fn run_at<Job: WithSimd>(width: usize, job: Job) -> Job::Output {
    match width {
        0 => job.with_simd(pulp::Scalar),
        1 => job.with_simd(pulp::Scalar128b),
        2 => job.with_simd(pulp::Scalar256b),
        3 => job.with_simd(pulp::Scalar512b),
        _ => Arch::new().dispatch(job),
    }
}
