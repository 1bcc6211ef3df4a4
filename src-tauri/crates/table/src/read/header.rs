//! Which row names the columns.

use std::ops::Range;

use crate::{Cell, TableError, cell::is_number, columns::is_text_name};

/// How many rows [`find`] wants to see.
pub(crate) const SAMPLE_ROWS: usize = 60;
/// How many of them may be the header, unless the user says otherwise.
const CANDIDATE_ROWS: usize = 20;
/// How many rows a title may have if it is as wide as its table.
const TITLE_ROWS: usize = 3;
/// A text of more words than this reads as prose, though a name can be as long.
const NAME_WORDS: usize = 3;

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

    pub fn filled(&self) -> usize {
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
    pub fn is_names(&self) -> bool {
        self.texts().all(|text| {
            let is_short = words(text) <= 6 || text.ends_with('?');
            let is_sentence =
                text.starts_with(' ') || (text.ends_with(['.', '!']) && text.len() > 12);
            is_year(text) || (has_letters(text) && is_short && !is_sentence) || text == "#"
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
    let mut has_rival = false;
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
        let signs = Signs::of(row, above, &rows[at + 1..]);
        let names_text = signs.names_text && at <= first + TITLE_ROWS;
        let is_fuller = above.iter().all(|it| it.filled() < width);
        if (is_after_gap && is_wider)
            || (is_fuller && (signs.over_numbers || signs.names_text))
            || (width == 1 && names_text && signs.over_prose)
        {
            return Ok(row.number);
        }
        let is_title = header.texts().all(|it| words(it) > 1 || !has_letters(it));
        has_rival |= (names_text && (signs.over_prose || width == 1))
            || (is_fuller && (signs.over_prose || (is_wider && header.span().end < end)))
            || (at == first + 1 && (signs.over_numbers || (is_title && signs.over_prose)));
        let is_lone_title = at == first + 1 && is_after_gap && header.filled() == 1;
        if is_lone_title || (!header.is_names() && (is_after_gap || is_wider)) {
            return Err(unclear());
        }
    }

    if has_rival {
        return Err(unclear());
    }

    // A number above a number is data, so the file may have no header.
    let below = rows.get(first + 1).map_or(&[][..], |row| &row.cells);
    let is_data = |(cell, below): (&Cell, &Cell)| {
        is_number(cell.text()) && !is_year(cell.text()) && is_number(below.text())
    };
    if header.cells.iter().zip(below).any(is_data) {
        return Err(unclear());
    }
    // So is prose that stands alone, or beside a value that comes again below.
    let is_repeated =
        |(at, cell): (usize, &Cell)| column(&rows[first + 1..], at).any(|text| text == cell.text());
    let is_prose = |text: &str| words(text) > NAME_WORDS;
    let mut values = (header.cells.iter().enumerate()).filter(|(_, it)| !is_prose(it.text()));
    let is_alone = width == 1 && header.filled() == 1;
    let is_copied = rows[first + 1..].iter().any(|it| it.cells == header.cells);
    if header.texts().any(is_prose) && !is_copied && (is_alone || values.any(is_repeated)) {
        return Err(unclear());
    }
    Ok(header.number)
}

/// What sets a row of names apart from the rows around it, in at least one column.
#[derive(Default)]
struct Signs {
    /// A word stands over nothing but numbers or dates.
    over_numbers: bool,
    /// A few words stand over texts that are mostly much longer.
    over_prose: bool,
    /// It is the first row with a usual name for a column of texts.
    names_text: bool,
}

impl Signs {
    fn of(row: &Row, above: &[Row], below: &[Row]) -> Self {
        let mut signs = Self::default();
        let is_named = above.iter().flat_map(Row::texts).any(is_text_name);
        for (at, cell) in row.cells.iter().enumerate() {
            let (name, texts) = (cell.text(), Vec::from_iter(column(below, at)));
            if texts.is_empty() || !has_letters(name) || texts.contains(&name) {
                continue;
            }
            let longer = texts.iter().filter(|text| text.len() * 2 > name.len() * 3);
            let is_short = words(name) <= NAME_WORDS && !name.ends_with(['.', '!', '?']);
            signs.over_numbers |= !texts.iter().copied().any(has_letters);
            signs.over_prose |= is_short && longer.count() * 2 > texts.len();
            signs.names_text |= !is_named && is_text_name(name);
        }
        signs
    }
}

/// The texts in one column of these rows.
fn column(rows: &[Row], at: usize) -> impl Iterator<Item = &str> {
    let cells = rows.iter().filter_map(move |row| row.cells.get(at));
    cells.filter(|cell| !cell.is_empty()).map(Cell::text)
}

fn words(text: &str) -> usize {
    text.split_whitespace().count()
}

fn has_letters(text: &str) -> bool {
    text.contains(char::is_alphabetic)
}

/// The row numbers to offer, and 0 for no header.
pub(crate) fn choices(sample: &[Row]) -> Vec<usize> {
    let numbers = sample.iter().take(8).map(|row| row.number);
    numbers.chain([0]).collect()
}
