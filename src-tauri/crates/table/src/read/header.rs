//! Which row names the columns.

use std::ops::Range;

use crate::{Cell, TableError, cell::is_number};

/// How many rows [`find`] wants to see.
pub(crate) const SAMPLE_ROWS: usize = 60;
/// How many of them may be the header, unless the user says otherwise.
const CANDIDATE_ROWS: usize = 20;

/// A row that is not empty.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// From 1, counting empty rows.
    pub number: usize,
    pub cells: Vec<Cell>,
}

impl Row {
    pub fn unless_empty(number: usize, cells: Vec<Cell>) -> Option<Self> {
        (!cells.iter().all(Cell::is_empty)).then_some(Self { number, cells })
    }

    /// From its first filled cell to its last.
    pub fn span(&self) -> Range<usize> {
        let start = self.cells.iter().position(|cell| !cell.is_empty());
        let last = self.cells.iter().rposition(|cell| !cell.is_empty());
        start.unwrap_or(0)..last.map_or(0, |last| last + 1)
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells
            .iter()
            .filter(|cell| !cell.is_empty())
            .map(Cell::text)
    }

    fn filled(&self) -> usize {
        self.texts().count()
    }

    /// Such as `# Exported: Monday`.
    fn is_comment(&self) -> bool {
        let rest = self.texts().next().and_then(|text| text.strip_prefix('#'));
        rest.is_some_and(|rest| {
            rest.contains(": ") || (rest.starts_with(' ') && self.filled() == 1)
        })
    }

    /// Whether each cell could be a column's name, and none is a value or a piece of a sentence.
    fn is_names(&self) -> bool {
        self.texts().all(|text| {
            let is_short = text.split_whitespace().count() <= 6 || text.ends_with('?');
            let is_sentence =
                text.starts_with(' ') || (text.ends_with(['.', '!']) && text.len() > 12);
            is_year(text)
                || (text.contains(char::is_alphabetic) && is_short && !is_sentence)
                || text == "#"
        })
    }
}

fn is_year(text: &str) -> bool {
    text.trim()
        .parse()
        .is_ok_and(|year: u16| (1900..=2100).contains(&year))
}

/// The header's row number among a sheet's first rows, which may start with a title or notes.
pub(crate) fn find(sample: &[Row]) -> Result<usize, TableError> {
    let comments = sample.iter().take_while(|row| row.is_comment()).count();
    let rows = if comments < sample.len() {
        &sample[comments..]
    } else {
        sample
    };
    let unclear = || TableError::WhichHeader(choices(sample));

    let body = &rows[rows.len() / 2..];
    let starts = body.iter().map(|row| row.span().start);
    let left = starts.min().ok_or(TableError::Empty)?;
    let mut ends: Vec<usize> = body.iter().map(|row| row.span().end).collect();
    ends.sort_unstable();
    let end = ends[ends.len() / 2];
    let width = end - left;

    // A header may leave names out, as pandas does over its index.
    let is_wide = |row: &Row| {
        row.filled() * 2 > width || (row.span().end >= end && row.filled() * 2 >= width)
    };
    let top = &rows[..rows.len().min(CANDIDATE_ROWS)];
    let first = top.iter().position(is_wide).ok_or_else(unclear)?;
    let header = &rows[first];
    if first > 0 && !header.is_names() {
        return Err(unclear());
    }

    // Notes can be as wide as a small table. What gives them away is a better header below.
    for at in first + 1..top.len().min(rows.len() - 1) {
        let (above, row) = (&rows[..at], &rows[at]);
        if !row.is_names() || row.filled() < width {
            continue;
        }
        let is_after_gap =
            row.number > rows[at - 1].number + 1 && rows[at + 1].number == row.number + 1;
        let is_wider = above
            .iter()
            .all(|it| it.span().end < row.span().end && it.filled() < width.max(2));
        if is_after_gap && is_wider {
            return Ok(row.number);
        }
        let is_lone_title = at == first + 1 && is_after_gap && header.filled() == 1;
        if is_lone_title || (!header.is_names() && (is_after_gap || is_wider)) {
            return Err(unclear());
        }
    }

    // A number above a number is data, so the file may have no header.
    let below = rows.get(first + 1).map_or(&[][..], |row| &row.cells);
    let is_data = |(cell, below): (&Cell, &Cell)| {
        is_number(cell.text()) && !is_year(cell.text()) && is_number(below.text())
    };
    if header.cells.iter().zip(below).any(is_data) {
        return Err(unclear());
    }
    Ok(header.number)
}

/// The row numbers to offer, and 0 for no header.
pub(crate) fn choices(sample: &[Row]) -> Vec<usize> {
    let numbers = sample.iter().take(8).map(|row| row.number);
    numbers.chain([0]).collect()
}
