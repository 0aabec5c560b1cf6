//! The solvers against brute force, and each fast path against its plain twin.

mod brute_force;
mod fast_paths;
mod gibbs;
mod polytopes;
mod support;
