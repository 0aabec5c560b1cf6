//! `stabilab reproduce atlas`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("atlas")
}
