//! `stabilab reproduce mixture`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("mixture")
}
