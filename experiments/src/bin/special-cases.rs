//! `stabilab reproduce special-cases`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("special-cases")
}
