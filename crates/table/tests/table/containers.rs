//! Encodings, gzip, LIBSVM and workbooks.

use std::io::{Cursor, Write};

use flate2::{Compression, write::GzEncoder};
use zip::{ZipWriter, write::SimpleFileOptions};

use super::*;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// Sheets of comma-separated cells. `@45351` is a date and words are text. After `|` come merged ranges.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, xml: &str| {
        archive.start_file(path, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: &str, kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        format!(r#"<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{target}"/>"#)
    };
    let mut list = String::new();
    let mut links = String::new();
    for (name, text) in sheets {
        list += &format!(r#"<sheet name="{name}" r:id="{name}"/>"#);
        links += &link(name, "worksheet", &format!("worksheets/{name}.xml"));
        let row =
            |line: &str| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>());
        let (text, merged) = text.split_once('|').unwrap_or((text, ""));
        let rows: String = text.lines().map(row).collect();
        let merged: String = merged
            .split_whitespace()
            .map(|range| format!(r#"<mergeCell ref="{range}"/>"#))
            .collect();
        add(
            &format!("xl/worksheets/{name}.xml"),
            &format!(
                "<worksheet><sheetData>{rows}</sheetData><mergeCells>{merged}</mergeCells></worksheet>"
            ),
        );
    }
    links += &link("styles", "styles", "styles.xml");
    let root = link("book", "officeDocument", "xl/workbook.xml");
    add("_rels/.rels", &format!("<Relationships>{root}</Relationships>"));
    add("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>"));
    add("xl/workbook.xml", &format!("<workbook><sheets>{list}</sheets></workbook>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#,
    );
    archive.finish().unwrap().into_inner()
}

fn cell(text: &str) -> String {
    match text.strip_prefix('@') {
        Some(serial) => format!(r#"<c s="1"><v>{serial}</v></c>"#),
        None if text.is_empty() => "<c/>".to_owned(),
        None if text.parse::<f64>().is_ok() => format!("<c><v>{text}</v></c>"),
        None => format!(r#"<c t="inlineStr"><is><t>{text}</t></is></c>"#),
    }
}

#[test]
fn every_encoding_gives_the_same_names() {
    let text = "größe,y\n3,1\n5,0\n";
    for (bytes, words) in [
        (utf16(&format!("\u{feff}{text}"), u16::to_le_bytes), "UTF-16"),
        (b"gr\xf6\xdfe,y\n3,1\n5,0\n".to_vec(), "windows-1252"),
        ([gzip(&text.as_bytes()[..14]), gzip(&text.as_bytes()[14..])].concat(), "gzipped"),
    ] {
        let table = read(bytes, &raw("y"));
        assert_eq!(rows(&table), [[3.0, 1.0], [5.0, 0.0]]);
        assert_eq!(table.report.features, ["größe"]);
        assert!(table.report.format.contains(words), "{}", table.report.format);
    }
}

#[test]
fn any_encoding_but_utf_8_is_named() {
    use encoding_rs::{SHIFT_JIS, WINDOWS_1250, WINDOWS_1251, WINDOWS_1252, WINDOWS_1254};
    let file = |encoding: &'static encoding_rs::Encoding, name: &str| {
        encoding.encode(&format!("{name},y\n3,1\n5,0\n")).0.into_owned()
    };
    for (encoding, name) in [
        (WINDOWS_1252, "Höhe über Null"),
        (WINDOWS_1252, "l’âge à l’entrée"),
        (WINDOWS_1252, "año"),
        (WINDOWS_1252, "prix €"),
        (WINDOWS_1250, "wysokość źródła w Łodzi"),
        (WINDOWS_1254, "öğrencinin yaşı ve ağırlığı"),
        (WINDOWS_1251, "возраст пациента в годах"),
        (SHIFT_JIS, "これは患者の年齢です"),
    ] {
        let report = read(file(encoding, name), &raw("y")).report;
        assert_eq!(report.features, [name]);
        assert!(report.notices[0].contains(encoding.name()), "{:?}", report.notices);
    }

    // A few signs fit several encodings, and the key settles which.
    let western = with(raw("y"), |options| options.encoding = Some(WINDOWS_1252));
    assert_eq!(read(file(WINDOWS_1252, "µg/m³"), &western).report.features, ["µg/m³"]);

    let bare = utf16("größe,y\n3,1\n5,0\n", u16::to_be_bytes);
    let mut options = raw("y");
    assert_refused(&bare, &options, None, "encoding = ");
    options.encoding = Some(encoding_rs::UTF_16BE);
    assert_eq!(read(bare, &options).report.features, ["größe"]);
}

#[test]
fn damaged_files_are_refused() {
    let packed = gzip(b"a,y\n3,1\n5,0\n");
    assert_refused(&packed[..packed.len() - 5], &auto("y"), None, "damaged");
    assert_refused(b"\xef\xbb\xbfa,y\n\xff,1\n", &auto("y"), Some(2), "UTF-8");
    assert_refused(&workbook(&[("one", "a,y")])[..200], &auto("y"), None, "no readable xlsx");
}

#[test]
fn gzip_that_unpacks_past_the_limit_is_refused() {
    let mebibytes = (stabilab_table::MAX_TABLE_BYTES >> 20) as usize;
    assert_refused(
        gzip(&vec![b'0'; 1 << 20]).repeat(mebibytes + 1),
        &auto("y"),
        None,
        "larger than",
    );
}

#[test]
fn libsvm_is_made_dense() {
    let table = read("# two classes\n-1\n+1 1:0.5 3:1.234 # first\n-1 2:-2 \n", &raw("1"));
    assert_eq!(
        rows(&table),
        [[0.0, 0.0, 0.0, -1.0], [0.5, 0.0, 1.234, 1.0], [0.0, -2.0, 0.0, -1.0]]
    );
    assert_eq!(table.report.format, "LIBSVM text");
    assert_eq!(read("1 0:3\n0 1:4\n", &raw("label")).report.features, ["feature 0", "feature 1"]);
    assert_refused("1 1:3\n\n0 2:4 2:5\n", &auto("1"), Some(3), "out of order");
    assert_refused("1 1:3\n0 2:x\n", &auto("1"), Some(2), "\"2:x\"");
}

#[test]
fn a_sheet_is_read_with_its_own_types_and_row_numbers() {
    let book =
        workbook(&[("data", "Title\n\n,a,day,y\n,1.234,@45351,ill\n,,@45351,ill\n,5,@25570,well")]);
    let table = read(book, &raw("y"));
    assert_eq!(rows(&table), [[1.234, 19782.0, -1.0], [5.0, 1.0, 1.0]]);
    assert_eq!(table.report.format, "xlsx sheet \"data\", with a header");
    assert_noticed(&table, "first on line 5");
}

#[test]
fn the_sheet_is_the_one_with_the_target_or_else_must_be_named() {
    let notes = ("notes", "Read this");
    let old = ("old", "a,y\n1,1\n2,0");
    let new = ("new", "a,y\n7,1\n8,0");
    assert_eq!(rows(&read(workbook(&[notes, new]), &raw("y")))[0], [7.0, 1.0]);
    let both = workbook(&[old, new]);
    let sheet = |name: &str| with(raw("y"), |options| options.sheet = Some(name.to_owned()));
    assert_refused(&both, &raw("y"), None, "set `sheet` to one of \"old\", \"new\"");
    assert_refused(&both, &sheet("news"), None, "\"new\", the nearest");
    assert_eq!(rows(&read(&both, &sheet("NEW")))[0], [7.0, 1.0]);
    assert_refused(old.1, &sheet("new"), None, "remove `sheet`");
}

#[test]
fn a_workbook_of_too_many_sheets_needs_one_named() {
    let names: Vec<String> = (0..201).map(|number| format!("s{number}")).collect();
    let book = workbook(&names.iter().map(|name| (&**name, "a,y\n1,0\n2,1")).collect::<Vec<_>>());
    assert_refused(&book, &auto("y"), None, "over 200 sheets");
    let named = with(auto("y"), |options| options.sheet = Some("s200".into()));
    assert_eq!(read(&book, &named).population.size(), 2);
}

#[test]
fn a_frame_gives_what_its_text_does_and_names_its_own_rows() {
    use stabilab_table::{Frame, FrameCells};
    let texts = |texts: &[&str], places: &[u32]| {
        FrameCells::Texts(texts.iter().map(|&text| text.into()).collect(), places.to_vec())
    };
    let mut frame = Frame {
        columns: vec![
            ("dose".into(), FrameCells::Numbers(vec![1.234, f64::NAN, 0.1 + 0.2, 7.0])),
            ("ward".into(), texts(&[" a,\nb", "c"], &[0, 0, 1, 1])),
            ("y".into(), texts(&["yes", "no"], &[0, 1, 1, 0])),
        ],
        rows: 4,
    };
    let text =
        "dose,ward,y\n1.234,\"a, b\",yes\nNA,\"a, b\",no\n0.30000000000000004,c,no\n7,c,yes\n";
    let options =
        with(auto("y"), |of| of.row_names = Some(["p", "q", "r", "s"].map(String::from).into()));

    let (table, _) = Table::of_frame(&frame, &options).unwrap();
    assert_eq!(rows(&table), rows(&read(text, &auto("y"))));
    assert_noticed(&table, "first in row q");

    frame.columns[0].1 = FrameCells::Numbers(vec![1.0, 2.0, 4.0, f64::INFINITY]);
    assert!(Table::of_frame(&frame, &options).unwrap_err().cause.starts_with("row s: \"inf\""));
    frame.rows = 5;
    assert!(Table::of_frame(&frame, &options).is_err());
}
