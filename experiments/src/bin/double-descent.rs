//! `stabilab reproduce double-descent`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("double-descent")
}
