//! Any table reads back from any dialect, and no input causes a panic.

use ndarray::Array1;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use stabilab_sampler::{Population, in_rows};
use stabilab_table::Missing;

use super::containers::{gzip, utf16, workbook};
use super::*;

/// Rows of features, each with its label last. The labels are not all the same.
fn tables() -> impl Strategy<Value = Vec<Vec<f64>>> {
    let value = prop_oneof![
        (-3..4).prop_map(f64::from),
        (-9_999_999..9_999_999).prop_map(|thousandths| f64::from(thousandths) / 1000.0),
        -1e7..1e7,
    ];
    (1..5usize).prop_flat_map(move |width| vec(vec(value.clone(), width), 2..12)).prop_map(
        |mut rows| {
            // Half proves the decimal mark, without which a table can be ambiguous.
            rows.iter_mut()
                .zip([0.5, -1.0, 1.0].iter().cycle())
                .for_each(|(row, label)| row.push(*label));
            rows
        },
    )
}

#[derive(Clone, Debug)]
struct Dialect {
    separator: &'static str,
    /// The decimal mark and the thousands separator.
    marks: (&'static str, &'static str),
    line_end: &'static str,
    preamble: &'static str,
    header: bool,
    named_target: bool,
    row_names: bool,
    quote_all: bool,
    trailing_separator: bool,
    encode: fn(&str) -> Vec<u8>,
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let encodings: Vec<fn(&str) -> Vec<u8>> = vec![
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
        |text| gzip(text.as_bytes()),
    ];
    (
        select(&[",", ";", "\t", "|", " ; ", "   "][..]),
        select(&[(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u{a0}")][..]),
        select(&["\n", "\r\n", "\r", "\n\n"][..]),
        select(&["", "# written today; by me, by hand\n", "Résumé\n\n"][..]),
        any::<[bool; 5]>(),
        select(encodings),
    )
        .prop_map(|(separator, marks, line_end, preamble, flags, encode)| {
            let [header, named, numbered, quote_all, trailing_separator] = flags;
            let named_target = header && named;
            let row_names = header && numbered;
            Dialect {
                separator,
                marks,
                line_end,
                preamble,
                header,
                named_target,
                row_names,
                quote_all,
                trailing_separator,
                encode,
            }
        })
}

impl Dialect {
    fn number(&self, value: f64) -> String {
        let written = value.abs().to_string();
        let point = written.find('.').unwrap_or(written.len());
        let mut number = written.replace('.', self.marks.0);
        (1..point)
            .rev()
            .filter(|at| (point - at).is_multiple_of(3))
            .for_each(|at| number.insert_str(at, self.marks.1));
        if value < 0.0 { format!("-{number}") } else { number }
    }

    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        let quote = |cell: String| {
            if self.quote_all || cell.contains(self.separator) {
                format!("\"{cell}\"")
            } else {
                cell
            }
        };
        let end = if self.trailing_separator { self.separator } else { "" };
        cells.map(quote).collect::<Vec<_>>().join(self.separator) + end + self.line_end
    }

    fn write(&self, table: &[Vec<f64>]) -> Vec<u8> {
        let mut text = self.preamble.to_owned();
        if self.header {
            text += &self.line(headings(table).into_iter());
        }
        for (index, row) in table.iter().enumerate() {
            let row_name = self.row_names.then(|| (index + 1).to_string());
            text +=
                &self.line(row_name.into_iter().chain(row.iter().map(|&value| self.number(value))));
        }
        (self.encode)(&text)
    }
}

fn headings(table: &[Vec<f64>]) -> Vec<String> {
    (1..table[0].len()).map(|column| format!("x{column}")).chain(["y".to_owned()]).collect()
}

fn plain_rows(table: &[Vec<f64>]) -> String {
    let line =
        |row: &Vec<f64>| row.iter().map(|value| format!("{value:?}")).collect::<Vec<_>>().join(",");
    table.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn options() -> impl Strategy<Value = TableOptions> {
    let separator = proptest::option::weighted(0.2, select(&[',', ' ', '\t', '#'][..]));
    let missing = select(&[Missing::Drop, Missing::Mean, Missing::Error][..]);
    (select(&["y", "1", "2"][..]), separator, missing, any::<Option<bool>>(), any::<[bool; 3]>())
        .prop_map(|(target, separator, missing, header, [scaled, weighted, named])| {
            let mut options = if scaled { auto(target) } else { raw(target) };
            options.separator = separator;
            options.missing = missing;
            options.header = header;
            options.weight = weighted.then_some(Column::Number(3));
            options.features = named.then(|| vec![Column::Number(1)]);
            options
        })
}

/// Bytes that get past the first checks: noise, odd cells in rows, and damaged archives.
fn hostile_files() -> impl Strategy<Value = Vec<u8>> {
    const CELLS: &[&str] = &[
        "y",
        "1",
        "0",
        "-1",
        "0.5",
        "1,5",
        "1.234",
        "1e50",
        "5e-324",
        "inf",
        "NA",
        "",
        "yes",
        "é",
        "\"",
        "# ",
        "\r",
        "\u{feff}",
        "3:1",
        "1/2/2024",
        "0000-01-01 9:99+é",
        "Total",
        "sep=;",
        "(",
        "−",
    ];
    let cell = prop_oneof![3 => select(&CELLS[..5]), 1 => select(CELLS)];
    let grid = (vec(cell, 0..24), 1..5usize, select(&[",", ";", " ", "\t"][..])).prop_map(
        |(cells, width, separator)| {
            cells
                .chunks(width)
                .map(|row| row.join(separator) + "\n")
                .collect::<String>()
                .into_bytes()
        },
    );
    let text = "a,y\n1,0\n@45351,1";
    let archives = select(vec![gzip(text.as_bytes()), workbook(&[("one", text)])]);
    let damaged = (archives, any::<(Index, u8)>()).prop_map(|(mut bytes, (index, byte))| {
        *index.get_mut(&mut bytes) = byte;
        bytes
    });
    let soup = vec(select([CELLS, &[",", "\n", " "]].concat()), 0..40)
        .prop_map(|parts| parts.concat().into_bytes());
    prop_oneof![1 => vec(any::<u8>(), 0..200), 5 => grid, 2 => soup, 1 => damaged]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_dialect_reads_back(table in tables(), dialect in dialects()) {
        let column = table[0].len() + usize::from(dialect.row_names);
        let options = if dialect.named_target { raw("y") } else { raw(&column.to_string()) };
        prop_assert_eq!(rows(&read(dialect.write(&table), &options)), table);
    }

    #[test]
    fn a_workbook_reads_back(table in tables()) {
        let text = format!("{}\n{}", headings(&table).join(","), plain_rows(&table));
        prop_assert_eq!(rows(&read(workbook(&[("one", &text)]), &raw("y"))), table);
    }

    #[test]
    fn libsvm_reads_back(table in tables()) {
        let line = |row: &Vec<f64>| {
            let (label, features) = row.split_last().unwrap();
            let stored = features.iter().zip(1..).filter(|&(&value, index)| value != 0.0 || index == features.len());
            stored.fold(label.to_string(), |line, (value, index)| format!("{line} {index}:{value}")) + "\n"
        };
        prop_assert_eq!(rows(&read(table.iter().map(line).collect::<String>(), &raw("1"))), table);
    }

    #[test]
    fn plain_csv_reads_back_bit_for_bit(
        table in (1..4usize).prop_flat_map(|width| {
            let feature = prop_oneof![Just(1.0), Just(1.234), -1e50..1e50, -1e-300..1e-300];
            let label = prop_oneof![Just(1.0), -1.0..1.0];
            vec((vec(feature, width), label, prop_oneof![Just(1.0), 1e-9..1.0]), 1..7)
        })
    ) {
        let width = table[0].0.len();
        let features = table.iter().flat_map(|row| row.0.clone()).collect();
        let (labels, weights): (Vec<f64>, Vec<f64>) = table.iter().map(|row| (row.1, row.2)).unzip();
        let expected = Population::new(in_rows(features, width), Array1::from_vec(labels), Some(Array1::from(weights))).unwrap();

        let columns: Vec<String> = (1..=width).map(|column| format!("x{column}")).collect();
        let cells: Vec<Vec<f64>> = table.iter().map(|(x, y, weight)| [x, &[*y, *weight][..]].concat()).collect();
        let text = format!("{},y,weight\n{}\n", columns.join(","), plain_rows(&cells));
        let mut options = raw("y");
        options.weight = Some(name("weight"));
        options.features = Some(columns.into_iter().map(Column::Name).collect());
        prop_assert_eq!(read(text, &options).population.content_hash(), expected.content_hash());
    }

    #[test]
    fn any_bytes_give_a_table_or_a_reason(bytes in hostile_files(), options in options()) {
        match read_table(&bytes, &options) {
            Ok(Table { population, report }) => {
                prop_assert_eq!(report.encoded.len(), population.dimension());
                prop_assert!(options.scale == Scale::None || (population.radius() - 1.0).abs() < 1e-12);
            }
            Err(error) => prop_assert!(!error.cause.is_empty() && !error.fix.is_empty()),
        }
    }
}
