//! `stabilab reproduce distillation`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("distillation")
}
