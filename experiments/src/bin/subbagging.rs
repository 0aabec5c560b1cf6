//! `stabilab reproduce subbagging`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("subbagging")
}
