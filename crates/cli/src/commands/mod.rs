//! The commands, one in each file with its options.

mod assess;
mod bound;
mod certify;
mod data;
mod explain;
mod falsify;
mod init;
mod labelled_table;
mod plot;
mod replay;
mod run;
mod slurm;
mod table_keys;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use stabilab_settings::shell_word;
use stabilab_study::Error;

use crate::Exit;
use crate::terminal::{complain, print};

/// The options of `reproduce`, from the package that holds the experiments.
pub trait Experiments: clap::Args {
    /// The name and the text of each study that ships with the product.
    fn examples() -> Vec<(&'static str, &'static str)>;

    /// Runs the command.
    fn reproduce(&self) -> Result<Exit, Error>;
}

/// Checks learning theory against measurement: stability, complexity and the generalization gap.
#[derive(Parser)]
#[command(
    name = "stabilab",
    version,
    after_help = "\
Examples:
  stabilab assess wine.csv --target quality
  stabilab init wine.csv --target quality > wine.toml
  stabilab run wine.toml

Exit status: 0 done, 1 failed or stopped while running, 2 bad input, 3 a claim was refuted."
)]
struct Arguments<E: Experiments> {
    #[command(subcommand)]
    command: Command<E>,
}

#[derive(Subcommand)]
enum Command<E: Experiments> {
    /// Runs or continues a study
    #[command(after_help = "Example:\n  stabilab run wine.toml --trials 2000 --out out/wine")]
    Run(run::Run),
    /// Says how well models predict the unseen rows of your table, and what can be guaranteed
    #[command(after_help = "\
Examples:
  stabilab assess wine.csv --target quality
  stabilab assess claims.csv --target fraud --threshold 0.02 --metric balanced_error
  stabilab assess visits.csv --target cured --group patient --learner logistic --learner knn:k=9")]
    Assess(assess::Assess),
    Certify(certify::Certify),
    /// Runs the experiments that ship with stabilab, and draws their figures
    Reproduce(E),
    /// Prints a commented study, ready to run
    #[command(after_help = "\
Examples:
  stabilab init wine.csv --target quality --family bagging > wine.toml
  stabilab init --generator gaussian-classes > classes.toml
  stabilab init --example penguins > penguins.toml")]
    Init(init::Init),
    /// Shows how a table is read
    #[command(
        after_help = "Example:\n  stabilab data penguins.csv --target species --positive Adelie"
    )]
    Data(data::Data),
    /// Says what a quantity, claim, verdict, family or learner is
    #[command(after_help = "Examples:\n  stabilab explain beta\n  stabilab explain Theorem 7")]
    Explain(explain::Explain),
    /// Lists the claims that can be checked
    #[command(after_help = "Example:\n  stabilab claims")]
    Claims,
    /// Evaluates a claim's bound
    #[command(after_help = "\
Examples:
  stabilab bound thm7 m=1000 delta=0.05 beta=1/m chi_bar=0.01 rademacher=0.02
  stabilab bound thm10-sharp m=100,1000,1e4 beta=1/m chi=1/m")]
    Bound(bound::Bound),
    /// Writes a run's results again from its stored trials
    #[command(
        after_help = "Example:\n  stabilab run wine.toml --out out/wine\n  stabilab report out/wine --paper"
    )]
    Report(run::Report),
    Plot(plot::Plot),
    /// Shows and recomputes a stored worst case
    #[command(after_help = "Example:\n  stabilab replay out/wine --witness c0123456789abcde-beta")]
    Replay {
        /// The run folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// An id from witnesses.csv
        #[arg(long, value_name = "ID")]
        witness: String,
    },
    /// Joins shards into one run folder
    #[command(after_help = "Example:\n  stabilab merge out/part-0 out/part-1 --out out/wine")]
    Merge(run::Merge),
    Slurm(slurm::Slurm),
    Falsify(falsify::Falsify),
    /// Prints a script that completes commands in a shell
    #[command(
        after_help = "Example:\n  stabilab completions bash > ~/.local/share/bash-completion/completions/stabilab"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn main<E: Experiments>(words: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let words: Vec<OsString> = words.into_iter().map(Into::into).collect();
    let typed: Vec<String> = words.iter().map(|word| shell_word(&word.to_string_lossy())).collect();
    let exit = match Arguments::<E>::try_parse_from(words) {
        Ok(arguments) => execute(arguments.command, &typed.join(" ")).unwrap_or_else(|error| {
            complain(&error.to_string());
            if let Error::Input(_) = error { Exit::BadInput } else { Exit::Failed }
        }),
        Err(error) => {
            // With nowhere to write, there is nobody to tell.
            let _ = error.print();
            if error.use_stderr() { Exit::BadInput } else { Exit::Done }
        }
    };
    exit as u8
}

fn execute<E: Experiments>(command: Command<E>, typed: &str) -> Result<Exit, Error> {
    let text = match command {
        Command::Run(arguments) => return run::run(&arguments),
        Command::Merge(arguments) => return run::merge(&arguments),
        Command::Reproduce(arguments) => return arguments.reproduce(),
        Command::Slurm(arguments) => return slurm::slurm(&arguments),
        Command::Falsify(arguments) => return falsify::falsify(&arguments),
        Command::Assess(arguments) => {
            return assess::assess(&arguments, typed);
        }
        Command::Data(arguments) => return data::data(&arguments, typed).map(|()| Exit::Done),
        Command::Replay { folder, witness } => return replay::replay(&folder, &witness),
        Command::Init(arguments) => init::init(&arguments, typed, &E::examples())?,
        Command::Certify(arguments) => certify::certify(&arguments, typed)?,
        Command::Claims => bound::claims(),
        Command::Bound(arguments) => bound::bound(&arguments)?,
        Command::Report(arguments) => run::report(&arguments)?,
        Command::Plot(arguments) => plot::plot(arguments)?,
        Command::Explain(arguments) => explain::explain(&arguments)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::<E>::command(), "stabilab", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
    };

    print(&text).map(|()| Exit::Done)
}
