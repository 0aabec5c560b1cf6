//! `stabilab reproduce bagging`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("bagging")
}
