//! `stabilab reproduce adaptive`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("adaptive")
}
