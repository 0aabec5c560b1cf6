//! `stabilab reproduce anti-distillation`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("anti-distillation")
}
