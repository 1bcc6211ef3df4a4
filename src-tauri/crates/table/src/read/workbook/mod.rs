//! Reads XLSX.

mod cell;
mod layout;
mod rows;

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use calamine::{Reader, SheetType, SheetVisible, XlsxError};
use zip::ZipArchive;

use super::header::{self, Row, SAMPLE_ROWS};
use super::table::Extent;
use crate::{
    Dialect, Format, Limit, MAX_UNPACKED_BYTES, ReadOptions, Table, TableError, find_column,
};
use crate::{error::CALCULATE, format::Placement, xlsx::damaged};
use layout::Layout;
use rows::{Workbook, Worksheet};

pub(crate) const ZIP_MARK: &[u8] = b"PK\x03\x04";
/// The start of an .xls file, and of an .xlsx file that has a password.
pub(crate) const OLD_MARK: &[u8] = b"\xD0\xCF\x11\xE0";
/// One column with fewer rows than this, beside a table, is taken for notes.
const NOTES_ROWS: usize = 10;
/// How many rows a header of several levels may have below its first.
const LOWER_HEADER_ROWS: usize = 2;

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

    let layout = Layout::read(path, &worksheet)?;
    let uncalculated = layout.uncalculated;
    let worksheet = Worksheet {
        workbook,
        name: worksheet,
        layout,
    };
    let mut table = match read_table(worksheet, options.header_row) {
        Err(TableError::NoRows { .. }) if uncalculated > 0 => Err(TableError::OnlyFormulas),
        read => read,
    }?;
    table.worksheets = worksheets;
    table.left_out = (uncalculated > 0).then(|| {
        format!(
            "The worksheet has formulas with no values yet ({uncalculated} in all), so Gavel \
             cannot read those cells; {CALCULATE}"
        )
    });
    Ok(table)
}

fn read_table(mut worksheet: Worksheet, header_row: Option<usize>) -> Result<Table, TableError> {
    let mut sample = Vec::new();
    worksheet.visit(|row| {
        sample.push(row);
        Ok(sample.len() < SAMPLE_ROWS)
    })?;
    let header_row = match header_row {
        Some(chosen) => chosen,
        None => lowest_level(header::find(&sample)?, &sample, &worksheet.layout),
    };
    let (mut extent, mut rows) = (Extent::new(header_row), Vec::<(usize, usize)>::new());
    worksheet.visit(|row| {
        extent.add(&row)?;
        match rows.last_mut() {
            _ if row.number <= header_row => {}
            Some((_, last)) if *last + 1 == row.number => *last = row.number,
            _ => rows.push((row.number, row.number)),
        }
        Ok(true)
    })?;
    let columns = extent.columns.clone().unwrap_or_default().enumerate();
    let hidden = columns.filter(|&(_, column)| worksheet.layout.is_hidden(column + 1));
    let hidden_columns = hidden.map(|(at, _)| at).collect();
    let dialect = Dialect {
        format: Format::Xlsx,
        worksheet: Some(worksheet.name.clone()),
        placement: Some(Placement {
            header_row,
            rows,
            free_column: worksheet.layout.free_column(header_row),
        }),
        ..Dialect::default()
    };
    let mut table = extent.into_table(&sample, worksheet.into_rows()?, dialect)?;
    table.hidden_columns = hidden_columns;
    Ok(table)
}

/// A name that is merged downwards shows a header of several levels, whose last has every name.
fn lowest_level(header_row: usize, sample: &[Row], layout: &Layout) -> usize {
    let from_header = (layout.merges.iter()).filter(|&(&(top, _), _)| top == header_row);
    let is_level = |&bottom: &usize| {
        bottom <= header_row + LOWER_HEADER_ROWS
            && (sample.iter()).any(|row| row.number == bottom && row.is_names())
    };
    let levels = from_header.map(|(_, &bottom)| bottom).filter(is_level);
    levels.max().unwrap_or(header_row)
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
