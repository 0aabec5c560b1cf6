//! The `stabilab` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    stabilab_cli::main(std::env::args_os(), stabilab_experiments::STUDIES).into()
}
