//! The user's own workbook, with columns added.
//!
//! The parts that this does not concern are copied byte for byte, and the others stream through.
//! A library that loads a workbook and saves it again drops whatever it has no model of, such as
//! sparklines and links to other workbooks, and holds every cell in memory.

mod parts;
mod worksheet;

use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::Path;

use zip::{ZipWriter, write::SimpleFileOptions};

use crate::format::Placement;
use crate::xlsx::area::{Area, LAST_COLUMN};
use crate::xlsx::{damaged, package::Package};
use crate::{Cell, Dialect, Limit, TableError};
use worksheet::WorksheetCopy;

/// A workbook that a [`Table`](crate::Table) was read from.
pub struct Original<'a> {
    path: &'a Path,
    worksheet: &'a str,
    placement: &'a Placement,
}

/// Takes the new cells of the table's next row.
pub type AddRow<'a> = dyn FnMut(&[Cell]) -> Result<(), TableError> + 'a;

/// Columns count from 1.
struct NewColumns<'a> {
    names: &'a [String],
    header_row: usize,
    first: usize,
    last: usize,
}

impl<'a> Original<'a> {
    /// `None` unless `dialect` says where in a workbook the table lies.
    pub fn of(path: &'a Path, dialect: &'a Dialect) -> Option<Self> {
        Some(Self {
            path,
            worksheet: dialect.worksheet.as_deref()?,
            placement: dialect.placement.as_ref()?,
        })
    }

    /// Writes a copy with these columns to the right of the table. `add_rows` gives their cells,
    /// for each of the table's rows in turn.
    pub fn add_columns<E: From<TableError>>(
        &self,
        names: &[String],
        out: impl Write + Seek,
        add_rows: impl FnOnce(&mut AddRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let columns = NewColumns {
            names,
            header_row: self.placement.header_row,
            first: self.placement.free_column,
            last: (self.placement.free_column + names.len()).saturating_sub(1),
        };
        if columns.last > LAST_COLUMN {
            return Err(TableError::from(Limit::Columns).into());
        }
        let mut package = Package::open(self.path, self.worksheet)?;
        let mut zip = ZipWriter::new(BufWriter::new(out));
        let mut add_rows = Some(add_rows);
        for index in 0..package.archive.len() {
            let Some(add_rows) = add_rows.take_if(|_| index == package.worksheet) else {
                copy_part(&mut package, index, &mut zip, &columns)?;
                continue;
            };
            let (part, out) = start_part(&mut package, index, &mut zip)?;
            let mut copy = WorksheetCopy::start(part, out, &columns)?;
            let mut numbers = self.placement.rows.iter().flat_map(|&(a, b)| a..=b);
            add_rows(&mut |cells| {
                copy.add_to_row(numbers.next().ok_or(TableError::BadWorkbook)?, cells)
            })?;
            copy.finish()?;
        }
        let finished = zip.finish().map_err(io::Error::from);
        Ok((finished.and_then(|mut out| out.flush())).map_err(TableError::Io)?)
    }
}

impl NewColumns<'_> {
    /// A filter's range with the new columns in it, if it reaches them. Sorting a range that left
    /// them out would part the rows from their answers.
    fn widen(&self, reference: &str) -> Option<Area> {
        let area = Area::parse(reference)?;
        let reaches = (self.first..=self.last).contains(&(area.right + 1));
        (reaches && area.top <= self.header_row.max(1)).then_some(Area {
            right: self.last,
            ..area
        })
    }
}

fn copy_part(
    package: &mut Package,
    index: usize,
    zip: &mut ZipWriter<impl Write + Seek>,
    columns: &NewColumns,
) -> Result<(), TableError> {
    let name = part_name(package, index)?;
    let (tab, is_workbook) = (package.tab, index == package.workbook);
    let lists_parts = name == "[Content_Types].xml" || name.ends_with("workbook.xml.rels");
    if parts::is_macros(&name) {
        Ok(())
    } else if is_workbook || lists_parts || package.tables.contains(&index) {
        let (part, out) = start_part(package, index, zip)?;
        match (is_workbook, lists_parts) {
            (true, _) => parts::widen_filter_name(part, out, tab, columns),
            (_, true) => parts::leave_out_macros(part, out),
            _ => parts::widen_table(part, out, columns),
        }
    } else {
        let part = package.archive.by_index_raw(index).map_err(damaged)?;
        Ok(zip.raw_copy_file(part).map_err(io::Error::from)?)
    }
}

fn part_name(package: &Package, index: usize) -> Result<String, TableError> {
    let name = package.archive.name_for_index(index).and_then(Result::ok);
    Ok(name.ok_or(TableError::BadWorkbook)?.into_owned())
}

/// A part to read, and where to write its copy.
fn start_part<'a>(
    package: &'a mut Package,
    index: usize,
    zip: &'a mut ZipWriter<impl Write + Seek>,
) -> Result<(impl Read + 'a, impl Write + 'a), TableError> {
    let started = zip.start_file(part_name(package, index)?, SimpleFileOptions::default());
    started.map_err(io::Error::from)?;
    Ok((package.archive.by_index(index).map_err(damaged)?, zip))
}
