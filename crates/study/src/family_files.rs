//! The tables of numbers that a family names, such as a list of hypotheses.

use std::borrow::Cow;
use std::path::Path;

use sha2::{Digest, Sha256};
use stabilab_hypothesis_set::Content;
use stabilab_linalg::Matrix;
use stabilab_settings::{Read, Reader};
use stabilab_table::{LabelUnits, MAX_TABLE_BYTES, read_numbers};

use crate::data::read_up_to;
use crate::{DataPlan, Extensions};

/// The keys of `[family]` that name a file.
pub(crate) const FILE_KEYS: [&str; 2] = ["path", "sets"];

/// Where a family's files are, and the population that they are about.
pub(crate) struct FamilyFiles<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) extensions: &'a Extensions,
    pub(crate) data: &'a DataPlan,
}

impl FamilyFiles<'_> {
    /// Reads the file at `key`. Its numbers, and not its name, become part of the cell's identity.
    pub(crate) fn read(&self, table: &Reader<'_>, key: &str, content: Content) -> Read<Matrix> {
        let name = table.text(key).unwrap_or_default();
        let refuse = |cause: String, fix: String| table.fault(key, format!("{name}: {cause}"), fix);
        let bytes = match self.extensions.files.get(name) {
            Some(text) => Cow::Borrowed(text.as_bytes()),
            None => read_up_to(&self.folder.join(name), MAX_TABLE_BYTES, "list less")
                .map_err(|error| {
                    table.fault(key, error.to_string(), "give its path from the study's folder")
                })?
                .into(),
        };

        let dropped = self.data.table.as_ref().map_or(0, |table| table.dropped);
        let expected = (content == Content::Predictions && dropped == 0).then_some(self.data.rows);
        let mut rows = read_numbers(&bytes, expected).map_err(|error| {
            let line = error.line.map_or(String::new(), |line| format!("line {line}: "));
            refuse(line + &error.cause, error.fix)
        })?;

        match content {
            Content::Predictions => {
                self.to_labels(&mut rows, dropped).map_err(|[cause, fix]| refuse(cause, fix))?
            }
            Content::Counts => {
                if let Some(value) =
                    rows.iter().flatten().find(|value| **value < 0.0 || value.fract() != 0.0)
                {
                    return Err(refuse(
                        format!("{value} is no count"),
                        "write whole numbers from 0 up".into(),
                    ));
                }
            }
        }

        let mut hasher = Sha256::new_with_prefix((rows.len() as u64).to_le_bytes());
        rows.iter().flatten().for_each(|value| hasher.update((value + 0.0).to_le_bytes()));
        table.record(&format!("{key}_content"), format!("{:x}", hasher.finalize()));
        Ok(Matrix::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j]))
    }

    /// Takes predictions from the target's units to those of the labels.
    fn to_labels(&self, rows: &mut [Vec<f64>], dropped: usize) -> Result<(), [String; 2]> {
        if rows.len() != self.data.rows {
            let left =
                if dropped > 0 { format!(", once {dropped} are dropped") } else { String::new() };
            let cause =
                format!("it has {} rows, and the data has {}{left}", rows.len(), self.data.rows);
            return Err([
                cause,
                "give one row for each row of the data, and one column for each hypothesis".into(),
            ]);
        }

        let [negative, positive] =
            match self.data.table.as_ref().and_then(|table| table.label_units) {
                Some(LabelUnits::Line(ends)) => ends,
                Some(LabelUnits::Classes) if rows.iter().flatten().all(|value| *value >= 0.0) => {
                    let cause =
                        "no prediction is below 0, and 0 is halfway between the two classes";
                    return Err([
                        cause.into(),
                        "write 1 for the class that is +1, and -1 for the rest".into(),
                    ]);
                }
                _ => [-1.0, 1.0],
            };

        for (row, values) in rows.iter_mut().enumerate() {
            for value in values {
                if !(negative.min(positive)..=negative.max(positive)).contains(value) {
                    let cause = format!("row {} has the prediction {value}", row + 1);
                    return Err([
                        cause,
                        format!(
                            "give predictions in the target's units, from {negative} to {positive}"
                        ),
                    ]);
                } else if [negative, positive] != [-1.0, 1.0] {
                    *value = 2.0 * ((*value - negative) / (positive - negative)) - 1.0;
                }
            }
        }
        Ok(())
    }
}
