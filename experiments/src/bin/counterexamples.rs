//! `stabilab reproduce counterexamples`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("counterexamples")
}
