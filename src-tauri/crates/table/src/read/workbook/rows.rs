//! A worksheet's rows, one at a time.

use std::{collections::BTreeMap, fs::File, io::BufReader, mem, sync::mpsc, thread};

use calamine::Xlsx;

use super::{cell, layout::Layout};
use crate::read::header::Row;
use crate::xlsx::damaged;
use crate::{Cell, Limit, MAX_CELL_BYTES, MAX_COLUMNS, MAX_UNPACKED_BYTES, TableError};

const ROWS_AHEAD: usize = 64;

pub type Workbook = Xlsx<BufReader<File>>;

pub struct Worksheet {
    pub workbook: Workbook,
    pub name: String,
    pub layout: Layout,
}

impl Worksheet {
    /// Hands over each row that is not empty, for as long as `visit` returns true. Every row of a
    /// merge has its value, in the merge's first column.
    pub fn visit(
        &mut self,
        mut visit: impl FnMut(Row) -> Result<bool, TableError>,
    ) -> Result<(), TableError> {
        let is_1904 = self.workbook.has_1904_epoch();
        let reader = self.workbook.worksheet_cells_reader(&self.name);
        let mut reader = reader.map_err(damaged)?;
        let (mut number, mut cells, mut bytes) = (0, Vec::new(), 0);
        // By column: the last row and the value of each merge that has begun.
        let mut merged: BTreeMap<usize, (usize, Cell)> = BTreeMap::new();
        loop {
            let found = reader.next_cell_with_style_id().map_err(damaged)?;
            let next = found.map(|(found, style)| {
                let style = reader.styles().get(style);
                let format = style.and_then(|style| style.number_format.as_ref());
                let (row, column) = found.get_position();
                let cell = cell::read(found.get_value(), format, is_1904);
                (row as usize + 1, column as usize, cell)
            });
            if next.as_ref().is_some_and(|(.., it)| it.text.is_empty()) {
                continue;
            }
            if next.as_ref().is_none_or(|&(row, ..)| row != number)
                && let Some(mut row) = Row::unless_empty(number, mem::take(&mut cells))
            {
                merged.retain(|_, (last, _)| *last >= number);
                for (&column, (_, cell)) in &merged {
                    put(&mut row.cells, column, cell.clone(), &mut bytes)?;
                }
                if !visit(row)? {
                    return Ok(());
                }
            }
            let Some((row, column, cell)) = next else {
                return Ok(());
            };
            if row < number {
                return Err(TableError::BadWorkbook);
            } else if column >= MAX_COLUMNS {
                return Err(Limit::Columns.into());
            } else if cell.text.len() > MAX_CELL_BYTES {
                return Err(Limit::CellBytes { row }.into());
            }
            number = row;
            if let Some(&last) = self.layout.merges.get(&(row, column + 1)) {
                merged.insert(column, (last, cell.clone()));
            }
            put(&mut cells, column, cell, &mut bytes)?;
        }
    }

    /// calamine's reader borrows its workbook, so a thread holds both. It ends with the iterator.
    pub fn into_rows(
        mut self,
    ) -> Result<impl Iterator<Item = Result<Row, TableError>> + Send, TableError> {
        let (sender, rows) = mpsc::sync_channel(ROWS_AHEAD);
        thread::Builder::new().spawn(move || {
            if let Err(error) = self.visit(|row| Ok(sender.send(Ok(row)).is_ok())) {
                sender.send(Err(error)).ok();
            }
        })?;
        Ok(rows.into_iter())
    }
}

/// `bytes` adds up the texts, since many cells may share one in the file.
fn put(cells: &mut Vec<Cell>, column: usize, cell: Cell, bytes: &mut u64) -> Result<(), Limit> {
    *bytes += cell::bytes(&cell) as u64;
    if *bytes > MAX_UNPACKED_BYTES {
        return Err(Limit::UnpackedBytes);
    }
    if cells.len() <= column {
        cells.resize(column + 1, Cell::default());
    }
    cells[column] = cell;
    Ok(())
}
