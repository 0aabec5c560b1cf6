//! `stabilab reproduce two-stage`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("two-stage")
}
