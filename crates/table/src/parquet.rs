//! Rewrites Parquet as the comma-separated text that a program would save of it.

use std::fmt::Display;
use std::panic::catch_unwind;

use ::parquet::basic::{Compression, LogicalType, TimeUnit};
use ::parquet::file::reader::{FileReader, SerializedFileReader};
use ::parquet::record::Field;
use ::parquet::schema::types::Type;
use bytes::Bytes;
use jiff::Timestamp;

use crate::error::Result;
use crate::limits::Limits;
use crate::names::tidy;
use crate::report::quoted;
use crate::rewritten::{Declared, Rewritten, text_cell};
use crate::{TableError, TableOptions};

const MAGIC: &[u8] = b"PAR1";
const NANOSECONDS_IN_DAY: i128 = 86_400_000_000_000;

/// A text may start with the mark too, but then goes on with letters.
pub(crate) fn is_parquet(bytes: &[u8]) -> bool {
    let goes_on_in_binary = bytes.get(MAGIC.len()) == Some(&0x15);
    bytes.starts_with(MAGIC) && (goes_on_in_binary || bytes.ends_with(MAGIC))
}

pub(crate) fn to_text(bytes: Vec<u8>, options: &TableOptions) -> Result<(String, Rewritten)> {
    // The parser is not ours, and panics on what it does not know.
    catch_unwind(|| read(bytes, options)).unwrap_or_else(|_| Err(unreadable("it is damaged")))
}

fn unreadable(reason: impl Display) -> TableError {
    let cause = format!("the Parquet file cannot be read ({reason})");
    TableError::new(cause, "fetch it again, or save the table as CSV")
}

fn read(bytes: Vec<u8>, options: &TableOptions) -> Result<(String, Rewritten)> {
    let reader = SerializedFileReader::new(Bytes::from(bytes)).map_err(unreadable)?;
    check_contents(&reader)?;
    let columns = reader.metadata().file_metadata().schema().get_fields();
    let decimal = options.decimal.unwrap_or('.').to_string();

    // The empty line stands for the header, so that a row has the line that it would have in CSV.
    let mut text = String::from("\n");
    let limits = Limits::default();
    for row in reader.get_row_iter(None).map_err(unreadable)? {
        for ((_, field), column) in row.map_err(unreadable)?.get_column_iter().zip(columns) {
            text += &cell(field, column, &decimal)?;
            text.push(',');
        }
        text.pop();
        text.push('\n');
        limits.check_size(text.len() as u64)?;
    }

    let headings = columns.iter().map(|column| tidy(column.name()).into_owned()).collect();
    let is_index = |column: &Type| column.name().starts_with("__index_level_");
    let kinds =
        columns.iter().map(|column| is_index(column).then_some(Declared::RowNames)).collect();
    Ok((text, Rewritten::new("Parquet", headings, kinds)))
}

/// Refuses what is too large, or compressed in a way that is not built in.
fn check_contents(reader: &SerializedFileReader<Bytes>) -> Result<()> {
    let file = reader.metadata().file_metadata();
    Limits::default()
        .check_source_shape(file.num_rows().max(0) as usize, file.schema_descr().num_columns())?;

    let mut size: u64 = 0;
    for chunk in reader.metadata().row_groups().iter().flat_map(|group| group.columns()) {
        size = size.saturating_add(chunk.uncompressed_size().max(0) as u64);
        let is_built_in = matches!(
            chunk.compression(),
            Compression::UNCOMPRESSED
                | Compression::SNAPPY
                | Compression::GZIP(_)
                | Compression::ZSTD(_)
        );
        if !is_built_in {
            let cause = "the Parquet file is compressed with Brotli, LZ4 or LZO";
            return Err(TableError::new(cause, "save it with snappy, zstd or gzip"));
        }
    }
    Limits::default().check_size(size)
}

fn cell(field: &Field, column: &Type, decimal: &str) -> Result<String> {
    let number = |written: String| match decimal {
        "." => written,
        _ => text_cell(&written.replace('.', decimal)),
    };
    let instant = |nanoseconds: i128| {
        let time = Timestamp::from_nanosecond(nanoseconds).map_err(unreadable)?;
        Ok(time.to_string())
    };
    let part_of_day =
        |nanoseconds: i128| number((nanoseconds as f64 / NANOSECONDS_IN_DAY as f64).to_string());

    Ok(match (field, column.get_basic_info().logical_type_ref()) {
        (Field::Null, _) => String::new(),
        (Field::Str(text), _) => text_cell(text),
        (Field::Bytes(bytes), _) => text_cell(&String::from_utf8_lossy(bytes.data())),
        (Field::Float16(value), _) => number(value.to_string()),
        (Field::Float(value), _) => number(value.to_string()),
        (Field::Double(value), _) => number(value.to_string()),
        (Field::Decimal(_), _) => number(field.to_string().trim_end_matches('.').to_owned()),
        (Field::Date(days), _) => instant(i128::from(*days) * NANOSECONDS_IN_DAY)?,
        (Field::TimestampMillis(time), _) => instant(i128::from(*time) * 1_000_000)?,
        (Field::TimestampMicros(time), _) => instant(i128::from(*time) * 1000)?,
        (Field::Long(time), Some(LogicalType::Timestamp(of))) if of.unit == TimeUnit::NANOS => {
            instant(i128::from(*time))?
        }
        (Field::TimeMillis(time), _) => part_of_day(i128::from(*time) * 1_000_000),
        (Field::TimeMicros(time), _) => part_of_day(i128::from(*time) * 1000),
        (Field::Long(time), Some(LogicalType::Time(_))) => part_of_day(i128::from(*time)),
        (Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_), _) => {
            let cause = format!("column {} holds lists or records", quoted(column.name()));
            return Err(TableError::new(cause, "save each of their parts as a column, or drop it"));
        }
        // Whole numbers and truth values.
        _ => field.to_string(),
    })
}
