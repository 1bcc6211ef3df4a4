//! The inside of an XLSX file (ECMA-376): a zip archive of XML parts.

pub mod area;
pub mod package;
pub mod xml;

use crate::TableError;

/// The libraries' messages may quote a cell, so they are not passed on.
pub fn damaged<E>(_: E) -> TableError {
    TableError::BadWorkbook
}
