//! The options that say how to read a table.

use stabilab_study::{Error, table_options};
use stabilab_table::{Spelling, TableOptions};

/// The keys of a study's `[data]`, as options.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading the table (as the keys of [data] in a study)")]
pub(crate) struct TableKeys {
    /// The class that becomes +1
    #[arg(long, value_name = "CLASS", allow_negative_numbers = true)]
    positive: Option<String>,
    /// The column of row weights
    #[arg(long, value_name = "COLUMN")]
    weight: Option<String>,
    /// A column whose equal cells mark rows that stay together, such as one patient's, or none [default: found]
    #[arg(long, value_name = "COLUMN")]
    group: Option<String>,
    /// A column to use as a feature; may be repeated [default: all that are fit to]
    #[arg(long, value_name = "COLUMN")]
    features: Vec<String>,
    /// A column to leave out; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// Columns to one-hot encode whatever they hold, with commas between
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    categorical: Vec<String>,
    /// A column about which nothing is inferred or asked, such as that -9 is a missing value; may be repeated
    #[arg(long, value_name = "COLUMN")]
    as_is: Vec<String>,
    /// What to do about missing cells: drop, mean or error [default: drop, but `assess` fills and marks them]
    #[arg(long, value_name = "HOW")]
    missing: Option<String>,
    /// What counts as missing, in place of the usual words, as in --missing-values=-999,NA
    #[arg(long, value_name = "VALUES", value_delimiter = ',', allow_hyphen_values = true)]
    missing_values: Vec<String>,
    /// auto, or none to take the numbers as they are
    #[arg(long, value_name = "HOW")]
    scale: Option<String>,
    /// The character between cells, or tab, or space
    #[arg(long, value_name = "CHARACTER")]
    separator: Option<String>,
    /// The decimal mark
    #[arg(long, value_name = "CHARACTER")]
    decimal: Option<String>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    header: Option<bool>,
    /// Whether every row below the header is data, however much it looks like headings
    #[arg(long, value_name = "true|false", hide_possible_values = true, num_args = 0..=1, default_missing_value = "true")]
    one_header: Option<bool>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of a text file, such as windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl TableKeys {
    /// With remedies as flags, and questions that repeat the `typed` command.
    pub(crate) fn options(&self, target: &str, typed: &str) -> Result<TableOptions, Error> {
        let mut options = table_options(&self.to_toml(target))?;
        options.spelling = Spelling::Flag;
        options.command = Some(typed.to_owned());
        Ok(options)
    }

    /// The lines of `[data]` that say the same.
    pub(crate) fn to_toml(&self, target: &str) -> String {
        let mut table = toml::Table::from_iter([("target".to_owned(), target.into())]);
        let texts = [
            ("positive", &self.positive),
            ("weight", &self.weight),
            ("group", &self.group),
            ("missing", &self.missing),
            ("scale", &self.scale),
            ("separator", &self.separator),
            ("decimal", &self.decimal),
            ("sheet", &self.sheet),
            ("encoding", &self.encoding),
        ];

        table.extend(
            texts
                .into_iter()
                .filter_map(|(key, text)| Some((key.to_owned(), text.as_deref()?.into()))),
        );

        for (key, columns) in [
            ("features", &self.features),
            ("ignore", &self.ignore),
            ("categorical", &self.categorical),
            ("as_is", &self.as_is),
            ("missing_values", &self.missing_values),
        ] {
            table.extend((!columns.is_empty()).then(|| (key.to_owned(), columns.clone().into())));
        }

        for (key, truth) in [("header", self.header), ("one_header", self.one_header)] {
            table.extend(truth.map(|truth| (key.to_owned(), truth.into())));
        }
        table.to_string()
    }
}
