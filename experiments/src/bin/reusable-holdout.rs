//! `stabilab reproduce reusable-holdout`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("reusable-holdout")
}
