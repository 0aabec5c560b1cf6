//! `plot`.

use std::path::PathBuf;

use stabilab_study::{Error, FigureRequest};

use crate::terminal::figures;

/// Draws any formulas from a stored run, without running a trial
///
/// A formula can name the quantities that the run measured, its constants, and the bounds of the
/// claims that it checked. Later runs into the folder keep the figure up to date.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  stabilab run wine.toml --out out/wine
  stabilab plot out/wine --name rate --x m --y gap_sup 'm*beta' thm7 --log xy")]
pub(crate) struct Plot {
    /// The run folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The stem of the files in DIR/figures
    #[arg(long, value_name = "NAME")]
    name: String,
    /// m, a swept key, or a formula such as d/m
    #[arg(long, value_name = "X", default_value = "m")]
    x: String,
    /// The formulas to draw
    #[arg(long, value_name = "Y", required = true, num_args = 1..)]
    y: Vec<String>,
    /// m or a swept key, each value of which gets its own curves
    #[arg(long, value_name = "KEY")]
    series: Option<String>,
    /// The logarithmic axes: x, y or xy. With xy, each curve's exponent is fitted
    #[arg(long, value_name = "AXES")]
    log: Option<String>,
}

pub(super) fn plot(Plot { folder, name, x, y, series, log }: Plot) -> Result<String, Error> {
    let request = FigureRequest { name: name.clone(), x, y, series, log };
    let found = stabilab_engine::plot(&folder, request)?;
    Ok(figures::render(&found, &folder, |drawn| drawn == name))
}
