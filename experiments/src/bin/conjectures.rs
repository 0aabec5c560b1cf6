//! `stabilab reproduce conjectures`.

fn main() -> std::process::ExitCode {
    stabilab_experiments::main("conjectures")
}
