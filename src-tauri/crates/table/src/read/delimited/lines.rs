//! A `.txt` file, which holds either one text a line or a table.

use super::{is_prose, split};
use crate::columns::is_text_name;
use crate::read::header::{Row, SAMPLE_ROWS};
use crate::read::{table::Extent, text::TextFile};
use crate::separator::CANDIDATES;
use crate::{Dialect, Format, ReadOptions, Separator, Table, TableError};

/// Whether nothing in the file or in the user's choices says that it is a table.
pub fn is_lines(file: &TextFile, options: &ReadOptions) -> Result<bool, TableError> {
    let top = |separator| -> Result<Vec<Row>, TableError> {
        let rows = split::rows(file.read()?, separator, false);
        Ok(rows.take(SAMPLE_ROWS).map_while(Result::ok).collect())
    };
    let names_text = |row: &Row| row.cells.iter().any(|cell| is_text_name(cell.text()));
    let has_header = match options.header_row {
        Some(row) => row > 0,
        None => top(Separator::None)?.first().is_some_and(names_text),
    };
    if has_header || options.separator.is_some() {
        return Ok(!has_header && options.separator == Some(Separator::None));
    }
    for separator in CANDIDATES {
        let rows = top(separator)?;
        let divided = Vec::from_iter(rows.iter().filter(|row| row.cells.len() > 1));
        let Some(first) = divided.iter().find(|row| row.filled() > 1) else {
            continue;
        };
        let is_punctuation = match separator {
            Separator::Tab => false,
            _ => !names_text(first) && (is_prose(first) || !first.is_names()),
        };
        if divided.len() * 2 > rows.len() && !is_punctuation {
            return Ok(false);
        }
    }
    Ok(true)
}

/// There is no header, and quotes are part of the text.
pub fn open(file: &TextFile) -> Result<Table, TableError> {
    let (mut extent, mut sample) = (Extent::new(0), Vec::new());
    for row in split::lines(file.read()?) {
        let row = row?;
        extent.add(&row)?;
        if sample.is_empty() {
            sample.push(row);
        }
    }
    let dialect = Dialect {
        format: Format::Text,
        ..Dialect::default()
    };
    extent.into_table(&sample, split::lines(file.read()?), dialect)
}
