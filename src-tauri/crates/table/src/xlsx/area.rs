//! References such as `B2` and `A1:C6`. Rows and columns count from 1.

use rust_xlsxwriter::utility::column_number_to_name;

/// Column XFD.
pub const LAST_COLUMN: usize = 16_384;

#[derive(Clone, Copy)]
pub struct Area {
    pub top: usize,
    pub left: usize,
    pub bottom: usize,
    pub right: usize,
}

impl Area {
    /// One cell or a range, with or without `$`.
    pub fn parse(reference: &str) -> Option<Self> {
        let (start, end) = reference.split_once(':').unwrap_or((reference, reference));
        let ((top, left), (bottom, right)) = (position(start)?, position(end)?);
        Some(Self {
            top,
            left,
            bottom,
            right,
        })
    }

    /// As a range. `mark` stands before each row and column: `$`, or nothing.
    pub fn reference(self, mark: &str) -> String {
        let corner = |column, row| format!("{mark}{}{mark}{row}", letters(column));
        let (start, end) = (corner(self.left, self.top), corner(self.right, self.bottom));
        format!("{start}:{end}")
    }
}

/// A cell's row and column.
pub fn position(reference: &str) -> Option<(usize, usize)> {
    let (letters, row) = reference.split_at(reference.find(|c: char| c.is_ascii_digit())?);
    let mut column = 0;
    for letter in letters.trim_matches('$').chars() {
        column = column * 26 + letter.to_digit(36)?.checked_sub(9)? as usize;
        if column > LAST_COLUMN {
            return None;
        }
    }
    (column > 0).then_some((row.parse().ok()?, column))
}

pub fn letters(column: usize) -> String {
    column_number_to_name((column.clamp(1, LAST_COLUMN) - 1) as u16)
}
