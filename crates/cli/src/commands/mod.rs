//! What each command does.

mod bound;
mod data;
mod falsify;
mod init;
mod replay;
mod reproduce;
mod run;
mod slurm;

use clap::CommandFactory;
use stabilab_study::{Error, nearest};

pub(crate) use self::falsify::Falsify;
pub(crate) use self::reproduce::Reproduce;
pub(crate) use self::slurm::Slurm;
use crate::arguments::{Arguments, Command};
use crate::terminal::{findings, print};
use crate::{Example, Exit};

pub(crate) fn execute(command: Command, examples: &[Example]) -> Result<Exit, Error> {
    let text = match command {
        Command::Run(arguments) => return run::run(&arguments),
        Command::Merge(arguments) => return run::merge(&arguments),
        Command::Reproduce(arguments) => return reproduce::reproduce(&arguments, examples),
        Command::Slurm(arguments) => return slurm::slurm(&arguments),
        Command::Falsify(arguments) => return falsify::falsify(&arguments),
        Command::Data(arguments) => return data::data(&arguments).map(|()| Exit::Done),
        Command::Replay { folder, witness } => return replay::replay(&folder, &witness),
        Command::Init(arguments) => init::init(&arguments, examples)?,
        Command::Claims => bound::claims(),
        Command::Bound(arguments) => bound::bound(&arguments)?,
        Command::Report { folder } => findings::render(&stabilab_engine::report(&folder)?, &folder),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "stabilab", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };
    print(&text).map(|()| Exit::Done)
}

/// The one of `choices` that `word` names, in any case and with `_` for `-`.
fn pick<'a>(
    what: &str,
    word: &str,
    choices: impl IntoIterator<Item = &'a str>,
) -> Result<&'a str, Error> {
    let (choices, canonical): (Vec<&str>, _) =
        (choices.into_iter().collect(), stabilab_study::canonical(word));
    let found =
        choices.iter().find(|choice| stabilab_study::canonical(choice) == canonical).copied();
    found.ok_or_else(|| {
        Error::Input(format!("there is no {what} `{word}`; {}", nearest(word, choices)))
    })
}
