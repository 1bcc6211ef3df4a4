//! Copies a worksheet's XML, and adds cells on the way. Text goes in as a string, so it is never a
//! formula.

use std::io::{self, BufWriter, Read, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesStart, Event};

use super::NewColumns;
use crate::TableError;
use crate::cell::{Cell, Kind};
use crate::write::workbook::COLUMN_WIDTH;
use crate::xlsx::area::{Area, letters};
use crate::xlsx::xml::{self, Events};

/// In UTF-16 units.
const LONGEST_TEXT: usize = 32_767;

pub struct WorksheetCopy<'a, R, W: Write> {
    events: Events<R>,
    writer: Writer<BufWriter<W>>,
    columns: &'a NewColumns<'a>,
    /// Of the worksheet's elements.
    prefix: String,
    /// The `col` elements, which wait until all are known.
    widths: Vec<BytesStart<'static>>,
}

impl<'a, R: Read, W: Write> WorksheetCopy<'a, R, W> {
    /// Copies as far as the end of the header.
    pub fn start(part: R, out: W, columns: &'a NewColumns<'a>) -> Result<Self, TableError> {
        let mut copy = Self {
            events: Events::new(part),
            writer: Writer::new(BufWriter::new(out)),
            columns,
            prefix: String::new(),
            widths: Vec::new(),
        };
        if columns.header_row > 0 {
            let names = Vec::from_iter(columns.names.iter().cloned().map(Cell::from));
            copy.add_to_row(columns.header_row, &names)?;
        }
        Ok(copy)
    }

    /// Copies as far as the end of that row.
    pub fn add_to_row(&mut self, row: usize, cells: &[Cell]) -> Result<(), TableError> {
        let (mut buffer, mut waiting, mut style) = (Vec::new(), Some(cells), None);
        while let Some(event) = self.events.next(&mut buffer)? {
            let (is_in_row, depth) = (self.events.row == row, self.events.depth);
            let (is_cell, is_end) = match &event {
                Event::Start(it) => (is_in_row && (depth, xml::name(it)) == (4, "c"), false),
                Event::End(_) => (false, is_in_row && depth == 3),
                _ => (false, false),
            };
            let is_past = is_cell && self.events.column >= self.columns.first;
            if let Some(cells) = waiting.take_if(|_| is_past || is_end) {
                self.write_cells(row, cells, style)?;
            }
            if is_past && self.events.column <= self.columns.last {
                // It has a style at most, which may be a date's.
                self.events.skip()?;
                continue;
            }
            // The new names look like the name before them.
            if let Event::Start(cell) = &event
                && is_cell
                && row == self.columns.header_row
            {
                style = xml::number(cell, "s");
            }
            self.copy(event)?;
            if is_end {
                return Ok(());
            }
        }
        Err(TableError::BadWorkbook)
    }

    pub fn finish(mut self) -> Result<(), TableError> {
        let mut buffer = Vec::new();
        while let Some(event) = self.events.next(&mut buffer)? {
            self.copy(event)?;
        }
        Ok(self.writer.get_mut().flush()?)
    }

    fn copy(&mut self, event: Event) -> Result<(), TableError> {
        let element = match &event {
            Event::Start(element) => element,
            Event::End(end) if end.local_name().into_inner() == "cols" => return Ok(()),
            _ => return Ok(self.writer.write_event(event)?),
        };
        let range = || xml::attribute(element, "ref");
        let ranging = |area: Area| xml::with(element, "ref", Some(&area.reference("")));
        let changed = match (self.events.depth, xml::name(element)) {
            (2, "dimension") => range().and_then(|it| Area::parse(&it)).map(|area| {
                let right = area.right.max(self.columns.last);
                ranging(Area { right, ..area })
            }),
            (2, "autoFilter") => range().and_then(|it| self.columns.widen(&it)).map(ranging),
            (_, "cols") => return Ok(()),
            (3, "col") => {
                self.widths.push(element.to_owned());
                return self.events.skip();
            }
            (2, "sheetData") => {
                self.prefix = xml::prefix(element.name().into_inner()).into();
                self.write_widths()?;
                None
            }
            // An optional hint at which columns have cells.
            (3, "row") => Some(xml::with(element, "spans", None)),
            _ => None,
        };
        Ok((self.writer).write_event(changed.map_or(event, Event::Start))?)
    }

    /// The new columns are cut out of any range that covered them, which may have been hidden.
    fn write_widths(&mut self) -> io::Result<()> {
        let (x, first, last) = (&self.prefix, self.columns.first, self.columns.last);
        let width = COLUMN_WIDTH.to_string();
        let own = BytesStart::new(format!("{x}col"));
        let own = own.with_attributes([("width", width.as_str()), ("customWidth", "1")]);
        let mut ranges = vec![(first, last, &own)];
        for col in &self.widths {
            if let [Some(min), Some(max)] = ["min", "max"].map(|name| xml::number(col, name)) {
                let before = (min, max.min(first.saturating_sub(1)), col);
                ranges.extend([before, (min.max(last + 1), max, col)]);
            }
        }
        ranges.retain(|(min, max, _)| min <= max);
        ranges.sort_by_key(|&(min, ..)| min);
        if ranges.is_empty() {
            return Ok(());
        }
        write!(self.writer.get_mut(), "<{x}cols>")?;
        for (min, max, col) in ranges {
            let col = xml::with(col, "min", Some(&min.to_string()));
            let col = xml::with(&col, "max", Some(&max.to_string()));
            self.writer.write_event(Event::Empty(col))?;
        }
        write!(self.writer.get_mut(), "</{x}cols>")
    }

    fn write_cells(
        &mut self,
        row: usize,
        cells: &[Cell],
        style: Option<usize>,
    ) -> Result<(), TableError> {
        let (x, out) = (&self.prefix, self.writer.get_mut());
        for (column, cell) in (self.columns.first..=self.columns.last).zip(cells) {
            let (letters, style) = (letters(column), style.unwrap_or(0));
            write!(out, r#"<{x}c r="{letters}{row}" s="{style}""#)?;
            if cell.text.is_empty() {
                write!(out, "/>")?;
            } else if cell.kind == Kind::Number {
                write!(out, "><{x}v>{}</{x}v></{x}c>", cell.text)?;
            } else if cell.text.encode_utf16().count() > LONGEST_TEXT {
                return Err(TableError::TooLongForWorkbook { row, column });
            } else {
                let text = xml::escape(&cell.text);
                let text = format!(r#"<{x}t xml:space="preserve">{text}</{x}t>"#);
                write!(out, r#" t="inlineStr"><{x}is>{text}</{x}is></{x}c>"#)?;
            }
        }
        Ok(())
    }
}
