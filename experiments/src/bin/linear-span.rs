//! `stabilab reproduce linear-span`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("linear-span")
}
