//! `stabilab reproduce pcr`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("pcr")
}
