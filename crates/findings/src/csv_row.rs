//! The rows of a CSV file as a type, whose fields are the file's columns.

use stabilab_study::csv_number;

/// One row of a file. [`csv_row!`](crate::csv_row) declares one.
pub trait CsvRow {
    /// The header.
    const COLUMNS: &'static [&'static str];

    /// A field for each column.
    fn fields(&self) -> Vec<String>;
}

/// Declares a struct whose fields, in their order, are the columns of a file.
#[macro_export]
macro_rules! csv_row {
    ($(#[$about:meta])* $visibility:vis struct $name:ident { $($column:ident: $kind:ty,)* }) => {
        $(#[$about])*
        $visibility struct $name {
            $($column: $kind,)*
        }

        impl $crate::CsvRow for $name {
            const COLUMNS: &'static [&'static str] = &[$(stringify!($column)),*];

            fn fields(&self) -> Vec<String> {
                vec![$($crate::CsvField::text(&self.$column)),*]
            }
        }
    };
}

/// What a column can hold.
pub trait CsvField {
    /// As it is written.
    fn text(&self) -> String;
}

impl CsvField for f64 {
    fn text(&self) -> String {
        csv_number(*self)
    }
}

impl CsvField for usize {
    fn text(&self) -> String {
        self.to_string()
    }
}

/// The spelling that both pandas and R read as a logical value.
impl CsvField for bool {
    fn text(&self) -> String {
        if *self { "TRUE" } else { "FALSE" }.to_owned()
    }
}

/// A word of ours.
impl CsvField for &'static str {
    fn text(&self) -> String {
        (*self).to_owned()
    }
}

/// Any other text may hold a user's, so a spreadsheet is kept from taking it for a formula.
impl CsvField for String {
    fn text(&self) -> String {
        csv_text(self)
    }
}

impl<T: CsvField> CsvField for Option<T> {
    fn text(&self) -> String {
        self.as_ref().map_or_else(String::new, T::text)
    }
}

/// Text that a spreadsheet will not take for a formula.
pub fn csv_text(text: &str) -> String {
    let looks_active =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if looks_active { format!("'{text}") } else { text.to_owned() }
}
