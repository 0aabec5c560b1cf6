//! `stabilab reproduce theorems`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("theorems")
}
