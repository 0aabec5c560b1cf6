//! `stabilab reproduce distillation-sets`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("distillation-sets")
}
