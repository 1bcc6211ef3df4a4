//! Splits separated text into rows.
//!
//! The `csv` crate lets a stray quote swallow the rows below it without an error, and does not
//! count empty rows. The tests hold this reader to that crate's on well-formed files.

use std::{io::BufRead, mem};

use crate::read::{header::Row, text::Text};
use crate::{Cell, Limit, MAX_CELL_BYTES, MAX_COLUMNS, MAX_ROW_BYTES, Separator, TableError};

struct Splitter {
    text: Text,
    row: PartRow,
    is_after_return: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    Bare,
    Quoted,
    /// Past a quote, and this many spaces.
    AfterQuote(usize),
}

#[derive(Default)]
struct PartRow {
    separator: Option<u8>,
    /// Whether spaces after a separator belong to it.
    is_padded: bool,
    has_quotes: bool,
    number: usize,
    cells: Vec<Cell>,
    bytes: usize,
    cell: Vec<u8>,
    place: Place,
}

/// The rows that are not empty.
pub fn rows(
    text: Text,
    separator: Separator,
    is_padded: bool,
) -> impl Iterator<Item = Result<Row, TableError>> {
    let row = PartRow {
        separator: separator.byte(),
        is_padded,
        has_quotes: true,
        ..PartRow::default()
    };
    split(text, row)
}

/// The lines that are not empty, each as one cell.
pub fn lines(text: Text) -> impl Iterator<Item = Result<Row, TableError>> {
    split(text, PartRow::default())
}

fn split(text: Text, mut row: PartRow) -> impl Iterator<Item = Result<Row, TableError>> {
    row.number = 1;
    let mut splitter = Splitter {
        text,
        row,
        is_after_return: false,
    };
    std::iter::from_fn(move || splitter.next_row().transpose())
}

impl Splitter {
    fn next_row(&mut self) -> Result<Option<Row>, TableError> {
        loop {
            let chunk = self.text.fill_buf()?;
            if chunk.is_empty() {
                return self.row.end();
            }
            let mut used = 0;
            let mut found = None;
            while found.is_none() && used < chunk.len() {
                let byte = chunk[used];
                used += 1;
                let is_after_return = mem::take(&mut self.is_after_return);
                if self.row.place == Place::Quoted || !matches!(byte, b'\r' | b'\n') {
                    self.row.push(byte)?;
                } else if byte == b'\r' || !is_after_return {
                    self.is_after_return = byte == b'\r';
                    found = self.row.end()?;
                }
            }
            self.text.consume(used);
            if found.is_some() {
                return Ok(found);
            }
        }
    }
}

impl PartRow {
    fn push(&mut self, byte: u8) -> Result<(), TableError> {
        let row = self.number;
        match (self.place, byte) {
            (Place::Quoted, b'"') => self.place = Place::AfterQuote(0),
            (Place::Quoted, _) => self.cell.push(byte),
            _ if Some(byte) == self.separator => self.end_cell()?,
            (Place::Start, b'"') if self.has_quotes => self.place = Place::Quoted,
            (Place::Start, b' ') if self.is_padded && !self.cells.is_empty() => {}
            (Place::Start | Place::Bare, _) => {
                self.cell.push(byte);
                self.place = Place::Bare;
            }
            (Place::AfterQuote(0), b'"') => {
                self.cell.push(byte);
                self.place = Place::Quoted;
            }
            (Place::AfterQuote(spaces), b' ') => self.place = Place::AfterQuote(spaces + 1),
            (Place::AfterQuote(spaces), _) => {
                let mattered = |&it: &u8| b"\r\n\"".contains(&it) || Some(it) == self.separator;
                if self.cell.iter().any(mattered) {
                    return Err(TableError::UnclosedQuote { row });
                }
                // The quotes were part of the text: "Great" is not the word.
                self.cell.insert(0, b'"');
                self.cell.push(b'"');
                self.cell.resize(self.cell.len() + spaces, b' ');
                self.cell.push(byte);
                self.place = Place::Bare;
            }
        }
        if self.cell.len() > MAX_CELL_BYTES {
            return Err(self.too_long());
        }
        Ok(())
    }

    /// Reads as a missing quote if the cell has taken in lines that look like rows.
    fn too_long(&self) -> TableError {
        let row = self.number;
        let lines = self.cell.split(|byte| b"\r\n".contains(byte));
        let lines = lines.filter(|line| !line.is_empty());
        let is_row = |line: &&[u8]| self.separator.is_some_and(|it| line.contains(&it));
        let (all, rows) = (lines.clone().count(), lines.filter(is_row).count());
        if self.place == Place::Quoted && all > 1 && rows * 2 > all {
            TableError::UnclosedQuote { row }
        } else {
            Limit::CellBytes { row }.into()
        }
    }

    fn end_cell(&mut self) -> Result<(), TableError> {
        let row = self.number;
        self.place = Place::Start;
        self.bytes += self.cell.len();
        if self.bytes > MAX_ROW_BYTES {
            return Err(Limit::RowBytes { row }.into());
        }
        let text = String::from_utf8(mem::take(&mut self.cell));
        let cell = Cell::from(text.map_err(|_| TableError::MixedEncoding { row })?);
        // Excel pads rows with separators as far as any cell was ever formatted.
        if self.cells.len() < MAX_COLUMNS {
            self.cells.push(cell);
        } else if !cell.is_empty() {
            return Err(Limit::Columns.into());
        }
        Ok(())
    }

    fn end(&mut self) -> Result<Option<Row>, TableError> {
        let number = self.number;
        if self.place == Place::Quoted {
            return Err(TableError::UnclosedQuote { row: number });
        }
        self.end_cell()?;
        self.number += 1;
        self.bytes = 0;
        let row = Row::unless_empty(number, mem::take(&mut self.cells));
        Ok(row.filter(|row| !is_fence(row)))
    }
}

/// What stands around a table that was copied from a chat or a Markdown page.
fn is_fence(row: &Row) -> bool {
    matches!(&row.cells[..], [only] if matches!(only.text(), "```" | "```csv" | "```tsv"))
}
