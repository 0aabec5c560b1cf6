//! `stabilab reproduce training-paths`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("training-paths")
}
