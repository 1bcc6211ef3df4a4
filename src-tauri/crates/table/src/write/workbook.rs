//! Writes a new workbook. Text goes in as a string, so it is never a formula.

use std::{collections::HashMap, io::Write};

use rust_xlsxwriter::{Format as Style, Workbook, Worksheet, XlsxError};

use crate::{
    Cell, Dialect, Format, TableError,
    cell::{Kind, NumberFormat},
};

/// Excel shows a longer number in E notation, unless it has a format.
const PLAIN_DIGITS: usize = 11;
/// Excel keeps no more of a number.
const EXACT_DIGITS: usize = 15;
/// In characters. A date in a narrower column shows as `####`.
pub(super) const COLUMN_WIDTH: f64 = 20.0;

pub(crate) struct WorkbookWriter {
    workbook: Workbook,
    sheet: Worksheet,
    row: u32,
    input: Format,
    styles: HashMap<NumberFormat, Style>,
}

impl WorkbookWriter {
    pub fn new(dialect: &Dialect) -> Result<Self, TableError> {
        let mut workbook = Workbook::new();
        let sheet = workbook.new_worksheet_with_constant_memory();
        let mut sheet = sheet.map_err(failed)?;
        if let Some(name) = &dialect.worksheet {
            // Other programs allow names that Excel does not. The default name does for those.
            sheet.set_name(name).ok();
        }
        sheet.set_freeze_panes(1, 0).map_err(failed)?;
        Ok(Self {
            workbook,
            sheet,
            row: 0,
            input: dialect.format,
            styles: HashMap::new(),
        })
    }

    pub fn write_row(&mut self, cells: &[Cell]) -> Result<(), TableError> {
        for (column, cell) in (0..=u16::MAX).zip(cells) {
            self.write_cell(column, cell).map_err(|error| match error {
                XlsxError::MaxStringLengthExceeded => TableError::TooLongForWorkbook {
                    row: self.row as usize + 1,
                    column: usize::from(column) + 1,
                },
                error => failed(error),
            })?;
        }
        self.row += 1;
        Ok(())
    }

    fn write_cell(&mut self, column: u16, cell: &Cell) -> Result<(), XlsxError> {
        let (row, text) = (self.row, cell.text.as_str());
        let (number, sheet) = (self.number_of(cell), &mut self.sheet);
        match (&cell.kind, number) {
            _ if row == 0 => {
                sheet.set_column_width(column, COLUMN_WIDTH)?;
                sheet.write_string(row, column, text)?
            }
            (Kind::Formatted(formatted), Some(value)) => {
                let known = self.styles.entry(formatted.format.clone());
                sheet.write_number_with_format(
                    row,
                    column,
                    value,
                    known.or_insert_with_key(style),
                )?
            }
            (_, Some(value)) => sheet.write_number(row, column, value)?,
            (Kind::Boolean, _) => {
                sheet.write_boolean(row, column, text.eq_ignore_ascii_case("true"))?
            }
            _ => sheet.write_string(row, column, text)?,
        };
        Ok(())
    }

    /// The cell as a number, if it is one and a workbook would lose nothing of it.
    fn number_of(&self, cell: &Cell) -> Option<f64> {
        let parse = |text: &str| text.parse().ok().filter(|value: &f64| value.is_finite());
        let text = cell.text.as_str();
        match &cell.kind {
            Kind::Formatted(formatted) => parse(&formatted.value),
            Kind::Number => {
                let digits = text.bytes().filter(u8::is_ascii_digit).count();
                let is_long_id = digits > EXACT_DIGITS && !text.contains(['.', 'e', 'E']);
                parse(text).filter(|_| self.input == Format::Xlsx || !is_long_id)
            }
            // Separated text has no types, so what would look the same as a number is one.
            Kind::Text
                if matches!(self.input, Format::Csv | Format::Tsv)
                    && text.len() <= PLAIN_DIGITS =>
            {
                parse(text).filter(|value| value.to_string() == text && text != "-0")
            }
            _ => None,
        }
    }

    pub fn save(mut self, out: impl Write + Send) -> Result<(), TableError> {
        self.workbook.push_worksheet(self.sheet);
        self.workbook.save_to_writer(out).map_err(failed)
    }
}

fn style(format: &NumberFormat) -> Style {
    match format {
        NumberFormat::BuiltIn(index) => Style::new().set_num_format_index(*index),
        NumberFormat::Code(code) => Style::new().set_num_format(code),
    }
}

fn failed(error: XlsxError) -> TableError {
    match error {
        XlsxError::IoError(error) => TableError::Io(error),
        error => TableError::WriteWorkbook(error.to_string()),
    }
}
