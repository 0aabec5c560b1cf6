//! `stabilab reproduce concentration`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("concentration")
}
