//! The options that say how to read a table.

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
    /// What to do about missing cells: drop, mean or error [default: drop, but `assess` fills and marks them]
    #[arg(long, value_name = "HOW")]
    pub(crate) missing: Option<String>,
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
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The encoding of a text file, such as windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
}

impl TableKeys {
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
            ("missing_values", &self.missing_values),
        ] {
            table.extend((!columns.is_empty()).then(|| (key.to_owned(), columns.clone().into())));
        }
        table.extend(self.header.map(|header| ("header".to_owned(), header.into())));
        table.to_string()
    }
}
