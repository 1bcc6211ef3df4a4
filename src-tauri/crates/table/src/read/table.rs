use std::{fmt, iter, ops::Range};

use super::header::{self, Row};
use crate::{Cell, Dialect, Limit, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, TableError, columns};

type Rows = Box<dyn Iterator<Item = Result<Vec<Cell>, TableError>> + Send>;

/// An open sheet, and an iterator over the rows below its header.
///
/// Each row has one cell for each column. Empty rows are left out.
pub struct Table {
    columns: Vec<String>,
    row_count: usize,
    dialect: Dialect,
    pub(crate) worksheets: Vec<String>,
    pub(crate) hidden_columns: Vec<usize>,
    pub(crate) left_out: Option<String>,
    rows: Rows,
}

impl Table {
    pub(crate) fn new(
        headers: Vec<String>,
        row_count: usize,
        mut dialect: Dialect,
        rows: Rows,
    ) -> Self {
        let columns = columns::names_of(&headers);
        let pairs = columns.iter().cloned().zip(headers);
        dialect.headers = pairs.filter(|(name, header)| name != header).collect();
        Self {
            columns,
            row_count,
            dialect,
            worksheets: Vec::new(),
            hidden_columns: Vec::new(),
            left_out: None,
            rows,
        }
    }

    /// No two are the same and none is empty: such headers read as `text_2` and `Column 3`. A
    /// [`Writer`](crate::Writer) puts the file's own back.
    pub fn columns(&self) -> &[String] {
        &self.columns
    }

    /// How many rows the iterator gives in all: at least one.
    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// A workbook's worksheets that hold data, without the hidden ones. Empty for other formats.
    pub fn worksheets(&self) -> &[String] {
        &self.worksheets
    }

    pub fn worksheet(&self) -> Option<&str> {
        self.dialect.worksheet.as_deref()
    }

    /// The places of those that a worksheet hides.
    pub fn hidden_columns(&self) -> &[usize] {
        &self.hidden_columns
    }

    /// A sentence about what the file holds that could not be read, if anything.
    pub fn left_out(&self) -> Option<&str> {
        self.left_out.as_deref()
    }

    pub fn dialect(&self) -> &Dialect {
        &self.dialect
    }
}

impl Iterator for Table {
    type Item = Result<Vec<Cell>, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        let row = self.rows.next()?;
        if row.is_err() {
            self.rows = Box::new(iter::empty());
        }
        Some(row)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, columns) = (self.row_count, self.columns.len());
        write!(f, "Table of {rows} rows and {columns} columns")
    }
}

pub(crate) fn check_size(rows: usize, columns: usize) -> Result<(), Limit> {
    if rows > MAX_ROWS {
        Err(Limit::Rows)
    } else if columns > MAX_COLUMNS {
        Err(Limit::Columns)
    } else if rows * columns > MAX_CELLS {
        Err(Limit::Cells)
    } else {
        Ok(())
    }
}

/// The part of a grid that the table fills, measured a row at a time.
#[derive(Default)]
pub(crate) struct Extent {
    header_row: usize,
    /// `None` until that row has been added.
    pub header: Option<Row>,
    pub columns: Option<Range<usize>>,
    rows: usize,
}

impl Extent {
    pub fn new(header_row: usize) -> Self {
        Self {
            header_row,
            ..Self::default()
        }
    }

    pub fn add(&mut self, row: &Row) -> Result<(), TableError> {
        if row.number < self.header_row {
            return Ok(());
        }
        if row.number == self.header_row {
            self.header = Some(row.clone());
        } else {
            self.rows += 1;
        }
        let span = row.span();
        let columns = self.columns.get_or_insert(span.clone());
        *columns = columns.start.min(span.start)..columns.end.max(span.end);
        Ok(check_size(self.rows, columns.len())?)
    }

    /// `rows` gives the rows that were added, again.
    pub fn into_table(
        self,
        sample: &[Row],
        rows: impl Iterator<Item = Result<Row, TableError>> + Send + 'static,
        dialect: Dialect,
    ) -> Result<Table, TableError> {
        let header_row = self.header_row;
        if sample.is_empty() {
            return Err(TableError::Empty);
        }
        if header_row > 0 && self.header.is_none() {
            let (row, rows) = (header_row, header::choices(sample));
            return Err(TableError::NoSuchHeader { row, rows });
        }
        let columns = self.columns.filter(|_| self.rows > 0);
        let columns = columns.ok_or(TableError::NoRows { header_row })?;
        let cut = move |mut cells: Vec<Cell>| {
            cells.resize(columns.end, Cell::default());
            cells.drain(..columns.start);
            cells
        };
        let header = cut(self.header.map(|row| row.cells).unwrap_or_default());
        let headers = header.into_iter().map(|cell| cell.text).collect();
        let rows = rows
            .filter(move |row| !row.as_ref().is_ok_and(|row| row.number <= header_row))
            .map(move |row| Ok(cut(row?.cells)));
        let mut table = Table::new(headers, self.rows, dialect, Box::new(rows));
        if header_row == 0 {
            // The file that is written has a header, so these names go in it.
            table.dialect.headers.clear();
        }
        Ok(table)
    }
}
