//! The options that `assess` and `certify` share: which table, and what is predicted of it.

use std::path::{Path, PathBuf};

use stabilab_study::Error;
use stabilab_table::{Column, ManyClasses, Missing, Order, Search, Stated, TableOptions};

use super::table_keys::TableKeys;

#[derive(Debug, clap::Args)]
pub(super) struct LabelledTable {
    /// A table
    pub file: PathBuf,
    /// The column to predict: a name, or a number from 1
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// The target's numbers are classes [default: if whole, and headed like class, label or digit]
    #[arg(long)]
    classes: bool,
    /// They are an amount, whatever their heading
    #[arg(long, conflicts_with = "classes")]
    no_classes: bool,
    /// The probability from which a row counts as positive [default: the likelier class]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub threshold: Option<f64>,
    /// The column of times, or rows if they are in time order as they stand, or none [default: found]
    #[arg(long, value_name = "COLUMN")]
    order: Option<String>,
}

impl LabelledTable {
    /// The file's name without its folder.
    pub fn name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The folder out/NAME-`kind`.
    pub fn usual_out(&self, kind: &str) -> PathBuf {
        let stem = self.file.file_stem().unwrap_or_default().to_string_lossy();
        Path::new("out").join(format!("{stem}-{kind}"))
    }

    pub fn options(&self, keys: &TableKeys, typed: &str) -> Result<TableOptions, Error> {
        let mut options = keys.options(&self.target, typed)?;
        options.path = Some(self.file.display().to_string());
        if options.missing == Missing::Unstated {
            options.missing = Missing::Mark;
        }

        let order = match self.order.as_deref() {
            None => Stated::Nothing,
            Some("none") => Stated::None,
            Some("rows") => Stated::Is(Order::Rows),
            Some(column) => Stated::Is(Order::By(Column::Name(column.to_owned()))),
        };
        options.search = Some(Search { order });

        let stated = (self.classes || self.no_classes).then_some(self.classes);
        options.many_classes = Some(ManyClasses { stated });
        Ok(options)
    }
}
