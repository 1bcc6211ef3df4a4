//! Reads CSV, TSV and plain text.

mod detect;
mod lines;
mod split;

use std::{io::Read, path::Path};

use super::header::{self, Row, SAMPLE_ROWS};
use super::{table::Extent, text::TextFile};
use crate::{Dialect, Format, ReadOptions, Separator, Table, TableError};

pub(crate) fn open(
    path: &Path,
    format: Format,
    options: &ReadOptions,
) -> Result<Table, TableError> {
    let file = TextFile::open(path)?;
    let (hint, hint_bytes) = separator_line(&file.sample).unzip();
    let format = match format {
        Format::Text if hint.is_none() && lines::is_lines(&file, options)? => {
            return lines::open(&file);
        }
        Format::Text => Format::Tsv,
        _ => format,
    };
    let separator = match options.separator.or(hint) {
        Some(separator) => separator,
        None => detect::separator(&file.sample, format)?,
    };
    let split = |is_padded: bool| -> Result<_, TableError> {
        let mut text = file.read()?;
        text.read_exact(&mut vec![0; hint_bytes.unwrap_or(0)])?;
        Ok(split::rows(text, separator, is_padded))
    };

    // Whether the spaces in `id, text` are padding shows in the header, which is not found yet.
    // The first row that is not a comment stands in for it, unless the user has chosen one.
    let mut top = split(false)?.take(SAMPLE_ROWS).map_while(Result::ok);
    let is_padded = match options.header_row {
        Some(number) if number > 0 => top.find(|row| row.number == number),
        _ => top.find(|row| !row.cells[0].text().starts_with("# ")),
    }
    .is_some_and(|row| is_padded(&row));

    let sample: Vec<Row> = split(is_padded)?
        .take(SAMPLE_ROWS)
        .collect::<Result<_, _>>()?;
    let is_chosen = options.separator.is_some();
    let header_row = match options.header_row.map_or_else(|| header::find(&sample), Ok) {
        Err(TableError::WhichHeader(_)) if !is_chosen && is_one_column(&sample) => {
            let split_row = sample.iter().find(|row| row.span().end > 1);
            let row = split_row.map_or(1, |row| row.number);
            return Err(TableError::OneColumn { row, separator });
        }
        found => found?,
    };

    let mut extent = Extent::new(header_row);
    let mut decimal_comma = false;
    for row in split(is_padded)? {
        let row = row?;
        if let Some(header) = extent.header.as_ref().filter(|_| !is_chosen) {
            check_not_split(header, &row, separator)?;
        }
        decimal_comma = decimal_comma
            || separator == Separator::Semicolon
                && row.cells.iter().any(|cell| has_decimal_comma(cell.text()));
        extent.add(&row)?;
    }
    let dialect = Dialect {
        format,
        separator,
        decimal_comma,
        ..Dialect::default()
    };
    extent.into_table(&sample, split(is_padded)?, dialect)
}

/// Excel's `sep=;` line, which it does not count as a row, and that line's length.
fn separator_line(sample: &[u8]) -> Option<(Separator, usize)> {
    let end = sample.iter().position(|byte| b"\r\n".contains(byte))?;
    let line = sample[..end].strip_prefix(b"\"").unwrap_or(&sample[..end]);
    let (key, value) = line.split_at_checked(4)?;
    let separator = Separator::of_byte(*value.first()?)?;
    let length = end + 1 + usize::from(sample[end..].starts_with(b"\r\n"));
    key.eq_ignore_ascii_case(b"sep=")
        .then_some((separator, length))
}

fn is_padded(header: &Row) -> bool {
    let is_spaced = |cell: &crate::Cell| cell.text().starts_with(' ');
    match &header.cells[..header.span().end] {
        [first, rest @ ..] => !is_spaced(first) && !rest.is_empty() && rest.iter().all(is_spaced),
        [] => false,
    }
}

/// Whether one name stands right above rows that prose's punctuation has split.
fn is_one_column(sample: &[Row]) -> bool {
    matches!(sample, [first, rest @ ..] if first.cells.len() == 1 && rest.iter().any(is_prose))
}

/// Whether a space follows a separator, as one follows punctuation.
fn is_prose(row: &Row) -> bool {
    (row.cells.iter().skip(1)).any(|cell| cell.text().starts_with(' '))
}

/// Extra cells are kept, unless they look like the end of a text that needed quotes.
fn check_not_split(header: &Row, row: &Row, separator: Separator) -> Result<(), TableError> {
    if row.span().end <= header.cells.len() {
        return Ok(());
    }
    let (is_prose, row) = (is_prose(row), row.number);
    match header.cells.len() {
        1 => Err(TableError::OneColumn { row, separator }),
        _ if is_prose => Err(TableError::SplitText { row, separator }),
        _ => Ok(()),
    }
}

/// `12,5`, but not `1,234`, which may be a thousand.
fn has_decimal_comma(text: &str) -> bool {
    text.split_once(',').is_some_and(|(whole, fraction)| {
        whole.parse::<i64>().is_ok() && fraction.len() != 3 && fraction.parse::<u64>().is_ok()
    })
}
