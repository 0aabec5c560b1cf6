//! The solvers against brute force, and each fast path against its plain twin.

mod brute_force;
mod fast_paths;
mod polytopes;
mod randomised;
mod support;
