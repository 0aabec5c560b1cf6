//! `stabilab reproduce feature-map`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("feature-map")
}
