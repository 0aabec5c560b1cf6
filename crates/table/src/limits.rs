//! Bounds on the time and memory that a table can take.

use std::io::{self, Read};

use stabilab_memory::{Footprint, Room};

use crate::TableError;
use crate::error::Result;

/// The size of the largest table, both as a file and unpacked: 2 GiB.
pub const MAX_TABLE_BYTES: u64 = 2 << 30;
pub(crate) const MAX_ROW_BYTES: usize = 4 << 20;
pub(crate) const MAX_COLUMNS: usize = 25_000;
pub(crate) const MAX_LEVELS: usize = 1000;
pub(crate) const MAX_SHEETS: usize = 200;
const MAX_ROWS: usize = 10_000_000;
const MAX_CELLS: usize = 250_000_000;
/// A population holds each number twice: by row, and by column.
const BYTES_FOR_EACH_CELL: f64 = 16.0;

/// Those bounds, with the memory that there is. A loop keeps one, as the system is slow to ask.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    spare_bytes: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { spare_bytes: Room::with_threads(1).bytes - Footprint::default().total(1) }
    }
}

impl Limits {
    pub(crate) fn check_size(self, bytes: u64) -> Result<()> {
        if bytes <= MAX_TABLE_BYTES {
            // It leaves as much again for its numbers, or for its text once decoded.
            return self.check_room(2.0 * bytes as f64, "save fewer rows or columns");
        }
        let cause = format!("the unpacked table is larger than {} GiB", MAX_TABLE_BYTES >> 30);
        Err(TableError::new(cause, "save fewer rows or columns"))
    }

    /// `fix` says how to come by fewer columns.
    pub(crate) fn check_shape(self, rows: usize, columns: usize, fix: &str) -> Result<()> {
        let (limit, what, fix) = if rows > MAX_ROWS {
            (MAX_ROWS, "rows", "save fewer rows".to_owned())
        } else if columns > MAX_COLUMNS {
            (MAX_COLUMNS, "columns", fix.to_owned())
        } else if rows.saturating_mul(columns) > MAX_CELLS {
            (MAX_CELLS, "cells", format!("save fewer rows, or {fix}"))
        } else {
            return self.check_room(BYTES_FOR_EACH_CELL * (rows * columns) as f64, fix);
        };
        Err(TableError::new(format!("the table comes to more than {limit} {what}"), fix))
    }

    pub(crate) fn check_source_shape(self, rows: usize, columns: usize) -> Result<()> {
        self.check_shape(rows, columns, "save fewer columns")
    }

    fn check_room(self, bytes: f64, fix: &str) -> Result<()> {
        if bytes <= self.spare_bytes {
            return Ok(());
        }
        let refuse = |shortage| TableError::new(format!("reading the table needs {shortage}"), fix);
        Footprint::shared(bytes).check(1).map_err(refuse)
    }
}

/// Measures a stream without keeping it, since the size that an archive states may be false.
pub(crate) fn unpacked_size(stream: impl Read) -> io::Result<u64> {
    io::copy(&mut stream.take(MAX_TABLE_BYTES + 1), &mut io::sink())
}

#[cfg(test)]
mod tests {
    use super::Limits;

    #[test]
    fn too_many_rows_or_cells_are_refused() {
        let limits = Limits::default();
        let cause = |rows, columns| limits.check_source_shape(rows, columns).unwrap_err().cause;
        assert!(limits.check_source_shape(10_000_000, 1).is_ok());
        assert!(cause(10_000_001, 1).ends_with("more than 10000000 rows"));
        assert!(cause(10_001, 25_000).ends_with("more than 250000000 cells"));
    }
}
