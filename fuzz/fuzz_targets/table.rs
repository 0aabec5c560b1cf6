//! Any bytes are a table, or an error, under the options that the last byte chooses.
#![no_main]

use stabilab_table::{Column, Handover, Missing, Table, TableOptions, read_numbers};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choices, bytes)) = bytes.split_last() else { return };
    let is_chosen = |bit: u8| choices >> bit & 1 == 1;
    let mut options =
        TableOptions::new(if is_chosen(0) { Column::Name("y".into()) } else { Column::Number(1) });
    options.missing_values = is_chosen(1).then(|| vec!["-9".into(), "x".into()]);
    options.categorical.extend(is_chosen(2).then_some(Column::Number(2)));
    if is_chosen(3) {
        options.group = stabilab_table::Stated::Is(Column::Number(3));
    }
    options.positive = is_chosen(4).then(|| "1".into());
    if is_chosen(5) {
        (options.missing, options.handover) = (Missing::Keep, Some(Handover::default()));
    }
    if is_chosen(6) && is_chosen(7) {
        let _ = read_numbers(bytes, None);
    } else if let Ok((table, given)) = Table::read_with_given(bytes, &options) {
        assert_eq!([table.population.size(), given.lines.len()], [table.report.rows; 2]);
        assert!((table.population.radius() - 1.0).abs() < 1e-9);
    }
});
