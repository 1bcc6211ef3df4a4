//! Writes a sheet in any of the formats.

pub mod original;
mod workbook;

use std::{
    borrow::Cow,
    io::{self, BufWriter, IntoInnerError, Write},
};

use crate::cell::{Cell, Kind, is_number};
use crate::{Dialect, Format, TableError};
use workbook::WorkbookWriter;

/// Writes a sheet a row at a time, in flat memory. It buffers, so `out` need not.
///
/// A workbook's rows wait in a nameless temporary file, and reach `out` in [`Writer::finish`].
pub struct Writer<W: Write + Send> {
    out: BufWriter<W>,
    body: Body,
}

enum Body {
    Separated(Punctuation),
    Workbook(Box<WorkbookWriter>),
    /// With the keys.
    JsonLines(Vec<String>),
}

#[derive(Clone, Copy)]
struct Punctuation {
    separator: u8,
    decimal_comma: bool,
}

impl<W: Write + Send> Writer<W> {
    /// `columns` are the input's [`Table::columns`](crate::Table::columns) and any new ones.
    /// `dialect` is the input's, or the default if there was none.
    pub fn create(
        out: W,
        format: Format,
        columns: &[String],
        dialect: &Dialect,
    ) -> Result<Self, TableError> {
        let as_it_was = |name| dialect.headers.get(name).unwrap_or(name).clone();
        let headers: Vec<String> = columns.iter().map(as_it_was).collect();
        let mut out = BufWriter::new(out);
        let body = match format {
            // A grid's own headers may repeat, which keys must not.
            Format::JsonLines if dialect.format != format => Body::JsonLines(columns.to_vec()),
            Format::JsonLines => Body::JsonLines(headers.clone()),
            Format::Xlsx => Body::Workbook(Box::new(WorkbookWriter::new(dialect)?)),
            Format::Csv | Format::Tsv | Format::Text => {
                // Excel takes a file without this mark for the system's code page.
                out.write_all("\u{feff}".as_bytes())?;
                let separator = match (format, dialect.format, dialect.separator.byte()) {
                    (Format::Tsv | Format::Text, ..) => b'\t',
                    (_, Format::Csv, Some(separator)) => separator,
                    _ => b',',
                };
                Body::Separated(Punctuation {
                    separator,
                    decimal_comma: dialect.decimal_comma,
                })
            }
        };
        let mut writer = Self { out, body };
        if format != Format::JsonLines {
            writer.write_row(&headers.into_iter().map(Cell::from).collect::<Vec<_>>())?;
        }
        Ok(writer)
    }

    /// Takes one cell for each column.
    pub fn write_row(&mut self, cells: &[Cell]) -> Result<(), TableError> {
        match &mut self.body {
            Body::Separated(marks) => write_separated(&mut self.out, cells, *marks)?,
            Body::Workbook(workbook) => workbook.write_row(cells)?,
            Body::JsonLines(keys) => write_object(&mut self.out, keys, cells)?,
        }
        Ok(())
    }

    /// Completes the file, and gives `out` back flushed.
    pub fn finish(mut self) -> Result<W, TableError> {
        if let Body::Workbook(workbook) = self.body {
            workbook.save(&mut self.out)?;
        }
        self.out.flush()?;
        Ok(self.out.into_inner().map_err(IntoInnerError::into_error)?)
    }
}

fn write_separated(out: &mut impl Write, cells: &[Cell], marks: Punctuation) -> io::Result<()> {
    for (at, cell) in cells.iter().enumerate() {
        if at > 0 {
            out.write_all(&[marks.separator])?;
        }
        if cell.kind == Kind::Number && marks.decimal_comma {
            out.write_all(cell.text.replace('.', ",").as_bytes())?;
            continue;
        }
        let text = without_formula(&cell.text);
        // LibreOffice splits at commas, semicolons and tabs alike, unless told not to.
        let is_special = |byte: u8| b"\",;\t|\r\n".contains(&byte);
        if text.bytes().any(is_special) || text.starts_with(' ') {
            write!(out, "\"{}\"", text.replace('"', "\"\""))?;
        } else {
            out.write_all(text.as_bytes())?;
        }
    }
    out.write_all(b"\r\n")
}

/// Puts an apostrophe before what a spreadsheet would run. It may skip white space to get there.
fn without_formula(text: &str) -> Cow<'_, str> {
    const SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c.is_control());
    if start.starts_with(SIGNS) && !is_number(text) && !matches!(text, "-" | "+") {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

fn write_object(out: &mut impl Write, keys: &[String], cells: &[Cell]) -> io::Result<()> {
    out.write_all(b"{")?;
    let present = keys
        .iter()
        .zip(cells)
        .filter(|(_, cell)| cell.kind != Kind::Absent);
    for (at, (key, cell)) in present.enumerate() {
        if at > 0 {
            out.write_all(b",")?;
        }
        serde_json::to_writer(&mut *out, key)?;
        out.write_all(b":")?;
        match &cell.kind {
            Kind::Number | Kind::Json => out.write_all(cell.text.as_bytes())?,
            Kind::Boolean => out.write_all(cell.text.to_ascii_lowercase().as_bytes())?,
            Kind::Null | Kind::Absent => out.write_all(b"null")?,
            Kind::Formatted(number) if !number.is_date && !has_leading_zero(&cell.text) => {
                out.write_all(number.value.as_bytes())?;
            }
            Kind::Text | Kind::Formatted(_) => serde_json::to_writer(&mut *out, &cell.text)?,
        }
    }
    out.write_all(b"}\n")
}

fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}
