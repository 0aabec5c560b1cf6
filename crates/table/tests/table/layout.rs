//! Separators, headers, titles and rows of the wrong shape.

use super::*;

const ROWS: [[f64; 3]; 3] = [[1.5, 20.0, 1.0], [-2.5, 30.0, -1.0], [0.5, 20.0, 1.0]];

#[test]
fn every_layout_gives_the_same_rows() {
    for text in [
        "a,b,y\n1.5,20,1\n-2.5,30,-1\n0.5,20,1",
        "\u{feff}\"a\";\"b\";\"y\"\r\n1,5;20;1\r\n-2,5;30;-1\r\n0,5;20;1\r\n",
        "a (m, dry)\tb\t Y \r1.5\t20\t1\r-2.5\t30\t-1\r0.5\t20\t1\r",
        "a | b | y\n1.5 | 20 | 1\n\n   \n-2.5 | 30 | -1\n0.5 | 20 | 1\n",
        "a, \"b\", y\n1.5, \"20\", 1\n-2.5, \"30\", -1\n0.5, \"20\", 1\n",
        "   a  \"b c\"   y\n 1.5  20\t1\n-2.5  30  -1 \n 0.5  20   1\n",
        "sep=:\na:b:y\n1.5:20:1\n-2.5:30:-1\n0.5:20:1\n",
        "Trial 7, final,,\nRows,3,\n,,\na,b,y\n1.5,20,1\n-2.5,30,-1\n0.5,20,1\n,,\n",
        "# made by \"me, today\n# a b y\n1.5 20 1\n-2.5 30 -1\n0.5 20 1\n",
        "```csv\na,b,y\n1.5,20,1\n# a pause\n-2.5,30,-1\n0.5,20,1\n```\n",
        "a,b,y\n1.5,20,1,\n-2.5,30,-1,\n0.5,20,1,\n",
        "a,b,y,\n1.5,20,1\n-2.5,30,-1\n0.5,20,1\n",
        "size,,outcome\na,b,y\n1.5,20,1\n-2.5,30,-1\n0.5,20,1\n",
        "a,2020,y\n1.5,20,1\n-2.5,30,-1\n0.5,20,1\n",
        "\"\",\"a\",\"b\",\"y\"\n\"4\",1.5,20,1\n\"7\",-2.5,30,-1\n\"9\",0.5,20,1\n",
        "\"a\" \"b\" \"y\"\n\"r 1\" 1.5 20 1\n\"r 2\" -2.5 30 -1\n\"r 3\" 0.5 20 1\n",
        "Unnamed: 0,a,b,y\n0,1.5,20,1\n1,-2.5,30,-1\n2,0.5,20,1\n",
    ] {
        assert_eq!(rows(&read(text, &raw("y"))), ROWS, "{text}");
    }
}

#[test]
fn a_header_is_found_without_the_name_of_the_target() {
    for (text, format) in [
        ("a,b,y\n1.5,20,1\n-2.5,30,-1\n0.5,20,1", "comma-separated text, UTF-8, with a header"),
        ("1,5;20;1\n-2,5;30;-1\n0,5;20;1", "semicolon-separated text, UTF-8, without a header"),
        ("1,5 20 1\n-2,5 30 -1\n0,5 20 1", "space-aligned text, UTF-8, without a header"),
        (
            "Title\n1.5\t20\t1\n-2.5\t30\t-1\n0.5\t20\t1",
            "tab-separated text, UTF-8, without a header",
        ),
    ] {
        let table = read(text, &raw("3"));
        assert_eq!(rows(&table), ROWS, "{text}");
        assert_eq!(table.report.format, format);
    }
}

#[test]
fn a_first_row_with_gaps_is_data() {
    let table = read("?,20,1\n1.5,20,1\n-2.5,30,-1\n0.5,20,1\n", &raw("3"));
    assert_eq!((table.report.rows, table.report.dropped), (3, 1));
}

#[test]
fn skipped_titles_are_noticed() {
    let table = read("Trial 7\n\na,y\n1,1\n3,-1\n", &raw("y"));
    assert_noticed(&table, "Skipped 1 line above the table, from \"Trial 7\".");
}

#[test]
fn a_doubtful_first_row_is_settled_by_header() {
    for text in [
        "0,1,2\n5,6,1\n7,9,0\n",
        "a,2020,1\n5,6,1\n7,9,0\n",
        "land,2019,2020\np,6,1\nq,9,0\n",
        "p,q,r\nu,v,w\nx,v,z\n",
    ] {
        assert_refused(text, &auto("3"), Some(1), "header = true or header = false");
        assert_eq!(
            read(text, &with(auto("3"), |options| options.header = Some(true))).report.rows,
            2
        );
    }
    let headless = with(auto("3"), |options| options.header = Some(false));
    assert_eq!(read("0,1,2\n5,6,1\n7,9,0\n", &headless).report.rows, 3);
}

#[test]
fn text_that_recurs_is_no_header() {
    assert_eq!(read("u,p\nv,e\nu,e\nv,p\n", &auto("2")).report.rows, 4);
}

#[test]
fn a_doubtful_separator_is_settled_by_separator() {
    let text = "a,b;c\nd,e;f\na,b;c\n";
    assert_refused(text, &auto("2"), None, "separator = ");
    let table = read(text, &with(raw("2"), |options| options.separator = Some(';')));
    assert_eq!(table.report.encoded, ["column 1=a,b", "column 1=d,e"]);
    assert_refused(
        text,
        &with(auto("2"), |options| options.separator = Some('é')),
        None,
        "separator = ",
    );
}

#[test]
fn quoted_cells_hold_separators_quotes_and_line_ends() {
    let table = read("a,y\n\"p, \"\"q\"\"\",1\n\"r\r\ns\" ,-1\n", &raw("y"));
    assert_eq!(table.report.encoded, ["a=p, \"q\"", "a=r s"]);
}

#[test]
fn malformed_rows_are_refused_at_their_line() {
    for (text, line, words) in [
        ("a,b,y\r\n1,2,1\r\n\r\n3,1\r\n4,5,0\r\n6,7,1\r\n", 4, "2 cells, not 3"),
        ("a,b,y\r1,2,1\r3,4,5,1\r4,5,0\r6,7,1\r", 3, "4 cells, not 3"),
        ("1,2\n3,4,1\n5,6,0\n7,8,1\n", 1, "2 cells, not 3"),
        ("a,b,c,y\n3,4,1\n5,6,0\n7,8,1\n", 1, "4 cells, but the rows below have 3"),
        ("a,b,y\n1,2,p\n3,4,\"q\n5,6,p\n7,8,q\n", 3, "quote is not closed"),
        ("a,b,y\n1,2,p\n3,4,\"q\n5,6,\"p\n7,8,q\n", 3, "quote is not closed"),
        ("a, b, y\n1, \"p, q\", 1\n2, \"r, s\", 0\n", 2, "starts with a space"),
        ("a,y\n1,5,1\n1,7,0\n2,5,1\n", 3, "one cell short"),
        ("a,b,y\nm,kg,1\n1,2,1\n3,4,0\n5,7,1\n", 2, "no plain number"),
        ("a,b,y\np,2,1\nq,4,0\np,3,1\nTotal,9,2\n", 5, "totals"),
        ("a,b,y\n1,2,1\n5,4,0\n2,3,1\n1,1,1\n9,10,3\n", 6, "totals"),
    ] {
        assert_refused(text, &auto("3"), Some(line), words);
    }
}

#[test]
fn a_file_without_a_table_is_refused() {
    assert_refused("", &auto("y"), None, "no rows");
    assert_refused("a,y\n", &auto("y"), None, "no rows");
    assert_refused("y\n1\n2\n", &auto("y"), None, "only one column");
    assert_refused("{\"a\":1,\"y\":0}\n{\"a\":2,\"y\":1}\n", &auto("2"), None, "JSON");
    assert_refused(b"PAR1\x15\x04\x15\0\0\0\x01\x02", &auto("2"), None, "Parquet");
    assert_refused(b"ARROW1\0\0\0\x01\x02", &auto("2"), None, "binary");
}
