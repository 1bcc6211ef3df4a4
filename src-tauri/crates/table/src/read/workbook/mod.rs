//! Reads XLSX.

mod cell;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use calamine::{Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use zip::ZipArchive;

use super::header::{self, Row, SAMPLE_ROWS};
use super::table::Extent;
use crate::{
    Cell, Dialect, Format, Limit, MAX_CELL_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS,
    MAX_UNPACKED_BYTES, ReadOptions, Table, TableError, find_column,
};

pub(crate) const ZIP_MARK: &[u8] = b"PK\x03\x04";
/// The start of an .xls file, and of an .xlsx file that has a password.
pub(crate) const OLD_MARK: &[u8] = b"\xD0\xCF\x11\xE0";
/// One column with fewer rows than this, beside a table, is taken for notes.
const NOTES_ROWS: usize = 10;

type Workbook = Xlsx<BufReader<File>>;

pub(crate) fn open(path: &Path, options: &ReadOptions) -> Result<Table, TableError> {
    let mut file = BufReader::new(File::open(path)?);
    let is_old = file.fill_buf()?.starts_with(OLD_MARK);
    if !is_old {
        check_unpacked_size(&mut file)?;
    }
    let mut workbook = Workbook::new(file).map_err(|error| match error {
        XlsxError::Password => TableError::Password,
        _ if is_old => TableError::OldWorkbook,
        _ => TableError::BadWorkbook,
    })?;

    let shapes = shapes(&mut workbook)?;
    let worksheets: Vec<String> = shapes.iter().map(|shape| shape.name.clone()).collect();
    let worksheet = match &options.worksheet {
        _ if worksheets.is_empty() => return Err(TableError::Empty),
        Some(name) => {
            let Ok(at) = find_column(&worksheets, name) else {
                let name = name.clone();
                return Err(TableError::NoSuchWorksheet { name, worksheets });
            };
            worksheets[at].clone()
        }
        None => only_table(&shapes).ok_or(TableError::WhichWorksheet(worksheets.clone()))?,
    };

    let rows = read_rows(&mut workbook, &worksheet)?;
    let sample = rows[..rows.len().min(SAMPLE_ROWS)].to_vec();
    let header_row = options.header_row.map_or_else(|| header::find(&sample), Ok);
    let mut extent = Extent::new(header_row?);
    for row in &rows {
        extent.add(row)?;
    }
    let dialect = Dialect {
        format: Format::Xlsx,
        worksheet: Some(worksheet),
        ..Dialect::default()
    };
    let mut table = extent.into_table(&sample, rows.into_iter().map(Ok), dialect)?;
    table.worksheets = worksheets;
    Ok(table)
}

/// Adds up the sizes that the parts declare, which is instant, and then holds each to its word.
fn check_unpacked_size(file: &mut BufReader<File>) -> Result<(), TableError> {
    let mut archive = ZipArchive::new(file).map_err(damaged)?;
    let mut total: u64 = 0;
    for index in 0..archive.len() {
        total = total.saturating_add(archive.by_index_raw(index).map_err(damaged)?.size());
    }
    if total > MAX_UNPACKED_BYTES {
        return Err(Limit::UnpackedBytes.into());
    }
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let declared = part.size();
        if io::copy(&mut part.take(declared + 1), &mut io::sink()).map_err(damaged)? > declared {
            return Err(TableError::BadWorkbook);
        }
    }
    Ok(())
}

/// The libraries' messages may quote a cell, so they are not passed on.
fn damaged<E>(_: E) -> TableError {
    TableError::BadWorkbook
}

/// A glance at a worksheet that holds data.
struct Shape {
    name: String,
    /// Counted up to [`NOTES_ROWS`].
    rows: usize,
    is_one_column: bool,
}

fn shapes(workbook: &mut Workbook) -> Result<Vec<Shape>, TableError> {
    let mut shapes = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let mut cells = workbook
            .worksheet_cells_reader(&sheet.name)
            .map_err(damaged)?;
        let mut shape = Shape {
            name: sheet.name,
            rows: 0,
            is_one_column: true,
        };
        let mut last_row = None;
        while shape.rows < NOTES_ROWS
            && let Some(cell) = cells.next_cell().map_err(damaged)?
        {
            if cell::read(cell.get_value(), None, false).is_empty() {
                continue;
            }
            let row = Some(cell.get_position().0);
            shape.is_one_column &= row != last_row;
            shape.rows += usize::from(row != last_row);
            last_row = row;
        }
        if shape.rows > 0 {
            shapes.push(shape);
        }
    }
    Ok(shapes)
}

/// The one worksheet that is more than a few lines of notes.
fn only_table(shapes: &[Shape]) -> Option<String> {
    let (notes, tables): (Vec<&Shape>, Vec<&Shape>) = shapes
        .iter()
        .partition(|shape| shape.is_one_column && shape.rows < NOTES_ROWS);
    match (&tables[..], &notes[..]) {
        ([table], _) if notes.iter().all(|notes| notes.rows <= table.rows) => {
            Some(table.name.clone())
        }
        ([], [only]) => Some(only.name.clone()),
        _ => None,
    }
}

fn read_rows(workbook: &mut Workbook, worksheet: &str) -> Result<Vec<Row>, TableError> {
    let is_1904 = workbook.has_1904_epoch();
    let mut reader = workbook
        .worksheet_cells_reader(worksheet)
        .map_err(damaged)?;
    let mut rows: Vec<Row> = Vec::new();
    let (mut cell_count, mut text_bytes) = (0, 0);
    while let Some((found, style)) = reader.next_cell_with_style_id().map_err(damaged)? {
        let style = reader.styles().get(style);
        let format = style.and_then(|style| style.number_format.as_ref());
        let cell = cell::read(found.get_value(), format, is_1904);
        if cell.text.is_empty() {
            continue;
        }
        let (row, column) = found.get_position();
        let (number, column) = (row as usize + 1, column as usize);
        if column >= MAX_COLUMNS {
            return Err(Limit::Columns.into());
        }
        if cell.text.len() > MAX_CELL_BYTES {
            return Err(Limit::CellBytes { row: number }.into());
        }
        text_bytes += cell::bytes(&cell) as u64;

        let mut cells = match rows.pop_if(|last| last.number >= number) {
            Some(last) if last.number > number => return Err(TableError::BadWorkbook),
            Some(last) => last.cells,
            None => Vec::new(),
        };
        if cells.len() <= column {
            cell_count += column + 1 - cells.len();
            cells.resize(column + 1, Cell::default());
        }
        cells[column] = cell;
        rows.push(Row { number, cells });

        if rows.len() > MAX_ROWS + SAMPLE_ROWS {
            return Err(Limit::Rows.into());
        } else if cell_count > MAX_CELLS + SAMPLE_ROWS * MAX_COLUMNS {
            return Err(Limit::Cells.into());
        } else if text_bytes > MAX_UNPACKED_BYTES {
            return Err(Limit::UnpackedBytes.into());
        }
    }
    rows.retain(|row| !row.cells.iter().all(Cell::is_empty));
    Ok(rows)
}
