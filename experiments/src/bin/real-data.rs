//! `stabilab reproduce real-data`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("real-data")
}
