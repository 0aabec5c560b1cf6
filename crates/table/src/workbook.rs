//! Chooses the sheet of a workbook, and gives its text.

use std::panic::catch_unwind;

use calamine::{DataRef, Sheet, SheetType, SheetVisible};

use crate::book::{Book, BookKind, unreadable};
use crate::error::Result;
use crate::limits::{MAX_COLUMNS, MAX_SHEETS};
use crate::names::{fold, heading_of, suggest};
use crate::report::{counted, listed, quoted};
use crate::sheet::Cells;
use crate::{TableError, TableOptions};

/// The text, and the name of its sheet.
pub(crate) fn to_text(
    bytes: &[u8],
    kind: BookKind,
    options: &TableOptions,
    notices: &mut Vec<String>,
) -> Result<(String, String)> {
    let read = || {
        let mut book = Book::open(bytes, kind)?;
        let sheet = choose_sheet(&mut book, options)?;
        let mut cells = Cells::read(&mut book, &sheet, options.decimal.unwrap_or('.'))?;
        let filled = cells.fill_merged(&book.merged_cells(&sheet)?)?;
        Ok((cells.into_text(), sheet, filled))
    };
    // The parser is not ours, and does unchecked arithmetic on what the file says.
    let (text, sheet, filled) =
        catch_unwind(read).unwrap_or_else(|_| Err(unreadable("it is damaged")))?;

    if filled > 0 {
        notices
            .push(format!("Gave {} the value that each is merged with.", counted(filled, "cell")));
    }
    Ok((text, sheet))
}

/// The named sheet, or the only one with data, or the only one with the target's name on it.
fn choose_sheet(book: &mut Book, options: &TableOptions) -> Result<String> {
    let say = options.spelling;
    let sheets = book.sheets();
    if let Some(wanted) = &options.sheet {
        let names: Vec<String> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
        return names.iter().find(|name| fold(name) == fold(wanted)).cloned().ok_or_else(|| {
            let fix = suggest(say, "sheet", wanted, &names);
            TableError::new(format!("there is no sheet {}", quoted(wanted)), fix)
        });
    }
    if sheets.len() > MAX_SHEETS {
        let cause = format!("the workbook has over {MAX_SHEETS} sheets");
        return Err(TableError::new(cause, format!("set {}", say.key("sheet"))));
    }

    let is_shown = |sheet: &&Sheet| {
        sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
    };
    let shown: Vec<String> =
        sheets.iter().filter(is_shown).map(|sheet| sheet.name.clone()).collect();
    let is_target = heading_of(&options.target);
    let mut filled = Vec::new();
    let mut with_target = Vec::new();
    for sheet in shown {
        let texts = first_cells(book, &sheet)?;
        if texts.iter().any(|text| is_target(text)) {
            with_target.push(sheet.clone());
        }
        if !texts.is_empty() {
            filled.push(sheet);
        }
    }

    match (&filled[..], &with_target[..]) {
        ([sheet], _) | (_, [sheet]) => Ok(sheet.clone()),
        ([], _) => Err(TableError::new("the workbook is empty", "check that it was saved in full")),
        _ => {
            let fix = format!("set {} to one of {}", say.key("sheet"), listed(&filled));
            Err(TableError::new("the workbook has several sheets with data", fix))
        }
    }
}

/// Enough filled cells to take in a header: the start of their text, if they have any.
fn first_cells(book: &mut Book, sheet: &str) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    book.for_each_cell(sheet, |_, value| {
        let text = match value {
            DataRef::Empty => return Ok(true),
            DataRef::SharedString(text) => text,
            DataRef::String(text) => text.as_str(),
            _ => "",
        };
        texts.push(text.chars().take(1000).collect());
        Ok(texts.len() < 2 * MAX_COLUMNS)
    })?;
    Ok(texts)
}
